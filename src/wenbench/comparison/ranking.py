"""Ranking entries that were scored on the same test sets, and only those."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.comparison.entries import Entry
from wenbench.comparison.naming import name_entries, name_test_sets
from wenbench.comparison.runs import Run
from wenbench.core.errors import UserError
from wenbench.evaluation.answers import Answers, HeldOut
from wenbench.evaluation.significance import ALPHA, compare
from wenbench.results import RANKING_METRICS


@dataclass(frozen=True)
class Row:
    name: str
    entry: Entry
    score: float
    low: float
    high: float
    # Only the setting of each model that was best on validation has a rank.
    rank: int | None
    # A ranked row is tested against the best; any other against its model's ranked setting.
    rival: str | None
    p_value: float | None
    lead: float

    @property
    def differs(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


@dataclass(frozen=True)
class Comparison:
    title: str
    metric: str
    rows: list[Row]  # best first, each model's other settings after it
    p_values: np.ndarray  # between the rows, in that order

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]


def rank_entries(entries: Sequence[Entry], metric: str) -> list[Comparison]:
    """One comparison for each set of test sets, the largest first."""
    if metric not in RANKING_METRICS:
        raise UserError(f"Can't rank by {metric}. Choose {' or '.join(RANKING_METRICS)}.")
    by_test_sets = defaultdict(list)
    for entry in entries:
        by_test_sets[tuple(entry.by_test_set)].append(entry)
    groups = sorted(by_test_sets.values(), key=len, reverse=True)
    titles = name_test_sets([group[0] for group in groups])
    return [_rank(group, title, metric) for group, title in zip(groups, titles, strict=True)]


def _rank(entries: Sequence[Entry], title: str, metric: str) -> Comparison:
    by_test_set = [
        _answers([entry.by_test_set[test_set] for entry in entries], metric)
        for test_set in entries[0].by_test_set
    ]
    names = name_entries(entries)
    settings = defaultdict(list)
    for number in sorted(range(len(entries)), key=lambda n: -(entries[n].valid(metric) or 0)):
        settings[entries[number].model].append(number)
    # With folds or draws the choice is not blind: one's validation rows are another's test rows.
    finalists = [numbers[0] for numbers in settings.values()] if entries[0].parts == 1 else []
    result = compare(list(zip(*by_test_set, strict=True)), finalists)
    models = sorted(settings.values(), key=lambda numbers: -round(result.scores[numbers[0]], 12))

    def row(number: int, rank: int | None, rival: int) -> Row:
        low, high = result.intervals[number]
        return Row(
            name=names[number],
            entry=entries[number],
            score=result.scores[number],
            low=low,
            high=high,
            rank=rank,
            rival=None if rival == number else names[rival],
            p_value=None if rival == number else float(result.p_values[number, rival]),
            lead=result.scores[number] - result.scores[rival],
        )

    rows = []
    for rank, (chosen, *others) in enumerate(models, 1):
        rows.append(row(chosen, rank, rival=models[0][0]))
        rows.extend(row(other, None, rival=chosen) for other in others)
    order = np.concatenate(models)
    return Comparison(title, metric, rows, result.p_values[np.ix_(order, order)])


def _answers(entries_runs: Sequence[Sequence[Run]], metric: str) -> list[Answers]:
    """Each entry's runs on one test set, as class numbers."""
    first = entries_runs[0][0]
    numbers: dict[str, int] = {}

    def numbered(labels: pd.Series) -> np.ndarray:
        codes, seen = labels.factorize()
        return np.array([numbers.setdefault(label, len(numbers)) for label in seen])[codes]

    true = numbered(first.predictions["label"])
    predicted = [
        np.array([numbered(run.predictions["predicted"]) for run in runs]) for runs in entries_runs
    ]
    groups, _ = first.predictions["group"].factorize()
    folds, each_fold = first.predictions["fold"].factorize()
    data = first.result["data"]
    if len(each_fold) > 1:
        test_to_train = 1 / (len(each_fold) - 1)
    else:
        test_to_train = data["n_test"] / (data["n_train"] + data["n_valid"])
    held_out = HeldOut(true, groups, folds, len(numbers), test_to_train)
    return [Answers(held_out, each, metric) for each in predicted]
