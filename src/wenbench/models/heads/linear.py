"""A fitted linear model as plain arrays, whichever estimator learnt it."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.parallel import map_threads
from wenbench.core.storage import State
from wenbench.features.counting.weights import TermWeighter
from wenbench.features.stage import Matrix

_ROWS_AT_ONCE = 250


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
        return self._per_class(matrix @ self.weights + self.bias)

    def _per_class(self, outputs: np.ndarray) -> np.ndarray:
        return _one_vs_one_scores(outputs) if self.pairwise else one_per_class(outputs)

    def weighted(self, matrix: Matrix) -> Matrix:
        return self.weighter.transform(sparse.csr_array(matrix)) if self.weighter else matrix

    def contrasts(self, columns: np.ndarray) -> np.ndarray:
        """[column, class]: a class's weight, less the mean of the other classes' weights."""
        weights = self.weights[columns]
        if self.pairwise:
            return weights @ _pairs_to_classes(weights.shape[1])
        weights = one_per_class(weights)
        classes = weights.shape[1]
        return (weights - weights.mean(axis=1, keepdims=True)) * (classes / (classes - 1))

    def contrasts_at(self, columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """`contrasts` for each pair of a column and a class."""
        distinct, places = np.unique(columns, return_inverse=True)
        return self.contrasts(distinct)[places, targets]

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


class SparseLinearHead(LinearHead):
    """For very many classes or pairs. `cells` [feature, class] holds some of the weights, and
    `floor` [class] is added to all the weights of a feature that has any cell.
    """

    def __init__(
        self,
        cells: sparse.csr_array,
        bias: np.ndarray,
        weighter: TermWeighter | None = None,
        floor: np.ndarray | None = None,
        pairwise: bool = False,
    ) -> None:
        self.cells, self.bias, self.weighter, self.pairwise = cells, bias, weighter, pairwise
        self.floor = np.zeros(len(bias)) if floor is None else floor
        self._known = (np.diff(cells.indptr) > 0).astype(np.float32)

    def scores(self, matrix: Matrix) -> np.ndarray:
        rows = sparse.csr_array(self.weighted(matrix))
        scores = np.outer(rows @ self._known, self.floor)
        scores += self.bias

        def add(start: int) -> None:
            part = slice(start, start + _ROWS_AT_ONCE)
            scores[part] += (rows[part] @ self.cells).toarray()

        list(map_threads(add, range(0, len(scores), _ROWS_AT_ONCE)))
        return self._per_class(scores)

    def contrasts(self, columns: np.ndarray) -> np.ndarray:
        if self.pairwise:
            return self.cells[columns] @ _pairs_to_classes(len(self.bias))
        grid = np.broadcast_arrays(columns[:, None], np.arange(len(self.bias)))
        return self.contrasts_at(*map(np.ravel, grid)).reshape(len(columns), -1)

    def contrasts_at(self, columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
        if not len(columns):
            return np.empty(0)
        if self.pairwise:
            return super().contrasts_at(columns, targets)
        classes = len(self.bias)
        floors = self._known[columns] * (self.floor - self.floor.mean())[targets]
        above_mean = self.cells[columns, targets] - self._sums[columns] / classes + floors
        return above_mean * (classes / (classes - 1))

    def state(self) -> State:
        return {
            "cells": self.cells,
            "bias": self.bias,
            "weighter": self.weighter and self.weighter.state(),
            "floor": self.floor,
            "pairwise": self.pairwise,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        weighter = state["weighter"] and TermWeighter.from_state(state["weighter"])
        return cls(
            state["cells"], state["bias"], weighter, state["floor"], state.get("pairwise", False)
        )

    @cached_property
    def _sums(self) -> np.ndarray:
        return self.cells.sum(axis=1)


def one_per_class(outputs: np.ndarray) -> np.ndarray:
    return np.hstack([-outputs, outputs]) / 2 if outputs.shape[1] == 1 else outputs


def _classes_in(pairs: int) -> int:
    return (1 + math.isqrt(1 + 8 * pairs)) // 2


def _pairs_to_classes(pairs: int) -> np.ndarray:
    """[pair, class]: gives a class the mean of its pairs, each turned to speak for it."""
    classes = _classes_in(pairs)
    first, second = np.triu_indices(classes, 1)
    return (np.eye(classes)[first] - np.eye(classes)[second]) / (classes - 1)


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
