"""Lines to rows of cells: CSV, TSV and their relatives."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, zip_longest

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed
from wenbench.data.cells.numbers import is_number
from wenbench.data.cells.profile import profile_cells
from wenbench.data.formats import label_and_text
from wenbench.data.formats.reading import HEAD_ROWS, Reading, Row, usual_width
from wenbench.data.formats.tabs import TabReader
from wenbench.data.limits import MAX_CHARACTERS, too_long

# In order of preference: the later ones are more often just part of a text or a number.
_DELIMITERS = ("_!_", "\t", ";", "|", ",")
_USUAL_FOR_SUFFIX = {".tsv": "\t", ".tab": "\t"}
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}

csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))


def find_delimiter(head: list[str], suffix: str, stated: str | None) -> str | None:
    """The delimiter that gives the most regular rows, or None for a single column."""
    if stated is not None:
        return _SPELLED_OUT.get(stated, stated)

    def merit(delimiter: str) -> float:
        rows = _sample(head, delimiter)
        width = usual_width(rows)
        if width == 1:
            return 0
        regular = [row for row in rows if len(row) == width]
        if delimiter == "\t":
            share = sum(len(row) >= width for row in rows) / len(rows)
        else:
            share = len(regular) / len(rows)
        columns = [profile_cells(0, cells[:60], 0) for cells in zip(*regular, strict=True)]
        has_labels = any(column.cells and column.repeats for column in columns)
        usual = _USUAL_FOR_SUFFIX.get(suffix) == delimiter
        # Between equals: a mark that stands in every text is missing from the header.
        return round(share, 1) + 0.5 * has_labels + usual + 0.01 * (len(rows[0]) == width)

    merits = {mark: merit(mark) for mark in _DELIMITERS if any(mark in line for line in head)}
    best = max(merits, key=merits.__getitem__, default=None)
    # Any text may hold spaces, so they part it from a label only where nothing else does.
    parted = best is not None and merits[best] >= (0.5 if best in ("\t", "_!_") else 1.1)
    spaced = not parted and label_and_text.label_position(head) is not None
    if spaced and not label_and_text.are_sentences(head):
        return " "
    return best if best is not None and merits[best] >= 0.5 else None


def delimited_rows(
    head: list[str], rest: Iterable[str], delimiter: str, reading: Reading
) -> Iterator[Row]:
    lines, sample = chain(head, rest), _sample(head, delimiter)
    if delimiter == " " and (position := label_and_text.label_position(head)) is not None:
        has_columns = any(isinstance(c, int) and c > 1 for c in reading.expected)
        if not has_columns and not label_and_text.is_table_of_numbers(head):
            return label_and_text.spaced_rows(lines, position)
    if len(delimiter) == 1 and delimiter not in "\t ":
        return _quoted_rows(lines, sample, delimiter, reading)
    rows = _rows(lines, head, delimiter, reading.name)
    if len(delimiter) > 1:
        return rows
    widths = [len(row) for row in sample if len(row) > 1]
    # Most texts may hold a space, while few hold a tab.
    width = usual_width(sample) if delimiter == "\t" else min(widths, default=1)
    return _mend_surplus(rows, [row for row in sample if len(row) == width], reading)


def single_column_rows(lines: Iterable[str], reading: Reading) -> Iterator[Row]:
    """A CSV file of one column, where a comma is text whether or not it is quoted."""
    return _csv_rows(lines, "\x1f", reading.name)


def _sample(head: list[str], delimiter: str) -> list[list[str]]:
    rows = []
    # The head may end inside a quoted text. A real fault is met again when the file is read.
    with suppress(UserError):
        for _, cells in _rows(head, head, delimiter, ""):
            if "".join(cells).strip():
                rows.append(cells)
            if len(rows) == HEAD_ROWS:
                break
    return rows or [line.rstrip("\n").split(delimiter) for line in head if line.strip()]


def _rows(lines: Iterable[str], head: list[str], delimiter: str, name: str) -> Iterator[Row]:
    if delimiter == "\t":
        return TabReader(lines, head).rows()
    if delimiter == " ":
        return enumerate((line.split() for line in lines), 1)
    if len(delimiter) == 1:
        return _csv_rows(lines, delimiter, name)
    return enumerate((line.rstrip("\n").split(delimiter) for line in lines), 1)


def _quoted_rows(
    lines: Iterable[str], sample: list[list[str]], delimiter: str, reading: Reading
) -> Iterator[Row]:
    """CSV, with its two common faults: a text that lacks its quotes, and quotes that are text."""
    mended = []
    labels = {row[0].strip() for row in sample}

    def mend(number: int, line: str) -> str:
        quoted = label_and_text.with_text_quoted(line, delimiter, labels)
        if quoted != line:
            mended.append(number)
        return quoted

    free_text = label_and_text.ends_in_free_text(sample)
    known = [set(cells) for cells in zip_longest(*sample)]
    for line, cells in _csv_rows(lines, delimiter, reading.name, mend if free_text else None):
        if "\n" in (joined := delimiter.join(cells)) and _are_rows(joined, delimiter, cells, known):
            last = line + joined.count("\n")
            raise UserError(
                f"{reading.name}:{line} opens a quote that closes on line {last}, but the lines "
                "between look like rows of their own.\nRemove the two quotes, or put each of "
                'those texts in quotes and double the quotes inside it ("").'
            )
        yield line, cells
    _note_mended(mended, reading)


def _are_rows(joined: str, delimiter: str, cells: list[str], known: list[set[str]]) -> bool:
    """Whether a record's lines are each of full width, or each carry a value such as a label."""
    lines = [line.split(delimiter) for line in joined.split("\n") if line.strip()]
    width = len(cells)
    whole = [line for line in lines if len(line) >= width > 1]
    if len(lines) >= 5 and all(len(line) == width > 1 for line in lines):
        return True
    for at, (own, values) in enumerate(zip(cells, known, strict=False)):
        found = (line[at if at < width / 2 else at - width] for line in whole)
        labelled = sum(bool(cell) and (cell == own or cell in values) for cell in found)
        if labelled >= max(2, 0.6 * len(lines)):
            return True
    return False


