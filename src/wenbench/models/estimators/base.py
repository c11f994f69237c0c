"""What our estimators declare, beyond what scikit-learn's do."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags
from sklearn.utils.extmath import row_norms

from wenbench.core.errors import need_choice
from wenbench.features.stage import Matrix
from wenbench.models.heads.stock import Head

# Stored cells times classes. Above it liblinear and L-BFGS take many seconds and copy much, while
# stochastic solvers reach the same accuracy in a few passes.
_LARGE_PROBLEM = 20_000_000
# With more classes and more weights than these, most weights are of no use, and fill the memory.
_MANY_CLASSES, _MANY_WEIGHTS = 50, 30_000_000


class Estimator(BaseEstimator):
    """`fit(X [row, feature], y [row])` sets `classes_` and `head_`, the part that is saved."""

    # Its scores are an SVM's, with the margin at ±1.
    has_margin = False
    # The number of rows that stand in for all, in an estimator that approximates.
    approximate: int | None = None
    # Several can be fitted on threads at once, and each gives what it would give alone.
    thread_safe = True
    head_: Head

    @property
    def needs_counts(self) -> bool:
        return get_tags(self).input_tags.positive_only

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
        return clone(self).set_params(**settings).fit(X, y)

    def head(self) -> Head:
        return self.head_


def is_large(X: Matrix, y: np.ndarray) -> bool:
    return X.size * len(np.unique(y)) > _LARGE_PROBLEM


def has_many_weights(X: Matrix, y: np.ndarray) -> bool:
    """Whether a weight for each term in each class would be too many to hold."""
    classes = len(np.unique(y))
    return sparse.issparse(X) and classes > _MANY_CLASSES and classes * X.shape[1] > _MANY_WEIGHTS


def stacked_sparsely(rows: Iterable[np.ndarray]) -> sparse.csr_array:
    """A matrix of `rows`, of which only one is dense at a time."""
    return sparse.csr_array(sparse.vstack([sparse.csr_array(row[None]) for row in rows]))


def is_normalised(X: Matrix) -> bool:
    """Rows of length 1, as TF-IDF gives, suit the stochastic solvers' steps and the dual solver."""
    return sparse.issparse(X) and bool(row_norms(X).max() < 1.001)


def check_class_weight(class_weight: object) -> None:
    need_choice("model.class_weight", class_weight, None, "balanced")
