"""Runs that differ only in seed or draw are one entry of the leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

from wenbench.comparison.runs import Problem, Run
from wenbench.results import fold_spread, validation_score

STAGES = ("features", "fit", "predict")
REPEATS = ("seed", "split.seed", "data.draw")


@dataclass(frozen=True, eq=False)
class Entry:
    runs: list[Run]
    settings: dict[str, Any]

    @property
    def model(self) -> str:
        return self.runs[0].result["model"]

    @cached_property
    def by_test_set(self) -> dict[str, list[Run]]:
        runs = defaultdict(list)
        for run in self.runs:
            runs[run.test_set].append(run)
        return dict(sorted(runs.items()))

    @property
    def folds(self) -> int:
        return len(self.runs[0].result.get("folds") or [None])

    @property
    def parts(self) -> int:
        """How many held-out parts it was scored on."""
        return self.folds * len(self.by_test_set)

    @cached_property
    def varies_by_seed(self) -> bool:
        return any(
            not _same_answers(run, runs[0]) for runs in self.by_test_set.values() for run in runs
        )

    @property
    def repeats(self) -> str:
        """What the runs repeat over. The spread is over the first that is named."""
        seeds = max(map(len, self.by_test_set.values()))
        counts = {
            "draws": len(self.by_test_set),
            "folds": self.folds,
            "seeds" if self.varies_by_seed else "identical seeds": seeds,
        }
        return ", ".join(f"{n} {what}" for what, n in counts.items() if n > 1) or "1 run"

    def test(self, metric: str) -> float | None:
        return self.mean(lambda run: run.result["metrics"]["test"].get(metric))

    def valid(self, metric: str) -> float | None:
        return self.mean(lambda run: validation_score(run.result, metric))

    def spread(self, metric: str) -> float | None:
        """The standard deviation over draws, or else over folds, or else over seeds."""
        if len(self.by_test_set) > 1:
            values = self._by_draw(lambda run: run.result["metrics"]["test"].get(metric))
        elif self.folds > 1:
            return self.mean(lambda run: fold_spread(run.result).get(metric))
        else:
            tests = [run.result["metrics"]["test"] for run in self.runs if self.varies_by_seed]
            values = [test[metric] for test in tests if test.get(metric) is not None]
        return stdev(values) if len(values) > 1 else None

    def class_f1(self, label: str) -> float | None:
        return self.mean(
            lambda run: run.result["metrics"]["test"]["per_class"].get(label, {}).get("f1")
        )

    def seconds(self, *stages: str) -> float:
        return fmean(
            sum(run.result["seconds"][stage] for stage in stages or STAGES) for run in self.runs
        )

    @property
    def flags(self) -> list[str]:
        counts = Counter(flag for run in self.runs for flag in run.result.get("flags", []))
        total = len(self.runs)
        return [
            flag if count == total else f"{flag} ({count} of {total} runs)"
            for flag, count in counts.items()
        ]

    @property
    def approximate(self) -> bool:
        return any(run.result.get("approximate") for run in self.runs)

    def best_run(self, metric: str) -> Run:
        return max(self.runs, key=lambda run: validation_score(run.result, metric) or 0)

    def mean(self, value: Callable[[Run], float | None]) -> float | None:
        """Every draw weighs the same, however many seeds ran on it."""
        values = self._by_draw(value)
        return fmean(values) if values else None

    def _by_draw(self, value: Callable[[Run], float | None]) -> list[float]:
        draws = (
            [each for each in map(value, runs) if each is not None]
            for runs in self.by_test_set.values()
        )
        return [fmean(values) for values in draws if values]


def group_runs(runs: Sequence[Run]) -> tuple[list[Entry], list[Problem]]:
    """The entries, in an order that the runs' own doesn't affect, and the runs given twice."""
    entries: dict[tuple[str, int], Entry] = {}
    versions: dict[tuple[str, Any], list[str]] = defaultdict(list)
    repeated = []
    for run in sorted(runs, key=_repeat):
        settings = _settings(run)
        key = repr(sorted(item for item in settings.items() if item[1] is not None))
        # The same settings on a corpus that has since changed are another entry, not a draw.
        seen = versions[key, run.setting("data.draw")]
        if (fingerprint := run.result["data"]["fingerprint"]) not in seen:
            seen.append(fingerprint)
        entry = entries.setdefault((key, seen.index(fingerprint)), Entry([], settings))
        twins = (each for each in entry.runs if _repeat(each) == _repeat(run))
        if twin := next((each for each in twins if _same_answers(each, run)), None):
            repeated.append(Problem(run.name, entry.model, "repeated", f"The same as {twin.name}."))
        else:
            entry.runs.append(run)
    return [entries[key] for key in sorted(entries)], repeated


def _repeat(run: Run) -> tuple[int, ...]:
    return tuple(run.setting(key) or 0 for key in REPEATS)


def _same_answers(first: Run, second: Run) -> bool:
    return first.predictions["predicted"].equals(second.predictions["predicted"])


def _settings(run: Run) -> dict[str, Any]:
    """What makes an entry. Where a corpus lies and which study ran it don't."""
    provenance = run.result["provenance"]
    settings: dict[str, Any] = {}
    for key, value in provenance.get("settings", {}).items():
        group, *path = key.split(".", 2)
        if group == "data" and len(path) == 2:  # one setting with a value for each label
            settings.setdefault(f"data.{path[0]}", {})[path[1]] = value
        else:
            settings[key] = value
    settings |= provenance.get("choices", {})
    settings |= {"model": run.result["model"], "data": run.result["data"]["name"]}
    if str(settings.get("model.network")).endswith(f".{settings['model']}"):
        del settings["model.network"]  # a user's class, which the run is named after
    return {
        key: value
        for key, value in settings.items()
        if key not in (*REPEATS, "data.path", "experiment", "rank_by")
        and not key.endswith((".seed", ".random_state"))
    }
