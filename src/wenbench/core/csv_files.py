"""The one way that tables are written as CSV. pandas is loaded only once there is a table."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wenbench.core.files import atomic

if TYPE_CHECKING:
    import pandas as pd


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with csv_writer(path) as append:
        append(table)


@contextmanager
def csv_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yield a function that appends rows. The file appears once the block has succeeded.

    Excel reads UTF-8 only after a byte order mark, and takes a cell that starts with = + - or @
    for a formula unless an apostrophe comes first.
    """
    import pandas as pd

    with atomic(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:

        def append(table: pd.DataFrame) -> None:
            header = _escaped(pd.Series(table.columns, dtype=str)).tolist()
            cells = pd.DataFrame({n: _escaped(table.iloc[:, n]) for n in range(len(header))})
            first = file.tell() == 0
            cells.to_csv(file, header=first and header, index=False, lineterminator="\r\n")

        yield append


# Apostrophes that the text itself starts with count too, so that reading can undo the escape.
_FORMULA = r"'*[=+\-@\t\r]"
_SIGNED_NUMBER = r"[+-][0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?"


def _escaped(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biufmM":
        return column
    text = column.astype("string")
    risky = text.str.match(_FORMULA, na=False)
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_SIGNED_NUMBER, na=False), "'" + text)


def unescaped(column: pd.Series) -> pd.Series:
    """The texts of a column that `write_csv` wrote, as they were given to it."""
    if not column.str.startswith("'").any():
        return column
    return column.mask(column.str.match("'" + _FORMULA), column.str[1:])


def without_escape(cell: str) -> str:
    """A value that came back from our CSV file into the user's own, however many times."""
    return cell.lstrip("'") if cell.startswith("'") and re.match(_FORMULA, cell) else cell
