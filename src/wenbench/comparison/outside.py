"""Answers that were made elsewhere, such as an LLM's, as one more entry."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import pandas as pd

from wenbench.comparison.designs import comparable_groups
from wenbench.comparison.entries import Entry
from wenbench.comparison.runs import REPEATS, Run
from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed
from wenbench.data.cells import names
from wenbench.data.cells.cleaning import clean_texts
from wenbench.data.columns.schema import clean_labels
from wenbench.data.decoding import format_suffix, open_bytes
from wenbench.data.formats.reading import Reading
from wenbench.data.formats.records import read_records
from wenbench.data.sources.locate import existing
from wenbench.evaluation.metrics import NO_LABEL, Metrics, scalars, score
from wenbench.results import Provenance, Result, read_predictions

_ANSWER_NAMES = ("predicted", "prediction", "pred", "answer", "预测", "预测结果", "预测标签")
# What a file that was made from predictions.csv may still hold.
_OUR_COLUMNS = ("row", "place", "fold", "group", "confidence", "margin")


class _Mismatch(UserError):
    def __init__(self, message: str, matched: int = 0) -> None:
        super().__init__(message)
        self.matched = matched


def outside_entries(files: Sequence[tuple[str, Path]], entries: Sequence[Entry]) -> list[Entry]:
    """For each name and file, an entry in every comparison whose test rows it answers."""
    added: list[Entry] = []
    for name, path in files:
        records, errors = _read(path), []
        groups = comparable_groups([*entries, *added])
        for group in groups:
            try:
                entry = _entry(name, path.name, records, group)
            except _Mismatch as error:
                errors.append(error)
                continue
            if any(other.model == name for other in group):
                raise UserError(
                    f"--predictions: there is a row {name} already. Choose another name."
                )
            added.append(entry)
        if errors and len(errors) == len(groups):
            raise max(errors, key=lambda error: error.matched)
    return added


def _read(path: Path) -> pd.DataFrame:
    path = existing(path)
    if path.is_dir():
        raise UserError(f"--predictions takes a file, and {path} is a folder.")
    reading = Reading(path.name, expected=["id", "row", "text", *_ANSWER_NAMES])
    with open_bytes(path) as stream:
        frames = list(read_records(stream, format_suffix(path), reading))
    if not frames:
        raise UserError(f"{path} holds no answers.")
    return pd.concat(frames).fillna("")


def _entry(name: str, file: str, records: pd.DataFrame, group: Sequence[Entry]) -> Entry:
    """The same answers in each repeat that the group has."""
    trained = [entry for entry in group if not entry.outside]
    repeats = {key: runs[0] for entry in trained for key, runs in entry.by_repeat.items()}
    tables = {run: read_predictions(run.folder) for run in repeats.values() if run.folder}
    ours, theirs = _key_columns(file, records, list(tables.values()))
    longest = max(table["text"].str.len().max() for table in tables.values())
    given = pd.Series(
        clean_labels(records[_answer_column(name, file, records, theirs)]),
        _keys(records[theirs], ours, longest),
    )
    wanted = [_keys(table[ours], ours) for table in tables.values()]
    _check_rows(file, ours, given[given != ""], pd.Index(pd.concat(map(pd.Series, wanted))))
    labels = sorted({label for table in tables.values() for label in table["label"]})
    if not given.isin(labels).any():
        raise UserError(
            f"No answer in {file} is a label of this corpus: it has {listed(given.unique())}.\n"
            f"Write them as the labels are: {listed(labels, 10)}"
        )
    answers = [_aligned(file, ours, given, keys) for keys in wanted]
    runs = [_run(name, file, *each) for each in zip(tables, answers, strict=True)]
    return Entry(sorted(runs, key=lambda run: run.repeat))


def _key_columns(
    file: str, records: pd.DataFrame, tables: Sequence[pd.DataFrame]
) -> tuple[str, Hashable]:
    """The column of predictions.csv that rows are matched by, and the file's own for it."""
    rows = [column for column in records if names.plain(column) == "row"]
    ids = [column for column in records if names.is_id(column) and column not in rows]
    if ids and all("id" in table for table in tables):
        return "id", _most_like(records, ids, tables[0], "id")[1]
    if rows:
        return "row", rows[0]
    matched, text = _most_like(records, list(records), tables[0], "text")
    if matched:
        return "text", text
    raise _Mismatch(
        f"No column of {file} says which test row an answer is for. Its columns are: "
        f"{listed(records.columns, 10)}\nGive it the row, text or id of a run's predictions.csv."
    )


