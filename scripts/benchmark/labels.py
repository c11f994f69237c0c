"""Wrong labels found, labels chosen, and thresholds kept to, on the titles.

The methods were chosen on the first 25,000 training titles. These benchmarks draw from the next
25,000, and use the ordinary cache of vectors.
"""

from collections.abc import Iterator
from functools import cache
from statistics import fmean, stdev
from unittest.mock import patch

import numpy as np

import wenbench
from wenbench.data.dataset import take
from wenbench.evaluation.calibration import fit_temperature, probabilities
from wenbench.training.suspects import Disputed

from .few_labels import TITLES
from .harness import Row, corpus

MODELS = ("svm", "svm_bert")


def suspects() -> Iterator[Row]:
    """Of 140 wrong labels planted in 2,000 titles, how many the first 100 suspects hold."""
    for model in MODELS:
        found = [_planted_and_found(model, seed) for seed in range(5)]
        yield {"model": model} | {name: fmean(each[name] for each in found) for name in found[0]}


def selection() -> Iterator[Row]:
    """Accuracy on the test titles, from 300 labels and 300 more out of a pool of 5,000."""
    for model in MODELS:
        before, by_chance, chosen = np.array([_round(model, seed) for seed in range(10)]).T
        gains = (chosen - by_chance).tolist()
        row = {"model": model, "300": before.mean(), "600, at random": by_chance.mean()}
        error = stdev(gains) / len(gains) ** 0.5
        yield row | {"600, --select": chosen.mean(), "gain": fmean(gains), "standard error": error}


def coverage() -> Iterator[Row]:
    """At 0.9: what the folds promise for svm, and what its saved model does on the test titles."""
    test_texts, test_labels = _titles("test")
    for size in (300, 2000):
        figures = []
        for seed in range(5):
            texts, labels = _drawn(size, np.random.default_rng(seed))
            records = wenbench.compare(texts, labels, models=["svm"]).attrs["coverage"]
            [promised] = [each for each in records if each["threshold"] == 0.9]
            saved = wenbench.train(texts, labels, overrides=["split.folds=10"])
            answers = np.array(saved.predict(test_texts, threshold=0.9))
            given = answers.astype(bool)
            right = answers[given] == test_labels[given]
            figures.append([promised["coverage"], given.mean(), promised["accuracy"], right.mean()])
        names = ("coverage, report", "coverage, test", "accuracy, report", "accuracy, test")
        yield {"titles": size} | dict(zip(names, 100 * np.mean(figures, axis=0), strict=True))


def _planted_and_found(model: str, seed: int) -> dict[str, int]:
    from cleanlab.filter import find_label_issues

    random = np.random.default_rng(seed)
    texts, labels = _drawn(2000, random)
    names, targets = np.unique(labels, return_inverse=True)
    planted = random.choice(len(texts), 140, replace=False)
    targets[planted] = (targets[planted] + random.integers(1, len(names), 140)) % len(names)
    with patch.object(Disputed, "among", wraps=Disputed.among) as spy:
        places = wenbench.suspects(texts, names[targets], model=model)["place"]
    scores = np.empty((len(texts), len(names)))
    for rows, of_fold, _ in (call.args for call in spy.call_args_list):
        scores[rows] = of_fold
    calibrated = probabilities(scores, fit_temperature(scores, targets))
    rankings = {"wenbench": places.str.removeprefix("row ").astype(int).to_numpy()} | {
        f"cleanlab, {way}": find_label_issues(
            targets, calibrated, return_indices_ranked_by=way, n_jobs=1
        )
        for way in ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
    }
    return {name: int(np.isin(rows[:100], planted).sum()) for name, rows in rankings.items()}


def _round(model: str, seed: int) -> list[float]:
    texts, labels = _drawn(5300, np.random.default_rng(seed))
    test_texts, test_labels = _titles("test")

    def trained(rows: np.ndarray) -> wenbench.Classifier:
        # The test titles are apart, so next to nothing is held out here.
        settings = [f"seed={seed}", "split.test=10"]
        return wenbench.train(texts[rows], labels[rows], model=model, overrides=settings)

    first = trained(np.arange(300))
    chosen = 300 + np.array(first.select(texts[300:], 300))
    models = [first, trained(np.arange(600)), trained(np.r_[:300, chosen])]
    return [100 * np.mean(each.predict(test_texts) == test_labels) for each in models]


def _drawn(count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    texts, labels = _titles("train")
    rows = 25_000 + random.choice(25_000, count, replace=False)
    return texts[rows], labels[rows]


@cache
def _titles(part: str) -> tuple[np.ndarray, np.ndarray]:
    dataset, [split] = corpus(TITLES)
    rows = getattr(split, part)
    return np.array(take(dataset.inputs, rows), object), dataset.labels[rows]
