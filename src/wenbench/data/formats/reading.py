"""What every reader shares: the file being read, and its rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self, TypeAlias

from wenbench.data.cells.names import Column
from wenbench.data.spec import DataSpec, as_list

# A line number and the cells that start on that line.
Row: TypeAlias = tuple[int, list[str]]

HEAD_ROWS = 200
_BATCH_ROWS = 20_000
_BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Reading:
    """One file being read: its name in messages, the settings, and what there is to say of it."""

    name: str
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    names: Sequence[str] | None = None
    # Column names known from elsewhere: the settings, the training file, or a saved model.
    expected: Sequence[Column] = ()
    # Prediction answers every row, even one whose cells are all empty.
    keep_blank_rows: bool = False
    # How it was read, such as its format and encoding.
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_spec(cls, spec: DataSpec) -> Self:
        named = [c for key in (spec.text, spec.label, spec.merge_by) for c in as_list(key)]
        return cls("", spec.encoding, spec.delimiter, spec.header, spec.sheet, spec.names, named)

    def of(self, name: str, expected: Sequence[Column] = ()) -> Self:
        """The same settings for another file."""
        return replace(self, name=name, expected=[*self.expected, *expected], facts=[], notes=[])


def take_head(rows: Iterator[Row]) -> list[Row]:
    """The first rows, up to enough filled ones to judge the file by."""
    head, filled = [], 0
    for row in islice(rows, 100 * HEAD_ROWS):
        head.append(row)
        filled += bool(count_filled(row[1]))
        if filled == HEAD_ROWS:
            break
    return head


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width > 1, -width), default=1)


def batches(rows: Iterable[Row]) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Runs of rows that are small in memory, as their line numbers and their cells."""
    lines: list[int] = []
    cells: list[list[str]] = []
    size = 0
    for line, row in rows:
        lines.append(line)
        cells.append(row)
        size += len("".join(row))
        if size > _BATCH_CHARACTERS or len(lines) == _BATCH_ROWS:
            yield lines, cells
            lines, cells, size = [], [], 0
    if lines:
        yield lines, cells


def count_filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
