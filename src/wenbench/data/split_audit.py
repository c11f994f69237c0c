"""What a run says of its rows and its splits: counts for the report, and notes for people."""

import numpy as np
import pandas as pd

from wenbench.core.translation import N_
from wenbench.core.wording import at, counted, listed
from wenbench.data.dataset import Dataset, Split
from wenbench.data.duplicates import conflicting_groups, first_rows

_EQUAL_ROWS = N_(
    "{rows_count} equal to another, in groups of up to {most}; "
    "equal rows stay on one side where wenbench splits."
)
_NEAR_COPIES = N_(
    "{rows_count} much like another, in groups of up to {most}; "
    "near-copies stay on one side where wenbench splits."
)
_OVERLAPS = {
    "test": N_("{n} of {total} test rows have {kind_phrase} in train, which may raise the scores."),
    "validation": N_(
        "{n} of {total} validation rows have {kind_phrase} in train, which may raise the scores."
    ),
}


def report_groups(dataset: Dataset, audit: dict[str, int], notes: list[str]) -> None:
    twins, copies, stated = dataset.twins, dataset.grouping.copies, dataset.grouping.stated
    firsts = first_rows(twins)
    duplicates, near = len(dataset) - len(firsts), int(twins.max() - copies.max())
    conflicts = conflicting_groups(twins, dataset.labels)
    audit.update(duplicates=duplicates, conflicts=len(conflicts))
    if duplicates:
        notes.append(
            N_(
                "{texts_count}; twins never straddle a split.",
                texts_count=counted(duplicates, "duplicate text"),
            )
        )
    if len(conflicts):
        where = at(dataset.places, firsts[conflicts])
        notes.append(
            N_(
                "{texts_count} with conflicting labels: {places}",
                texts_count=counted(len(conflicts), "text"),
                places=where,
            )
        )
    table = dataset.schema.is_table
    audit["equal_rows" if table else "near_copies"] = near
    if near:
        notes.append(
            (_EQUAL_ROWS if table else _NEAR_COPIES).format(
                rows_count=counted(near, "row" if table else "text"),
                most=f"{np.bincount(copies).max():,}",
            )
        )
    if stated is not None:
        audit["groups"] = count = int(stated.max()) + 1
        notes.append(
            N_(
                "split.group makes {groups_count}, of up to {rows_count}.",
                groups_count=counted(count, "group"),
                rows_count=counted(np.bincount(stated).max(), "row"),
            )
        )


def report_overlap(dataset: Dataset, given: Split, audit: dict[str, int], notes: list[str]) -> None:
    """In the corpus's own split, what only resembles a training row is counted and stays."""
    kinds = {_copy_name(dataset): dataset.grouping.copies, N_("groups"): dataset.grouping.stated}
    for kind, groups in kinds.items():
        for part, rows in (("test", given.test), ("validation", given.valid)):
            if groups is None or not len(rows):
                continue
            count = int(np.isin(groups[rows], groups[given.train]).sum())
            key = f"{part} rows with {kind} in train"
            audit[key.replace(" ", "_").replace("-", "_")] = count
            if count:
                numbers = {"n": f"{count:,}", "total": f"{len(rows):,}"}
                notes.append(_OVERLAPS[part].format(kind_phrase=kind, **numbers))
    if any(count for key, count in audit.items() if key.startswith("test_rows_with_")):
        notes.append(N_("The corpus's own split is kept. split.folds=10 would draw new ones."))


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
            N_(
                "Counted as errors: {rows_count} with a label that train lacks ({labels}).",
                rows_count=counted(total, "test row"),
                labels=listed(labels[np.flatnonzero(unlearnt)]),
            )
        )
    untested = labels[sum(sizes(fold.test) for fold in folds) == 0]
    if len(untested):
        notes.append(
            N_(
                "No test rows for {classes_count}: {labels}",
                classes_count=counted(len(untested), "class"),
                labels=listed(untested),
            )
        )


def _copy_name(dataset: Dataset) -> str:
    return N_("equal rows") if dataset.schema.is_table else N_("near-copies")
