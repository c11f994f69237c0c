"""How much each term says about the class, from a matrix of counts."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from wenbench.core.parallel import map_threads

_CELLS_AT_ONCE = 4_000_000


def row_ranges(cells_before: np.ndarray, cells: int) -> list[tuple[int, int]]:
    """Runs of rows with about so many cells each. `cells_before` is laid out like CSR's indptr."""
    cuts = np.flatnonzero(np.diff(cells_before[1:] // cells)) + 1
    return list(pairwise([0, *cuts.tolist(), len(cells_before) - 1]))


def document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """The number of texts that have each term."""
    parts = np.array_split(counts.indices, 2 + counts.nnz // _CELLS_AT_ONCE)
    tallies = map_threads(lambda part: np.bincount(part, minlength=counts.shape[1]), parts)
    return sum(tallies, np.zeros(counts.shape[1], np.int64))


def class_totals(
    matrix: sparse.csr_array,
    targets: np.ndarray,
    presence: bool = False,
    weigh: Callable[[sparse.csr_array], sparse.csr_array] | None = None,
) -> Iterator[np.ndarray]:
    """For each class in `targets`, each column's sum, or the number of rows that have it.

    `weigh` is applied to a few rows at a time, which spares a weighted copy of the matrix.
    """

    def total(target: int) -> np.ndarray:
        rows = np.flatnonzero(targets == target)
        cells_before = np.cumsum(np.append(0, matrix.indptr[rows + 1] - matrix.indptr[rows]))
        sums = np.zeros(matrix.shape[1], np.int64 if presence else np.float64)
        for start, end in row_ranges(cells_before, _CELLS_AT_ONCE):
            part = matrix[rows[start:end]]
            part = weigh(part) if weigh else part
            sums += np.bincount(part.indices, None if presence else part.data, len(sums)).astype(
                sums.dtype, copy=False
            )
        return sums

    return map_threads(total, np.unique(targets).tolist())


def presence_information(
    counts: sparse.csr_array, targets: np.ndarray, equal_classes: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's mutual information with the class, and its entropy."""
    sizes = np.unique(targets, return_counts=True)[1]
    priors = np.full(len(sizes), 1 / len(sizes)) if equal_classes else sizes / sizes.sum()
    chance, entropy_within = np.zeros((2, counts.shape[1]))
    for size, prior, having in zip(sizes, priors, class_totals(counts, targets, True), strict=True):
        chance += having * (prior / size)
        entropy_within += (prior * _entropy(np.arange(size + 1) / size)).take(having)
    entropy = _entropy(np.minimum(chance, 1))
    return np.maximum(entropy - entropy_within, 0), entropy


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """A mask of the `count` highest scores above zero."""
    chosen = np.zeros(len(scores), bool)
    chosen[np.argsort(-scores, kind="stable")[:count]] = True
    return chosen & (scores > 0)


def _by_information_gain(counts: sparse.csr_array, targets: np.ndarray, keep: int) -> np.ndarray:
    return best(presence_information(counts, targets, equal_classes=False)[0], keep)


def _by_chi_square(counts: sparse.csr_array, targets: np.ndarray, keep: int) -> np.ndarray:
    from sklearn.feature_selection import chi2

    return best(np.nan_to_num(chi2(counts, targets)[0]), keep)


def _by_frequency(counts: sparse.csr_array, targets: np.ndarray, keep: int) -> np.ndarray:
    """Each class's most frequent terms, less those that are among every class's."""
    lists = sum(best(totals, keep).astype(np.int32) for totals in class_totals(counts, targets))
    return np.asarray((lists > 0) & (lists < len(np.unique(targets))))


SELECTORS: dict[str, Callable[[sparse.csr_array, np.ndarray, int], np.ndarray]] = {
    "chi2": _by_chi_square,
    "information_gain": _by_information_gain,
    "frequent": _by_frequency,
}


def _entropy(chance: np.ndarray) -> np.ndarray:
    shares = np.stack([chance, 1 - chance])
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=0)
