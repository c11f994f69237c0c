"""What is wrong with a corpus's rows: reported if a run can go on, refused if not."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import at, counted, listed, shown
from wenbench.data.cells.names import Column
from wenbench.data.columns.selection import require_labels
from wenbench.data.limits import MAX_CHARACTERS, MAX_CLASSES, too_long


def check_lengths(records: pd.DataFrame, places: Sequence[str]) -> None:
    for _, column in records.items():
        cells = column.tolist()
        if max(map(len, cells), default=0) > MAX_CHARACTERS:
            raise too_long(places[cells.index(max(cells, key=len))])


def count_damage(records: pd.DataFrame, places: Sequence[str], notes: list[str]) -> int:
    """How many rows hold bytes that didn't decode. Very many mean the wrong encoding."""
    columns = [column.tolist() for _, column in records.items()]
    marks: Counter[int] = Counter()
    for cells in columns:
        marks.update(
            {row: cell.count("\ufffd") for row, cell in enumerate(cells) if "\ufffd" in cell}
        )
    if not marks:
        return 0
    rows = sorted(marks)
    characters = sum(sum(map(len, cells)) for cells in columns)
    if len(rows) > max(2, len(places) / 4) and marks.total() > characters / 200:
        raise UserError(
            f"{len(rows):,} of {counted(len(places), 'row')} don't decode, starting at "
            f"{places[rows[0]]}.\n"
            "Set data.encoding: utf-8 for a UTF-8 file with damaged bytes, or gb18030, big5, "
            "cp1252..."
        )
    notes.append(
        N_(
            "Damaged bytes were left out of {rows_count} ({places_count} in all): {places}",
            rows_count=counted(len(rows), "row"),
            places_count=counted(marks.total(), "place"),
            places=at(places, rows),
        )
    )
    return len(rows)


def check_class_count(labels: np.ndarray, column: Column) -> None:
    present = labels[labels != ""]
    count = len(set(present))
    if count > MAX_CLASSES or (count >= 20 and count > 0.8 * len(present)):
        raise UserError(
            f"The label column ({shown(column)}) has {count:,} different values in "
            f"{counted(len(present), 'row')}, such as {listed(present, 3, 20)}.\n"
            f"That is an id, a text or more than the limit of {MAX_CLASSES:,} classes. "
            "Name the column of classes with data.label."
        )


def check_codes(
    labels: np.ndarray, names: dict[str, str], places: Sequence[str], class_list: str
) -> None:
    unnamed = set(labels) - set(names.values()) - {""}
    if unnamed:
        row = next(row for row, label in enumerate(labels) if label in unnamed)
        raise UserError(
            f"{places[row]} has the label {shown(labels[row])}, which {class_list} doesn't list "
            f"(it has {listed(names, 3)}). Correct the label, or add it to the list."
        )


def check_labels(
    labels: np.ndarray, positive: str | None, scores: Mapping[str, float] | None, notes: list[str]
) -> list[str]:
    """The classes, in order, once the settings that name them are known to fit."""
    classes = sorted(set(labels))
    if positive is not None:
        require_labels("positive", [positive], classes + [positive] * (len(classes) == 1))
    if scores is not None and (unscored := [c for c in classes if c not in scores]):
        raise UserError(
            f"data.scores has no score for {listed(unscored)}. "
            "Give every class one, or set data.scores=null."
        )
    folded = pd.Series([label.casefold() for label in classes])
    if alike := [c for c, twin in zip(classes, folded.duplicated(keep=False), strict=True) if twin]:
        notes.append(
            N_(
                "Labels that differ only in case are separate classes: {labels}",
                labels=listed(alike),
            )
        )
    return classes
