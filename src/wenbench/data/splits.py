"""Stratified, seeded splits and folds that keep twins on one side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.wording import at, counted, listed
from wenbench.data.dataset import Dataset, Split
from wenbench.data.duplicates import conflicting_groups, first_rows
from wenbench.data.spec import SplitSpec

_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Splits:
    # One split, or one for each fold.
    folds: list[Split]
    # With folds, what the saved model is fitted on: all the data, and no test part.
    final: Split | None
    audit: dict[str, int]
    notes: list[str]


def make_splits(dataset: Dataset, spec: SplitSpec) -> Splits:
    splitter = _StratifiedGroups(dataset.twins, dataset.labels, spec.seed)
    splits = Splits([], None, dict(dataset.audit), [])
    _report_twins(dataset, splitter, splits)
    everything = np.arange(len(dataset))
    if spec.folds is not None:
        if dataset.given is not None:
            splits.notes.append("split.folds pools the corpus's own split and draws new folds.")
        for held_out in splitter.folds(spec.folds):
            rest = np.delete(everything, held_out)
            splits.folds.append(splitter.complete(Split(rest, _NO_ROWS, held_out), spec.valid, 0))
        final = splitter.complete(Split(everything, _NO_ROWS, _NO_ROWS), spec.valid, 0)
        splits = Splits(splits.folds, final, splits.audit, splits.notes)
    elif dataset.given is not None:
        given = _without_overlap(dataset.given, splitter.groups, splits)
        for part, rows in (("validation", given.valid), ("test", given.test)):
            if not len(rows) and (part == "test" or spec.valid):
                splits.notes.append(f"The corpus has no {part} set, so one is carved from train.")
        splits.folds.append(splitter.complete(given, spec.valid, spec.test))
    else:
        whole = Split(everything, _NO_ROWS, _NO_ROWS)
        splits.folds.append(splitter.complete(whole, spec.valid, spec.test))
    _report_absent_classes(splitter, splits)
    return splits


def stratified_folds(
    groups: np.ndarray, targets: np.ndarray, count: int, seed: int
) -> list[np.ndarray]:
    """The held-out rows of up to `count` stratified folds. A group is never divided."""
    splitter = _StratifiedGroups(groups, targets, seed)
    return splitter.folds(min(count, len(splitter.first_rows)))


class _StratifiedGroups:
    """Draws whole groups of twins at random, in proportion to the classes."""

    def __init__(self, groups: np.ndarray, labels: np.ndarray, seed: int) -> None:
        self.targets, self.labels = pd.factorize(labels)
        self.groups = pd.factorize(groups)[0]
        self.first_rows = first_rows(self.groups)
        self.random = np.random.default_rng(seed)

    def complete(self, split: Split, valid: float, test: float) -> Split:
        """Carve from train the parts that `split` lacks."""
        total = len(split.train)
        train, valid_rows, test_rows = split.train, split.valid, split.test
        if test and not len(test_rows):
            train, test_rows = self._carve(train, _row_count("test", test, total, len(train)))
            if not len(test_rows):
                raise UserError(
                    "No class has two different examples, so none can be held out to test on. "
                    "Add more data, or check the labels with `wenbench inspect`."
                )
        if valid and not len(valid_rows):
            train, valid_rows = self._carve(train, _row_count("valid", valid, total, len(train)))
        return Split(train, valid_rows, test_rows)

    def folds(self, count: int) -> list[np.ndarray]:
        groups, classes, sizes = self._shuffled(np.arange(len(self.groups)))
        if count > len(groups):
            raise UserError(
                f"split.folds={count} is more than the {counted(len(groups), 'different example')} "
                "in the data. Use fewer folds."
            )
        fold_of = np.empty(len(groups), np.int64)
        fold_of[groups[np.lexsort((-sizes, classes))]] = np.arange(len(groups)) % count
        fold_of_row = fold_of[self.groups]
        return [np.flatnonzero(fold_of_row == fold) for fold in range(count)]

    def _shuffled(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The groups among `rows` in a random order, with the class and the size of each."""
        sizes = np.bincount(self.groups[rows])
        groups = self.random.permutation(np.flatnonzero(sizes))
        return groups, self.targets[self.first_rows[groups]], sizes[groups]

    def _carve(self, rows: np.ndarray, wanted: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that stay, and `wanted` rows (or as near as twins allow) that go."""
        groups, classes, sizes = self._shuffled(rows)
        # Ordered by how far through its class each group lies, any prefix is stratified.
        reached = pd.Series(sizes).groupby(classes).cumsum().to_numpy()
        class_sizes = np.bincount(classes, sizes)[classes]
        order = np.argsort((reached - sizes / 2) / class_sizes, kind="stable")
        # A class's last group always stays, so that train has every class.
        order = order[(reached < class_sizes)[order]]
        fitting = np.count_nonzero(np.cumsum(sizes[order]) - sizes[order] / 2 <= wanted)
        goes = np.isin(self.groups[rows], groups[order[: max(1, int(fitting))]])
        return rows[~goes], rows[goes]


def _row_count(part: str, size: float, total: int, left: int) -> int:
    if size < 1:
        return max(1, round(size * total))
    if size >= left:
        raise UserError(
            f"split.{part}={size} leaves nothing to train on: it is taken from "
            f"{counted(left, 'row')}. Make it smaller."
        )
    return int(size)


def _without_overlap(given: Split, groups: np.ndarray, splits: Splits) -> Split:
    """The test set stays whole. Its twins leave the rest, and validation's twins leave train."""
    valid = given.valid[~np.isin(groups[given.valid], groups[given.test])]
    held_out = groups[np.concatenate([given.valid, given.test])]
    train = given.train[~np.isin(groups[given.train], held_out)]
    if not len(train):
        raise UserError(
            "Every training text is also in the validation or test set, so nothing is left to "
            "train on. Give data.path the training file alone to have it split."
        )
    for part, removed, others in (
        ("train", len(given.train) - len(train), "validation or test"),
        ("valid", len(given.valid) - len(valid), "test"),
    ):
        splits.audit[f"twins_removed_from_{part}"] = removed
        if removed:
            splits.notes.append(f"Left out of {part}: {counted(removed, 'text')} also in {others}.")
    return Split(train, valid, given.test)


def _report_twins(dataset: Dataset, splitter: _StratifiedGroups, splits: Splits) -> None:
    duplicates = len(dataset) - len(splitter.first_rows)
    conflicts = conflicting_groups(splitter.groups, splitter.targets)
    splits.audit.update(duplicates=duplicates, conflicts=len(conflicts))
    if duplicates:
        splits.notes.append(
            f"{counted(duplicates, 'duplicate text')}; twins never straddle a split."
        )
    if len(conflicts):
        where = at(dataset.places, splitter.first_rows[conflicts])
        splits.notes.append(f"{counted(len(conflicts), 'text')} with conflicting labels: {where}")


def _report_absent_classes(splitter: _StratifiedGroups, splits: Splits) -> None:
    def sizes(rows: np.ndarray) -> np.ndarray:
        return np.bincount(splitter.targets[rows], minlength=len(splitter.labels))

    unlearnt = sum(sizes(fold.test) * (sizes(fold.train) == 0) for fold in splits.folds)
    splits.audit["test_rows_with_unseen_label"] = total = int(np.sum(unlearnt))
    if total:
        splits.notes.append(
            f"Counted as errors: {counted(total, 'test row')} with a label that train lacks "
            f"({listed(splitter.labels[np.flatnonzero(unlearnt)])})."
        )
    untested = splitter.labels[sum(sizes(fold.test) for fold in splits.folds) == 0]
    if len(untested):
        splits.notes.append(
            f"No test rows for {counted(len(untested), 'class')}: {listed(untested)}"
        )
