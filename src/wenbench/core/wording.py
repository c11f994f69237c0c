"""Users' values, short lists and counts, as messages and reports spell them."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

# Control characters steer terminals and are illegal in SVG; direction marks reorder a line.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def one_line(text: object, longest: int | None = None) -> str:
    """With nothing in it that a terminal would obey."""
    line = _UNPRINTABLE.sub(" ", str(text))
    return line if longest is None or len(line) <= longest else line[: longest - 1] + "…"


def shown(value: object) -> str:
    """A value that a message quotes."""
    return one_line(value, 40)


def listed(values: Iterable[object], most: int = 5, width: int = 80) -> str:
    first = [one_line(value, width) for value in islice(values, most + 1)]
    return ", ".join(first[:most] + ["…"] * (len(first) > most))


def at(places: Sequence[str], rows: Iterable[int]) -> str:
    return listed((places[row] for row in rows), width=200)
