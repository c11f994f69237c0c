"""What one comparison has found, as plain data."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from wenbench.comparison.ranking import Comparison, Row
from wenbench.evaluation.significance import ALPHA, holm

DEFAULT_MARGIN = 1.0  # in points
# A saving that a person would notice: at least this many seconds, and half the time.
NOTICEABLE_SECONDS = 5
_MOST_REPEATS = 10


@dataclass(frozen=True)
class Remedy:
    """What would decide between the best and `row`, if the gap between them stayed as it is."""

    row: Row
    more_rows: int = 0
    repeats: int = 0  # in all, or 0 where today's will do
    key: str = "seed"  # the setting that makes repeats


@dataclass(frozen=True)
class AgainstBaseline:
    row: Row
    baseline: Row
    raw_p_value: float
    p_value: float  # corrected over the comparisons with the baseline


@dataclass(frozen=True)
class Verdict:
    """The lists hold the best's rivals: the other models, or a lone model's other settings."""

    comparison: Comparison
    margin: float  # as a fraction
    worse: list[Row]
    tied: list[Row]
    # Of the tied: those that no test applies to, those within the margin, and those with a bound
    # beyond it.
    untested: list[Row]
    close: list[Row]
    undecided: list[Row]
    cheaper: Row | None
    remedy: Remedy | None
    against_baseline: list[AgainstBaseline]


def decide(comparison: Comparison, margin: float, baseline: str | None = None) -> Verdict:
    """`margin` is the loss of score, as a fraction, that the user would accept."""
    best, *rivals = comparison.ranked if len(comparison.ranked) > 1 else comparison.rows
    tied = [row for row in rivals if row.standing == "tied"]
    untested = [row for row in tied if row.entry.untestable or best.entry.untestable]
    close = [row for row in tied if row.behind_at_most <= margin]
    undecided = [row for row in tied if margin < row.behind_at_most < 1]
    savers = [row for row in rivals if row.behind_at_most <= margin and _saves(row, best)]
    return Verdict(
        comparison,
        margin,
        worse=[row for row in rivals if row.standing == "worse"],
        tied=tied,
        untested=untested,
        close=close,
        undecided=undecided,
        cheaper=min(savers, key=lambda row: row.entry.seconds() or 0, default=None),
        remedy=_remedy(comparison, undecided[0], margin) if undecided else None,
        against_baseline=_against(comparison, baseline),
    )


def _saves(row: Row, best: Row) -> bool:
    ours, theirs = row.entry.seconds(), best.entry.seconds()
    if ours is None or theirs is None:
        return False
    return theirs - ours >= max(NOTICEABLE_SECONDS, theirs / 2)


def _remedy(comparison: Comparison, row: Row, margin: float) -> Remedy | None:
    """To decide is to find the gap significant, or to bring the bound within the margin."""
    difference, entry = comparison.against_best(row), row.entry
    gap = abs(difference.size)
    open_pairs = np.count_nonzero(np.triu(comparison.tests.p_values >= ALPHA, 1))
    test_tail, bound_tail = ALPHA / 2 / open_pairs, ALPHA / (len(comparison.rows) - 1)

    def progress(more: float) -> float:
        """With so many times the repeats: the standard error that decides, over the one reached."""
        narrowing = difference.reach(bound_tail, more) / difference.reach(bound_tail)
        to_bound = (margin - gap) / max(narrowing * (row.behind_at_most - gap), 1e-12)
        return max(gap / difference.reach(test_tail, more), to_bound)

    if progress(1) <= 0:
        return None
    key = "seed" if difference.shared.parts == 1 or entry.folds > 1 else "split.seed"
    counts = [len({run.setting(key) for run in e.runs}) for e in (entry, comparison.entries[0])]
    # Folds and draws count where both rows have them. Mere seeds count where either has.
    repeats = min(counts) if entry.parts > 1 or entry.train_size else max(counts)
    for wanted in range(repeats + 1, _MOST_REPEATS + 1):
        if progress(wanted / repeats) >= 1 > progress(1):
            return Remedy(row, repeats=wanted, key=key)
    # More test rows do nothing about the luck of seeds. Where that weighs, both must grow.
    growth = max(progress(1) ** -2, 1.1)
    from_seeds = difference.training.value / max(difference.variance().value, 1e-24)
    rows = entry.runs[0].result["data"]["n_test"]
    if from_seeds * growth > 0.5:
        return Remedy(row, ceil(rows * (growth - 1)), ceil(repeats * growth))
    return Remedy(row, ceil(rows * ((1 - from_seeds) / (1 / growth - from_seeds) - 1)))


def _against(comparison: Comparison, name: str | None) -> list[AgainstBaseline]:
    """A model's name stands for its ranked setting."""
    rows = comparison.rows
    named = [row for row in rows if name in (row.name, row.key)]
    named += [row for row in comparison.ranked if name in (row.model, row.entry.model)]
    if not named:
        return []
    baseline = rows.index(named[0])
    others = [number for number in range(len(rows)) if number != baseline]
    raw = comparison.tests.raw_p_values[baseline, others]
    return [
        AgainstBaseline(rows[number], named[0], float(p), float(corrected))
        for number, p, corrected in zip(others, raw, holm(raw), strict=True)
    ]