def _most_like(
    records: pd.DataFrame, columns: Sequence[Hashable], table: pd.DataFrame, ours: str
) -> tuple[int, Hashable]:
    wanted, longest = _keys(table[ours], ours), table["text"].str.len().max()
    matches = [(int(wanted.isin(_keys(records[c], ours, longest)).sum()), c) for c in columns]
    return max(matches, key=lambda each: each[0])


def _keys(column: pd.Series, kind: str, longest: int | None = None) -> pd.Index:
    """predictions.csv holds only the start of a long text, so texts are cut to `longest`."""
    cells = column.astype(str)
    if kind == "text":
        return pd.Index([text[:longest].strip() for text in clean_texts(cells)], dtype=object)
    return pd.Index(clean_labels(cells), dtype=object)


def _answer_column(name: str, file: str, records: pd.DataFrame, key: Hashable) -> Hashable:
    others = [c for c in records if c != key and c not in _OUR_COLUMNS and not names.is_id(c)]
    for wanted in (names.plain(name), *_ANSWER_NAMES):
        if named := [column for column in others if names.plain(column) == wanted]:
            return named[0]
    others = [column for column in others if names.meaning(column) not in ("title", "body")]
    if len(others) != 1:
        raise UserError(
            f"Which column of {file} holds the answers? It has: {listed(records.columns, 10)}\n"
            f"Head that column predicted or {name}."
        )
    return others[0]


def _check_rows(file: str, kind: str, given: pd.Series, wanted: pd.Index) -> None:
    missing = wanted[~wanted.isin(given.index)].unique()
    surplus = given.index[~given.index.isin(wanted)].unique()
    faults = []
    if len(missing):
        rows = counted(len(missing), "test row")
        faults.append(f"{file} has no answer for {rows}, by {kind}: {listed(missing, 10, 30)}")
    if len(surplus):
        rows = counted(len(surplus), "surplus row")
        faults.append(f"{file} has {rows}, not tested, by {kind}: {listed(surplus, 10, 30)}")
    if faults:
        raise _Mismatch("\n".join(faults), wanted.nunique() - len(missing) - len(surplus))


def _aligned(file: str, kind: str, given: pd.Series, wanted: pd.Index) -> list[str]:
    """Copies of a text may be answered once, or once each and in order."""
    by_key: dict[Hashable, list[str]] = {}
    for key, answer in zip(given.index, given, strict=True):
        by_key.setdefault(key, []).append(answer)
    copies = wanted.value_counts().to_dict()
    if repeated := [key for key, count in copies.items() if len(by_key[key]) not in (1, count)]:
        raise _Mismatch(f"{file} has surplus answers, by {kind}: {listed(repeated, 10, 30)}")
    return [by_key[key].pop(0) if len(by_key[key]) > 1 else by_key[key][0] for key in wanted]


def _run(name: str, file: str, like: Run, answers: list[str]) -> Run:
    labels, test = like.result["data"]["labels"], like.result["metrics"]["test"]
    positive = test.get("positive")

    def scored(rows: pd.DataFrame) -> Metrics:
        return score(rows["label"], rows["predicted"], labels, positive)

    unknown = sorted(set(answers) - {*labels, *like.predictions["label"]})
    predictions = like.predictions.assign(predicted=answers)
    predictions.loc[predictions["predicted"].isin(unknown), "predicted"] = NO_LABEL
    settings = {
        key: value
        for key, value in like.result["provenance"].get("settings", {}).items()
        if key in REPEATS or key.startswith(("data.", "split."))
    }
    by_fold = [scalars(scored(rows)) for _, rows in predictions.groupby("fold")]
    flag = N_("answers that are no label count as wrong ({answers})")
    result = Result(
        status="ok",
        model=name,
        provenance=Provenance(settings=settings),
        flags=[flag.format(answers=listed(unknown))] if unknown else [],
        data=like.result["data"],
        split=like.result.get("split", {}),
        metrics={"test": scored(predictions)},
        folds=by_fold if len(by_fold) > 1 else [],
    )
    return Run(result, predictions, name=file, outside=True)
