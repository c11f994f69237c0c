"""A linear SVM with the solver that suits the problem's size."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from threading import Lock
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.errors import need_choice, need_positive, need_whole
from wenbench.core.parallel import map_threads, thread_count
from wenbench.core.progress import track
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import (
    Estimator,
    check_class_weight,
    has_many_weights,
    is_large,
    is_normalised,
    is_too_wide,
    stacked_sparsely,
)
from wenbench.models.estimators.sdca import solve_by_sdca
from wenbench.models.estimators.squared_hinge import class_weights, solve_by_lbfgs
from wenbench.models.heads.linear import LinearHead, SparseLinearHead

# All of liblinear's fits draw on one random generator, so two at once would not repeat.
_LIBLINEAR = Lock()
# From here on, a few passes are as accurate as liblinear, in a fraction of the time.
_MANY_ROWS = 10_000
# A pair of classes with fewer rows gives a stochastic solver too few steps.
_FEW_ROWS = 500
# Texts with more terms overlap so much that SDCA needs more passes than SGD.
_FEW_TERMS = 150
# With more dense columns than this, the rows are nearly separable, and liblinear crawls.
_MANY_COLUMNS = 100
# In all, where there are too many to keep. Each takes 8 bytes.
_WEIGHTS_KEPT = 16_000_000


@dataclass(eq=False, repr=False, kw_only=True)
class LinearSVM(Estimator):
    """Squared hinge loss and an L2 penalty (Fan et al. 2008). `epochs` is for SDCA and SGD."""

    has_margin = True
    _used_epochs = False

    C: float = 1.0
    class_weight: str | None = "balanced"
    multiclass: str = "ovr"
    solver: str = "auto"
    epochs: int = 6
    random_state: int = 0

    def check(self) -> None:
        need_positive("model.C", self.C)
        check_class_weight(self.class_weight)
        need_choice("model.multiclass", self.multiclass, "ovr", "ovo")
        need_choice("model.solver", self.solver, "auto", "liblinear", "sgd")
        need_whole("model.epochs", self.epochs, 1)

    def ignored_settings(self, classes: int) -> set[str]:
        ignored = {"multiclass"} if classes == 2 else set()
        in_passes = self.solver == "sgd" or (self.solver == "auto" and self._used_epochs)
        return ignored if in_passes else ignored | {"epochs"}

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.head_: LinearHead
        if self.multiclass == "ovo" and len(self.classes_) > 2:
            self.head_ = self._one_vs_one(X, y)
        elif has_many_weights(X, y):
            self.head_ = self._class_by_class(X, y)
        else:
            self.head_ = self._solve(X, y, self._solver_for(X, y), self.class_weight)
        return self

    def _one_vs_one(self, X: Matrix, y: np.ndarray) -> LinearHead:
        pairs, solver = list(combinations(self.classes_, 2)), self._solver_for(X, y)

        def solve(pair: tuple[int, int]) -> LinearHead:
            rows = np.flatnonzero(np.isin(y, pair))
            few = solver in ("sdca", "sgd") and self.solver == "auto" and len(rows) < _FEW_ROWS
            sides = y[rows] == pair[0]
            return self._solve(X[rows], sides, "dual" if few else solver, self.class_weight)

        heads = track(map_threads(solve, pairs), "Pairs of classes", len(pairs))
        if is_too_wide(X, len(pairs)):
            return _pruned(heads, len(pairs), pairwise=True)
        weights, bias = zip(*((head.weights, head.bias) for head in heads), strict=True)
        return LinearHead(np.hstack(weights), np.hstack(bias), pairwise=True)

    def _class_by_class(self, X: Matrix, y: np.ndarray) -> SparseLinearHead:
        solver, own_weights = self._solver_for(X, y), class_weights(y, self.class_weight)

        def solve(number: int) -> LinearHead:
            sides = y == self.classes_[number]
            return self._solve(X, sides, solver, {False: 1.0, True: own_weights[number]})

        count = len(self.classes_)
        return _pruned(track(map_threads(solve, range(count)), "Classes", count), count)

    def _solver_for(self, X: Matrix, y: np.ndarray) -> str:
        """One of sdca, sgd, lbfgs, and liblinear's dual and primal."""
        normalised, auto = is_normalised(X), self.solver == "auto"
        large = len(y) >= _MANY_ROWS or is_large(X, y)
        if self.solver == "sgd" or (auto and normalised and large):
            self._used_epochs = True
            short = X.size <= _FEW_TERMS * len(y)
            return "sdca" if auto and short and not has_many_weights(X, y) else "sgd"
        if auto and not sparse.issparse(X) and (X.shape[1] > _MANY_COLUMNS or large):
            return "lbfgs"
        return "dual" if normalised else "primal"

    def _solve(self, X: Any, y: np.ndarray, solver: str, class_weight: Any) -> LinearHead:
        if solver == "lbfgs":
            return solve_by_lbfgs(X, y, self.C, class_weight)
        if solver == "sdca":
            return solve_by_sdca(X, y, self.C, class_weight, self.epochs, self.random_state)
        from sklearn.linear_model import SGDClassifier
        from sklearn.svm import LinearSVC

        shared = {"class_weight": class_weight, "random_state": self.random_state}
        if solver == "sgd":
            # The modified Huber loss is the squared hinge, made linear for the worst mistakes.
            stochastic = SGDClassifier(
                loss="modified_huber",
                alpha=1 / (self.C * len(y)),
                max_iter=self.epochs,
                tol=None,
                n_jobs=thread_count(),
                **shared,
            )
            return LinearHead.of(stochastic.fit(X, y))
        dual = solver == "dual"
        exact = LinearSVC(C=self.C, dual=dual, tol=1e-2 if dual else 1e-4, **shared)
        with _LIBLINEAR:
            return LinearHead.of(exact.fit(X, y))


def _pruned(heads: Iterable[LinearHead], count: int, pairwise: bool = False) -> SparseLinearHead:
    """Each binary head's largest weights (DiSMEC; Babbar and Schölkopf 2017)."""
    bias = []

    def largest(head: LinearHead) -> np.ndarray:
        bias.append(head.bias[0])
        weights = head.weights[:, 0]
        used = np.flatnonzero(weights)
        if (dropped := len(used) - _WEIGHTS_KEPT // count) > 0:
            weights[used[np.argpartition(abs(weights[used]), dropped - 1)[:dropped]]] = 0
        return weights

    cells = stacked_sparsely(map(largest, heads)).T.tocsr()
    return SparseLinearHead(cells, np.array(bias), pairwise=pairwise)
