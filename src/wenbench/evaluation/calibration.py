"""Turning any model's scores into probabilities, and measuring how honest they are."""

import numpy as np

_CONFIDENCE_BINS = 15
# The temperature is sought this far to either side of the usual lead, in its logarithm.
_LOG_RANGE, _BISECTIONS = 10, 16


def probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Softmax of each row. It never changes which class wins."""
    weights = (scores - scores.max(axis=1, keepdims=True)).astype(float, copy=False)
    # In place, since with many classes each copy is large.
    weights /= temperature
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def fit_temperature(scores: np.ndarray, targets: np.ndarray) -> float:
    """The temperature under which held-out `targets` are likeliest (Guo et al. 2017).

    As in Platt scaling, the targets are softened as if one row were wrong, so that a small
    validation set without a mistake doesn't make the model certain. A negative target, which is
    a label that training lacks, is left out.
    """
    known = targets >= 0
    scores, targets = np.asarray(scores[known], float), targets[known]
    if len(targets) == 0 or not np.ptp(scores, axis=1).any():
        return 1.0
    scores = scores - scores.max(axis=1, keepdims=True)
    smoothing = 1 / (len(targets) + 2)
    chosen = scores[np.arange(len(targets)), targets]
    runner_up = np.partition(scores, -2, axis=1)[:, -2]
    wanted = (1 - smoothing) * chosen.mean() + smoothing * runner_up.mean()

    middle = np.log(np.median(-runner_up[runner_up < 0]) if runner_up.any() else -scores.min())
    # The likelihood peaks where the expected score equals the targets' score, and the expected
    # score falls as the temperature rises. Bisecting takes less than importing SciPy's solvers.
    for step in _LOG_RANGE / 2 ** np.arange(1, _BISECTIONS + 1):
        expected = np.einsum("ij,ij", probabilities(scores, np.exp(middle)), scores) / len(scores)
        middle += step if expected > wanted else -step
    return float(np.exp(middle))


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, in equal bins."""
    bins = np.minimum((confidence * _CONFIDENCE_BINS).astype(int), _CONFIDENCE_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(confidence))
