"""From a corpus on disk or in memory to a Dataset."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import at, counted, listed
from wenbench.data.cells.names import Column
from wenbench.data.cells.spelling import respelled
from wenbench.data.cells.times import read_times
from wenbench.data.columns import checks
from wenbench.data.columns.keys import id_column, split_columns
from wenbench.data.columns.labels import find_labels
from wenbench.data.columns.presets import with_fitting_columns, with_fitting_labels
from wenbench.data.columns.roles import find_roles
from wenbench.data.columns.schema import Schema, as_records, clean_labels
from wenbench.data.columns.selection import chosen_rows, labels_by_id, one_row_per_id
from wenbench.data.columns.tables import find_features
from wenbench.data.dataset import Dataset, Inputs, Split, blank_rows, take
from wenbench.data.formats.corpus import Corpus, Places, read_corpus
from wenbench.data.formats.reading import Reading
from wenbench.data.groups import group_rows
from wenbench.data.sources.layout import SIDES, find_layout
from wenbench.data.sources.locate import locate
from wenbench.data.sources.named import recognised_by_files, recognised_by_mark
from wenbench.data.spec import DataSpec, SplitSpec, as_list

_DRAINED_ROWS = 20_000
_NO_COLUMNS = SplitSpec()


def load_dataset(spec: DataSpec, split: SplitSpec = _NO_COLUMNS) -> Dataset:
    """Of `split`, only the settings in `SplitSpec.for_reading` count."""
    path, recognised = locate(spec), list[str]()
    spec = recognised_by_files(spec, path, recognised)
    corpus = read_corpus(find_layout(path), Reading.from_spec(spec))
    spec = recognised_by_mark(spec, corpus.records, recognised)
    corpus.notes[:0] = recognised
    # A sample's note is not true of the data that a user puts in its place.
    if spec.note and not (spec.sample and spec.path is not None):
        corpus.notes.insert(0, spec.note)
    return _dataset(corpus, spec, split)


def from_memory(
    inputs: Sequence[str] | pd.DataFrame,
    labels: Iterable[Any] | None,
    spec: DataSpec,
    split: SplitSpec = _NO_COLUMNS,
) -> Dataset:
    """Texts or a frame. Without `labels`, the frame's label column is found as in a file."""
    if isinstance(inputs, pd.DataFrame):
        frame = inputs
    elif isinstance(inputs, str) or labels is None:
        raise UserError(
            "Give a list of texts and a list of labels, or a DataFrame that holds both."
        )
    else:
        frame = pd.DataFrame({"text": list(inputs)}, dtype=object)
        spec = replace(spec, text="text")
    records = as_records(frame)
    if labels is not None:
        given = as_records(pd.DataFrame({"label": list(labels)}, dtype=object))["label"]
        if len(given) != len(records):
            raise UserError(
                f"There are {counted(len(records), 'input')} but {counted(len(given), 'label')}. "
                "Give one label for each."
            )
        # A column that the labels were taken from must not stay among the inputs.
        copies = [column for column in records.columns if records[column].equals(given)]
        records = records.drop(columns=[*copies, "label"], errors="ignore").assign(label=given)
        spec = replace(spec, label="label")
    if not len(records):
        raise UserError("The data is empty. Give at least a few examples of each class.")
    return _dataset(Corpus(records, Places([("row ", frame.index.tolist())])), spec, split)


def _dataset(corpus: Corpus, spec: DataSpec, split: SplitSpec) -> Dataset:
    records, places, notes = corpus.records, corpus.places, corpus.notes
    checks.check_lengths(records, places)
    audit = {"damaged_rows": checks.count_damage(records, places, notes)}

    spec = with_fitting_columns(spec, list(records.columns))
    keys = split_columns(records, spec, split)
    ignored = [*as_list(spec.ignore), *keys.values()]
    schema, labels = _find_schema(corpus, replace(spec, ignore=ignored))
    keys |= id_column(records, schema, keys.values())
    notes.append(_describe(schema, keys))
    cells = {role: records[column].to_numpy(object, copy=True) for role, column in keys.items()}
    inputs = _table(records, schema, places) if schema.is_table else _drain_texts(records, schema)
    rows = np.arange(len(records))
    if schema.merge_by is not None:
        ids = clean_labels(records[schema.merge_by])
        labels = labels_by_id(labels, ids, places)
        rows, places = one_row_per_id(ids, corpus.sides), Places([("", ids.tolist())])
        notes.append(
            N_(
                "Merged {rows_count} into {n} by {column}.",
                rows_count=counted(len(ids), "row"),
                n=format(len(rows), ","),
                column=schema.merge_by,
            )
        )
    rows = _whole_rows(rows, inputs, labels, places, notes, audit)
    spec = with_fitting_labels(spec, set(labels[rows]))
    rows = rows[chosen_rows(labels[rows], spec.classes, spec.per_class, spec.draw, notes)]
    if not len(rows):
        raise UserError("data.classes is empty, so no rows are left. Name the classes to keep.")

    classes = checks.check_labels(labels[rows], spec.positive, spec.scores, notes)
    schema = replace(schema, labels=classes)
    given = None if corpus.sides is None else _given_split(corpus.sides[rows])
    inputs = inputs if len(rows) == len(records) else take(inputs, rows)
    labels, places = labels[rows], places.take(rows)
    cells = {role: column[rows] for role, column in cells.items()}
    times = read_times(cells["time"], places) if "time" in cells else None
    owners = np.array(respelled(clean_labels(cells["group"])), object) if "group" in cells else None
    grouping = group_rows(inputs, labels, owners, split.near_copies, notes)
    dataset = Dataset(spec.title, inputs, labels, places, schema, grouping, given, notes, audit)
    return replace(dataset, spec=spec, ids=cells.get("id"), times=times)


