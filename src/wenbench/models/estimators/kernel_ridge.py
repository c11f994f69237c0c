"""Kernel ridge regression on the classes' indicators, which one linear system solves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from sklearn.utils.class_weight import compute_sample_weight

from wenbench.core.errors import need_positive
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import check_class_weight
from wenbench.models.estimators.kernel_svm import KernelMachine
from wenbench.models.heads.kernels import Kernel
from wenbench.models.heads.linear import LinearHead

_ROWS_AT_A_TIME = 4000
# Landmarks that are alike make their kernel singular, but for this on its diagonal.
_JITTER = 1e-3


@dataclass(eq=False, repr=False, kw_only=True)
class KernelRidge(KernelMachine):
    """Regularised least-squares classification (Rifkin et al. 2003), with the penalty `alpha`.

    It is exact for up to `approximate` rows.
    """

    alpha: float = 1.0
    class_weight: str | None = None

    def check(self) -> None:
        super().check()
        need_positive("model.alpha", self.alpha)
        check_class_weight(self.class_weight)

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        weights = compute_sample_weight(self.class_weight, y)
        indicators = np.equal.outer(y, self.classes_)
        means = np.average(indicators, axis=0, weights=weights)
        wanted = indicators - means
        kernel = Kernel(X[self._landmarks(X)], self.resolved(X), np.float32)
        system = kernel.to(kernel.rows)
        diagonal = np.diag_indices_from(system)
        if len(system) == len(y):
            system[diagonal] += self.alpha / weights
            right = wanted
        else:
            system[diagonal] += _JITTER
            system *= self.alpha
            right = np.zeros((len(system), len(means)))
            for start in range(0, len(y), _ROWS_AT_A_TIME):
                rows = slice(start, start + _ROWS_AT_A_TIME)
                roots = np.sqrt(weights[rows, None])
                likeness = kernel.to(X[rows]) * roots
                system += likeness.T @ likeness
                right += likeness.T @ (wanted[rows] * roots)
        solution = linalg.cho_solve(linalg.cho_factor(system.T, overwrite_a=True), right)
        return self._keep(kernel.rows, kernel, LinearHead(solution, means))

    def _cells_at_once(self, targets: np.ndarray) -> int:
        return 4 * min(len(targets), self.approximate or len(targets)) ** 2
