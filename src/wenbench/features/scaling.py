"""Dense columns to a common scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wenbench.core.storage import State


@dataclass(eq=False)
class Standardizer:
    """Fills missing values with the column's mean, then gives each column unit variance."""

    def check(self) -> None:
        """There are no settings."""

    def fit_transform(
        self, inputs: np.ndarray, targets: np.ndarray, in_place: bool = False
    ) -> np.ndarray:
        known = np.ma.masked_invalid(inputs)
        spread = known.std(axis=0).filled(0)
        self._mean = known.mean(axis=0).filled(0)
        # A constant column's spread is zero but for rounding.
        self._spread = np.where(spread > 1e-9 * np.abs(self._mean), spread, 1)
        self.sources = np.arange(len(spread))
        return self.transform(inputs)

    def transform(self, inputs: np.ndarray) -> np.ndarray:
        return np.nan_to_num((inputs - self._mean) / self._spread, posinf=0, neginf=0)

    def state(self) -> State:
        return {"mean": self._mean, "spread": self._spread}

    @classmethod
    def from_state(cls, state: State) -> Self:
        scaler = cls()
        scaler._mean, scaler._spread = state["mean"], state["spread"]
        scaler.sources = np.arange(len(scaler._mean))
        return scaler


class UnitStandardizer(Standardizer):
    """Then gives each row length 1, so that a product of two rows is their cosine."""

    def transform(self, inputs: np.ndarray) -> np.ndarray:
        rows = super().transform(inputs).astype(np.float32, copy=False)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows
