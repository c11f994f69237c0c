"""One value in its several spellings: TRUE and True, +1 and 1, 2024/6/1 and 2024-06-01."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from functools import partial

# What programs write for a missing value, and what people call texts that are still to label.
NO_LABEL = re.compile(
    r"(?i)nan|(?-i:NaT)|null|<na>|\\n|\[\]|unsup|unlabell?ed|no[ _-]?label"
    r"|#(?:n/a|ref!|value!|name\?|num!|div/0!)|[未待]标[注记]|[待未]分类|待预测|无标[签注]"
)
_DATE = re.compile(
    r"([12]\d{3}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?"
    r"(?:[ T]?(\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)?)?"
)
_YEAR_LAST = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_SIGNED = re.compile(r"\+?([-−]?\d+(?:\.\d+?)??)(?:\.0+)?")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d*)?")


def parse_date(cell: str) -> datetime | None:
    """A date that starts with its year. Any other order is ambiguous."""
    if not (match := _DATE.fullmatch(cell)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0"))
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def respelled(values: Iterable[str], known: Collection[str] | None = None) -> list[str]:
    """Cleaned values, each as `known` spells it, or else as it is first spelled among them.

    A value that is known as it stands, or not at all, stays.
    """
    values = list(values)
    distinct = list(dict.fromkeys(values))
    usual = distinct if known is None else list(known)

    def matches(key: Callable[[str], object]) -> dict[str, str]:
        if not (new := [value for value in distinct if value not in spelling]):
            return {}
        first = {key(value): value for value in reversed(usual)}
        return {value: first[key(value)] for value in new if key(value) in first}

    spelling = {value: value for value in known or ()}
    spelling |= matches(_meaning)
    # 1.10 and 001 may be codes of their own, until they come back from a spreadsheet as numbers.
    spelling |= matches(_amount)
    # 6/1/2024 is read in whichever order finds more of the known dates.
    orders = (matches(partial(_date_in_order, order)) for order in (r"\3-\1-\2", r"\3-\2-\1"))
    worse, better = sorted(orders, key=len)
    if len(better) > len(worse) or better == worse:
        spelling |= better
    return [spelling.get(value, value) for value in values]


def _date_in_order(order: str, value: str) -> object:
    return parse_date(_YEAR_LAST.sub(order, value)) or value


def _meaning(value: str) -> object:
    if value.lower() in ("true", "false"):
        return value.lower()
    if signed := _SIGNED.fullmatch(value):
        return signed[1].replace("−", "-")
    return parse_date(value) or value


def _amount(value: str) -> object:
    meaning = _meaning(value)
    return float(meaning) if isinstance(meaning, str) and _NUMBER.fullmatch(meaning) else meaning
