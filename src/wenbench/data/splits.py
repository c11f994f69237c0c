"""Stratified, seeded splits and folds that keep each group on one side."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.wording import at, counted, listed
from wenbench.data import stratify
from wenbench.data.dataset import Dataset, Split
from wenbench.data.duplicates import conflicting_groups, first_rows
from wenbench.data.spec import SplitSpec

_NO_ROWS = np.empty(0, np.int64)
_NOTHING_TO_HOLD_OUT = (
    "No class has two different examples, so none can be held out. "
    "Add more data, or check the labels with `wenbench inspect`."
)


@dataclass
class Splits:
    # One split, or one for each fold.
    folds: list[Split] = field(default_factory=list)
    # With folds, what the saved model is fitted on: all the rows.
    final: Split | None = None
    audit: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def make_splits(dataset: Dataset, spec: SplitSpec, seed: int = 0) -> Splits:
    """The job's `seed` draws the folds again, or the training set of `split.train_size`.

    A single split's test set depends on `split.seed` alone.
    """
    splits = Splits(audit=dict(dataset.audit))
    splitter = _Splitter(dataset, spec, splits)
    _report_twins(dataset, splitter.targets, splits)
    if spec.folds is None:
        splits.folds = [splitter.single(seed)]
    else:
        splits.folds, splits.final = splitter.folds(spec.folds, seed)
    _report_absent_classes(splitter, splits)
    return splits


def stratified_folds(
    groups: np.ndarray, targets: np.ndarray, count: int, seed: int
) -> list[np.ndarray]:
    """The held-out rows of up to `count` stratified folds. A group is never divided."""
    numbered = pd.factorize(groups)[0], pd.factorize(targets)[0]
    if folds := stratify.deal(*numbered, count, np.random.default_rng(seed)):
        return folds
    raise UserError(_NOTHING_TO_HOLD_OUT)


class _Splitter:
    """Makes each design's parts, and says in `report` what it did."""

    def __init__(self, dataset: Dataset, spec: SplitSpec, report: Splits) -> None:
        self.dataset, self.spec, self.report = dataset, spec, report
        self.targets, self.labels = pd.factorize(dataset.labels)
        self.whole = Split(np.arange(len(dataset)), _NO_ROWS, _NO_ROWS)
        self.random = np.random.default_rng(spec.seed)

    def single(self, seed: int) -> Split:
        split = self.whole if self.dataset.given is None else self._given(self.dataset.given)
        total = len(split.train)
        if not len(split.test):
            wanted = _row_count("test", self.spec.test, total, total)
            train, test = self._carve(split.train, wanted, every_class=True)
            if not len(test):
                raise UserError(_NOTHING_TO_HOLD_OUT)
            split = replace(split, train=train, test=test)
        if self.spec.train_size is not None:
            return self._of_size(split, self.spec.train_size, seed)
        return split if len(split.valid) else self._with_validation(split, total)

    def folds(self, count: int, seed: int) -> tuple[list[Split], Split]:
        """A split for each fold, and one of all the rows."""
        groups, rows = self.dataset.groups, self.whole.train
        if count > (different := groups.max() + 1):
            raise UserError(
                f"split.folds={count} is more than the {counted(different, 'different example')} "
                "in the data. Use fewer folds."
            )
        if self.dataset.given is not None:
            self.report.notes.append(
                "split.folds pools the corpus's own split and draws new folds."
            )
        self.random = np.random.default_rng([self.spec.seed, seed])
        if not (held_out := stratify.deal(groups, self.targets, count, self.random)):
            raise UserError(_NOTHING_TO_HOLD_OUT)
        splits = [Split(np.delete(rows, test), _NO_ROWS, test) for test in held_out]
        return [self._with_validation(split, len(split.train)) for split in splits], self.whole

    def _given(self, given: Split) -> Split:
        given = _without_overlap(given, self.dataset.twins, self.report)
        notes = self.report.notes
        if len(given.valid) and self.spec.train_size:
            notes.append("With split.train_size, the corpus's own validation set is not used.")
        for part, rows in (("validation", given.valid), ("test", given.test)):
            if not len(rows) and (part == "test" or self.spec.valid):
                notes.append(f"The corpus has no {part} set, so one is carved from train.")
        return given

    def _with_validation(self, split: Split, total: int) -> Split:
        wanted = _row_count("valid", self.spec.valid, total, len(split.train))
        return Split(*self._carve(split.train, wanted), split.test)

    def _of_size(self, split: Split, size: int, seed: int) -> Split:
        """Train and validation are each the start of one order, so that sizes are nested."""
        self.random = np.random.default_rng([self.spec.seed, seed, 1])
        for_valid = _row_count("valid", self.spec.valid, size, size)
        pool = self._with_validation(split, len(split.train))
        available, classes = len(pool.train) + len(pool.valid), np.unique(self.targets[pool.train])
        if size > available:
            raise UserError(
                f"split.train_size={size} is more than the {counted(available, 'row')} that there "
                "are to train and validate on. Make it smaller."
            )
        if size < len(classes):
            raise UserError(
                f"split.train_size={size} is too few for {counted(len(classes), 'class')}. "
                "Make it larger."
            )
        for_valid = min(for_valid, len(pool.valid), size - len(classes))
        for_train = min(size - for_valid, len(pool.train))
        train = self._shuffled(pool.train, classes)[:for_train]
        valid = self._shuffled(pool.valid, _NO_ROWS)[: size - for_train]
        self.report.notes.append(f"split.train_size draws {size:,} of {counted(available, 'row')}.")
        return Split(np.sort(train), np.sort(valid), split.test)

    def _shuffled(self, rows: np.ndarray, leading: np.ndarray) -> np.ndarray:
        rows = self.random.permutation(rows)
        return rows[stratify.stratified_order(self.targets[rows], leading)]

    def _carve(
        self, rows: np.ndarray, wanted: int, every_class: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows that stay, and about `wanted` rows that go."""
        if not wanted:
            return rows, _NO_ROWS
        groups, targets = self.dataset.groups[rows], self.targets[rows]
        goes = stratify.carve(groups, targets, wanted, self.random, every_class)
        return rows[~goes], rows[goes]


def _row_count(part: str, size: float, total: int, left: int) -> int:
    if 0 < size < 1:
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


def _report_twins(dataset: Dataset, targets: np.ndarray, splits: Splits) -> None:
    firsts = first_rows(dataset.twins)
    duplicates = len(dataset) - len(firsts)
    conflicts = conflicting_groups(dataset.twins, targets)
    splits.audit.update(duplicates=duplicates, conflicts=len(conflicts))
    if duplicates:
        splits.notes.append(
            f"{counted(duplicates, 'duplicate text')}; twins never straddle a split."
        )
    if len(conflicts):
        where = at(dataset.places, firsts[conflicts])
        splits.notes.append(f"{counted(len(conflicts), 'text')} with conflicting labels: {where}")


def _report_absent_classes(splitter: _Splitter, splits: Splits) -> None:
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
