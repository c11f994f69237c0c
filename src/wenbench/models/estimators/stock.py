"""Any scikit-learn classifier, a user's own too, declaring what our estimators declare."""

import warnings
from contextlib import suppress
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.utils import get_tags

from wenbench.core.errors import UserError
from wenbench.core.own_code import is_own
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import Estimator
from wenbench.models.heads.linear import LinearHead
from wenbench.models.heads.stock import StockHead, to_skops
from wenbench.models.heads.trees import TREE_CLASSES, TreeHead


class Stock(Estimator):
    """Its parameters are those of `estimator`."""

    def __init__(self, estimator: Any) -> None:
        check_classifier(estimator)
        self.estimator = estimator
        self.thread_safe = type(estimator).__module__.startswith("sklearn.tree.")
        self.needs_counts = get_tags(estimator).input_tags.positive_only

    def get_params(self) -> dict[str, Any]:
        return self.estimator.get_params()

    def set_params(self, **settings: Any) -> Self:
        self.estimator.set_params(**settings)
        return self

    def unfitted(self) -> Self:
        return type(self)(clone(self.estimator))

    def check(self) -> None:
        if hasattr(self.estimator, "_parameter_constraints"):
            self.estimator._validate_params()

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.estimator.fit(X, y)
        self.classes_ = np.unique(y)
        kind = type(self.estimator)
        if kind.__module__.startswith("sklearn.linear_model"):
            self.head_ = LinearHead.of(self.estimator)
        elif kind.__name__ in TREE_CLASSES and not self._is_own:
            self.head_ = TreeHead.of(self.estimator)
        else:
            self.head_ = StockHead(self.estimator, self.classes_, ask_predict=self._is_own)
        return self

    def check_savable(self) -> None:
        """What a fit adds must be savable too, so a user's class is tried on a few made-up rows."""
        if not self._is_own:
            return
        to_skops(self.estimator)
        trial = clone(self.estimator)
        rows = np.random.default_rng(0).random((60, 8), np.float32)
        # An estimator may well refuse such rows. Then saving itself has the last word.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            trial.fit(sparse.csr_array(rows), np.arange(len(rows)) % 2)
        to_skops(trial)

    @property
    def _is_own(self) -> bool:
        return is_own(f"{type(self.estimator).__module__}.")


def check_classifier(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise UserError(f"Give an estimator, not its class: write {estimator.__name__}().")
    if not isinstance(estimator, BaseEstimator):
        cause = "it is no subclass of sklearn.base.BaseEstimator"
    elif missing := [name for name in ("fit", "predict") if not hasattr(estimator, name)]:
        cause = f"it has no method {missing[0]}"
    elif is_regressor(estimator):
        cause = "it is a regressor"
    else:
        return
    raise UserError(f"{type(estimator).__name__} is not a scikit-learn classifier: {cause}.")
