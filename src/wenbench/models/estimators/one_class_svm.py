"""One-class SVMs: a detector for each class, trained on that class alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.svm import OneClassSVM

from wenbench.core.errors import need
from wenbench.features.stage import Matrix
from wenbench.models.estimators.kernel_svm import KernelMachine
from wenbench.models.heads.kernels import Kernel
from wenbench.models.heads.linear import LinearHead

_FOLDS = 5


@dataclass(eq=False, repr=False, kw_only=True)
class OneClassDetectors(KernelMachine):
    """Each detector is meant to turn away the share `nu` of its class (Schölkopf et al. 2001)."""

    nu: float = 0.1
    groups: np.ndarray | None = None

    def check(self) -> None:
        super().check()
        need(isinstance(self.nu, float) and 0 < self.nu < 1, "model.nu", self.nu, "between 0 and 1")

    def with_groups(self, groups: np.ndarray | None) -> Self:
        return replace(self, groups=groups)

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        settings = self.resolved(X)
        weights, bias = np.zeros((len(y), len(self.classes_))), np.zeros(len(self.classes_))
        groups = np.arange(len(y)) if self.groups is None else self.groups
        for column, target in enumerate(self.classes_):
            rows = np.flatnonzero(y == target)
            rows = rows[self._landmarks(X[rows])]
            gram = Kernel(X[rows], settings).to(X[rows])
            # libsvm's own threshold counts each row's likeness to itself. On text that outweighs
            # all else, and nearly every new text is turned away; held-out rows set a fair one.
            held_out = self._held_out_likeness(gram, groups[rows])
            scale = held_out.std() or 1.0
            weights[rows, column] = self._solve(gram) / scale
            bias[column] = -np.quantile(held_out, self.nu) / scale
        return self._keep(X, Kernel(X, settings), LinearHead(weights, bias))

    def _cells_at_once(self, targets: np.ndarray) -> int:
        """One class's kernel, and a fold's copy of most of it."""
        return 2 * min(int(np.bincount(targets).max()), self.approximate or len(targets)) ** 2

    def _solve(self, gram: np.ndarray) -> np.ndarray:
        """Each row's weight. They add up to 1, so that folds of different sizes compare."""
        svm = OneClassSVM(kernel="precomputed", nu=self.nu).fit(gram)
        weights = np.zeros(len(gram))
        weights[svm.support_] = svm.dual_coef_[0]
        return weights / weights.sum()

    def _held_out_likeness(self, gram: np.ndarray, groups: np.ndarray) -> np.ndarray:
        distinct, groups = np.unique(groups, return_inverse=True)
        if len(distinct) == 1:
            return gram @ self._solve(gram) if len(gram) > 1 else gram[0]
        fold = np.random.default_rng(self.random_state).permutation(len(distinct))[groups] % _FOLDS
        return np.concatenate(
            [
                gram[np.ix_(fold == k, fold != k)] @ self._solve(gram[np.ix_(fold != k, fold != k)])
                for k in np.unique(fold)
            ]
        )
