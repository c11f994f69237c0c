"""Kernel SVMs that compute the whole kernel at once, which libsvm does a pair at a time."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
import psutil
from sklearn.svm import SVC

from wenbench.core.errors import UserError, need_choice, need_positive, need_whole
from wenbench.core.parallel import map_threads
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import Estimator, check_class_weight
from wenbench.models.estimators.linear_svm import LinearSVM
from wenbench.models.heads.kernels import Kernel, KernelHead, KernelSettings
from wenbench.models.heads.linear import LinearHead


@dataclass(eq=False, repr=False, kw_only=True)
class KernelMachine(KernelSettings, Estimator):
    """`approximate` is a number of landmark rows that stand in for all (Nyström's method;
    Williams and Seeger 2001).
    """

    thread_safe = False  # each takes all the cores, and counts on all the free memory

    approximate: int | None = None
    random_state: int = 0

    def check(self) -> None:
        super().check()
        need_whole("model.approximate", self.approximate, 1, None)

    def ignored_settings(self, classes: int) -> set[str]:
        by_kernel = {"rbf": {"degree", "coef0"}, "linear": {"degree", "coef0", "gamma"}}
        return by_kernel.get(self.kernel, set()) | ({"multiclass"} if classes == 2 else set())

    def check_memory(self, targets: np.ndarray) -> None:
        needed = 8 * self._cells_at_once(targets)
        free = psutil.virtual_memory().available
        if needed > 0.8 * free:
            fix = "Lower model.approximate" if self.approximate else "Set model.approximate=2000"
            raise UserError(
                f"The kernel of {len(targets):,} rows needs {needed / 2**30:.1f} GB, and "
                f"{free / 2**30:.1f} GB is free.\n{fix} for an approximate one, or use model=svm."
            )

    def _cells_at_once(self, targets: np.ndarray) -> int:
        rows = len(targets)
        return rows * min(rows, 4 * self.approximate if self.approximate else rows)

    def _landmarks(self, X: Matrix) -> np.ndarray:
        shuffled = np.random.default_rng(self.random_state).permutation(X.shape[0])
        return np.sort(shuffled[: self.approximate])

    def _keep(self, X: Matrix, kernel: Kernel, head: LinearHead) -> Self:
        """Keep only the rows of `X` that have a weight: the support vectors."""
        support = np.flatnonzero(head.weights.any(axis=1))
        used = LinearHead(head.weights[support], head.bias, pairwise=head.pairwise)
        self.head_ = KernelHead(Kernel(X[support], kernel.settings), used)
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class KernelSVM(KernelMachine):
    """A soft-margin SVM (Cortes and Vapnik 1995), solved by libsvm."""

    has_margin = True

    C: float = 1.0
    class_weight: str | None = None
    multiclass: str = "ovo"

    def check(self) -> None:
        super().check()
        need_positive("model.C", self.C)
        check_class_weight(self.class_weight)
        need_choice("model.multiclass", self.multiclass, "ovr", "ovo")

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        settings = self.resolved(X)
        if self.approximate:
            return self._fit_approximately(X, y, Kernel(X[self._landmarks(X)], settings))
        kernel = Kernel(X, settings)
        gram = kernel.to(X)
        if self.multiclass == "ovo" and len(self.classes_) > 2:
            return self._keep(X, kernel, _one_vs_one(self._solve(gram, y), len(y)))
        targets = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        weights, bias = np.zeros((len(y), len(targets))), np.zeros(len(targets))
        for column, svc in enumerate(map_threads(lambda t: self._solve(gram, y == t), targets)):
            weights[svc.support_, column], bias[column] = svc.dual_coef_[0], svc.intercept_[0]
        return self._keep(X, kernel, LinearHead(weights, bias))

    def _solve(self, gram: np.ndarray, y: np.ndarray) -> Any:
        return SVC(kernel="precomputed", C=self.C, class_weight=self.class_weight).fit(gram, y)

    def _fit_approximately(self, X: Matrix, y: np.ndarray, kernel: Kernel) -> Self:
        strengths, directions = np.linalg.eigh(kernel.to(kernel.rows))
        strong = strengths > 1e-8 * strengths.max()
        whitening = directions[:, strong] / np.sqrt(strengths[strong])
        svm = LinearSVM(C=self.C, class_weight=self.class_weight, multiclass=self.multiclass)
        head = svm.fit(kernel.to(X) @ whitening, y).head_
        unwhitened = LinearHead(whitening @ head.weights, head.bias, pairwise=head.pairwise)
        return self._keep(kernel.rows, kernel, unwhitened)


def _one_vs_one(svc: Any, rows: int) -> LinearHead:
    """Spread libsvm's packed coefficients over one column for each pair of classes."""
    pairs = list(combinations(range(len(svc.classes_)), 2))
    class_of = np.repeat(np.arange(len(svc.classes_)), svc.n_support_)
    weights = np.zeros((rows, len(pairs)))
    for column, (first, second) in enumerate(pairs):
        for own, slot in ((first, second - 1), (second, first)):
            weights[svc.support_[class_of == own], column] = svc.dual_coef_[slot, class_of == own]
    return LinearHead(weights, svc.intercept_, pairwise=True)
