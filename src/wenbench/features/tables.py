"""A table's columns as numbers."""

from typing import Any, Self

import numpy as np
import pandas as pd

from wenbench.core.storage import State
from wenbench.data.cells.spelling import respelled

MOST_CATEGORIES = 100


class TableEncoder:
    """Numbers stay, and each of a column's commonest categories becomes a column of 0 and 1."""

    # Each column's categories, or None for a numeric one.
    _columns: dict[str, list[str] | None]

    def fit_transform(self, inputs: pd.DataFrame, targets: Any = None) -> np.ndarray:
        self._columns = {
            str(name): None
            if pd.api.types.is_numeric_dtype(column)
            else sorted(column.value_counts().index[:MOST_CATEGORIES])
            for name, column in inputs.items()
        }
        return self.transform(inputs)

    def transform(self, inputs: pd.DataFrame) -> np.ndarray:
        parts = [
            inputs[name].to_numpy(float)[:, None]
            if categories is None
            else pd.Index(categories).get_indexer(
                pd.Index(respelled(inputs[name].tolist(), categories))
            )[:, None]
            == np.arange(len(categories))
            for name, categories in self._columns.items()
        ]
        return np.hstack(parts, dtype=float)

    transform_held_out = transform

    def names(self, columns: np.ndarray) -> list[str]:
        names: list[str] = []
        for name, categories in self._columns.items():
            names += (
                [name]
                if categories is None
                else [f"{name}={each or '(missing)'}" for each in categories]
            )
        return [names[column] for column in columns]

    def state(self) -> State:
        return {"columns": self._columns}

    @classmethod
    def from_state(cls, state: State) -> Self:
        encoder = cls()
        encoder._columns = state["columns"]
        return encoder
