"""One file of any format to batches of records: frames of strings, indexed by line."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, TypeAlias

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.data.cells.profile import Profile, profile_columns
from wenbench.data.decoding import (
    ARCHIVES,
    BINARY,
    JSON,
    NOT_TEXT,
    PARQUET,
    STRUCTURED,
    WORKBOOKS,
    read_lines,
)
from wenbench.data.formats import tagged
from wenbench.data.formats.binary_records import parquet_records, workbook_records
from wenbench.data.formats.delimited import delimited_rows, find_delimiter, single_column_rows
from wenbench.data.formats.json_records import is_json, json_records
from wenbench.data.formats.reading import HEAD_ROWS, Reading, Row, batches
from wenbench.data.formats.rows import records_from_rows

# Whether a sample's columns are real, given them and whether texts could hold the delimiter too.
ColumnTest: TypeAlias = Callable[[list[Profile], bool], bool]

_HEAD_LINES = 2_000
_HEAD_CHARACTERS = 1_000_000


def read_records(stream: IO[bytes], suffix: str, reading: Reading) -> Iterator[pd.DataFrame]:
    if suffix in ARCHIVES:
        raise UserError(
            f"{reading.name} is an archive. Unpack it, and give the path of what is in it."
        )
    if suffix in NOT_TEXT:
        raise UserError(
            f"{reading.name} is not a format that is read. Save it as CSV, xlsx or text."
        )
    if suffix in WORKBOOKS:
        return workbook_records(stream, reading)
    if suffix in PARQUET:
        return parquet_records(stream, reading)
    lines, encoding = read_lines(stream, reading.name, reading.encoding)
    reading.facts.append(encoding)
    return _text_records(_first_lines(lines), lines, suffix, reading)


def records_or_lines(
    stream: IO[bytes], suffix: str, reading: Reading, are_columns: ColumnTest
) -> Iterator[pd.DataFrame]:
    """For a file that may hold texts alone. They have commas too, so columns need proof."""
    if suffix in BINARY + JSON:
        return read_records(stream, suffix, reading)
    lines, encoding = read_lines(stream, reading.name, reading.encoding)
    reading.facts.append(encoding)
    head = _first_lines(lines)
    if _has_columns(head[:HEAD_ROWS], suffix, reading, are_columns):
        return _text_records(head, lines, suffix, reading)
    if suffix in STRUCTURED:
        return records_from_rows(single_column_rows(chain(head, lines), reading), reading)
    return _named_records(_whole_lines(chain(head, lines)), ["text"])


def _has_columns(head: list[str], suffix: str, reading: Reading, are_columns: ColumnTest) -> bool:
    trial = reading.of(reading.name)
    try:
        sample = next(_text_records(head, [], suffix, trial), None)
    except UserError:
        # Columns with a malformed row, or just texts? Tabs decide, or else the first rows.
        if is_json(head) or sum("\t" in line for line in head) > len(head) / 2:
            return True
        return len(head) > 1 and _has_columns(head[: len(head) // 2], suffix, reading, are_columns)
    if sample is None:
        return suffix in STRUCTURED
    if "JSON" in " ".join(trial.facts):
        return True
    punctuated = any(f"separated by {mark!r}" in trial.facts for mark in ",;| ")
    return sample.shape[1] > 1 and are_columns(profile_columns(sample), punctuated)


def _first_lines(lines: Iterator[str]) -> list[str]:
    """Take enough lines to judge a file's format by."""
    head, size = [], 0
    for line in islice(lines, _HEAD_LINES):
        head.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(head) >= 20:
            break
    return head


def _text_records(
    head: list[str], rest: Iterable[str], suffix: str, reading: Reading
) -> Iterator[pd.DataFrame]:
    stated, lines = reading.delimiter, chain(head, rest)
    if stated is None:
        if suffix in JSON or is_json(head):
            return json_records(head, rest, reading)
        if tagged.is_sogou_dump(head):
            reading.facts.append(N_("Sogou dump"))
            rows = tagged.sogou_rows(lines, reading)
            return _named_records(rows, ["label", "url", "title", "content"])
        if tagged.is_fasttext(head):
            reading.facts.append(N_("fastText lines"))
            return _named_records(tagged.fasttext_rows(lines, reading), ["label", "text"])
    delimiter = find_delimiter(head, suffix, stated)
    if delimiter is None:
        if suffix == ".csv":
            return records_from_rows(single_column_rows(lines, reading), reading)
        return records_from_rows(_whole_lines(lines), reading)
    reading.facts.append(
        N_("tab-separated")
        if delimiter == "\t"
        else N_("separated by {delimiter}", delimiter=repr(delimiter))
    )
    return records_from_rows(delimited_rows(head, rest, delimiter, reading), reading)


def _whole_lines(lines: Iterable[str]) -> Iterator[Row]:
    return enumerate(([line.rstrip("\n")] for line in lines), 1)


def _named_records(rows: Iterable[Row], columns: list[str]) -> Iterator[pd.DataFrame]:
    for lines, cells in batches(rows):
        yield pd.DataFrame(cells, lines, columns, dtype=object)
