"""A random forest that tries as many terms at a split as suits the texts' length."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from wenbench.features.stage import Matrix
from wenbench.models.estimators.stock import Stock

# With no more terms than this in a text, the trees gain more by differing than by better splits.
_FEW_TERMS = 60


class Forest(Stock):
    """scikit-learn's, whose `max_features` may also be "auto" (Breiman 2001)."""

    def __init__(self, estimator: RandomForestClassifier | None = None) -> None:
        super().__init__(RandomForestClassifier() if estimator is None else estimator)

    def check(self) -> None:
        self._with("sqrt").check()

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        short = sparse.issparse(X) and X.size <= _FEW_TERMS * len(y)
        fitted = self._with("log2" if short else "sqrt").fit(X, y)
        self.classes_, self.head_ = fitted.classes_, fitted.head_
        return self

    def _with(self, for_auto: str) -> Stock:
        plain = Stock(self.estimator).unfitted()
        auto = self.estimator.max_features == "auto"
        return plain.set_params(max_features=for_auto) if auto else plain
