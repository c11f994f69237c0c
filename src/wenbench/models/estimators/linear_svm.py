"""A linear SVM with the solver that suits the problem's size."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import row_norms

from wenbench.errors import need_choice, need_positive, need_whole
from wenbench.features.stage import Matrix
from wenbench.models.linear import LinearHead
from wenbench.parallel import thread_count

# Stored cells times classes. Above it liblinear takes seconds on one core and copies the matrix
# at three times its size, while SGD reaches the same accuracy in place and on all cores.
_LARGE_PROBLEM = 20_000_000


@dataclass(eq=False, repr=False, kw_only=True)
class LinearSVM(BaseEstimator):
    """Squared hinge loss with an L2 penalty. `epochs` is for the solver "sgd"."""

    has_margin = True

    C: float = 1.0
    class_weight: str | None = "balanced"
    multiclass: str = "ovr"
    solver: str = "auto"
    epochs: int = 6
    random_state: int = 0

    def check(self) -> None:
        need_positive("model.C", self.C)
        need_choice("model.class_weight", self.class_weight, None, "balanced")
        need_choice("model.multiclass", self.multiclass, "ovr", "ovo")
        need_choice("model.solver", self.solver, "auto", "liblinear", "sgd")
        need_whole("model.epochs", self.epochs, 1)

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        if self.multiclass == "ovr" or len(self.classes_) == 2:
            self.head_ = LinearHead.of(self._solve(X, y))
            return self
        duels = []
        for first, second in combinations(self.classes_, 2):
            rows = np.flatnonzero((y == first) | (y == second))
            duels.append(self._solve(X[rows], y[rows] == first))
        weights = np.column_stack([duel.coef_[0] for duel in duels])
        bias = np.concatenate([duel.intercept_ for duel in duels])
        self.head_ = LinearHead(weights, bias, pairwise=True)
        return self

    def head(self) -> LinearHead:
        return self.head_

    def _solve(self, X: Matrix, y: np.ndarray) -> Any:
        shared = {"class_weight": self.class_weight, "random_state": self.random_state}
        # SGD's step sizes and the dual solver both suit rows of length 1, as TF-IDF gives.
        normalised = sparse.issparse(X) and bool(row_norms(X).max() < 1.001)
        large = X.size * len(np.unique(y)) > _LARGE_PROBLEM
        if self.solver == "sgd" or (self.solver == "auto" and large and normalised):
            # The modified Huber loss is the squared hinge, made linear for the worst mistakes.
            return SGDClassifier(
                loss="modified_huber",
                alpha=1 / (self.C * len(y)),
                max_iter=self.epochs,
                tol=None,
                n_jobs=thread_count(),
                **shared,
            ).fit(X, y)
        tolerance = 1e-2 if normalised else 1e-4
        return LinearSVC(C=self.C, dual=normalised, tol=tolerance, **shared).fit(X, y)
