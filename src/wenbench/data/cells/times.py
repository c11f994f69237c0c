"""A column of dates, as people and spreadsheets write them, put in order."""

import re
import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.wording import shown
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.numbers import is_missing

_YEAR_AND_MONTH = r"((?:19|20)\d\d)\.(\d\d?)"
_NUMBER = rf"(?!{_YEAR_AND_MONTH}$)\d+(?:\.\d+)?"
_EXCEL_DAY, _EXCEL_START = r"\d{5}(?:\.\d+)?", "1899-12-30"
# What pandas doesn't read, and how it is spelled so that it does.
_RESPELLINGS = (
    (r"\(?(?:星期|周)[一二三四五六日天]\)?", " "),
    (r"^(\d\d) ?年", r"20\1年"),
    (r"(\d+) ?年 ?(\d+) ?月份? ?(?:(\d+) ?[日号]?)?", lambda m: f"{m[1]}-{m[2]}-{m[3] or 1} "),
    (r"^(\d{4}) ?年$", r"\1"),
    (r"^([A-Za-z]{3})-(\d\d)$", r"1 \1 20\2"),
    (rf"^{_YEAR_AND_MONTH}$", r"\1-\2-1"),
    (r"(\d+)[时点](?:(\d+)分?)?(?:(\d+)秒)?", lambda m: f"{m[1]}:{m[2] or 0:0>2}:{m[3] or 0:0>2}"),
    (r"(?:上午|早上|凌晨) ?([\d:]+)", r" \1 AM"),
    (r"(?:下午|晚上|中午(?= ?12)) ?([\d:]+)", r" \1 PM"),
)
_IN_DOUBT = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d?)\b")
# The places of the year, the month and the day in such a date.
_ORDERS = ((3, 1, 2), (3, 2, 1), (1, 2, 3))


def read_times(cells: Iterable[str], places: Sequence[str]) -> np.ndarray:
    """A number for each cell that grows with time, or NaN for a blank. Shape (cells,).

    A column of plain numbers, such as 20240601 or a Unix time, is in order as it stands.
    """
    codes, distinct = pd.factorize(np.fromiter(cells, object))
    texts = pd.Series([clean_label(cell) for cell in distinct], dtype=object)
    texts = texts[[not is_missing(text) for text in texts]]
    if texts.str.fullmatch(_NUMBER).all():
        times = texts.astype(float)
    else:
        readings = sorted(_readings(texts), key=lambda reading: reading.isna().sum())
        if readings[0].isna().any():
            code = texts.index.to_numpy()[readings[0].isna()][0]
            raise UserError(
                f"split.time: {places[int(np.argmax(codes == code))]} has "
                f"{shown(distinct[code])!r}, which is not a date like the others. "
                "Write it with its year, as in 2024-06-01."
            )
        times = _likeliest([reading for reading in readings if reading.notna().all()], texts)
    return times.reindex(range(len(distinct))).to_numpy(float)[codes]


def _readings(texts: pd.Series) -> list[pd.Series]:
    """The days by each order that dates such as 1/6/24 may have, the same for all."""
    for pattern, spelling in _RESPELLINGS:
        texts = texts.str.replace(pattern, spelling, regex=True)
    texts = texts.str.strip()
    if not texts.str.match(_IN_DOUBT).any():
        return [_days(texts)]

    def year_first(order: tuple[int, int, int]) -> pd.Series:
        def spelled(date: re.Match[str]) -> str:
            year, month, day = map(int, date.group(*order))
            year += 0 if year > 99 else 2000 if year < 69 else 1900
            return f"{year}-{month:02}-{day:02}" if month <= 12 and day <= 31 else "?"

        return texts.str.replace(_IN_DOUBT, spelled, regex=True)

    return [_days(year_first(order)) for order in _ORDERS]


def _days(texts: pd.Series) -> pd.Series:
    serial = texts.str.fullmatch(_EXCEL_DAY).astype(bool)
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(texts.mask(serial), format="mixed", errors="coerce", utc=True)
    # Where a year is lacking, pandas supplies one.
    has_year = texts.str.contains(r"\d{4}|\d\W+[A-Za-z]{3,}\W+\d\d|^[A-Za-z]{3,}\W+\d+\W+\d\d")
    days = (dates - pd.Timestamp(_EXCEL_START, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
    return days.where(has_year).fillna(texts[serial].astype(float))


def _likeliest(readings: list[pd.Series], texts: pd.Series) -> pd.Series:
    """A reading that takes days for years is told by the decades that it spans."""
    spans = [reading.max() - reading.min() for reading in readings]
    best, *others = (r for r, span in zip(readings, spans, strict=True) if span <= 5 * min(spans))
    if any(not best.rank().equals(other.rank()) for other in others):
        example = texts[texts.str.match(_IN_DOUBT)].iloc[0]
        raise UserError(
            f"split.time: in dates such as {shown(example)}, the day can't be told from the month. "
            "Write the year first, as in 2024-06-01."
        )
    return best
