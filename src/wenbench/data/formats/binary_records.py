"""Workbooks and Parquet files."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed
from wenbench.data import limits
from wenbench.data.cells.cleaning import cell_text
from wenbench.data.cells.names import unique
from wenbench.data.formats.reading import Reading
from wenbench.data.formats.rows import records_from_rows
from wenbench.data.limits import check_unpacked_size

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# The column and the row of a cell that holds something, and not only a format.
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d{1,9})[^<>]*(?<!/)>\s*<[^/]"""
)


def workbook_records(stream: IO[bytes], reading: Reading) -> Iterator[pd.DataFrame]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(stream):
            _check_size(zipfile.ZipFile(stream), reading.name)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        merges = reading.name.lower().removesuffix(".gz").endswith((".xlsx", ".xlsm", ".xls"))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=merges)
            for name in book.sheet_names
        }
        sheet = _choose_sheet({name: each.height for name, each in sheets.items()}, reading)
        _check_loaded(sheets[sheet], reading.name)
        rows = sheets[sheet].to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"Can't read {reading.name} as a workbook ({error}). Save it again as xlsx or CSV."
        ) from error
    reading.facts.append(N_("sheet {name}", name=sheet))
    # A label or an id in a cell that is merged downwards belongs to each of those rows.
    for (top, left), (bottom, _) in sheets[sheet].merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    # Positions count from the first column that is in use.
    margin = next(
        (at for at, cells in enumerate(zip(*rows, strict=True)) if any(c != "" for c in cells)), 0
    )
    numbered = ((line, list(map(cell_text, row[margin:]))) for line, row in enumerate(rows, 1))
    return records_from_rows(numbered, reading)


def _check_size(book: zipfile.ZipFile, name: str) -> None:
    members = book.infolist()
    packed = sum(member.compress_size for member in members)
    check_unpacked_size(name, packed, sum(member.file_size for member in members))
    for member in members:
        if "sheet" in member.filename.lower():
            with book.open(member) as sheet:
                _check_spread(sheet, name)


def _check_spread(sheet: IO[bytes], name: str) -> None:
    """Goes by the cells themselves, since the size that a sheet declares is often wrong."""
    filled, farthest, seam = 0, [(b"A", b"1")], b""
    while block := sheet.read(2**20):
        cells = _FILLED_CELL.findall(seam + block)
        seam = block[-200:]
        filled += len(cells)
        right = max(cells + farthest, key=lambda cell: (len(cell[0]), cell[0]))
        lowest = max(cells + farthest, key=lambda cell: int(cell[1]))
        farthest = [right, lowest]
    width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(farthest[0][0])))
    ends = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in farthest))
    _check_filling(name, width * int(farthest[-1][1]), filled, ends)


def _check_loaded(sheet: "CalamineSheet", name: str) -> None:
    """For the formats other than xlsx, whose cells are known only once calamine has them."""
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > limits.ANY_FILLING_BELOW_CELLS:
        filled = sum(len(row) - row.count("") for row in sheet.iter_rows())
        _check_filling(name, height * width, filled, f"row {height:,} and column {width:,}")


def _check_filling(name: str, area: int, filled: int, ends: str) -> None:
    if area > max(limits.ANY_FILLING_BELOW_CELLS, limits.MAX_CELLS_PER_FILLED_CELL * filled):
        raise UserError(
            f"A sheet of {name} has only {counted(filled, 'cell')} filled, but reaches to {ends}. "
            "Delete the stray cells, or save the data as CSV."
        )


def _choose_sheet(heights: dict[str, int], reading: Reading) -> str:
    sheets, stated = list(heights), reading.sheet
    if stated is None:
        # A sheet of notes beside the data is not a rival.
        tallest = max(heights.values(), default=0)
        rivals = [name for name in sheets if heights[name] * 5 > tallest] or sheets[:1]
        if len(rivals) != 1:
            raise UserError(
                f"{reading.name} has data on several sheets: {listed(rivals, 10)}. "
                "Choose one with data.sheet=NAME."
            )
        if others := [name for name in sheets if heights[name] and name != rivals[0]]:
            reading.notes.append(
                N_(
                    "{file}: sheets not read (see data.sheet): {sheets}",
                    file=reading.name,
                    sheets=listed(others),
                )
            )
        return rivals[0]
    if str(stated) in sheets:
        return str(stated)
    if isinstance(stated, int) and 0 <= stated < len(sheets):
        return sheets[stated]
    raise UserError(
        f"{reading.name} has no sheet {stated!r}. Set data.sheet to one of: {listed(sheets, 10)}"
    )


def parquet_records(stream: IO[bytes], reading: Reading) -> Iterator[pd.DataFrame]:
    import pyarrow
    import pyarrow.parquet

    reading.facts.append("Parquet")
    packed, read, unpacked = stream.seek(0, 2), 0, 0
    try:
        file = pyarrow.parquet.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_unpacked_size(reading.name, packed, sum(group.total_byte_size for group in groups))
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in file.iter_batches(2_000, columns=names):
            # The sizes in the footer are from before a dictionary's values are repeated.
            unpacked += batch.nbytes
            check_unpacked_size(reading.name, packed, unpacked)
            cells = [list(map(cell_text, column.to_pylist())) for column in batch.columns]
            lines = range(read + 1, read + len(batch) + 1)
            columns = dict(zip(unique(batch.schema.names), cells, strict=True))
            yield pd.DataFrame(columns, lines, dtype=object)
            read += len(batch)
    except pyarrow.ArrowException as error:
        raise UserError(
            f"Can't read {reading.name} as Parquet ({error}). Save it again."
        ) from error
