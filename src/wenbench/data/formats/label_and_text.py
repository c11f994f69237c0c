"""Lines of a label and a free text, in which the delimiter may stand again with no quotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from wenbench.data.cells import names
from wenbench.data.cells.numbers import is_number
from wenbench.data.cells.profile import profile_cells
from wenbench.data.formats.reading import Row, usual_width

_LONGEST_LABEL = 40
_SENTENCE = re.compile(r"[A-Z][a-z']* [a-z].*[.?!]")


def label_position(head: list[str]) -> int | None:
    """0 if each line's first word is a label, -1 if its last is, and otherwise None."""
    lines = [words for line in head if (words := line.split())]
    if len(lines) < 4 or sum(len(words) > 1 for words in lines) < 0.9 * len(lines):
        return None
    for position in (0, -1):
        counts = Counter(words[position] for words in lines)
        # Texts repeat their first words too, but many of those stand only once.
        strays = sum(
            count
            for word, count in counts.items()
            if count == 1 or len(word) > _LONGEST_LABEL or not any(map(str.isalnum, word))
        )
        if strays <= 1 + len(lines) / 50 and len(counts) <= len(lines) / 2:
            return position
    return None


def are_sentences(head: list[str]) -> bool:
    """Whether the lines are plain sentences, whose first words repeat as What and How do."""
    lines = [text for line in head if (text := line.strip())]
    return sum(bool(_SENTENCE.fullmatch(line)) for line in lines) > 0.8 * len(lines)


def is_table_of_numbers(head: list[str]) -> bool:
    """As against texts whose words are numbers, which differ in length."""
    lines = [words for line in head[:50] if (words := line.split())]
    numbers = sum(is_number(word) for words in lines for word in words[:20])
    return len(set(map(len, lines))) == 1 and numbers > len(lines) * len(lines[0][:20]) / 2


def spaced_rows(lines: Iterable[str], position: int) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        yield number, line.strip().split(None, 1) if position == 0 else line.strip().rsplit(None, 1)


def ends_in_free_text(sample: list[list[str]]) -> bool:
    """Whether these rows have two columns, and any further cells are pieces of the second."""
    rows = [row for row in sample if len(row) > 1]
    if not rows:
        return False
    if any(map(names.is_usual, rows[0])) and rows[0] not in rows[1:]:
        return len(rows[0]) == 2 and names.meaning(rows[0][1]) in ("title", "body")
    pairs = [row for row in rows if len(row) == 2]
    width = usual_width(rows)
    if not pairs or (width > 2 and sum(len(row) == width for row in rows) >= 0.8 * len(rows)):
        return False
    firsts = [row[0] for row in rows]
    texts = profile_cells(1, [row[1] for row in pairs], 0)
    longer = texts.mean_length > sum(map(len, firsts)) / len(firsts)
    return longer and not texts.is_numeric and profile_cells(0, firsts, 0).repeats


def with_text_quoted(line: str, delimiter: str, labels: set[str]) -> str:
    """The line as it should have been written. One that may hold a second label stays faulty."""
    label, _, text = line.rstrip(f"{delimiter} \n").partition(delimiter)
    first, further, _ = text.partition(delimiter)
    if not further or first.strip() in labels or '"' in label or text.lstrip().startswith('"'):
        return line
    doubled = text.replace('"', '""')
    return f'{label}{delimiter}"{doubled}"\n'
