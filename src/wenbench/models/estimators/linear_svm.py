"""A linear SVM with the solver that suits the problem's size."""

from dataclasses import dataclass
from itertools import combinations
from threading import Lock
from typing import Any, Self

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.svm import LinearSVC

from wenbench.core.errors import need_choice, need_positive, need_whole
from wenbench.core.parallel import thread_count
from wenbench.core.progress import track
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import Estimator, check_class_weight, is_large, is_normalised
from wenbench.models.heads.linear import LinearHead

# All of liblinear's fits draw on one random generator, so two at once would not repeat.
_LIBLINEAR = Lock()
# From here on, a few passes of SGD are as accurate as liblinear, in a third of the time.
_MANY_ROWS = 10_000


@dataclass(eq=False, repr=False, kw_only=True)
class LinearSVM(Estimator):
    """Squared hinge loss and an L2 penalty (Fan et al. 2008). `epochs` is for the solver "sgd"."""

    has_margin = True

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

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        if self.multiclass == "ovr" or len(self.classes_) == 2:
            self.head_: LinearHead = LinearHead.of(self._solve(X, y))
            return self
        pairs = list(combinations(self.classes_, 2))
        weights, bias = np.empty((X.shape[1], len(pairs)), np.float32), np.empty(len(pairs))
        for column, (first, second) in enumerate(track(pairs, "Pairs of classes")):
            rows = np.flatnonzero((y == first) | (y == second))
            pair = self._solve(X[rows], y[rows] == first)
            weights[:, column], bias[column] = pair.coef_[0], pair.intercept_[0]
        self.head_ = LinearHead(weights, bias, pairwise=True)
        return self

    def _solve(self, X: Matrix, y: np.ndarray) -> Any:
        shared = {"class_weight": self.class_weight, "random_state": self.random_state}
        normalised = is_normalised(X)
        large = len(y) >= _MANY_ROWS or is_large(X, y)
        if self.solver == "sgd" or (self.solver == "auto" and normalised and large):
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
        with _LIBLINEAR:
            return LinearSVC(C=self.C, dual=normalised, tol=tolerance, **shared).fit(X, y)