def _find_schema(corpus: Corpus, spec: DataSpec) -> tuple[Schema, np.ndarray]:
    """The schema, and the labels that it gives."""
    records = corpus.records
    roles = find_roles(records.iloc[corpus.training_rows], spec)
    labels, label_names = find_labels(corpus, roles.label, spec.classes or ())
    if roles.unused_prose:
        corpus.notes.append(
            N_(
                "Not used, though it holds text (see data.text): {columns}",
                columns=listed(roles.unused_prose),
            )
        )
    if roles.restating:
        key = "data.columns" if roles.features else "data.text"
        corpus.notes.append(
            N_(
                "Left out, since it gives the label away: {columns}. To use it all the same, "
                "name it in {key}.",
                columns=listed(roles.restating),
                key=key,
            )
        )
    features = find_features(roles.features, spec.grades, roles.merge_by is not None)
    schema = Schema(
        list(records.columns),
        roles.label,
        roles.text,
        spec.patterns,
        features,
        spec.decimal,
        roles.merge_by,
        label_names,
    )
    return schema, labels


def _table(records: pd.DataFrame, schema: Schema, places: Places) -> Inputs:
    """The inputs, with one spelling for each category."""
    for column in (f.column for f in schema.features if f.kind == "categorical"):
        records[column] = np.array(respelled(clean_labels(records[column])), object)
    return schema.inputs(records, places)


def _drain_texts(records: pd.DataFrame, schema: Schema) -> list[str]:
    """The cleaned texts. Raw ones are let go on the way, so the corpus is never held twice."""
    texts: list[str] = []
    for start in range(0, len(records), _DRAINED_ROWS):
        rows = slice(start, start + _DRAINED_ROWS)
        texts.extend(schema.texts(records.iloc[rows]))
        records.iloc[rows] = ""
    return texts


def _describe(schema: Schema, keys: dict[str, Column]) -> str:
    def clause(role: str, columns: Sequence[Column]) -> str:
        named = listed(columns, 20)
        if all(isinstance(column, int) for column in columns):
            return N_("{role_phrase} = column {numbers}", role_phrase=role, numbers=named)
        return N_("{role_phrase} = {columns}", role_phrase=role, columns=named)

    roles = {N_("text"): schema.text, N_("label"): [schema.label]}
    for feature in schema.features:
        grades = sorted((feature.scale or {}).items(), key=lambda item: -item[1])
        scale = " ".join(f"{grade}:{score:g}" for grade, score in grades)
        kind = N_("graded {scale}", scale=scale) if scale else feature.kind
        roles.setdefault(kind, []).append(feature.column)
    roles |= {role: [column] for role, column in keys.items()}
    used = [*schema.input_columns, schema.label, *keys.values()]
    roles[N_("not used")] = [column for column in schema.columns if column not in used]
    clauses = (clause(role, columns) for role, columns in roles.items() if columns)
    return N_("Columns: {role_clauses}.", role_clauses="; ".join(clauses))


def _whole_rows(
    rows: np.ndarray,
    inputs: Inputs,
    labels: np.ndarray,
    places: Places,
    notes: list[str],
    audit: dict[str, int],
) -> np.ndarray:
    """Those of `rows` that have both an input and a label. The others are reported."""
    content, empty = "text" if isinstance(inputs, list) else N_("values"), blank_rows(inputs)
    unlabelled = (labels == "") & ~empty
    for key, lack, lacking in (("text", content, empty), ("label", N_("a label"), unlabelled)):
        left_out = rows[lacking[rows]]
        audit[f"rows_without_{key}"] = len(left_out)
        if len(left_out):
            notes.append(
                N_(
                    "Left out {rows_count} without {lack_phrase}: {places}",
                    rows_count=counted(len(left_out), "row"),
                    lack_phrase=lack,
                    places=at(places, left_out),
                )
            )
    whole = rows[~(empty | unlabelled)[rows]]
    if not len(whole):
        raise UserError(
            f"The data is empty: no row has both {content} and a label. "
            "Check data.text, data.label and data.strip."
        )
    return whole


def _given_split(sides: np.ndarray) -> Split | None:
    train, valid, test = (np.flatnonzero(sides == side) for side in range(len(SIDES)))
    if not len(train):
        raise UserError(
            "No usable row is left in the training set. Check its labels and data.classes."
        )
    return Split(train, valid, test) if len(train) < len(sides) else None
