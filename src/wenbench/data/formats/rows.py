"""From rows of cells to records: naming the columns, and refusing malformed rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed, one_line, shown
from wenbench.data.cells import names
from wenbench.data.cells.names import Column
from wenbench.data.cells.numbers import is_number
from wenbench.data.formats.header import find_start
from wenbench.data.formats.reading import (
    Reading,
    Row,
    batches,
    count_filled,
    take_head,
    usual_width,
)

_TOTALS = {"合计", "总计", "Total", "TOTAL", "Grand Total"}


def records_from_rows(rows: Iterable[Row], reading: Reading) -> Iterator[pd.DataFrame]:
    """Batches of string cells, indexed by line. Without a header, columns are numbered."""
    rows = iter(rows)
    head = take_head(rows)
    filled = [row for row in head if count_filled(row[1])]
    if not filled:
        return
    width = usual_width(cells for _, cells in filled)
    start, has_header = find_start([cells for _, cells in filled], width, reading)
    if start and not has_header and not _is_title(filled[:start], filled[start][0]):
        start = 0
    if start:
        title = shown(" ".join(filled[0][1]).strip())
        reading.notes.append(
            N_(
                "{file}: skipped {rows_count} ({title}).",
                file=reading.name,
                rows_count=counted(start, "title row"),
                title=title,
            )
        )
    first_line, first_cells = filled[start]
    header = first_cells if has_header else None
    reading.facts.append(N_("with a header") if has_header else N_("no header"))
    if header is not None:
        width = max(width, *(at + 1 for at, cell in enumerate(header) if cell.strip()))
    # In a single column, a blank line is a blank text.
    body_from = first_line + has_header if has_header or start else 0
    body = chain((row for row in head if row[0] >= body_from), rows)
    columns = _column_names(header, width, reading.names)
    for lines, cells in batches(_without_total(_checked(body, width, header, reading), reading)):
        yield pd.DataFrame(cells, lines, pd.Index(columns, dtype=object), dtype=object)


def _is_title(rows: list[Row], next_line: int) -> bool:
    """With no header below them, short rows are malformed data unless they are set apart."""
    marked = all(cells[0].startswith(("# ", "```", "sep=")) for _, cells in rows)
    return marked or (len(rows) <= 2 and next_line > rows[-1][0] + 1)


def _column_names(
    header: list[str] | None, width: int, stated: Sequence[str] | None
) -> list[Column]:
    if header is None:
        if stated is None:
            return list(range(width))
        if len(stated) != width:
            raise UserError(
                f"data.names has {counted(len(stated), 'name')} ({listed(stated)}), but "
                f"the file has {counted(width, 'column')}. Name them all, or set data.names=null."
            )
        header = [str(name) for name in stated]
    return [*names.unique((header + [""] * width)[:width])]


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
        elif len(cells) > width and not count_filled(cells[width:]):
            yield line, cells[:width]
        else:
            raise _malformed(f"{reading.name}:{line}", cells, width)
    if repeats:
        reading.notes.append(
            N_(
                "{file}: skipped the header again at line {lines}.",
                file=reading.name,
                lines=listed(repeats),
            )
        )


def _malformed(place: str, cells: list[str], width: int) -> UserError:
    if any("\0" in cell or "\ufffd" in cell for cell in cells):
        fix = "Check data.encoding"
    else:
        fix = "Quote text that holds the delimiter" if len(cells) > width else "Complete the row"
    return UserError(
        f"{place} has {counted(len(cells), 'field')} where the other rows have {width}: "
        f"{one_line(' | '.join(cells), 60)}\n{fix}, or remove the line."
    )


def _without_total(rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    """A spreadsheet's last row may sum up the others."""
    for line, cells in rows:
        if cells[0] in _TOTALS and len(cells) > 1 and all(is_number(c) or not c for c in cells[1:]):
            if (following := next(rows, None)) is None:
                reading.notes.append(
                    N_("{file}: skipped the totals at line {line}.", file=reading.name, line=line)
                )
            else:
                yield from chain([(line, cells), following], rows)
            return
        yield line, cells
