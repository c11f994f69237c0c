"""Short lists and counts for notes and errors."""

from collections.abc import Iterable, Sequence
from itertools import islice


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def shown(value: object, width: int = 40) -> str:
    """A user's value on one short line, with nothing in it that a terminal would obey."""
    text = str(value)
    text = text if len(text) <= width else f"{text[:width]}…"
    return "".join(char if char.isprintable() else " " for char in text)


def listed(values: Iterable[object], most: int = 5, width: int = 80) -> str:
    first = [shown(value, width) for value in islice(values, most + 1)]
    return ", ".join(first[:most] + ["…"] * (len(first) > most))


def at(places: Sequence[str], rows: Iterable[int]) -> str:
    return listed((places[row] for row in rows), width=200)
