"""What a run says of its rows and its splits: counts for the report, and notes for people."""

import numpy as np
import pandas as pd

from wenbench.core.wording import at, counted, listed
from wenbench.data.dataset import Dataset, Split
from wenbench.data.duplicates import conflicting_groups, first_rows


def report_groups(dataset: Dataset, audit: dict[str, int], notes: list[str]) -> None:
    twins, copies, stated = dataset.twins, dataset.grouping.copies, dataset.grouping.stated
    firsts = first_rows(twins)
    duplicates, near = len(dataset) - len(firsts), int(twins.max() - copies.max())
    conflicts = conflicting_groups(twins, dataset.labels)
    audit.update(duplicates=duplicates, conflicts=len(conflicts))
    if duplicates:
        notes.append(f"{counted(duplicates, 'duplicate text')}; twins never straddle a split.")
    if len(conflicts):
        where = at(dataset.places, firsts[conflicts])
        notes.append(f"{counted(len(conflicts), 'text')} with conflicting labels: {where}")
    table = dataset.schema.is_table
    audit["equal_rows" if table else "near_copies"] = near
    if near:
        what = f"{counted(near, 'row')} equal to" if table else f"{counted(near, 'text')} much like"
        notes.append(
            f"{what} another, in groups of up to {np.bincount(copies).max():,}; "
            f"{_copy_name(dataset)} stay on one side where wenbench splits."
        )
    if stated is not None:
        audit["groups"] = count = int(stated.max()) + 1
        notes.append(
            f"split.group makes {counted(count, 'group')}, of up to "
            f"{counted(np.bincount(stated).max(), 'row')}."
        )


def report_overlap(dataset: Dataset, given: Split, audit: dict[str, int], notes: list[str]) -> None:
    """In the corpus's own split, what only resembles a training row is counted and stays."""
    kinds = {_copy_name(dataset): dataset.grouping.copies, "groups": dataset.grouping.stated}
    for kind, groups in kinds.items():
        for part, rows in (("test", given.test), ("validation", given.valid)):
            if groups is None or not len(rows):
                continue
            count = int(np.isin(groups[rows], groups[given.train]).sum())
            key = f"{part} rows with {kind} in train"
            audit[key.replace(" ", "_").replace("-", "_")] = count
            if count:
                notes.append(
                    f"{count:,} of {counted(len(rows), f'{part} row')} have {kind} in train, "
                    "which may raise the scores."
                )
    if any(count for key, count in audit.items() if key.startswith("test_rows_with_")):
        notes.append("The corpus's own split is kept. split.folds=10 would draw new ones.")


def report_absent_classes(
    dataset: Dataset, folds: list[Split], audit: dict[str, int], notes: list[str]
) -> None:
    targets, labels = pd.factorize(dataset.labels)

    def sizes(rows: np.ndarray) -> np.ndarray:
        return np.bincount(targets[rows], minlength=len(labels))

    unlearnt = sum(sizes(fold.test) * (sizes(fold.train) == 0) for fold in folds)
    audit["test_rows_with_unseen_label"] = total = int(np.sum(unlearnt))
    if total:
        notes.append(
            f"Counted as errors: {counted(total, 'test row')} with a label that train lacks "
            f"({listed(labels[np.flatnonzero(unlearnt)])})."
        )
    untested = labels[sum(sizes(fold.test) for fold in folds) == 0]
    if len(untested):
        notes.append(f"No test rows for {counted(len(untested), 'class')}: {listed(untested)}")


def _copy_name(dataset: Dataset) -> str:
    return "equal rows" if dataset.schema.is_table else "near-copies"
