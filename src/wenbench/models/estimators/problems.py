"""What the estimators ask about a problem before they choose a solver."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from wenbench.errors import need_choice
from wenbench.features.stage import Matrix

# Stored cells times classes. Above it liblinear and L-BFGS take many seconds and copy much, while
# stochastic solvers reach the same accuracy in a few passes.
_LARGE_PROBLEM = 20_000_000


def is_large(X: Matrix, y: np.ndarray) -> bool:
    return X.size * len(np.unique(y)) > _LARGE_PROBLEM


def is_normalised(X: Matrix) -> bool:
    """Rows of length 1, as TF-IDF gives, suit the stochastic solvers' steps and the dual solver."""
    return sparse.issparse(X) and bool(row_norms(X).max() < 1.001)


def check_class_weight(class_weight: object) -> None:
    need_choice("model.class_weight", class_weight, None, "balanced")
