"""Numeric tables: the kind of each column, its values, and merging rows by id."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import listed, shown
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.names import Column
from wenbench.data.cells.numbers import is_missing, parse_numbers
from wenbench.data.cells.profile import Profile

# Each from best to worst.
_LETTER_SCALES = (list("ABCD"), list("ABCDE"))
_WORD_SCALES = (
    ["优", "良", "中", "差"],
    ["优秀", "良好", "中等", "一般", "及格", "较差", "不及格"],
    ["高", "中", "低"],
    ["HIGH", "MEDIUM", "LOW"],
)


@dataclass(frozen=True)
class Feature:
    """One input column of a table. Grades become their scores, so models see them as numbers."""

    column: Column
    # "numeric", "categorical" or "graded".
    kind: str
    scale: dict[str, float] | None = None

    @property
    def name(self) -> str:
        return self.column if isinstance(self.column, str) else f"column {self.column}"

    def values(self, cells: pd.Series, places: Sequence[str], decimal: str | None) -> np.ndarray:
        codes, distinct = pd.factorize(cells.to_numpy(object))
        if self.kind == "categorical":
            words = ["" if is_missing(cell) else clean_label(cell) for cell in distinct]
            return np.array(words, object)[codes]
        known = self._scores(distinct.tolist(), decimal)
        for code, cell in enumerate(distinct):
            if cell not in known:
                wanted = f"one of the grades {listed(self.scale, 10)}" if self.scale else "a number"
                raise UserError(
                    f"{places[int(np.argmax(codes == code))]}: {shown(cell)!r} in "
                    f"{shown(self.name)} "
                    f"is not {wanted}. Correct it, or leave the cell empty."
                )
        return np.array([known[cell] for cell in distinct], float)[codes]

    def _scores(self, cells: list[str], decimal: str | None) -> dict[str, float]:
        if self.scale is None:
            return parse_numbers(cells, decimal)
        missing = {cell: math.nan for cell in cells if is_missing(cell)}
        graded = {cell: clean_label(cell).upper() for cell in cells}
        return missing | {
            c: self.scale[grade] for c, grade in graded.items() if grade in self.scale
        }


def find_features(
    columns: list[Profile], grades: Sequence[str] | Mapping[str, float] | None, merging: bool
) -> list[Feature]:
    scales = grade_scales(columns, grades, merging)
    return [
        Feature(column.name, "graded", scales[column.name])
        if column.name in scales
        else Feature(column.name, N_("numeric") if column.is_numeric else N_("categorical"))
        for column in columns
    ]


def grade_scales(
    columns: list[Profile], grades: Sequence[str] | Mapping[str, float] | None, merging: bool
) -> dict[Column, dict[str, float]]:
    """The columns that hold ordered grades, each with the score of every grade."""
    cells = {c.name: [cell.upper() for cell in c.cells if not is_missing(cell)] for c in columns}

    def on(scale: Sequence[str] | Mapping[str, float]) -> dict[Column, dict[str, float]]:
        """A slip of the pen doesn't change a column's kind: it is reported with its place."""
        if not isinstance(scale, Mapping):
            scale = {grade: len(scale) - at for at, grade in enumerate(scale)}
        scores = {clean_label(grade).upper(): float(score) for grade, score in scale.items()}
        return {
            name: scores
            for name, found in cells.items()
            if sum(cell in scores for cell in found) > 0.9 * len(found)
        }

    if grades is not None:
        return on(grades)
    lettered = on(_LETTER_SCALES[1])
    if not any("E" in cells[name] for name in lettered):
        lettered = on(_LETTER_SCALES[0])
    # One column of letters could be kinds, such as blood groups. Several are a form of grades.
    scales = lettered if merging or len(lettered) > 1 else {}
    for words in _WORD_SCALES:
        scales = on(words) | scales
    return scales


def merge_rows(table: pd.DataFrame, ids: np.ndarray) -> pd.DataFrame:
    """Give every row its id's mean of each number, and its id's first value of each category."""
    groups = pd.factorize(ids)[0]
    # A row with no id stands alone.
    groups = np.where(ids == "", len(ids) + np.arange(len(ids)), groups)
    merged = {}
    for name, values in table.items():
        if values.dtype == float:
            merged[name] = values.groupby(groups).transform("mean")
        else:
            merged[name] = values.mask(values == "").groupby(groups).transform("first").fillna("")
    return pd.DataFrame(merged)
