"""Stratified, seeded splits and folds that keep each group on one side."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import at, counted
from wenbench.data import split_audit, stratify
from wenbench.data.dataset import Dataset, Split
from wenbench.data.spec import SplitSpec

_NO_ROWS = np.empty(0, np.int64)
_NOTHING_TO_HOLD_OUT = (
    "No class has two different examples or groups, so none can be held out. "
    "Add more data, or check the labels with `wenbench inspect`.\n"
    "In a class's folder, each file is one example, however many lines it has."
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
    split_audit.report_groups(dataset, splits.audit, splits.notes)
    splitter = _Splitter(dataset, spec, splits)
    if spec.folds is None:
        splits.folds = [splitter.single(seed)]
    else:
        splits.folds, splits.final = splitter.folds(spec.folds, seed)
    split_audit.report_absent_classes(dataset, splits.folds, splits.audit, splits.notes)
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
        self.targets = pd.factorize(dataset.labels)[0]
        self.whole = Split(np.arange(len(dataset)), _NO_ROWS, _NO_ROWS)
        self.random = np.random.default_rng(spec.seed)

    def single(self, seed: int) -> Split:
        if self.dataset.times is not None:
            self._pool("split.time")
            split = self._newest(self.dataset.times)
            total = len(split.train) + len(split.test)
        else:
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
                "or groups in the data. Use fewer folds."
            )
        self._pool("split.folds")
        self.random = np.random.default_rng([self.spec.seed, seed])
        if not (held_out := stratify.deal(groups, self.targets, count, self.random)):
            raise UserError(_NOTHING_TO_HOLD_OUT)
        splits = [Split(self._apart(np.delete(rows, t), t), _NO_ROWS, t) for t in held_out]
        return [self._with_validation(split, len(split.train)) for split in splits], self.whole

    def _pool(self, key: str) -> None:
        if self.dataset.given is not None:
            self.report.notes.append(
                N_("{key} pools the corpus's own split and draws a new one.", key=key)
            )

    def _given(self, given: Split) -> Split:
        given = _without_overlap(given, self.dataset.twins, self.report)
        notes = self.report.notes
        split_audit.report_overlap(self.dataset, given, self.report.audit, notes)
        if len(given.valid) and self.spec.train_size:
            notes.append(N_("With split.train_size, the corpus's own validation set is not used."))
        for part, rows in ((N_("validation"), given.valid), (N_("test"), given.test)):
            if not len(rows) and (part == "test" or self.spec.valid):
                notes.append(
                    N_(
                        "The corpus has no {part_phrase} set, so one is carved from train.",
                        part_phrase=part,
                    )
                )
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
        self.report.notes.append(
            N_(
                "split.train_size draws {n} of {rows_count}.",
                n=format(size, ","),
                rows_count=counted(available, "row"),
            )
        )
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
        if (times := self.dataset.times) is not None:
            # By each group's newest row, so that whole groups go and no row is lost.
            times = pd.Series(times[rows]).groupby(groups).transform("max").to_numpy()
        if times is not None and np.ptp(times) > 0:
            goes = _latest(times, wanted)
        else:
            goes = stratify.carve(groups, targets, wanted, self.random, every_class)
        return self._apart(rows[~goes], rows[goes]), rows[goes]

    def _newest(self, times: np.ndarray) -> Split:
        """The newest rows as the test set, and the older rows of other groups as train."""
        rows, notes = np.flatnonzero(~np.isnan(times)), self.report.notes
        if len(undated := np.flatnonzero(np.isnan(times))):
            where = at(self.dataset.places, undated)
            notes.append(
                N_(
                    "Left out {rows_count} without a date: {places}",
                    rows_count=counted(len(undated), "row"),
                    places=where,
                )
            )
        if len(np.unique(times[rows])) < 2:
            raise UserError("split.time needs two different dates or more. Check that column.")
        goes = _latest(times[rows], _row_count("test", self.spec.test, len(rows), len(rows)))
        train, test = self._apart(rows[~goes], rows[goes]), rows[goes]
        self.report.audit["older_rows_left_out"] = removed = len(rows) - len(train) - len(test)
        notes.append(
            N_("split.time tests on the newest {rows_count}.", rows_count=counted(len(test), "row"))
        )
        if removed:
            notes.append(
                N_(
                    "Left out of train: {rows_count} with a copy, or a row of the same group, in "
                    "test.",
                    rows_count=counted(removed, "older row"),
                )
            )
        return Split(train, _NO_ROWS, test)

    def _apart(self, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        """Those of `rows` that have neither their group nor a copy among `held_out`."""
        for groups in (self.dataset.groups, self.dataset.grouping.copies):
            rows = rows[~np.isin(groups[rows], groups[held_out])]
        if not len(rows):
            raise UserError(
                "Every row has a copy, or a row of its group, among those held out, so nothing is "
                "left to train on.\nHold out fewer rows, or do without split.time or split.group."
            )
        return rows


def _latest(times: np.ndarray, wanted: int) -> np.ndarray:
    """A mask of the latest `wanted` rows, or as near as equal times allow. It leaves the first."""
    distinct, counts = np.unique(times, return_counts=True)
    from_each = len(times) - np.cumsum(counts)[:-1]
    return np.asarray(times >= distinct[1 + np.abs(from_each - wanted).argmin()])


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
        (N_("train"), len(given.train) - len(train), N_("validation or test")),
        (N_("valid"), len(given.valid) - len(valid), "test"),
    ):
        splits.audit[f"twins_removed_from_{part}"] = removed
        if removed:
            splits.notes.append(
                N_(
                    "Left out of {part_phrase}: {texts_count} also in {others_phrase}.",
                    part_phrase=part,
                    texts_count=counted(removed, "text"),
                    others_phrase=others,
                )
            )
    return Split(train, valid, given.test)
