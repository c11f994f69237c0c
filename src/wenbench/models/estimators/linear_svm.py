"""A linear SVM with the solver that suits the problem's size."""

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
    stacked_sparsely,
)
from wenbench.models.estimators.sdca import solve_by_sdca
from wenbench.models.estimators.squared_hinge import class_weights, solve_by_lbfgs
from wenbench.models.heads.linear import LinearHead, SparseLinearHead

# All of liblinear's fits draw on one random generator, so two at once would not repeat.
_LIBLINEAR = Lock()
# From here on, a few passes are as accurate as liblinear, in a fraction of the time.
_MANY_ROWS = 10_000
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
            self.head_ = self._pruned(X, y)
        else:
            self.head_ = self._solve(X, y, self._solver_for(X, y), self.class_weight)
        return self

    def _one_vs_one(self, X: Matrix, y: np.ndarray) -> LinearHead:
        pairs = list(combinations(self.classes_, 2))
        weights, bias = np.empty((X.shape[1], len(pairs)), np.float32), np.empty(len(pairs))
        for column, (first, second) in enumerate(track(pairs, "Pairs of classes")):
            rows = np.flatnonzero((y == first) | (y == second))
            part, sides = X[rows], y[rows] == first
            pair = self._solve(part, sides, self._solver_for(part, sides), self.class_weight)
            weights[:, column], bias[column] = pair.weights[:, 0], pair.bias[0]
        return LinearHead(weights, bias, pairwise=True)

    def _pruned(self, X: Matrix, y: np.ndarray) -> SparseLinearHead:
        """A class at a time, keeping its largest weights (DiSMEC; Babbar and Schölkopf 2017)."""
        solver, bias = self._solver_for(X, y), np.empty(len(self.classes_))
        own_weights = class_weights(y, self.class_weight)
        dropped = max(X.shape[1] - _WEIGHTS_KEPT // len(bias), 0)

        def largest(number: int) -> np.ndarray:
            sides = y == self.classes_[number]
            head = self._solve(X, sides, solver, {False: 1.0, True: own_weights[number]})
            weights, bias[number] = head.weights[:, 0], head.bias[0]
            weights[np.argsort(abs(weights))[:dropped]] = 0
            return weights

        rows = track(map_threads(largest, range(len(bias))), "Classes", len(bias))
        return SparseLinearHead(stacked_sparsely(rows).T.tocsr(), bias)

    def _solver_for(self, X: Matrix, y: np.ndarray) -> str:
        """One of sdca, sgd, lbfgs, and liblinear's dual and primal."""
        normalised, auto = is_normalised(X), self.solver == "auto"
        large = len(y) >= _MANY_ROWS or is_large(X, y)
        if self.solver == "sgd" or (auto and normalised and large):
            self._used_epochs = True
            short = X.size <= _FEW_TERMS * len(y)
            return "sdca" if auto and short and not has_many_weights(X, y) else "sgd"
        if auto and not sparse.issparse(X) and X.shape[1] > _MANY_COLUMNS:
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
