"""A linear SVM on many short texts, solved for all the classes at once.

Stochastic dual coordinate ascent in mini-batches (Takáč, Bijral, Richtárik and Srebro 2013). Each
row of a batch proposes the step that it would take alone, and a line search scales them together.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wenbench.models.estimators.squared_hinge import signs_and_costs
from wenbench.models.heads.linear import LinearHead

# Larger batches have so many terms in common that their steps must be short.
_BATCH = 256
# The bias is the weight of a feature that every row has. At 1, that alone would shorten them.
_BIAS_FEATURE_SQUARED = 4 / _BATCH
# It stops once a pass adds less than this share to the dual objective.
_TOLERANCE = 0.01


@dataclass(frozen=True)
class _Batch:
    """`matrix` has only the `columns` that its rows use. The rest are [row, class]."""

    matrix: sparse.csr_array
    transposed: sparse.csc_array
    columns: np.ndarray
    signs: np.ndarray
    ridge: np.ndarray
    duals: np.ndarray


def solve_by_sdca(
    X: sparse.csr_array, y: np.ndarray, C: float, class_weight: str | None, epochs: int, seed: int
) -> LinearHead:
    """`X` is [row, feature], with rows of length 1 at most."""
    rng = np.random.default_rng(seed)
    signs, costs = signs_and_costs(y, C, class_weight)
    batches = _batches(X, signs.astype(np.float32), (0.5 / costs).astype(np.float32), rng)
    weights = np.zeros((X.shape[1], signs.shape[1]), np.float32)
    bias = np.zeros(signs.shape[1], np.float32)
    gains = []
    for _ in range(epochs):
        order = rng.permutation(len(batches))
        gains.append(sum(_ascend(batches[number], weights, bias) for number in order))
        if gains[-1] < _TOLERANCE * sum(gains):
            break
    return LinearHead(weights, bias)


def _batches(
    X: sparse.csr_array, signs: np.ndarray, ridge: np.ndarray, rng: np.random.Generator
) -> list[_Batch]:
    batches, places = [], np.empty(X.shape[1], np.int32)
    for rows in np.array_split(rng.permutation(X.shape[0]), -(-X.shape[0] // _BATCH)):
        part = X[rows].astype(np.float32, copy=False)
        # The distinct columns without sorting: just one cell of each leaves its number behind.
        used, numbers = part.indices.astype(np.intp), np.arange(part.nnz, dtype=np.int32)
        places[used] = numbers
        columns = used.compress(places.take(used) == numbers)
        places[columns] = numbers[: len(columns)]
        narrow = sparse.csr_array(
            (part.data, places.take(used), part.indptr), shape=(len(rows), len(columns))
        )
        duals = np.zeros_like(signs[rows])
        batches.append(_Batch(narrow, narrow.T, columns, signs[rows], ridge[rows], duals))
    return batches


def _ascend(batch: _Batch, weights: np.ndarray, bias: np.ndarray) -> float:
    """Take one step in place, and say how much the dual objective gained."""
    own = weights.take(batch.columns, axis=0)
    slope = 1 - batch.signs * (batch.matrix @ own + bias) - batch.ridge * batch.duals
    proposed = np.maximum(slope / (1 + batch.ridge), -batch.duals)
    pulls = batch.signs * proposed
    change, bias_pull = batch.transposed @ pulls, pulls.sum(axis=0)
    curvature = _dot(change, change) + _dot(batch.ridge * proposed, proposed)
    curvature += _BIAS_FEATURE_SQUARED * _dot(bias_pull, bias_pull)
    rise = _dot(slope, proposed)
    step = min(1.0, rise / max(curvature, 1e-30))
    batch.duals[:] += step * proposed
    bias += step * _BIAS_FEATURE_SQUARED * bias_pull
    change *= step
    own += change
    # Seen as single items, whole rows are put back several times as fast.
    row = np.dtype((np.void, weights.strides[0]))
    weights.view(row).put(batch.columns, own.view(row))
    return step * rise - step**2 * curvature / 2


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    """Not by BLAS, whose sum can depend on the number of threads."""
    return float(np.einsum("i,i", first.ravel(), second.ravel()))
