"""Numbers as spreadsheets write them."""

import math
import re
from collections.abc import Sequence

from wenbench.core.csv_files import without_escape
from wenbench.core.errors import UserError
from wenbench.core.wording import shown
from wenbench.data.cells.cleaning import fold_widths

_MISSING = {"", *"na n/a #n/a nan null none ? - -- — – / . 缺失".split()}  # noqa: SIM905
_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]*)?")
_DECORATION = re.compile(r"[\s'’¥$€£]")
_SPELLINGS = {
    "point": re.compile(
        r"(?i)[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?%?"
    ),
    "comma": re.compile(
        r"(?i)[-+]?(?:(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?%?"
    ),
}


def is_missing(cell: str) -> bool:
    return without_escape(cell).strip().lower() in _MISSING


def is_number(cell: str) -> bool:
    # Spaces may group a number's digits, but many of them part words that are numbers.
    short = len(cell) < 40 and cell.strip().count(" ") < 3
    return short and any(_value(cell, mark) is not None for mark in _SPELLINGS)


def parse_numbers(cells: Sequence[str], decimal: str | None) -> dict[str, float]:
    """The value of each cell of one column, leaving out the cells that are not numbers."""
    mark = decimal or _decimal_mark(cells)
    values = {cell: math.nan if is_missing(cell) else _value(cell, mark) for cell in cells}
    return {cell: value for cell, value in values.items() if value is not None}


def _decimal_mark(cells: Sequence[str]) -> str:
    with_comma = [cell for cell in cells if "," in cell and is_number(cell)]
    if not with_comma:
        return "point"
    point, comma = (sum(_value(cell, mark) is not None for cell in cells) for mark in _SPELLINGS)
    if point == comma:
        raise UserError(
            f"The comma in {shown(with_comma[0])} could mark decimals or thousands. "
            "Set data.decimal=comma if it marks decimals, or data.decimal=point if not."
        )
    return "point" if point > comma else "comma"


def _value(cell: str, mark: str) -> float | None:
    if mark == "point" and _PLAIN.fullmatch(cell):
        return float(cell)
    text = _DECORATION.sub("", fold_widths(cell)).replace("−", "-")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    if not _SPELLINGS[mark].fullmatch(text):
        return None
    text = text.replace(",", "") if mark == "point" else text.replace(".", "").replace(",", ".")
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return value if math.isfinite(value) else None
