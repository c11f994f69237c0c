"""One file of any format to batches of records: frames of strings, indexed by line."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.data.decoding import ARCHIVES, JSON, NOT_TEXT, PARQUET, WORKBOOKS, read_lines
from wenbench.data.formats import tagged
from wenbench.data.formats.binary_records import parquet_records, workbook_records
from wenbench.data.formats.delimited import delimited_rows, find_delimiter, single_column_rows
from wenbench.data.formats.json_records import is_json_line, json_records
from wenbench.data.formats.reading import Reading, Row, batches
from wenbench.data.formats.rows import records_from_rows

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
    return text_records(first_lines(lines), lines, suffix, reading)


def first_lines(lines: Iterator[str]) -> list[str]:
    """Take enough lines to judge a file's format by."""
    head, size = [], 0
    for line in islice(lines, _HEAD_LINES):
        head.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(head) >= 20:
            break
    return head


def text_records(
    head: list[str], rest: Iterable[str], suffix: str, reading: Reading
) -> Iterator[pd.DataFrame]:
    stated, lines = reading.delimiter, chain(head, rest)
    first = next((line for line in head if line.strip()), "")
    if stated is None:
        if suffix in JSON or is_json_line(first):
            return json_records(head, rest, reading)
        if tagged.is_sogou_dump(head):
            reading.facts.append("Sogou dump")
            rows = tagged.sogou_rows(lines, reading)
            return named_records(rows, ["label", "url", "title", "content"])
        if tagged.is_fasttext(head):
            reading.facts.append("fastText lines")
            return named_records(tagged.fasttext_rows(lines, reading), ["label", "text"])
    delimiter = find_delimiter(head, suffix, stated)
    if delimiter is None:
        if suffix == ".csv":
            return records_from_rows(single_column_rows(lines, reading), reading)
        return records_from_rows(whole_lines(lines), reading)
    reading.facts.append("tab-separated" if delimiter == "\t" else f"separated by {delimiter!r}")
    return records_from_rows(delimited_rows(head, rest, delimiter, reading), reading)


def whole_lines(lines: Iterable[str]) -> Iterator[Row]:
    return enumerate(([line.rstrip("\n")] for line in lines), 1)


def named_records(rows: Iterable[Row], columns: list[str]) -> Iterator[pd.DataFrame]:
    for lines, cells in batches(rows):
        yield pd.DataFrame(cells, lines, columns, dtype=object)
