"""Kernels between many rows at once, and a fitted kernel machine as plain arrays."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from wenbench.core.errors import need, need_choice, need_positive, need_whole
from wenbench.core.parallel import map_threads
from wenbench.core.storage import State
from wenbench.features.stage import Matrix
from wenbench.models.heads.linear import LinearHead

_CELLS_AT_ONCE = 2_000_000
# A column that this share of rows has is multiplied faster as dense than as sparse.
_COMMON = 0.04
_MOST_DENSE_COLUMNS = 4000


@dataclass(eq=False, repr=False, kw_only=True)
class KernelSettings:
    """As in scikit-learn's SVC, but `coef0` is 1: with 0, a polynomial can predict one class."""

    kernel: str = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 1.0

    def check(self) -> None:
        need_choice("model.kernel", self.kernel, "rbf", "poly", "linear")
        need_positive("model.gamma", self.gamma, "scale")
        need_whole("model.degree", self.degree, 1)
        need(isinstance(self.coef0, int | float), "model.coef0", self.coef0, "a number")

    def resolved(self, matrix: Matrix) -> "KernelSettings":
        gamma = self.gamma
        if gamma == "scale":
            values = (matrix.data if isinstance(matrix, sparse.csr_array) else matrix).astype(float)
            cells = matrix.shape[0] * matrix.shape[1]
            variance = (values**2).sum() / cells - (values.sum() / cells) ** 2
            gamma = float(1 / (matrix.shape[1] * variance)) if variance > 0 else 1.0
        return KernelSettings(kernel=self.kernel, gamma=gamma, degree=self.degree, coef0=self.coef0)


@dataclass
class Kernel:
    """The likeness of any row to each of `rows`."""

    rows: Matrix
    settings: KernelSettings
    precision: type[np.floating] = np.float64  # as libsvm computes it

    def to(self, matrix: Matrix) -> np.ndarray:
        likeness = np.empty((matrix.shape[0], self.rows.shape[0]))

        def fill(part: slice) -> None:
            likeness[part] = self._to_few(matrix[part])

        list(map_threads(fill, self._parts(matrix)))
        return likeness

    def reduce(self, matrix: Matrix, summarise: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`summarise(self.to(matrix))`, holding only a few rows of the kernel at a time."""
        parts = (matrix[part] for part in self._parts(matrix))
        return np.vstack(list(map_threads(lambda part: summarise(self._to_few(part)), parts)))

    def _parts(self, matrix: Matrix) -> list[slice]:
        step = max(1, _CELLS_AT_ONCE // self.rows.shape[0])
        return [slice(start, start + step) for start in range(0, max(matrix.shape[0], 1), step)]

    def _to_few(self, matrix: Matrix) -> np.ndarray:
        matrix = matrix.astype(self.precision)
        common, dense, rest = self._split
        if isinstance(matrix, sparse.csr_array) and rest is not None:
            products = (matrix @ rest).toarray()
            products += matrix[:, common].toarray() @ dense
        else:
            products = matrix @ dense
        gamma = float(self.settings.gamma)
        if self.settings.kernel == "poly":
            return (gamma * products + self.settings.coef0) ** self.settings.degree
        if self.settings.kernel == "rbf":
            products *= 2 * gamma
            products -= gamma * _squared_lengths(matrix)[:, None]
            products -= gamma * self._lengths
            np.exp(products, out=products)
        return products

    @cached_property
    def _lengths(self) -> np.ndarray:
        return _squared_lengths(self.rows.astype(float))

    @cached_property
    def _split(self) -> tuple[np.ndarray, np.ndarray, sparse.csr_array | None]:
        """The common columns, `rows` transposed in those as dense, and in the rest as sparse."""
        rows = self.rows.astype(self.precision)
        if not isinstance(rows, sparse.csr_array):
            return np.arange(rows.shape[1]), rows.T, None
        having = np.bincount(rows.indices, minlength=rows.shape[1])
        common = np.argsort(-having, kind="stable")[:_MOST_DENSE_COLUMNS]
        common = np.sort(common[having[common] > _COMMON * rows.shape[0]])
        dense = rows[:, common].toarray().T
        rows.data[np.isin(np.arange(rows.shape[1]), common)[rows.indices]] = 0
        rows.eliminate_zeros()
        return common, dense, rows.T.tocsr()


@dataclass
class KernelHead:
    kernel: Kernel
    linear: LinearHead

    def scores(self, matrix: Matrix) -> np.ndarray:
        return self.kernel.reduce(matrix, self.linear.scores)

    def state(self) -> State:
        return {
            "rows": self.kernel.rows,
            "settings": asdict(self.kernel.settings),
            "linear": self.linear.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        kernel = Kernel(state["rows"], KernelSettings(**state["settings"]))
        return cls(kernel, LinearHead.from_state(state["linear"]))


def _squared_lengths(matrix: Matrix) -> np.ndarray:
    return (matrix * matrix).sum(axis=1)
