"""Tab-separated lines to rows of cells."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from wenbench.data.formats.reading import Row, usual_width
from wenbench.data.limits import MAX_CHARACTERS

_QUOTED_TO_TAB = re.compile(r'"((?:[^"]|"")*+)"(?=\t|\n?\Z)')
_STILL_OPEN = re.compile(r'(?:[^"]|"")*+')


class TabReader:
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
