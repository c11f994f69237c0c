"""How raw records become a model's inputs. It is saved with the model."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.wording import listed
from wenbench.data.cells import names
from wenbench.data.cells.cleaning import cell_text, clean_label, clean_texts, compile_pattern
from wenbench.data.cells.names import Column
from wenbench.data.cells.numbers import is_missing
from wenbench.data.cells.spelling import NO_LABEL, respelled
from wenbench.data.columns.tables import Feature, merge_rows


@dataclass(frozen=True)
class Schema:
    # Every column of the training data, in order; numbers if it had no header.
    columns: list[Column] = field(default_factory=lambda: ["label", "text"])
    label: Column = "label"
    text: list[Column] = field(default_factory=lambda: ["text"])
    strip: list[str] = field(default_factory=list)
    # A table has these in place of `text`.
    features: list[Feature] = field(default_factory=list)
    decimal: str | None = None
    merge_by: Column | None = None
    # Names for the codes in the label column, from the corpus's class list.
    label_names: dict[str, str] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)

    @property
    def is_table(self) -> bool:
        return bool(self.features)

    @property
    def input_columns(self) -> list[Column]:
        return self.text + [feature.column for feature in self.features]

    def prepare(self, raw: Sequence[str] | pd.DataFrame) -> list[str] | pd.DataFrame:
        """One input for each text or row. Rows that share a `merge_by` id get the same one."""
        if isinstance(raw, pd.DataFrame):
            records = as_records(raw)
            found = self.find_columns(list(records.columns))
            self.require_inputs(found, list(records.columns))
            own = pd.DataFrame({column: records[theirs] for column, theirs in found.items()})
            return self.inputs(own, [f"row {row}" for row in raw.index] if self.is_table else [])
        if self.is_table:
            wanted = listed(self.input_columns, 30)
            raise UserError(
                f"This model takes rows of a table, not texts. Give it the columns {wanted}."
            )
        return clean_texts(map(cell_text, raw), self._patterns)

    def inputs(self, records: pd.DataFrame, places: Sequence[str]) -> list[str] | pd.DataFrame:
        """From string cells under this schema's own column names."""
        if not self.is_table:
            return self.texts(records)
        table = pd.DataFrame(
            {f.name: f.values(records[f.column], places, self.decimal) for f in self.features}
        )
        if self.merge_by is None or self.merge_by not in records:
            return table
        return merge_rows(table, clean_labels(records[self.merge_by]))

    def texts(self, records: pd.DataFrame) -> list[str]:
        parts = [clean_texts(records[column].tolist(), self._patterns) for column in self.text]
        if len(parts) == 1:
            return parts[0]
        return [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]

    def read_labels(self, cells: Iterable[str]) -> np.ndarray:
        """Labels as training spelled them, with names for codes; "" where there is none."""
        known = [*self.labels, *self.label_names]
        labels = respelled(clean_labels(cells), known)
        unknown = set(labels) - set(known)
        marks = {c: "" for c in unknown if c == "-1" or is_missing(c) or NO_LABEL.fullmatch(c)}
        return clean_labels(labels, self.label_names | marks)

    def find_columns(self, theirs: list[Column]) -> dict[Column, Column]:
        """Which of another file's columns stands for each of ours, by name or else by place."""
        by_name = {names.plain(column): column for column in theirs if isinstance(column, str)}
        found: dict[Column, Column]
        found = {c: by_name[names.plain(c)] for c in self.columns if names.plain(c) in by_name}
        if all(column in found for column in self.input_columns):
            return found
        if not self.is_table and len(theirs) == 1:
            return dict.fromkeys(self.text[:1], theirs[0]) if len(self.text) == 1 else {}
        if by_name and all(isinstance(column, str) for column in self.columns):
            return found
        unlabelled = [column for column in self.columns if column != self.label]
        for ours in (self.columns, unlabelled, self.input_columns):
            if len(ours) == len(theirs):
                return dict(zip(ours, theirs, strict=True))
        return {}

    def require_inputs(self, found: dict[Column, Column], theirs: list[Column]) -> None:
        if missing := [column for column in self.input_columns if column not in found]:
            raise UserError(
                f"The model needs the columns {listed(missing, 30)}, and the input has "
                f"{listed(theirs, 30)}. Give it the columns that it was trained on."
            )

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**{**state, "features": [Feature(**feature) for feature in state["features"]]})

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [compile_pattern(pattern) for pattern in self.strip]


def clean_labels(cells: Iterable[str], names: dict[str, str] | None = None) -> np.ndarray:
    cells = list(cells)
    cleaned = {cell: clean_label(cell) for cell in set(cells)}
    if names:
        cleaned = {cell: names.get(label, label) for cell, label in cleaned.items()}
    return np.array([cleaned[cell] for cell in cells], object)


def as_records(frame: pd.DataFrame) -> pd.DataFrame:
    """A caller's frame as a file would give it: string cells, and named or numbered columns."""
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    columns = list(frame.columns) if numbered else names.unique(frame.columns)
    cells = [list(map(cell_text, values.tolist())) for _, values in frame.items()]
    return pd.DataFrame(dict(zip(columns, cells, strict=True)), dtype=object)
