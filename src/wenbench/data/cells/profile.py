"""What a column holds, judged from a sample of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from wenbench.data.cells import names
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.names import Column
from wenbench.data.cells.numbers import is_missing, is_number

_SAMPLE_ROWS = 600


@dataclass(frozen=True)
class Profile:
    name: Column
    rows: int
    # The sampled cells that are not blank, cleaned as labels are.
    cells: list[str]
    values: frozenset[str]
    mean_length: float
    is_numeric: bool

    @property
    def repeats(self) -> bool:
        return len(self.values) <= len(self.cells) / 2

    @property
    def is_prose(self) -> bool:
        long = self.mean_length >= 25 or (not self.repeats and self.mean_length >= 4)
        return long and self.is_worded

    @property
    def is_worded(self) -> bool:
        if self.is_numeric or not self.cells:
            return False
        # Codes, dates and addresses are single ASCII words.
        worded = sum(" " in cell or not cell.isascii() for cell in self.cells)
        dated = sum(
            cell[:4].isdigit() and len(cell) <= 25 and _mostly_digits(cell) for cell in self.cells
        )
        return worded >= len(self.cells) / 3 and dated <= len(self.cells) / 2

    @property
    def is_fractional(self) -> bool:
        return self.is_numeric and any("." in value or "," in value for value in self.values)

    @property
    def is_id(self) -> bool:
        """Named like an id, or made of unrepeated codes or serial numbers."""
        if self.is_fractional:
            return False
        if names.is_id(self.name):
            return True
        if len(self.cells) < 10 or self.is_prose:
            return False
        if not self.is_numeric:
            return len(self.values) > 0.9 * len(self.cells)
        if len(self.values) < len(self.cells) or not all(map(str.isdecimal, self.cells)):
            return False
        numbers = [int(cell) for cell in self.cells]
        dense = max(numbers) - min(numbers) < 1.5 * self.rows
        coded = len(set(map(len, self.cells))) == 1 and len(self.cells[0]) >= 8
        return dense or coded or (len(numbers) >= 20 and numbers == sorted(numbers))


def profile_cells(name: Column, cells: Sequence[str], rows: int) -> Profile:
    cleaned = [label for cell in cells if (label := clean_label(cell[:200]))]
    present = [cell for cell in cleaned if not is_missing(cell)]
    numbers = {value for value in set(present) if is_number(value)}
    # A typing slip doesn't make a numeric column categorical: it is reported with its place.
    is_numeric = bool(present) and sum(cell in numbers for cell in present) >= 0.8 * len(present)
    mean_length = sum(map(len, cleaned)) / max(1, len(cleaned))
    return Profile(name, rows, cleaned, frozenset(cleaned), mean_length, is_numeric)


def profile_columns(records: pd.DataFrame) -> list[Profile]:
    """Rows are sampled from end to end, since files are often sorted by class."""
    sample = records.iloc[:: max(1, len(records) // _SAMPLE_ROWS)]
    return [profile_cells(name, sample[name].tolist(), len(records)) for name in sample.columns]


def _mostly_digits(cell: str) -> bool:
    return sum(map(str.isdigit, cell)) > len(cell) / 2
