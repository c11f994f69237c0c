"""Lines to rows of cells: CSV, TSV and their relatives."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from wenbench.core.errors import UserError
from wenbench.core.wording import counted, listed
from wenbench.data.cells.numbers import is_number
from wenbench.data.cells.profile import profile_cells
from wenbench.data.formats.reading import HEAD_ROWS, Reading, Row, usual_width
from wenbench.data.limits import MAX_CHARACTERS, too_long

# In order of preference: the later ones are more often just part of a text or a number.
_DELIMITERS = ("_!_", "\t", ";", "|", ",")
_USUAL_FOR_SUFFIX = {".tsv": "\t", ".tab": "\t"}
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_QUOTED_TO_TAB = re.compile(r'"((?:[^"]|"")*+)"(?=\t|\n?\Z)')
_STILL_OPEN = re.compile(r'(?:[^"]|"")*+')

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
        return round(share, 1) + 0.5 * has_labels + (_USUAL_FOR_SUFFIX.get(suffix) == delimiter)

    merits = {mark: merit(mark) for mark in _DELIMITERS if any(mark in line for line in head)}
    best = max(merits, key=merits.__getitem__, default=None)
    return best if best is not None and merits[best] >= 0.5 else None


def delimited_rows(
    head: list[str], rest: Iterable[str], delimiter: str, reading: Reading
) -> Iterator[Row]:
    rows = _rows(chain(head, rest), head, delimiter, reading.name)
    if delimiter not in ("\t", " "):
        return rows
    sample = _sample(head, delimiter)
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
        return _TabReader(lines, head).rows()
    if delimiter == " ":
        return enumerate((line.split() for line in lines), 1)
    if len(delimiter) == 1:
        return _csv_rows(lines, delimiter, name)
    return enumerate((line.rstrip("\n").split(delimiter) for line in lines), 1)


def _csv_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    trimmed = (line.rstrip(" \n") + "\n" if line.endswith(" \n") else line for line in lines)
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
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


class _TabReader:
    """Some programs quote tab-separated fields and most don't, so a quote may be just text.

    The csv module can't tell: a text that opens with a quote would swallow the rows after it.
    """

    def __init__(self, lines: Iterable[str], head: list[str]) -> None:
        self.lines = enumerate(lines, 1)
        self.put_back: deque[tuple[int, str]] = deque()
        filled = [line for line in head if line.strip()]
        self.tabs = usual_width(line.split("\t") for line in filled if "\t" in line) - 1
        quoted = sum(line.startswith('"') or '\t"' in line for line in filled)
        self.quotes_everything = quoted > 1 and quoted >= 0.9 * sum("\t" in line for line in filled)

    def rows(self) -> Iterator[Row]:
        for number, line in self.lines:
            if '"' not in line:
                yield number, line.rstrip("\n").split("\t")
                continue
            yield number, self._cells(line)
            while self.put_back:
                number, line = self.put_back.popleft()
                yield number, self._cells(line)

    def _cells(self, line: str) -> list[str]:
        cells, start, tabs = [], 0, line.count("\t")
        while True:
            if line.startswith('"', start) and _STILL_OPEN.fullmatch(line, start + 1):
                line = self._continued(line, start)
                tabs = line.count("\t")
            quoted = _QUOTED_TO_TAB.match(line, start)
            if quoted and self._is_quoting(quoted[1], tabs):
                cells.append(quoted[1].replace('""', '"'))
                end = quoted.end()
            else:
                end = tab if (tab := line.find("\t", start)) >= 0 else len(line)
                cells.append(line[start:end].rstrip("\n"))
            if not line.startswith("\t", end):
                return cells
            start = end + 1

    def _is_quoting(self, inside: str, tabs: int) -> bool:
        if "\t" in inside and tabs - inside.count("\t") < self.tabs:
            return False
        return self.quotes_everything or not inside or any(mark in inside for mark in '"\t\n')

    def _continued(self, line: str, start: int) -> str:
        """The line with those that its open quote runs on to, unless they are rows themselves."""
        taken, size = [], len(line)
        while size <= MAX_CHARACTERS:
            following = self.put_back.popleft() if self.put_back else next(self.lines, None)
            if following is None:
                break
            taken.append(following)
            size += len(following[1])
            if not _STILL_OPEN.fullmatch(following[1]):
                span = [line, *(text for _, text in taken)]
                all_rows = all(text.count("\t") >= self.tabs for text in span if text.strip())
                closes = _QUOTED_TO_TAB.match(joined := "".join(span), start)
                if closes and (self.quotes_everything or not all_rows):
                    return joined
                break
        self.put_back.extendleft(reversed(taken))
        return line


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
    if mended:
        reading.notes.append(
            f"{reading.name}: extra delimiters are kept as text in {counted(len(mended), 'line')} "
            f"({listed(mended)})."
        )
