"""The steps that lead from inputs to the matrix that a classical model is fed."""

from typing import Any, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np
from scipy import sparse

from wenbench.core.storage import State

Matrix: TypeAlias = sparse.csr_array | np.ndarray


class Stage(Protocol):
    def fit_transform(self, inputs: Any, targets: np.ndarray) -> Any: ...

    def transform(self, inputs: Any) -> Matrix: ...

    def state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...


class Encoder(Stage, Protocol):
    """The first stage. It ignores the labels, so a search runs it once."""

    def transform_held_out(self, inputs: Any) -> Matrix:
        """`transform` for validation data, which is worth caching."""

    def names(self, columns: np.ndarray) -> list[str]: ...


@runtime_checkable
class PretrainedEncoder(Protocol):
    """What a first stage that runs a network tells, once it is fitted."""

    pretrained: str
    device: str


class Refiner(Stage, Protocol):
    """A later stage: a dataclass that is fitted again in each fold of a search."""

    # For each output column, the input column that it comes from.
    sources: np.ndarray

    def check(self) -> None: ...

    def fit_transform(self, inputs: Any, targets: np.ndarray, in_place: bool = False) -> Any:
        """With `in_place`, it may write over `inputs`, which spares a large corpus a copy."""


@runtime_checkable
class Features(Protocol):
    """What a file in conf/features describes."""

    def stages(self, seed: int) -> tuple[Encoder, Refiner]: ...
