"""Reading what a saved model is asked about: any file that the trainer reads, or plain lines."""

import logging
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from wenbench.core.wording import listed
from wenbench.data.cells import names
from wenbench.data.cells.names import Column
from wenbench.data.cells.profile import Profile, profile_columns
from wenbench.data.cells.spelling import respelled
from wenbench.data.columns import checks
from wenbench.data.columns.roles import find_text, stated_columns
from wenbench.data.columns.schema import Schema, as_records, clean_labels
from wenbench.data.columns.selection import labels_by_id
from wenbench.data.dataset import Inputs
from wenbench.data.decoding import STRUCTURED, format_suffix, open_bytes
from wenbench.data.formats.corpus import Places, read_corpus
from wenbench.data.formats.reading import Reading
from wenbench.data.formats.records import read_records, records_or_lines
from wenbench.data.sources.layout import find_layout
from wenbench.data.sources.locate import existing
from wenbench.data.spec import DataSpec

log = logging.getLogger(__name__)

# The columns of labels that `predict` writes. They are no true labels when its output is read.
_ANSWERS = re.compile(r"(input_)*(predicted(_\d+|_score)?|suggested)")


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of the input."""

    # The input's own columns, as strings. Columns without a header get names.
    records: pd.DataFrame
    inputs: Inputs
    # None if the input has no labels. "" marks a row that is not to be scored: it has no label,
    # or it repeats an id whose rows are merged.
    labels: np.ndarray | None


def read_for_prediction(
    source: str | Path | IO[bytes], schema: Schema, spec: DataSpec | None = None
) -> Iterator[Batch]:
    """Every row of `source`, in order. `spec` settles what is ambiguous, as in training."""
    spec = spec or DataSpec()
    schema = replace(schema, decimal=spec.decimal or schema.decimal)
    if not isinstance(source, str | Path):
        # A pipe can't be rewound after its encoding is found.
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield from _from_stream(copy, "standard input", "", schema, spec)
    elif (path := existing(Path(source))).is_dir():
        corpus = read_corpus(find_layout(path), Reading.from_spec(spec))
        records = corpus.records.assign(place=list(corpus.places))
        found = _find_columns(corpus.records, schema, spec.text, spec.label)
        yield _batch(records, corpus.places, found, schema)
    else:
        with open_bytes(path) as stream:
            yield from _from_stream(stream, path.name, format_suffix(path), schema, spec)


def labels_in(rows: list[str] | pd.DataFrame, schema: Schema) -> np.ndarray:
    """Those of a caller's frame, in the column that a file's would be in; "" where none is."""
    if isinstance(rows, pd.DataFrame) and len(rows):
        records = as_records(rows)
        label = _find_columns(records, schema, None, None).label
        if label is not None:
            return schema.read_labels(records[label])
    return np.full(len(rows), "", object)


def _from_stream(
    stream: IO[bytes], name: str, suffix: str, schema: Schema, spec: DataSpec
) -> Iterator[Batch]:
    reading = replace(Reading.from_spec(spec).of(name, schema.columns), keep_blank_rows=True)
    stated = any(key is not None for key in (spec.text, spec.label, spec.delimiter, spec.header))
    if stated or schema.is_table:
        frames = read_records(stream, suffix, reading)
    else:
        frames = records_or_lines(stream, suffix, reading, partial(_are_columns, suffix, schema))
    first = next(frames, None)
    if first is None:
        return
    found = _find_columns(first, schema, spec.text, spec.label)
    if schema.merge_by in found.columns:
        # An id's rows may stand anywhere in the file.
        first = pd.concat([first, *frames]).fillna("")
    for frame in chain([first], frames):
        if frame.shape[1] > first.shape[1]:
            late = list(frame.columns[first.shape[1] :])
            log.warning("Fields that first appear late are not copied: %s", late)
        places = Places([(f"{name}:", frame.index.tolist())])
        yield _batch(frame[first.columns], places, found, schema)
    for note in reading.notes:
        log.warning("%s", note)


def _are_columns(suffix: str, schema: Schema, profiles: list[Profile], punctuated: bool) -> bool:
    """It takes a header or the model's labels to prove columns."""
    known = {names.plain(column) for column in schema.columns}
    header = [p.name for p in profiles if isinstance(p.name, str)]
    named = sum(names.is_usual(n) or names.is_id(n) or names.plain(n) in known for n in header)
    labelled = any(_holds_labels(p, schema) for p in profiles)
    if suffix in STRUCTURED:
        tabular = any(p.is_numeric or p.is_id or p.repeats for p in profiles)
        return bool(header) or labelled or tabular or not punctuated
    if punctuated:
        # A line or two may open with a class's name or a column's by chance.
        return named >= 2 or (labelled and profiles[0].rows >= 5)
    return named >= 1 or labelled


