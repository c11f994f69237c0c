"""How often the verdict calls equal models different, and how often it finds a real gap.

    python scripts/benchmark/false_differences.py SCRATCH_FOLDER

WENBENCH_CORPORA must name a folder that holds thucnews_titles. The fits are kept in the folder.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from resampled_fits import (
    CLASSES,
    FOLDS,
    REAL_MODELS,
    Experiment,
    noisy_models,
    real_models,
    steady_models,
)

from wenbench.comparison.entries import Entry
from wenbench.comparison.ranking import Comparison, rank_entries
from wenbench.comparison.runs import Run
from wenbench.evaluation.answers import Answers, HeldOut
from wenbench.evaluation.significance import ALPHA
from wenbench.reporting.wording.text import markdown_table


@dataclass(frozen=True)
class Design:
    """A part of an experiment's fits, ranked as a report would rank it."""

    name: str
    experiment: Experiment
    seeds: Sequence[int]  # how many repeats each model has

    @property
    def metric(self) -> str:
        return "macro_f1" if self.experiment.skewed else "accuracy"

    def judge(self, scratch: Path) -> tuple[list[Comparison], np.ndarray]:
        """Each trial's comparison, and each model's true score: its mean on the other titles."""
        comparisons, outside = [], []
        for trial in self.experiment.outcomes(scratch):
            entries = [
                Entry([self._run(trial, model, repeat) for repeat in range(seeds)])
                for model, seeds in enumerate(self.seeds)
            ]
            comparisons += rank_entries(entries, self.metric)
            true = trial["true"][self.experiment.rows :]
            outside.append(self._scores(true, trial["outside"]))
        truth = np.mean(outside, axis=0)
        return (
            comparisons,
            truth if self.experiment.models is real_models else truth * 0 + truth.mean(),
        )

    def _scores(self, true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        held_out = HeldOut(true, np.arange(len(true)), np.zeros(len(true), int), CLASSES, 0)
        return Answers(held_out, predicted, self.metric).scores

    def _run(self, trial: dict[str, np.ndarray], model: int, repeat: int) -> Run:
        design, rows = self.experiment.design, self.experiment.rows
        tested = np.flatnonzero(trial["folds"][repeat] >= 0)
        true, predicted = trial["true"][tested], trial["predicted"][repeat, model, tested]
        columns = {"label": true, "predicted": predicted, "fold": trial["folds"][repeat, tested]}
        [score] = self._scores(true, predicted[None])
        size = rows // 2 // FOLDS if design == "draws" else None
        result = {
            "model": str(model),
            "provenance": {"settings": {"split.seed" if design == "splits" else "seed": repeat}},
            "data": {
                "name": "titles",
                "fingerprint": "",
                "test_fingerprint": str(tested[:99].tolist()),
            }
            | {"n_train": size or rows - len(tested), "n_valid": 0, "n_test": len(tested)},
            "split": {
                "seed_per_fold": design == "folds",
                "train_size": size,
            },
            "folds": [{}] * FOLDS * (len(tested) == rows),
            "metrics": {"test": {self.metric: score}},
        }
        return Run(result, pd.DataFrame(columns | {"group": tested}, copy=False))


NOISY = Experiment(noisy_models, "folds", 500, 400)
STEADY = Experiment(steady_models, "folds", 500, 400)
SKEWED = Experiment(steady_models, "folds", 1000, 300, skewed=True)
LARGE = Experiment(noisy_models, "folds", 10_000, 200, repeats=1)
OLD = Experiment(noisy_models, "shared seed", 2000, 200)
SMALL_SPLIT = Experiment(noisy_models, "split", 2000, 400, skewed=True)
LARGE_SPLIT = Experiment(noisy_models, "split", 20_000, 300)
SPLITS = Experiment(steady_models, "splits", 2000, 300, repeats=5)
NOISY_DRAWS = Experiment(noisy_models, "draws", 6000, 300)
STEADY_DRAWS = Experiment(steady_models, "draws", 6000, 300)
EQUAL = [
    Design("10 folds, 500 rows", NOISY, [1] * 15),
    Design("10 folds, 10,000 rows", LARGE, [1] * 15),
    Design("3 × 10 folds, 500 rows", NOISY, [3] * 15),
    Design("3 × 10 folds, 500 rows", STEADY, [3] * 15),
    Design("3 × 10 folds, 500 rows", STEADY, [3] * 2),
    Design("1 to 3 × 10 folds, 500 rows", STEADY, [3, 3, 2, 1]),
    Design("10 folds, 1,000 rows, macro-F1", SKEWED, [1] * 4),
    Design("3 × 10 folds, 1,000 rows, macro-F1", SKEWED, [3] * 15),
    Design("folds of version 0.1, 2,000 rows, 3 seeds", OLD, [3] * 15),
    Design("5 splits, 2,000 rows", SPLITS, [5] * 4),
    Design("200 test rows, 1 seed, macro-F1", SMALL_SPLIT, [1] * 15),
    Design("200 test rows, 3 seeds, macro-F1", SMALL_SPLIT, [3] * 15),
    Design("2,000 test rows, 1 seed", LARGE_SPLIT, [1] * 15),
    Design("2,000 test rows, 2 seeds", LARGE_SPLIT, [2] * 15),
    Design("2,000 test rows, 3 seeds", LARGE_SPLIT, [3] * 15),
    Design("2,000 test rows, 3 seeds", LARGE_SPLIT, [3] * 2),
    Design("300 labels, 3,000 test rows, 1 draw", STEADY_DRAWS, [1] * 4),
    Design("300 labels, 3,000 test rows, 3 draws", STEADY_DRAWS, [3] * 4),
    Design("300 labels, 3,000 test rows, 3 draws", NOISY_DRAWS, [3] * 15),
]
UNEQUAL = [
    Design("500 rows, 3 seeds", Experiment(real_models, "folds", 500, 300), [3] * 4),
    Design("2,000 rows, 3 seeds", Experiment(real_models, "folds", 2000, 200), [3] * 4),
    Design("10,000 rows, 1 seed", Experiment(real_models, "folds", 10_000, 100, 1), [1] * 4),
]


def share(outcomes: Sequence[float]) -> str:
    """The mean over trials in percent, with its standard error."""
    return f"{100 * np.mean(outcomes):.1f} ± {100 * np.std(outcomes) / len(outcomes) ** 0.5:.1f}"


def coverage(comparisons: Sequence[Comparison], truth: np.ndarray) -> list[str]:
    """How often all the bounds hold at once, and how often an interval covers."""
    bounds, intervals = [], []
    for each in comparisons:
        rows = [(row, truth[int(row.name)]) for row in each.rows]
        bounds.append(all(truth.max() - true <= row.behind_at_most for row, true in rows))
        intervals.append(np.mean([row.low <= true <= row.high for row, true in rows]))
    return [share(bounds), share(intervals)]


def equal_models(scratch: Path) -> Iterator[list[object]]:
    for design in EQUAL:
        comparisons, truth = design.judge(scratch)
        worse = [any(row.differs for row in each.rows) for each in comparisons]
        covered = coverage(comparisons, truth)[1]
        models = f"{len(design.seeds)} {design.experiment.models.__name__.removesuffix('_models')}"
        yield [design.name, models, len(comparisons), share(worse), covered]


def unequal_models(scratch: Path) -> Iterator[list[object]]:
    for design in UNEQUAL:
        comparisons, truth = design.judge(scratch)
        yield [
            design.name,
            f"all, {len(comparisons)} trials",
            "",
            "",
            *coverage(comparisons, truth),
        ]
        pairs = combinations(np.argsort(-truth), 2)
        for a, b in sorted(pairs, key=lambda pair: truth[pair[0]] - truth[pair[1]]):
            found = [_found(each, a, b) for each in comparisons]
            names, gap = f"{REAL_MODELS[a]} over {REAL_MODELS[b]}", 100 * (truth[a] - truth[b])
            yield ["", names, f"{gap:.1f}", share(found), "", ""]


def _found(comparison: Comparison, better: int, worse: int) -> bool:
    names = [row.name for row in comparison.rows]
    first, second = names.index(str(better)), names.index(str(worse))
    return first < second and comparison.tests.p_values[first, second] < ALPHA


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    scratch = parser.parse_args().scratch
    header = ["design", "equal models", "trials", "any called worse, %", "interval covers, %"]
    print(markdown_table(header, equal_models(scratch)), end="\n\n", flush=True)
    header = ["10 folds", "models", "true gap", "found, %", "bounds hold, %", "interval covers, %"]
    print(markdown_table(header, unequal_models(scratch)))


if __name__ == "__main__":
    main()
