"""leaderboard.docx: three-line tables on A4, in the fonts that Chinese universities ask for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Length, Pt, RGBColor
from docx.table import _Cell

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
from wenbench.reporting.wording.text import sentences

# Beyond this nobody reads a table in print, and Word is slow to open it.
MOST_ROWS = 1000
_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = Cm(21), Cm(29.7), Cm(2.5)
_TEXT_WIDTH = _PAGE_WIDTH - 2 * _MARGIN
_THICK, _THIN = 12, 6  # eighths of a point
_TABLE_SIZES = (10.5, 9, 7.5)  # 五号, 小五 and 六号
_WIDEST_TEXT, _WRAPPED_TEXT, _SHORT_HEADING, _PADDING = 30, 20, 8, 3  # in letters
_ROWS_KEPT_TOGETHER = 25


def write(path: Path, sections: Sequence[Section]) -> None:
    document, numbers = _blank_document(), count(1)
    for section in sections:
        document.add_heading(printed(section.heading), 1)
        for paragraph in section.paragraphs:
            document.add_paragraph(printed(paragraph))
        for table in section.tables:
            _add_caption(document, next(numbers), table.caption)
            _add_table(document, table)
    document.save(str(path))


def _blank_document() -> Document:
    document = docx.Document()
    about = document.core_properties
    about.author, about.comments = "wenbench", ""
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = _PAGE_WIDTH, _PAGE_HEIGHT
    page.left_margin = page.right_margin = _MARGIN
    _style(document, "Normal", 12, 0, 6)
    _style(document, "Heading 1", 14, 18, 6, "黑体")
    _style(document, "Caption", 10.5, 12, 4, "黑体").alignment = WD_ALIGN_PARAGRAPH.CENTER
    _style(document, "Table Note", 9, 4, 6)
    for size in _TABLE_SIZES:
        _style(document, f"Table Text {size}", size, 2, 2)
    return document


def _style(
    document: Document, name: str, size: float, before: int, after: int, chinese: str = "宋体"
) -> Any:
    """Set a style's fonts and spacing, and return its paragraph format."""
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
    fonts = style.element.rPr.get_or_add_rFonts()
    fonts.attrib.clear()  # the template's theme fonts would take precedence
    style.font.name = "Times New Roman"
    fonts.set(qn("w:eastAsia"), chinese)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    return spacing


def _add_caption(document: Document, number: int, caption: str) -> None:
    """The number is a field, so that Word renumbers a table that is pasted into a thesis."""
    paragraph = document.add_paragraph(_("Table") + " ", "Caption")
    paragraph.paragraph_format.keep_with_next = True
    field = _element("fldSimple", instr=f" SEQ {_('Table')} \\* ARABIC ")
    field.append(paragraph.add_run(str(number)).element)
    paragraph._p.append(field)
    paragraph.add_run(f"  {printed(caption)}")


def _add_table(document: Document, table: Table) -> None:
    notes = list(table.notes)
    if len(table.rows) > MOST_ROWS:
        notes.append(
            _(
                "These are the first {shown:,} of {rows:,} rows. --tables xlsx writes them all.",
                shown=MOST_ROWS,
                rows=len(table.rows),
            )
        )
    columns = replace(table, rows=table.rows[:MOST_ROWS]).columns
    size, widths = _fitted(columns)
    style = document.styles[f"Table Text {size}"].style_id

    grid = document.add_table(0, len(columns))
    grid.alignment, grid.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Length(_TEXT_WIDTH * width // sum(widths))
    rules = _element("tblBorders")
    rules.extend([_rule("top", _THICK), _rule("bottom", _THICK)])
    grid._tbl.tblPr.find(qn("w:tblLayout")).addprevious(rules)  # the schema fixes the order

    lines = list(zip(*([heading, *cells] for heading, cells in columns), strict=True))
    centred = [is_numeric(cells) for heading, cells in columns]
    for number, line in enumerate(lines):
        row = grid.add_row()
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        if table.grouped and number > 1 and line[0] == lines[number - 1][0]:
            line = ("", *line[1:])
        keep = number == 0 or len(lines) <= _ROWS_KEPT_TOGETHER
        for cell, content, centre in zip(row.cells, line, centred, strict=True):
            _fill(cell, content, style, centre, keep)
    heading_row = grid.rows[0]
    heading_row._tr.get_or_add_trPr().append(_element("tblHeader"))  # repeated on each page
    for cell in heading_row.cells:
        under = _element("tcBorders")
        under.append(_rule("bottom", _THIN))
        cell._tc.get_or_add_tcPr().extend([under, _element("vAlign", val="center")])
    document.add_paragraph(printed(sentences(notes)), "Table Note")


def _fitted(columns: Sequence[tuple[str, list[Cell]]]) -> tuple[float, list[int]]:
    """The largest font that fits the page, and each column's share of the width.

    Text wraps before the font gets very small, and a number only where nothing else helps.
    """
    usual, small, smallest = _TABLE_SIZES
    tries = [(usual, _WIDEST_TEXT), (small, _WIDEST_TEXT), (small, _WRAPPED_TEXT)]
    for size, longest in [*tries, (smallest, _WRAPPED_TEXT)]:
        letters = [min(_letters(*column), longest) + _PADDING for column in columns]
        # A letter is about half as wide as the font is high.
        if sum(letters) * Pt(size) / 2 <= _TEXT_WIDTH:
            break
    return size, letters


def _letters(heading: str, cells: Sequence[Cell]) -> int:
    """A long heading may take two lines, but its words stay whole."""
    words = re.findall(r"\w+", heading, re.ASCII)
    marked = any(isinstance(cell, Number) and cell.mark for cell in cells)
    length = widest([heading])
    return max(widest([*cells, *words]) + marked, min(length, _SHORT_HEADING), length // 2 + 2)


def _fill(cell: _Cell, content: Cell, style: str, centred: bool, keep_with_next: bool) -> None:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style  # by its id, since a search by name for each cell is slow
    if centred:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    if keep_with_next:
        paragraph.paragraph_format.keep_with_next = True
    run = paragraph.add_run(printed(content))
    if isinstance(content, Number) and content.bold:
        run.bold = True
    if isinstance(content, Number) and content.mark:
        paragraph.add_run(content.mark).font.superscript = True


def _rule(side: str, thickness: int) -> Any:
    return _element(side, val="single", sz=str(thickness), space="0", color="000000")


def _element(tag: str, **attributes: str) -> Any:
    """For what python-docx has no method."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
