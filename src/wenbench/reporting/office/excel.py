"""leaderboard.xlsx: one sheet for each table, with numbers that can be calculated with."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from wenbench.core.translation import _
from wenbench.reporting.office.cells import (
    Cell,
    Number,
    Section,
    Table,
    is_numeric,
    printed,
    widest,
)

# Excel's limits, in UTF-16 units.
_LONGEST_NAME, _LONGEST_TEXT = 31, 32_767
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\']")
_WIDEST_COLUMN, _PARAGRAPH_WIDTH = 60, 110  # in letters
_THIN, _THICK = 1, 2
_HEADING_ROW = 1


def write(path: Path, sections: Sequence[Section]) -> None:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        writer = _Writer(book)
        several = sum(bool(section.corpus) for section in sections) > 1
        tables = [(section, table) for section in sections for table in section.tables]
        for number, (section, table) in enumerate(tables, 1):
            # The number, which is the same as in Word, keeps the names apart.
            writer.add_table(f"{number} {table.kind} {section.corpus * several}", table)
        writer.add_paragraphs(_("Methods"), sections)
    path.write_bytes(file.getvalue())


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._format = cache(lambda **properties: book.add_format(properties))

    def add_table(self, name: str, table: Table) -> None:
        self._add_sheet(name)
        self._put(0, 0, table.caption, bold=True)
        last = _HEADING_ROW + len(table.rows)
        columns = [each for column in table.columns for each in _split(*column)]
        for column, (heading, cells) in enumerate(columns):
            self._sheet.set_column(
                column, column, min(widest([heading, *cells]), _WIDEST_COLUMN) + 3
            )
            align = "right" if is_numeric(cells) else "left"
            self._put(_HEADING_ROW, column, heading, align=align, top=_THICK, bottom=_THIN)
            for row, cell in enumerate(cells, _HEADING_ROW + 1):
                self._put(row, column, cell, align=align, bottom=_THICK * (row == last))
        for row, note in enumerate(table.notes, last + 2):
            self._put(row, 0, note)
        self._sheet.freeze_panes(_HEADING_ROW + 1, 1)

    def add_paragraphs(self, name: str, sections: Sequence[Section]) -> None:
        self._add_sheet(name)
        self._sheet.set_column(0, 0, _PARAGRAPH_WIDTH)
        row = 0
        for section in (each for each in sections if each.paragraphs):
            for number, text in enumerate([section.heading, *section.paragraphs, None]):
                self._put(row, 0, text, bold=number == 0, text_wrap=True, valign="top")
                row += 1

    def _add_sheet(self, name: str) -> None:
        name = _cut(_NOT_IN_A_NAME.sub(" ", printed(name)), _LONGEST_NAME).strip()
        self._sheet = self._book.add_worksheet(name)
        self._sheet.fit_to_pages(1, 0)

    def _put(self, row: int, column: int, cell: Cell, **style: Any) -> None:
        if isinstance(cell, Number):
            look = self._format(num_format=_number_format(cell.text), bold=cell.bold, **style)
            self._sheet.write_number(row, column, cell.value, look)
        elif cell:
            # The prefix keeps it text even once someone has edited the cell.
            look = self._format(quote_prefix=True, **style)
            self._sheet.write_string(row, column, _cut(printed(cell), _LONGEST_TEXT), look)
        else:
            self._sheet.write_blank(row, column, None, self._format(**style))


def _split(heading: str, cells: list[Cell]) -> Iterator[tuple[str, list[Cell]]]:
    """A cell holds one number, so standard deviations and marks get columns of their own."""
    yield heading, [_mean(cell) if isinstance(cell, Number) else cell for cell in cells]
    numbers = [cell if isinstance(cell, Number) else None for cell in cells]
    if any(spreads := [each and _spread(each) for each in numbers]):
        yield _("SD"), list(spreads)
    if any(marks := [each and each.mark for each in numbers]):
        yield _("Sig."), list(marks)


def _mean(number: Number) -> Number:
    return Number(number.value, number.text.partition(" ± ")[0], bold=number.bold)


def _spread(number: Number) -> Number | None:
    return None if number.spread is None else Number(number.spread, number.text.split(" ± ")[1])


def _number_format(text: str) -> str:
    """The format that shows a number as `text` does."""
    if text.startswith("<"):
        return f'[{text}]"{text}";0.000'
    if "e" in text:
        return "General"
    decimals = len(text.partition(".")[2])
    return ("#,##0" if "," in text else "0") + ("." + "0" * decimals if decimals else "")


def _cut(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")
