"""Runs that differ only in seed or draw are one entry of the leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

from wenbench.comparison.ignored import settings_in_use
from wenbench.comparison.runs import Problem, Run
from wenbench.core.translation import N_, _, commas, retold
from wenbench.results import STAGES, fold_spread, validation_score

# The models of version 0.1 whose answers don't depend on the seed, with their usual solvers.
_DETERMINISTIC = (
    *("svm", "svm_weighted", "svm_rbf", "svm_poly", "one_class_svm", "logreg"),
    *("nb", "weighted_nb", "knn", "majority", "weighted_sum"),
)


@dataclass(frozen=True, eq=False)
class Entry:
    """One model with one set of settings. Its runs are in the order of their seeds."""

    runs: list[Run]

    @cached_property
    def settings(self) -> dict[str, Any]:
        return settings_in_use(self.runs)[self.runs[0]]

    @property
    def model(self) -> str:
        return self.runs[0].result["model"]

    @cached_property
    def by_repeat(self) -> dict[tuple[str, int], list[Run]]:
        """By test set and by the seed that drew the training set, if one did."""
        runs = defaultdict(list)
        for run in self.runs:
            runs[run.test_set, run.repeat[0] if self.train_size else 0].append(run)
        return dict(sorted(runs.items()))

    @property
    def test_sets(self) -> list[str]:
        return sorted({run.test_set for run in self.runs})

    @property
    def train_size(self) -> int | None:
        return self.runs[0].result.get("split", {}).get("train_size")

    @property
    def outside(self) -> bool:
        return self.runs[0].outside

    @property
    def folds(self) -> int:
        return len(self.runs[0].result.get("folds") or [None])

    @property
    def parts(self) -> int:
        """How many held-out parts it was scored on."""
        return self.folds * len(self.test_sets)

    @property
    def repartitioned(self) -> bool:
        """Whether its repeats are partitions of one and the same corpus into folds."""
        return self.folds > 1 and len({run.corpus for run in self.runs}) == 1

    @property
    def untestable(self) -> bool:
        """Version 0.1 gave all folds one seed, so that a lucky seed counts in every one."""
        run = self.runs[0]
        if self.folds == 1 or self.outside or run.result.get("split", {}).get("seed_per_fold"):
            return False
        random = self.approximate or any(v in ("sgd", "word2vec") for v in self.settings.values())
        one_seed = all(len(runs) == 1 for runs in self.by_repeat.values())
        return one_seed and (random or self.model not in _DETERMINISTIC)

    @cached_property
    def varies_by_seed(self) -> bool:
        return any(
            not _same_answers(run, runs[0]) for runs in self.by_repeat.values() for run in runs
        )

    @property
    def repeats(self) -> str:
        """What the runs repeat over. The spread is over the first that is named."""
        seeds = max(map(len, self.by_repeat.values()))
        draws = N_("{n} repeats") if self.repartitioned else N_("{n} draws")
        counts = {
            draws: len(self.by_repeat),
            N_("{n} folds"): self.folds,
            N_("{n} seeds") if self.varies_by_seed else N_("{n} identical seeds"): seeds,
        }
        return commas(_(what, n=n) for what, n in counts.items() if n > 1) or _("1 run")

    @property
    def is_repeated(self) -> bool:
        return len(self.runs) > 1 or self.folds > 1

    def test(self, metric: str) -> float | None:
        return self.mean(lambda run: run.result["metrics"]["test"].get(metric))

    def valid(self, metric: str) -> float | None:
        return self.mean(lambda run: validation_score(run.result, metric))

    def spread(self, metric: str) -> float | None:
        """The standard deviation over draws, or else over folds, or else over seeds."""
        if len(self.by_repeat) > 1:
            values = self._by_draw(lambda run: run.result["metrics"]["test"].get(metric))
        elif self.folds > 1:
            return self.mean(lambda run: fold_spread(run.result).get(metric))
        else:
            tests = [run.result["metrics"]["test"] for run in self.runs if self.varies_by_seed]
            values = [test[metric] for test in tests if test.get(metric) is not None]
        return stdev(values) if len(values) > 1 else None

    def of_class(self, label: str, key: str) -> float | None:
        """One class's precision, recall, f1 or support."""
        return self.mean(
            lambda run: run.result["metrics"]["test"]["per_class"].get(label, {}).get(key)
        )

    def seconds(self, *stages: str) -> float | None:
        if self.outside:
            return None
        return fmean(
            sum(run.result["seconds"][stage] for stage in stages or STAGES) for run in self.runs
        )

    @property
    def flags(self) -> list[str]:
        flags = Counter(retold(flag) for run in self.runs for flag in run.result.get("flags", []))
        some, total = N_("{flag} ({n} of {total} runs)"), len(self.runs)
        return [
            flag if n == total else _(some, flag=flag, n=n, total=total)
            for flag, n in flags.items()
        ]

    @property
    def approximate(self) -> bool:
        return any(run.result.get("approximate") for run in self.runs)

    def mean(self, value: Callable[[Run], float | None]) -> float | None:
        """Every draw weighs the same, however many seeds ran on it."""
        values = self._by_draw(value)
        return fmean(values) if values else None

    def _by_draw(self, value: Callable[[Run], float | None]) -> list[float]:
        draws = (
            [each for each in map(value, runs) if each is not None]
            for runs in self.by_repeat.values()
        )
        return [fmean(values) for values in draws if values]


def group_runs(runs: Sequence[Run]) -> tuple[list[Entry], list[Problem]]:
    """The entries, in an order that the runs' own doesn't affect, and the runs given twice."""
    entries: dict[tuple[str, int], Entry] = {}
    versions: dict[tuple[str, Any], list[str]] = defaultdict(list)
    repeated, settings = [], settings_in_use(runs)
    for run in sorted(runs, key=lambda run: (run.repeat, run.name)):
        key = repr(sorted(item for item in settings[run].items() if item[1] is not None))
        # The same settings on another corpus of the same name are another entry, not a draw.
        seen = versions[key, run.setting("data.draw")]
        if run.corpus not in seen:
            seen.append(run.corpus)
        entry = entries.setdefault((key, seen.index(run.corpus)), Entry([]))
        twins = (each for each in entry.runs if each.repeat == run.repeat)
        if twin := next((each for each in twins if _same_answers(each, run)), None):
            reason = N_("The same as {run}.", run=twin.name)
            repeated.append(Problem(run.name, entry.model, N_("repeated"), reason))
        else:
            entry.runs.append(run)
    return [entries[key] for key in sorted(entries)], repeated


def _same_answers(first: Run, second: Run) -> bool:
    return first.predictions["predicted"].equals(second.predictions["predicted"])
