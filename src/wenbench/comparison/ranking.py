"""Ranking entries that were scored on the same test sets, and only those."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.comparison.designs import by_model, comparable_groups
from wenbench.comparison.entries import Entry
from wenbench.comparison.naming import APPROXIMATE, name_entries, name_test_sets
from wenbench.comparison.runs import Run
from wenbench.core.errors import UserError
from wenbench.core.translation import _
from wenbench.evaluation.answers import Answers, HeldOut
from wenbench.evaluation.metrics import NO_LABEL
from wenbench.evaluation.significance import ALPHA, Difference, Record, Significance, compare
from wenbench.results import RANKING_METRICS


@dataclass(frozen=True)
class Row:
    key: str  # the model and the settings that tell it apart
    model: str  # its display name
    entry: Entry
    score: float
    low: float
    high: float
    # With 95% confidence, how far it may be behind whichever row is truly best.
    behind_at_most: float
    # Only the setting of each model that was best on validation has a rank.
    rank: int | None
    # A ranked row is tested against the best; any other against its model's ranked setting.
    rival: str | None
    p_value: float | None
    lead: float
    alias: str = ""

    @property
    def name(self) -> str:
        """As the report shows it."""
        return (self.alias or self.key).replace(APPROXIMATE, _(APPROXIMATE))

    @property
    def differs(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA

    @property
    def standing(self) -> str:
        """Against its rival: best, tied, worse or better."""
        if self.rival is None:
            return "best"
        return "tied" if not self.differs else "worse" if self.lead < 0 else "better"


@dataclass(frozen=True)
class Comparison:
    title: str
    metric: str
    rows: list[Row]  # best first, each model's other settings after it
    tests: Significance  # of the rows, in that order

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]

    @property
    def entries(self) -> list[Entry]:
        return [row.entry for row in self.rows]

    def against_best(self, row: Row) -> Difference:
        return self.tests.differences[0, self.rows.index(row)]


def rank_entries(entries: Sequence[Entry], metric: str) -> list[Comparison]:
    """One comparison for each group of entries that can be compared."""
    if metric not in RANKING_METRICS:
        raise UserError(f"Can't rank by {metric}. Choose {' or '.join(RANKING_METRICS)}.")
    groups = comparable_groups(entries)
    titles = name_test_sets([group[0] for group in groups])
    return [_rank(group, title, metric) for group, title in zip(groups, titles, strict=True)]


def paired_tests(entries: Sequence[Entry], metric: str) -> Significance:
    """Test every pair of entries, which must share a repeat."""
    by_test_set = defaultdict(list)
    for number, entry in enumerate(entries):
        for repeat, runs in entry.by_repeat.items():
            by_test_set[runs[0].test_set].append((number, repeat, runs))
    records: list[dict[Hashable, Answers]] = [{} for _entry in entries]
    for scored in by_test_set.values():
        numbers, repeats, fits = zip(*scored, strict=True)
        for number, repeat, answers in zip(numbers, repeats, _answers(fits, metric), strict=True):
            records[number][repeat] = answers
    return compare(
        [Record(each, entry.untestable) for each, entry in zip(records, entries, strict=True)]
    )


def _rank(group: Sequence[Entry], title: str, metric: str) -> Comparison:
    names = dict(zip(group, name_entries(group), strict=True))
    models = by_model(group, metric)
    entries = [entry for settings in models for entry in settings]
    tests = paired_tests(entries, metric)

    def row(entry: Entry, rank: int | None, rival_entry: Entry) -> Row:
        number, rival = entries.index(entry), entries.index(rival_entry)
        low, high = tests.intervals[number]
        return Row(
            key=names[entry],
            model=entry.model,
            entry=entry,
            score=tests.scores[number],
            low=low,
            high=high,
            behind_at_most=tests.behind_at_most[number],
            rank=rank,
            rival=None if rival == number else names[rival_entry],
            p_value=None if rival == number else float(tests.p_values[number, rival]),
            lead=tests.scores[number] - tests.scores[rival],
        )

    rows = []
    for rank, (chosen, *others) in enumerate(models, 1):
        rows.append(row(chosen, rank, entries[0]))
        rows.extend(row(other, None, chosen) for other in others)
    return Comparison(title, metric, rows, tests)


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
    # Runs of version 0.1 grouped only exact copies, so take the coarsest groups.
    groups = min((runs[0].predictions["group"].factorize()[0] for runs in entries_runs), key=np.max)
    folds, each_fold = first.predictions["fold"].factorize()
    data = first.result["data"]
    if len(each_fold) > 1:
        test_to_train, rows = (
            1 / (len(each_fold) - 1),
            repr([first.corpus, len(true), groups.max()]),
        )
    else:
        test_to_train, rows = data["n_test"] / (data["n_train"] + data["n_valid"]), first.test_set
    drawn = bool(first.result.get("split", {}).get("train_size"))
    held_out = HeldOut(
        true, groups, folds, len(numbers), test_to_train, rows, drawn, numbers.get(NO_LABEL)
    )
    return [Answers(held_out, each, metric) for each in predicted]
