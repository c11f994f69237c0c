"""All that a set of runs shows, as plain data for a report to put into words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wenbench.comparison.designs import edited, main_group, missing_settings, same_source
from wenbench.comparison.display_names import renamed
from wenbench.comparison.entries import group_runs
from wenbench.comparison.outside import outside_entries
from wenbench.comparison.overall import Overall, across_corpora
from wenbench.comparison.ranking import Comparison, Row, paired_tests, rank_entries
from wenbench.comparison.runs import Problem, Run, last_asked
from wenbench.comparison.verdict import DEFAULT_MARGIN, Verdict, decide
from wenbench.core.errors import UserError
from wenbench.core.wording import listed


@dataclass(frozen=True)
class Mismatch:
    """Why two comparisons on one corpus are not one."""

    comparison: Comparison
    reference: Comparison
    # What the first would have to be run with. Empty where no setting explains it.
    settings: dict[str, list[Any]]
    edited: bool


@dataclass(frozen=True)
class LearningCurve:
    """One corpus's comparisons at rising sizes of the training set."""

    comparisons: list[Comparison]
    # The best model at the largest size, and the same at the size before.
    last: Row
    before: Row | None
    p_value: float | None  # of the step between them

    @property
    def by_model(self) -> dict[str, list[Row]]:
        """Each model's ranked row at each size that it has, the best at the largest first."""
        rows: dict[str, list[Row]] = defaultdict(list)
        for comparison in reversed(self.comparisons):
            for row in comparison.ranked:
                rows[row.model].insert(0, row)
        return rows


@dataclass(frozen=True)
class Findings:
    verdicts: list[Verdict]
    problems: list[Problem]
    mismatches: list[Mismatch] = field(default_factory=list)
    curves: list[LearningCurve] = field(default_factory=list)
    overall: list[Overall] = field(default_factory=list)  # one for each training size

    @property
    def comparisons(self) -> list[Comparison]:
        return [verdict.comparison for verdict in self.verdicts]


def find(
    runs: Sequence[Run],
    problems: Sequence[Problem] = (),
    metric: str | None = None,
    margin: float | None = None,
    baseline: str | None = None,
    predictions: Sequence[tuple[str, Path]] = (),
    names: Sequence[str] = (),
) -> Findings:
    """Rank and judge `runs`, which are the current ones, oldest first.

    `metric`, and `margin` in points, are by default the last run's. `baseline` names a row to test
    the others against. `predictions` adds rows from outside, each a name and a file of answers.
    `names` are display names, each as OLD=NEW.
    """
    entries, repeated = group_runs(runs)
    entries += outside_entries(predictions, entries)
    comparisons = rank_entries(entries, metric or last_asked(runs, "rank_by", "accuracy"))
    comparisons, shown = renamed(comparisons, problems, names)
    if margin is None:
        margin = last_asked(runs, "margin", DEFAULT_MARGIN)
    verdicts = [decide(each, margin / 100, baseline) for each in comparisons]
    if baseline is not None and not any(each.against_baseline for each in verdicts):
        rows = dict.fromkeys(row.name for each in comparisons for row in each.rows)
        raise UserError(
            f"--baseline {baseline} names no row that has others to be compared with.\n"
            f"The rows are: {listed(rows, 20)}"
        )
    left_out = [replace(p, model=shown.get(p.model, p.model)) for p in [*problems, *repeated]]
    findings = Findings(verdicts, left_out)
    _relate(findings)
    return findings


def _relate(findings: Findings) -> None:
    """Add what follows from several comparisons together."""
    comparisons = findings.comparisons
    alike: dict[str, dict[int | None, list[Comparison]]] = defaultdict(dict)
    for each in comparisons:
        first = next(c for c in comparisons if same_source(c.entries[0], each.entries[0]))
        alike[first.title].setdefault(each.entries[0].train_size, []).append(each)
    by_size = defaultdict(list)
    for sizes in alike.values():
        mains = {size: own[main_group([c.entries for c in own])] for size, own in sizes.items()}
        sized = [main for size, main in mains.items() if size]
        for size, main in mains.items():
            by_size[size].append(main)
            findings.mismatches.extend(_mismatch(c, main) for c in sizes[size] if c is not main)
        if sized and None in mains:
            findings.mismatches.append(_mismatch(mains[None], sized[-1]))
        steps = [c for c in sized if c.entries[0].test_sets == sized[-1].entries[0].test_sets]
        if len(steps) > 1:
            findings.curves.append(_curve(steps))
    findings.overall.extend(across_corpora(each) for each in by_size.values() if len(each) > 1)


def _mismatch(comparison: Comparison, reference: Comparison) -> Mismatch:
    entries = comparison.entries[0], reference.entries[0]
    return Mismatch(comparison, reference, missing_settings(*entries), edited(*entries))


def _curve(comparisons: list[Comparison]) -> LearningCurve:
    *_, smaller, largest = comparisons
    last = next(row for row in largest.ranked if not row.entry.outside)
    before = next((row for row in smaller.ranked if row.entry.model == last.entry.model), None)
    if before is None or not before.entry.by_repeat.keys() & last.entry.by_repeat.keys():
        return LearningCurve(comparisons, last, None, None)
    tests = paired_tests([before.entry, last.entry], largest.metric)
    return LearningCurve(comparisons, last, before, float(tests.p_values[0, 1]))