def _csv_rows(
    lines: Iterable[str], delimiter: str, name: str, mend: Callable[[int, str], str] | None = None
) -> Iterator[Row]:
    """`mend` may rewrite each line that starts a record."""
    start = 1
    fed = (line.rstrip(" \n") + "\n" if line.endswith(" \n") else line for line in lines)
    if mend:
        fed = (mend(at, line) if at == start else line for at, line in enumerate(fed, 1))
    reader = csv.reader(fed, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{name}:{start}") from error
        raise UserError(
            f"{name}:{start} has a quote that is not closed at the end of its field. "
            'Put the whole field in quotes, and double each quote inside it ("").'
        ) from error


def _mend_surplus(rows: Iterator[Row], regular: list[list[str]], reading: Reading) -> Iterator[Row]:
    """Give a line's surplus fields back to the longest column, which is the text."""
    width = usual_width(regular)
    lengths = [
        sum(len(cell) for cell in cells if not is_number(cell))
        for cells in zip(*regular, strict=True)
    ]
    has_text = max(lengths, default=0) >= 4 * len(regular) > 0
    mended = []
    for row in rows:
        line, cells = row
        if len(cells) > width:
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            while len(cells) > width and not cells[0].strip():
                del cells[0]
            if len(cells) > width and has_text:
                text = lengths.index(max(lengths))
                span = slice(text, text + len(cells) - width + 1)
                cells[span] = [" ".join(cells[span])]
                mended.append(line)
        yield row
    _note_mended(mended, reading)


def _note_mended(mended: list[int], reading: Reading) -> None:
    if mended:
        reading.notes.append(
            N_(
                "{file}: extra delimiters are kept as text in {lines_count} ({lines}).",
                file=reading.name,
                lines_count=counted(len(mended), "line"),
                lines=listed(mended),
            )
        )
