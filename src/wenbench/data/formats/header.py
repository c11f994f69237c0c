"""Telling a title and a header from the rows of data below them."""

from wenbench.data.cells import names
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.numbers import is_missing, is_number
from wenbench.data.cells.profile import profile_cells
from wenbench.data.formats.reading import Reading, count_filled, usual_width

_MAX_TITLE_ROWS = 10


def find_start(rows: list[list[str]], width: int, reading: Reading) -> tuple[int, bool]:
    """How many title rows there are, and whether a header follows them."""
    usual = usual_width([cell for cell in row if cell.strip()] for row in rows)

    def is_short(row: list[str]) -> bool:
        return (len(row) < width and count_filled(row) < usual) or row[0].startswith("sep=")

    def may_be_title(row: list[str]) -> bool:
        return is_short(row) or count_filled(row) <= usual / 2 or row[0].startswith("#")

    stated = reading.header
    if stated is not False:
        for start, row in enumerate(rows[:_MAX_TITLE_ROWS]):
            # Two usual names make a header, unless what stands above them is like the rows below.
            if sum(_is_known(cell, reading) for cell in set(row)) >= 2:
                above = {cell for title in rows[:start] for cell in title if cell.strip()}
                below = {cell for cells in rows[start + 1 :] if cells != row for cell in cells}
                if below and below.isdisjoint(above | set(row) - {""}):
                    return start, True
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
    stated = [*reading.expected, *(reading.names or ())]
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
