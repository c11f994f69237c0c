"""A table as data that knows nothing of Word or Excel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

from rich.cells import cell_len

from wenbench.core.wording import one_line
from wenbench.reporting.wording.text import metric_value, p_value


@dataclass(frozen=True)
class Number:
    """A value in the unit that it is shown in, such as percent, and its `text` as it is printed."""

    value: float
    text: str
    spread: float | None = None
    bold: bool = False
    mark: str = ""

    @classmethod
    def of(cls, value: float | None, spec: str = ",") -> Self | None:
        return None if value is None else cls(value, format(value, spec))

    @classmethod
    def score(
        cls, metric: str, value: float | None, spread: float | None = None, bold: bool = False
    ) -> Self | None:
        if value is None:
            return None
        scale, text = unit(metric), metric_value(metric, value, spread)
        return cls(scale * value, text, spread and scale * spread, bold)

    @classmethod
    def p(cls, value: float | None) -> Self | None:
        return None if value is None else cls(value, p_value(value))


Cell: TypeAlias = str | Number | None


@dataclass(frozen=True)
class Table:
    kind: str  # a word or two, for a sheet's name
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    # Its first column repeats, so print names each group once.
    grouped: bool = False

    @property
    def columns(self) -> list[tuple[str, list[Cell]]]:
        """Each heading with its cells. A column with nothing in it is left out."""
        columns = zip(self.header, zip(*self.rows, strict=True), strict=True)
        return [(heading, list(cells)) for heading, cells in columns if any(cells)]


@dataclass(frozen=True)
class Section:
    heading: str
    tables: Sequence[Table]
    paragraphs: Sequence[str] = ()
    corpus: str = ""  # where its tables are about only one


def unit(metric: str) -> float:
    """100 for a rate, which is shown in percent, and 1 for a coefficient."""
    return float(metric_value(metric, 1))


def printed(cell: Cell) -> str:
    """Without the control characters that neither format can hold."""
    return cell.text if isinstance(cell, Number) else one_line(cell or "")


def widest(cells: Sequence[Cell]) -> int:
    """In Latin letters, of which a Chinese character is two."""
    return max(cell_len(printed(cell)) for cell in cells)


def is_numeric(cells: Sequence[Cell]) -> bool:
    return not any(cell and isinstance(cell, str) for cell in cells)
