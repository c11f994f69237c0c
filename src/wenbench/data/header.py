"""From rows of cells to records: the title, the header and malformed rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeAlias

import pandas as pd

from wenbench.data import names
from wenbench.data.cleaning import clean_label
from wenbench.data.numbers import is_missing, is_number
from wenbench.data.profile import profile_cells
from wenbench.data.spec import Column, DataSpec, as_list
from wenbench.data.wording import counted, listed, shown
from wenbench.errors import UserError

# A line number and the cells that start on that line.
Row: TypeAlias = tuple[int, list[str]]

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 10
_TOTALS = {"合计", "总计", "Total", "TOTAL", "Grand Total"}
_BATCH_ROWS = 20_000
_BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Reading:
    """One file being read: its name in messages, the settings, and what there is to say of it."""

    name: str
    spec: DataSpec
    # Column names known from elsewhere: the training file, or a saved model.
    expected: Collection[Column] = ()
    # Prediction answers every row, even one whose cells are all empty.
    keep_blank_rows: bool = False
    # How it was read, such as its format and encoding.
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def records_from_rows(rows: Iterable[Row], reading: Reading) -> Iterator[pd.DataFrame]:
    """Batches of string cells, indexed by line. Without a header, columns are numbered."""
    rows = iter(rows)
    head = take_head(rows)
    filled = [row for row in head if _filled(row[1])]
    if not filled:
        return
    width = usual_width(cells for _, cells in filled)
    start, has_header = _find_start([cells for _, cells in filled], width, reading)
    if start:
        title = shown(" ".join(filled[0][1]).strip())
        reading.notes.append(f"{reading.name}: skipped {counted(start, 'title row')} ({title}).")
    first_line, first_cells = filled[start]
    header = first_cells if has_header else None
    reading.facts.append("with a header" if has_header else "no header")
    if header is not None:
        width = max(width, len(header))
    # In a single column, a blank line is a blank text.
    body_from = first_line + has_header if has_header or start else 0
    body = chain((row for row in head if row[0] >= body_from), rows)
    columns = _column_names(header, width, reading.spec)
    for lines, cells in batches(_without_total(_checked(body, width, header, reading), reading)):
        yield pd.DataFrame(cells, lines, pd.Index(columns, dtype=object), dtype=object)


def take_head(rows: Iterator[Row]) -> list[Row]:
    """The first rows, up to enough filled ones to judge the file by."""
    head, filled = [], 0
    for row in islice(rows, 100 * HEAD_ROWS):
        head.append(row)
        filled += bool(_filled(row[1]))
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


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_start(rows: list[list[str]], width: int, reading: Reading) -> tuple[int, bool]:
    """How many title rows there are, and whether a header follows them."""
    usual = usual_width([cell for cell in row if cell.strip()] for row in rows)

    def is_short(row: list[str]) -> bool:
        return len(row) < width and _filled(row) < usual

    def may_be_title(row: list[str]) -> bool:
        return is_short(row) or _filled(row) <= usual / 2 or row[0].startswith("#")

    stated = reading.spec.header
    for start, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        if may_be_title(row) and start + 1 < len(rows) and not _names_columns(row, usual, reading):
            continue
        if stated or (stated is None and _is_header(row, rows[start + 1 :], reading)):
            return start, True
        break
    # With no header to mark the start, a row of the full width is data, however empty.
    short = [is_short(row) for row in rows[: _MAX_TITLE_ROWS + 1]]
    return (short.index(False) if False in short else 0), bool(stated)


def _names_columns(row: list[str], usual: int, reading: Reading) -> bool:
    """Whether a sparse row is a header all the same, such as `,text` over numbered rows."""
    return len(row) >= usual and not row[0].strip() and any(_is_known(c, reading) for c in row)


def _is_known(cell: str, reading: Reading) -> bool:
    spec = reading.spec
    stated = [
        *as_list(spec.text),
        spec.label,
        spec.merge_by,
        *as_list(spec.names),
        *reading.expected,
    ]
    if names.plain(cell) in {names.plain(name) for name in stated if isinstance(name, str)}:
        return True
    return bool(cell.strip()) and (names.is_usual(cell) or (names.is_id(cell) and len(cell) < 12))


def _is_header(row: list[str], below: list[list[str]], reading: Reading) -> bool:
    below = [cells for cells in below if len(cells) == len(row) and cells != row]
    named = word_over_numbers = stands_out = False
    alike = 0
    for position, cell in enumerate(map(clean_label, row)):
        column = profile_cells(position, [cells[position] for cells in below], len(below))
        if not cell:
            continue
        if cell in column.values or (column.is_numeric and is_number(cell)):
            alike += 1
        elif _is_known(cell, reading):
            named = True
        elif column.is_numeric:
            word_over_numbers |= not is_missing(cell) and len(cell) <= 40
        elif column.is_prose:
            short = len(cell) <= 20 and len(cell) <= column.mean_length / 2
            stands_out |= short
            alike += not short
        else:
            stands_out |= column.repeats and len(row) > 2
    if named and not (alike and len(row) <= 2):
        return alike <= len(row) / 2
    if word_over_numbers:
        return alike < len(row) / 2
    if [cell.strip() for cell in row] == [str(position) for position in range(len(row))]:
        # pandas heads unnamed columns with their positions.
        return len(row) > 1 and alike < len(row)
    return stands_out and not alike and len(row) > 1


def _column_names(header: list[str] | None, width: int, spec: DataSpec) -> list[Column]:
    if header is None:
        if spec.names is None:
            return list(range(width))
        if len(spec.names) != width:
            raise UserError(
                f"data.names has {counted(len(spec.names), 'name')} ({listed(spec.names)}), but "
                f"the file has {counted(width, 'column')}. Name them all, or set data.names=null."
            )
        header = [str(name) for name in spec.names]
    return [*names.unique(header + [""] * (width - len(header)))]


def _checked(
    rows: Iterable[Row], width: int, header: list[str] | None, reading: Reading
) -> Iterator[Row]:
    repeats = []
    for row in rows:
        line, cells = row
        if cells == header:
            repeats.append(line)
        elif not "".join(cells).strip() or cells == ["```"]:
            if reading.keep_blank_rows and (width == 1 or len(cells) >= width):
                yield line, [*cells, ""][:width]
        elif len(cells) == width:
            yield row
        elif len(cells) > width and not _filled(cells[width:]):
            yield line, cells[:width]
        else:
            fix = (
                "Quote text that holds the delimiter" if len(cells) > width else "Complete the row"
            )
            raise UserError(
                f"{reading.name}:{line} has {counted(len(cells), 'field')} where the other rows "
                f"have {width}: {shown(' | '.join(cells), 60)}\n{fix}, or remove the line."
            )
    if repeats:
        reading.notes.append(f"{reading.name}: skipped the header again at line {listed(repeats)}.")


def _without_total(rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    """A spreadsheet's last row may sum up the others."""
    for line, cells in rows:
        if cells[0] in _TOTALS and len(cells) > 1 and all(is_number(c) or not c for c in cells[1:]):
            if (following := next(rows, None)) is None:
                reading.notes.append(f"{reading.name}: skipped the totals at line {line}.")
            else:
                yield from chain([(line, cells), following], rows)
            return
        yield line, cells
