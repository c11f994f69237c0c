"""What our estimators declare. It imports no scikit-learn, which takes half a second."""

from collections.abc import Iterable
from inspect import signature
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.errors import need_choice
from wenbench.features.stage import Matrix
from wenbench.models.heads.stock import Head

# Stored cells times classes. Above it liblinear and L-BFGS take many seconds and copy much, while
# stochastic solvers reach the same accuracy in a few passes.
_LARGE_PROBLEM = 20_000_000
# With more classes and more weights than these, most weights are of no use, and fill the memory.
_MANY_CLASSES, _MANY_WEIGHTS = 50, 30_000_000
_ROWS_SAMPLED = 1000


class Estimator:
    """As in scikit-learn, each argument of its constructor is kept under the same name."""

    # Its scores are an SVM's, with the margin at ±1.
    has_margin = False
    # The number of rows that stand in for all, in an estimator that approximates.
    approximate: int | None = None
    # Several can be fitted on threads at once, and each gives what it would give alone.
    thread_safe = True
    needs_counts = False
    classes_: np.ndarray
    head_: Head

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        """From [row, feature] and [row], set `classes_` and `head_`, the part that is saved."""
        raise NotImplementedError("a subclass of Estimator must define fit")

    def get_params(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        known = self.get_params()
        if unknown := [name for name in settings if name not in known]:
            raise ValueError(
                f"{type(self).__name__} has no parameter {unknown[0]}. It has {', '.join(known)}."
            )
        vars(self).update(settings)
        return self

    def unfitted(self) -> Self:
        return type(self)(**self.get_params())

    def check(self) -> None:
        """Refuse a bad parameter, before any features are made."""

    def check_memory(self, targets: np.ndarray) -> None:
        """Refuse training rows that are too many, before any features are made."""

    def check_savable(self) -> None:
        """Refuse, before any training, what could not be saved after it."""

    def with_groups(self, groups: np.ndarray | None) -> Self:
        """Ready for rows with these group numbers, which any split inside `fit` must obey."""
        return self

    def ignored_settings(self, classes: int) -> set[str]:
        """The parameters that have no effect, as in `Model.ignored_settings`."""
        return set()

    def refitted(self, settings: dict[str, Any], X: Matrix, y: np.ndarray) -> Self:
        """A copy with other `settings`, fitted on the same rows as this one, if this one is."""
        return self.unfitted().set_params(**settings).fit(X, y)

    def head(self) -> Head:
        return self.head_


def is_large(X: Matrix, y: np.ndarray) -> bool:
    return X.size * len(np.unique(y)) > _LARGE_PROBLEM


def has_many_weights(X: Matrix, y: np.ndarray) -> bool:
    """Whether a weight for each term in each class would be too many to hold."""
    return is_too_wide(X, len(np.unique(y)))


def is_too_wide(X: Matrix, outputs: int) -> bool:
    return sparse.issparse(X) and outputs > _MANY_CLASSES and outputs * X.shape[1] > _MANY_WEIGHTS


def stacked_sparsely(rows: Iterable[np.ndarray]) -> sparse.csr_array:
    """A matrix of `rows`, of which only one is dense at a time."""
    return sparse.csr_array(sparse.vstack([sparse.csr_array(row[None]) for row in rows]))


def is_normalised(X: Matrix) -> bool:
    """Rows of length 1, as TF-IDF gives, suit the stochastic solvers' steps and the dual solver."""
    if not isinstance(X, sparse.csr_array):
        return False
    # Features treat all rows alike, so a sample tells.
    sample = X[:: max(1, X.shape[0] // _ROWS_SAMPLED)]
    return bool(sample.multiply(sample).sum(axis=1).max() < 1.002)


def check_class_weight(class_weight: object) -> None:
    need_choice("model.class_weight", class_weight, None, "balanced")
