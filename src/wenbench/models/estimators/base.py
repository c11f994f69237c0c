"""What our estimators share. scikit-learn takes most of a second to import, so they leave that
until they fit, and a mistake in their settings is refused at once.
"""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.errors import UserError, need_choice
from wenbench.features.stage import Matrix

# Stored cells times classes. Above it liblinear and L-BFGS take many seconds and copy much, while
# stochastic solvers reach the same accuracy in a few passes.
_LARGE_PROBLEM = 20_000_000


@dataclass(eq=False, repr=False)
class Estimator:
    """A dataclass whose fields are its parameters, read and set as scikit-learn's are."""

    library = "sklearn.linear_model"  # which brings sklearn.svm

    def import_library(self) -> None:
        """Before the clock starts, or a sweep's first model would pay for all of them."""
        import_module(self.library)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **settings: Any) -> Self:
        for key, value in settings.items():
            if key not in self.get_params():
                raise UserError(f"There is no key model.{key}. `--cfg job` lists the keys.")
            setattr(self, key, value)
        return self


def is_large(X: Matrix, y: np.ndarray) -> bool:
    return X.size * len(np.unique(y)) > _LARGE_PROBLEM


def is_normalised(X: Matrix) -> bool:
    """Rows of length 1, as TF-IDF gives, suit the stochastic solvers' steps and the dual solver."""
    from sklearn.utils.extmath import row_norms

    return sparse.issparse(X) and bool(row_norms(X).max() < 1.001)


def check_class_weight(class_weight: object) -> None:
    need_choice("model.class_weight", class_weight, None, "balanced")
