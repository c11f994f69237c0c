"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.data.cells import names
from wenbench.data.cells.cleaning import cell_text
from wenbench.data.formats.reading import Reading, batches
from wenbench.data.formats.rows import records_from_rows

# A list of objects or of rows, or an indented object. Texts open with brackets too: [图].
_DOCUMENT = re.compile(r'\s*(?:\[\s*\{\s*"|\[\s*\[\s*(?:"|-?[\d.]+,)|\{ *\n\s*")')


def is_json(head: list[str]) -> bool:
    filled = [line for line in head[:100] if line.strip()]
    if _DOCUMENT.match("".join(line[:100] for line in filled[:3])):
        return True
    try:
        return bool(filled) and isinstance(json.loads(filled[0]), dict)
    except (ValueError, RecursionError):
        return False


def json_records(head: list[str], rest: Iterable[str], reading: Reading) -> Iterator[pd.DataFrame]:
    filled = [line for line in head if line.strip()]
    lines = chain(head, rest)
    # One value on each line starts at the margin; an indented document's second line doesn't.
    if len(filled) > 1 and filled[0].strip()[0] in "{[" and filled[0].strip()[-1] in "}]":
        reading.facts.append("JSON Lines")
        numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
        values = ((number, _parse(line.rstrip(), number, reading)) for number, line in numbered)
        return _records(values, reading)
    reading.facts.append("JSON")
    document = _parse("".join(lines), 1, reading) if filled else []
    return _records(enumerate(_items(document), 1), reading)


def _parse(text: str, first_line: int, reading: Reading) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line, reason = first_line + error.lineno - 1, f"{error.msg}, column {error.colno}"
    except (ValueError, RecursionError):
        line, reason = first_line, "a value is too large or nested too deeply"
    raise UserError(f"{reading.name}:{line} is not valid JSON ({reason}). Correct or remove it.")


def _items(document: Any) -> list[Any]:
    """The records of a document: a list, a list under a key, or what pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    values = list(document.values())
    lists = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict | list)]
    if len(lists) == 1:
        return lists[0]
    if values and all(isinstance(value, dict) for value in values):
        by_column = not all(key.isdigit() for key in document) and all(map(str.isdigit, values[0]))
        if not by_column:
            return values
        return [{name: cells.get(row) for name, cells in document.items()} for row in values[0]]
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _records(values: Iterator[tuple[int, Any]], reading: Reading) -> Iterator[pd.DataFrame]:
    first = next(values, None)
    if first is None:
        return
    values = chain([first], values)
    if not isinstance(first[1], dict):
        lists = (
            (number, value if isinstance(value, list) else [value]) for number, value in values
        )
        yield from records_from_rows(((n, list(map(cell_text, v))) for n, v in lists), reading)
        return
    columns: dict[str, None] = {}

    def cells(number: int, value: Any) -> list[str]:
        if not isinstance(value, dict):
            raise UserError(
                f"{reading.name}:{number} is not an object like the other records. "
                "Correct or remove it."
            )
        fields = _flattened(_labelled_task(value) or value)
        columns.update(dict.fromkeys(fields))
        return [cell_text(fields.get(name)) for name in columns]

    for lines, rows in batches((number, cells(number, value)) for number, value in values):
        padded = [row + [""] * (len(columns) - len(row)) for row in rows]
        yield pd.DataFrame(padded, lines, pd.Index(list(columns), dtype=object), dtype=object)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Fields one level down become columns such as `data.text`."""
    fields = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields.update({f"{key}.{inner}": cell for inner, cell in value.items()})
        else:
            fields[key] = value
    return fields


def _labelled_task(record: dict[str, Any]) -> dict[str, Any] | None:
    """A task of Label Studio's export as its data, and a label for each question of choices."""
    data, annotations = record.get("data"), record.get("annotations", record.get("completions"))
    if not isinstance(data, dict) or not isinstance(annotations, list):
        return None
    chosen: dict[str, dict[str, None]] = {}
    try:
        for annotation in annotations:
            for result in () if annotation.get("was_cancelled") else annotation["result"]:
                question, value = result.get("from_name", "label"), result.get("value", {})
                paths = map("/".join, value.get("taxonomy", ()))
                if choices := [*value.get("choices", ()), *paths]:
                    name = question if names.meaning(question) == "label" else f"{question}_label"
                    chosen.setdefault(name, {}).update(dict.fromkeys(choices))
    except (AttributeError, KeyError, TypeError):
        return None
    # A label that was imported with the task is not the annotators' answer.
    given = {key: cell for key, cell in data.items() if names.meaning(key) != "label"}
    return {"id": record.get("id")} | given | {name: list(each) for name, each in chosen.items()}