def _holds_labels(column: Profile, schema: Schema) -> bool:
    known = {*schema.labels, *schema.label_names}
    return sum(cell in known for cell in respelled(column.cells, known)) > len(column.cells) / 2


@dataclass(frozen=True)
class _Found:
    """The input's columns by their roles."""

    text: list[Column]
    label: Column | None
    # For a table, the input's column for each of the schema's.
    columns: dict[Column, Column]


def _find_columns(
    records: pd.DataFrame, schema: Schema, its_text: object, its_label: object
) -> _Found:
    theirs: list[Column] = list(records.columns)
    matched = schema.find_columns(theirs)
    label = next(iter(stated_columns(records, "label", its_label)), None)
    if schema.is_table:
        schema.require_inputs(matched, theirs)
        return _Found([], matched.get(schema.label) if label is None else label, matched)
    text = stated_columns(records, "text", its_text)
    if len(theirs) == 1:
        return _Found(theirs, None, {})
    by_name: dict[Column, Column] = {
        ours: c for ours, c in matched.items() if isinstance(ours, str) and isinstance(c, str)
    }
    if not text and all(column in by_name for column in schema.text):
        text = [by_name[column] for column in schema.text]
    others = [p for p in profile_columns(records) if p.name not in text]
    if label is None:
        label = _find_label(others, by_name.get(schema.label), schema)
    if not text and len(schema.text) > 1 and all(column in matched for column in schema.text):
        text = [matched[column] for column in schema.text]
    return _Found(text or find_text(records, [p for p in others if p.name != label]), label, {})


def _find_label(columns: list[Profile], namesake: Column | None, schema: Schema) -> Column | None:
    columns = [p for p in columns if not (_ANSWERS.fullmatch(str(p.name)) or names.is_id(p.name))]
    filled = [p for p in columns if p.cells]
    if any(p.name == namesake for p in filled):
        return namesake
    holders = [p for p in filled if _holds_labels(p, schema)]
    # Under a header, a column of small numbers is a label only if it is called one.
    holders = [
        p
        for p in holders
        if isinstance(p.name, int) or not p.is_numeric or names.meaning(p.name) == "label"
    ]
    named = [p for p in filled if names.is_label_itself(p.name)]
    # A column that is still being filled in may show no label among the rows that were sampled.
    waiting = [
        p
        for p in columns
        if (p.name == namesake or names.meaning(p.name) == "label")
        and set(schema.read_labels(p.cells)) <= {*schema.labels, ""}
    ]
    return next((p.name for p in named + holders + waiting), None)


def _batch(records: pd.DataFrame, places: Places, found: _Found, schema: Schema) -> Batch:
    notes: list[str] = []
    checks.count_damage(records, places, notes)
    for note in notes:
        log.warning("%s", note)
    labels = None if found.label is None else schema.read_labels(records[found.label])
    given = [] if labels is None else labels[labels != ""].tolist()
    if sum(map({*schema.labels}.__contains__, given)) < len(given) / 2:
        new = listed(sorted({*given} - {*schema.labels}), 3)
        log.warning("Most labels in column %s are new to the model: %s", found.label, new)
    if schema.is_table:
        own = pd.DataFrame({ours: records[theirs] for ours, theirs in found.columns.items()})
        inputs = schema.inputs(own, places)
        if labels is not None and schema.merge_by in own:
            ids = clean_labels(own[schema.merge_by])
            labels = np.where(pd.Series(ids).duplicated(), "", labels_by_id(labels, ids, places))
    else:
        inputs = replace(schema, text=found.text).inputs(records, places)
    return Batch(_named(records, found).reset_index(drop=True), inputs, labels)


def _named(records: pd.DataFrame, found: _Found) -> pd.DataFrame:
    roles: dict[Column | None, Column] = {
        c: ours for ours, c in found.columns.items() if isinstance(ours, str)
    }
    roles[found.label] = "label"
    if len(found.text) == 1:
        roles[found.text[0]] = "text"
    return records.rename(
        columns=lambda c: roles.get(c, f"column {c}") if isinstance(c, int) else c
    )
