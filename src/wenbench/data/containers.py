"""What Python programs hand over (lists, arrays, tensors, frames, dicts), as texts or a table."""

from collections.abc import Iterable, Mapping, Set
from datetime import date
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.data.cells import names
from wenbench.data.columns.schema import Schema, as_records

_CELLS = (str, Number, np.bool_, date, type(None), type(pd.NA))


def as_rows(given: Any, schema: Schema | None = None) -> list[Any] | pd.DataFrame:
    """One value for each text, or a table. `schema` is that of the model that will be asked."""
    if isinstance(given, _CELLS):
        return [given]
    if hasattr(given, "to_pandas"):  # Arrow, Polars and Hugging Face
        given = given.to_pandas()
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, Mapping):
        return _from_columns(given)
    if isinstance(given, pd.Series) and _names_columns(given.index, schema):
        return given.to_frame().T
    rows = _as_list(given)
    if all(issubclass(kind, _CELLS) for kind in set(map(type, rows))):
        return rows
    if all(isinstance(row, Mapping | pd.Series) for row in rows):
        return pd.DataFrame(list(map(dict, rows)), dtype=object)
    cells = [[row] if isinstance(row, _CELLS) else _as_list(row) for row in rows]
    kinds = {type(cell) for row in cells for cell in row}
    _refuse_all_but_cells(kinds)
    widths, are_texts = set(map(len, cells)), not schema.is_table if schema else kinds == {str}
    if are_texts and widths == {1}:
        return [row[0] for row in cells]
    # Lists of strings could be a table's rows or a text's tokens, while an array is a table.
    if len(widths) > 1 or (are_texts and (schema or not isinstance(given, np.ndarray))):
        raise UserError(
            "Each input here is a list of values. Join a text's tokens into one string, or give a "
            "table as a DataFrame."
        )
    return pd.DataFrame(cells, dtype=object)


def as_column(given: Any, what: str) -> list[Any]:
    """One value for each row, from a container of shape (n,) or (n, 1)."""
    if isinstance(given, str):
        raise UserError(f"Give a list of {what}, not one string.")
    rows = as_rows(given)
    if isinstance(rows, list):
        return rows
    if rows.shape[1] != 1:
        raise UserError(
            f"The {what} have {rows.shape[1]} columns. Give a single column; "
            "of one-hot labels, take argmax(axis=1)."
        )
    column = rows.iloc[:, 0].tolist()
    _refuse_all_but_cells(set(map(type, column)))
    return column


def check_cells(table: pd.DataFrame, schema: Schema) -> None:
    """Columns that are read must hold plain values. The others may hold anything."""
    theirs: list[Any] = list(as_records(table.iloc[:0]).columns)
    found = schema.find_columns(theirs)
    for column in found.keys() & set(schema.input_columns):
        cells: Any = table.iloc[:, theirs.index(found[column])]
        if cells.dtype.kind == "O":
            _refuse_all_but_cells(set(map(type, cells.tolist())))


def _from_columns(given: Mapping[Any, Any]) -> pd.DataFrame:
    """A list of values for each column, or one row's value for each."""
    columns = {
        name: as_column([v] if isinstance(v, str) else v, "values") for name, v in given.items()
    }
    if len(set(map(len, columns.values()))) > 1:
        raise UserError("The dict's lists differ in length. Give each column one value a row.")
    return pd.DataFrame(columns, dtype=object)


def _names_columns(index: pd.Index, schema: Schema | None) -> bool:
    """Whether a Series is a frame's row, as against one of its columns."""
    if schema is None or schema.is_table:
        return schema is not None
    if index.inferred_type != "string":
        return False
    known = set(map(names.plain, schema.columns))
    return any(names.plain(name) in known or names.meaning(name) for name in index[:100])


def _as_list(given: Any) -> list[Any]:
    if hasattr(given, "tolist"):  # NumPy, pandas and PyTorch
        listed = given.tolist()
        return listed if isinstance(listed, list) else [listed]
    unordered = isinstance(given, Set) and not isinstance(given, type({}.keys()))
    if unordered or isinstance(given, bytes | bytearray) or not isinstance(given, Iterable):
        _refuse_all_but_cells({type(given)})
    return list(given)


def _refuse_all_but_cells(kinds: set[type]) -> None:
    for kind in kinds:
        if issubclass(kind, bytes | bytearray):
            raise UserError("Bytes are not text. Decode them first, as in data.decode('utf-8').")
        if not issubclass(kind, _CELLS):
            raise UserError(
                f"Can't read a {kind.__name__} as a text or a value. Give a list of strings or a "
                "DataFrame; join a text's tokens into one string."
            )
