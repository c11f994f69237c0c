"""A fitted linear model as plain arrays, whichever estimator learnt it."""

import math
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.storage import State
from wenbench.features.counting.weights import TermWeighter
from wenbench.features.stage import Matrix


class LinearHead:
    """`weights` has a column for each class, for each pair of classes (`pairwise`), or a single
    one that speaks for the second of two classes. `weighter` is applied to the counts first.
    """

    def __init__(
        self,
        weights: np.ndarray,
        bias: np.ndarray,
        weighter: TermWeighter | None = None,
        pairwise: bool = False,
    ) -> None:
        # Row-major, or SciPy copies it for every product.
        self.weights = np.ascontiguousarray(weights)
        self.bias = np.asarray(bias, float)
        self.weighter = weighter
        self.pairwise = pairwise

    @classmethod
    def of(cls, estimator: Any) -> Self:
        weights = estimator.coef_.T.astype(np.float32, order="C")
        return cls(weights, np.broadcast_to(estimator.intercept_, weights.shape[1]))

    def scores(self, matrix: Matrix) -> np.ndarray:
        """[row, class], from [row, feature]."""
        matrix = self.weighted(matrix).astype(self.weights.dtype, copy=False)
        outputs = matrix @ self.weights + self.bias
        return _one_vs_one_scores(outputs) if self.pairwise else one_per_class(outputs)

    def weighted(self, matrix: Matrix) -> Matrix:
        return self.weighter.transform(sparse.csr_array(matrix)) if self.weighter else matrix

    def contrasts(self, columns: np.ndarray) -> np.ndarray:
        """[column, class]: a class's weight, less the mean of the other classes' weights."""
        weights = self.weights[columns]
        if self.pairwise:
            classes = _classes_in(weights.shape[1])
            first, second = np.triu_indices(classes, 1)
            return weights @ (np.eye(classes)[first] - np.eye(classes)[second]) / (classes - 1)
        weights = one_per_class(weights)
        classes = weights.shape[1]
        return (weights - weights.mean(axis=1, keepdims=True)) * (classes / (classes - 1))

    def state(self) -> State:
        return {
            "weights": self.weights,
            "bias": self.bias,
            "weighter": self.weighter and self.weighter.state(),
            "pairwise": self.pairwise,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        weighter = TermWeighter.from_state(state["weighter"]) if state["weighter"] else None
        return cls(state["weights"], state["bias"], weighter, state["pairwise"])


def one_per_class(outputs: np.ndarray) -> np.ndarray:
    return np.hstack([-outputs, outputs]) / 2 if outputs.shape[1] == 1 else outputs


def _classes_in(pairs: int) -> int:
    return (1 + math.isqrt(1 + 8 * pairs)) // 2


def _one_vs_one_scores(margins: np.ndarray) -> np.ndarray:
    """A class scores its smallest pairwise margin, which calibrates better than a count of votes.

    Where no class beats all the others, the one with most votes is put on top, as libsvm would.
    """
    classes = _classes_in(margins.shape[1])
    first, second = np.triu_indices(classes, 1)
    scores, votes = np.empty((2, len(margins), classes))
    for own in range(classes):
        as_first, as_second = margins[:, first == own], margins[:, second == own]
        scores[:, own] = np.hstack([as_first, -as_second]).min(axis=1)
        votes[:, own] = (as_first > 0).sum(axis=1) + (as_second <= 0).sum(axis=1)
    return put_on_top(scores, votes.argmax(axis=1))


def put_on_top(scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Raise each row's winner just above its highest score, in place."""
    overruled = np.flatnonzero(scores.argmax(axis=1) != winners)
    scores[overruled, winners[overruled]] = scores[overruled].max(axis=1) + 1e-6
    return scores
