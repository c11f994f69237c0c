"""Logistic regression with the solver that suits the problem's size."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from wenbench.core.errors import need_choice, need_positive, need_whole
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import Estimator, check_class_weight, is_large, is_normalised
from wenbench.models.heads.linear import LinearHead

# Each measures its own thing: the gradient, and the weights' relative change over an epoch.
_TOLERANCES = {"lbfgs": 1e-4, "saga": 5e-3}
# From here on, SAGA is as accurate as L-BFGS and many times as quick.
_MANY_ROWS = 1000


@dataclass(eq=False, repr=False, kw_only=True)
class Logistic(Estimator):
    """Multinomial, with an L2 penalty."""

    C: float = 10.0
    class_weight: str | dict | None = None
    solver: str = "auto"
    max_iter: int = 1000
    random_state: int = 0

    def check(self) -> None:
        need_positive("model.C", self.C)
        if not isinstance(self.class_weight, dict):
            check_class_weight(self.class_weight)
        need_choice("model.solver", self.solver, "auto", *_TOLERANCES)
        need_whole("model.max_iter", self.max_iter, 1)

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        solver = self.solver
        if solver == "auto":
            # Class weights, like long rows, make SAGA's steps unsteady.
            steady = is_normalised(X) and self.class_weight is None
            solver = "saga" if steady and (len(y) >= _MANY_ROWS or is_large(X, y)) else "lbfgs"
        settings = self.get_params() | {"solver": solver, "tol": _TOLERANCES[solver]}
        fitted = LogisticRegression(**settings).fit(X, y)
        self.classes_, self.head_ = fitted.classes_, LinearHead.of(fitted)
        return self
