"""How often the verdict calls equal models different, and how often it finds a real lead.

    python scripts/benchmark/false_differences.py [--trials N]

Each trial makes equally good models, picks the winner on the test set as the report does, and
counts a false difference if any model is called worse than it. Then one model is given a lead.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from wenbench.evaluation.answers import Answers, HeldOut
from wenbench.evaluation.significance import ALPHA, Record, compare
from wenbench.reporting.text import markdown_table

ACCURACY = 0.9
# How much of a row's outcome is down to the row, to the kind of model, and to one fit.
ROW, MODEL, FIT = 0.8, 0.12, 0.08
POINT = 0.01 / 0.1755  # one point of accuracy, on the probit scale at ACCURACY


@dataclass(frozen=True)
class Simulated:
    """Models with made-up answers. Some rows are hard for all of them, as in real data."""

    models: int = 15
    random_models: int = 0  # those that depend on their seed
    seeds: int = 1
    seed_points: float = 0.0  # standard deviation of a fit's true accuracy
    rows: int = 10_000
    copies: int = 1  # up to this many of each text
    folds: int = 1
    class_sizes: tuple[int, ...] = (1,) * 10
    metric: str = "accuracy"
    lead: float = 0.0  # of the first model, in points

    def records(self, rng: np.random.Generator) -> list[Record]:
        texts = 2 * self.rows // (self.copies + 1)
        groups = np.repeat(np.arange(texts), rng.integers(1, self.copies + 1, texts))
        classes = len(self.class_sizes)
        true = rng.choice(classes, texts, p=np.divide(self.class_sizes, sum(self.class_sizes)))
        folds = np.arange(texts) % self.folds
        held_out = HeldOut(true[groups], groups, folds[groups], classes, 1 / max(self.folds - 1, 1))
        hardness = np.sqrt(ROW) * rng.normal(size=texts)
        mistaken_for = (true + rng.integers(1, classes, texts)) % classes
        records: list[Record] = []
        for model in range(self.models):
            fits = self.seeds if model < self.random_models else 1
            trouble = hardness + np.sqrt(MODEL) * rng.normal(size=texts)
            trouble = trouble + np.sqrt(FIT) * rng.normal(size=(fits, texts))
            luck = self.seed_points * POINT * (model < self.random_models)
            # Scaled so that a model's luck leaves its expected accuracy as it is.
            skill = ndtri(ACCURACY + self.lead / 100 * (model == 0)) * np.hypot(1, luck)
            skills = skill + luck * rng.normal(size=(fits, self.folds))
            predicted = np.where(trouble < skills[:, folds], true, mistaken_for)[:, groups]
            every_seed = np.broadcast_to(predicted, (self.seeds, len(groups)))
            records.append([Answers(held_out, every_seed, self.metric)])
        return records


@dataclass(frozen=True)
class Trained:
    """Real fits on overlapping training sets: nearest class mean, each model on its own,
    equally useful, columns."""

    models: int = 6
    rows: int = 300
    columns: int = 20
    folds: int = 5
    draws: int = 1
    scored_folds: int = 5  # 1 makes each draw a single split
    gap: float = 1.6  # between the class means; at 0 every model guesses
    lead: float = 0.0  # of the first model; 1 is about a point, 20 well under 20 points

    def records(self, rng: np.random.Generator) -> list[Record]:
        true = np.arange(self.rows) % 2
        gaps = np.full((self.models, 1, 1), self.gap / np.sqrt(self.columns))
        gaps[0] += 0.07 * self.lead / np.sqrt(self.columns)
        inputs = rng.normal(size=(self.models, self.rows, self.columns)) + gaps * true[:, None]
        draws = [self._draw(inputs, true, rng) for _ in range(self.draws)]
        return list(zip(*draws, strict=True))

    def _draw(self, inputs: np.ndarray, true: np.ndarray, rng: np.random.Generator) -> Record:
        folds = rng.permutation(self.rows) % self.folds
        predicted = np.zeros((self.models, self.rows), int)
        for fold in range(self.scored_folds):
            test = folds == fold
            means = [inputs[:, ~test & (true == c)].mean(axis=1, keepdims=True) for c in (0, 1)]
            distances = [((inputs[:, test] - mean) ** 2).sum(axis=2) for mean in means]
            predicted[:, test] = np.argmin(distances, axis=0)
        scored = folds < self.scored_folds
        groups = np.arange(scored.sum())
        held_out = HeldOut(true[scored], groups, folds[scored], 2, 1 / (self.folds - 1))
        return [Answers(held_out, each[None, scored], "accuracy") for each in predicted]


TINY_CLASSES = (1600, 1400, 1250, 1200, 1000, 1000, 750, 650, 470, 80, 70, 60, 55, 45, 35, 30)
THREE_SEEDS = Simulated(random_models=8, seeds=3)
# Each design, with the lead that its power is measured at.
DESIGNS: dict[str, tuple[Simulated | Trained, float]] = {
    "2 models": (Simulated(models=2), 1),
    "15 models": (Simulated(), 1),
    "15 models, 200 rows": (Simulated(rows=200), 8),
    "15 models, up to 9 copies of a text": (Simulated(copies=9), 3),
    "15 deterministic models, 3 seeds": (Simulated(seeds=3), 1),
    "15 models, 8 with seed SD 0.2, 3 seeds": (replace(THREE_SEEDS, seed_points=0.2), 1.5),
    "15 models, 8 with seed SD 1, 3 seeds": (replace(THREE_SEEDS, seed_points=1), 5),
    "15 models, all with seed SD 0.5, 3 seeds": (Simulated(15, 15, 3, 0.5), 3),
    "6 models, 3 with seed SD 0.2, 3 seeds": (Simulated(6, 3, 3, 0.2), 1.5),
    "6 models, 3 with seed SD 0.5, 2 seeds": (Simulated(6, 3, 2, 0.5), 3),
    "2 models, 1 with seed SD 0.2, 3 seeds": (Simulated(2, 1, 3, 0.2), 1),
    "2 models, 1 with seed SD 1, 3 seeds": (Simulated(2, 1, 3, 1), 3),
    "2 models, 1 with seed SD 1, 5 seeds": (Simulated(2, 1, 5, 1), 3),
    "15 models, macro-F1": (Simulated(metric="macro_f1"), 1),
    "15 models, macro-F1, tiny classes": (
        Simulated(rows=1000, class_sizes=TINY_CLASSES, metric="macro_f1"),
        6,
    ),
    "6 models, 3 with seed SD 0.5, 3 seeds, macro-F1, tiny classes": (
        Simulated(6, 3, 3, 0.5, rows=1000, class_sizes=TINY_CLASSES, metric="macro_f1"),
        6,
    ),
    "6 models, 5 folds, fit SD 0.5": (Simulated(6, 6, 1, 0.5, folds=5), 3),
    "6 models, 3 folds, fit SD 2": (Simulated(6, 6, 1, 2, folds=3), 8),
    "15 models, 5 folds, fit SD 1.5": (Simulated(15, 15, 1, 1.5, folds=5), 6),
    "2 trained models, 5 folds": (Trained(models=2), 15),
    "2 trained models near chance, 5 folds": (Trained(models=2, gap=0.3), 20),
    "6 trained models near chance, 5 folds, 10 draws": (Trained(gap=0.3, draws=10), 20),
    "6 trained models, 5 folds": (Trained(), 20),
    "6 trained models, 10 folds": (Trained(folds=10, scored_folds=10), 20),
    "6 trained models, 5 folds, 10 draws": (Trained(draws=10), 20),
    "6 trained models, 10 single splits": (Trained(draws=10, scored_folds=1), 20),
}


def rates(design: Simulated | Trained, trials: int, seed: int = 0) -> dict[str, float]:
    """The share of trials in which each thing happened."""
    rng = np.random.default_rng(seed)
    results = [compare(design.records(rng)) for _ in range(trials)]
    expected = np.mean([result.scores[0] for result in results])
    outcomes = []
    for result in results:
        different = result.p_values < ALPHA
        winner = result.scores.argmax()
        low, high = result.intervals[0]
        outcomes.append(
            {
                "winner": different[winner].any(),
                "any pair": different.any(),
                "first wins": different[0, -1] and result.scores[0] > result.scores[-1],
                "covered": low <= expected <= high,
            }
        )
    return {name: float(np.mean([each[name] for each in outcomes])) for name in outcomes[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    rows = []
    for name, (design, lead) in DESIGNS.items():
        equal = rates(design, trials)
        ahead = rates(replace(design, lead=lead), trials // 4)
        shares = [f"{equal[kind]:.1%}" for kind in ("winner", "any pair", "covered")]
        rows.append([name, *shares, f"{ahead['first wins']:.0%} at a lead of {lead:g}"])
    header = ["design", "false: against the winner", "false: any pair", "interval covers", "power"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
