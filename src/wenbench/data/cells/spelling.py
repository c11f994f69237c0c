"""One value in its several spellings: TRUE and True, +1 and 1, 2024/6/1 and 2024-06-01."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime

# What programs write for a missing value, and what people call texts that are still to label.
NO_LABEL = re.compile(
    r"(?i)nan|(?-i:NaT)|null|<na>|#n/a|\\n|\[\]|unsup|unlabell?ed|no[ _-]?label"
    r"|[未待]标[注记]|[待未]分类|待预测|无标[签注]"
)
_DATE = re.compile(
    r"([12]\d{3}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?"
    r"(?:[ T]?(\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)?)?"
)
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
    spelling = {value: value for value in known or ()}
    # 1.10 and 001 may be codes of their own, until they come back from a spreadsheet as numbers.
    for key in (_meaning,) if known is None else (_meaning, _amount):
        if new := [value for value in distinct if value not in spelling]:
            first = {
                key(value): value for value in reversed(distinct if known is None else list(known))
            }
            spelling |= {value: first[key(value)] for value in new if key(value) in first}
    return [spelling.get(value, value) for value in values]


def _meaning(value: str) -> object:
    if value.lower() in ("true", "false"):
        return value.lower()
    if signed := _SIGNED.fullmatch(value):
        return signed[1].replace("−", "-")
    return parse_date(value) or value


def _amount(value: str) -> object:
    meaning = _meaning(value)
    return float(meaning) if isinstance(meaning, str) and _NUMBER.fullmatch(meaning) else meaning
