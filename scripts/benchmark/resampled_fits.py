"""Real fits on corpora that are drawn again and again from the titles, for false_differences.py."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from wenbench import TextVectorizer
from wenbench.config.compose import compose
from wenbench.core.files import atomic
from wenbench.data.load import load_dataset
from wenbench.data.splits import stratified_folds
from wenbench.features.counting.weights import TermWeighter
from wenbench.models.estimators.linear_svm import LinearSVM
from wenbench.models.estimators.naive_bayes import NaiveBayes, WeightedNaiveBayes
from wenbench.models.estimators.neighbours import Neighbours

CLASSES, FOLDS, EQUAL_MODELS, OUTSIDE_ROWS = 10, 10, 15, 3000
REAL_MODELS = ("svm", "weighted_nb", "nb", "knn")


@dataclass(frozen=True)
class Fit:
    counts: sparse.csr_array
    targets: np.ndarray
    rows: np.ndarray  # their numbers in the corpus
    asked: sparse.csr_array
    corpus: int
    seed: tuple[int, ...]


def real_models(fit: Fit) -> Iterator[np.ndarray]:
    """wenbench's own estimators, with naive Bayes's smoothing fixed."""
    weighter = TermWeighter(relevance=0.5).fit(fit.counts, fit.targets)
    weighted = weighter.transform(fit.counts), weighter.transform(fit.asked)
    for estimator, (train, asked) in (
        (LinearSVM(), weighted),
        (WeightedNaiveBayes(alpha=0.03), (fit.counts, fit.asked)),
        (NaiveBayes(alpha=0.3), (fit.counts, fit.asked)),
        (Neighbours(), weighted),
    ):
        yield estimator.fit(train, fit.targets).head().scores(asked).argmax(axis=1)


def steady_models(fit: Fit) -> Iterator[np.ndarray]:
    """Equal by symmetry. Each may learn from its own 80% of the texts, whatever the seed."""
    for model in range(EQUAL_MODELS):
        allowed = np.random.default_rng([fit.corpus, model]).random(fit.rows.max() + 1) < 0.8
        yield (fit.asked @ _naive_bayes(fit, allowed[fit.rows])).argmax(axis=1)


def noisy_models(fit: Fit) -> Iterator[np.ndarray]:
    """Equal by symmetry. Each keeps 70% to 90% of the terms: its seed says how many, and which."""
    weights = _naive_bayes(fit, np.ones(len(fit.rows)))
    for model in range(EQUAL_MODELS):
        random = np.random.default_rng([fit.corpus, model, *fit.seed])
        kept = random.uniform(0.7, 0.9) > random.random((len(weights), 1), np.float32)
        yield (fit.asked @ (weights * kept)).argmax(axis=1)


def _naive_bayes(fit: Fit, used: np.ndarray) -> np.ndarray:
    """Log-probabilities (terms, classes), without the checks that would take most of the time."""
    members = np.eye(CLASSES, dtype=np.float32)[fit.targets] * used[:, None].astype(np.float32)
    totals = fit.counts.T @ members
    seen = totals @ np.ones(CLASSES, np.float32) > 0
    sizes = np.ones(len(totals), np.float32) @ totals + 0.3 * np.count_nonzero(seen)
    return np.log((totals + 0.3) / sizes.astype(np.float32)) * seen[:, None]


@dataclass(frozen=True)
class Experiment:
    """`design` is folds, shared seed (folds as version 0.1 made them), split, splits or draws."""

    models: Callable[[Fit], Iterator[np.ndarray]]
    design: str
    rows: int
    trials: int
    repeats: int = 3
    skewed: bool = False  # each class is 0.6 times the size of the one before

    def outcomes(self, scratch: Path) -> list[dict[str, np.ndarray]]:
        """Every trial. They are kept in `scratch`, so that trying another test costs no fits."""
        name = "_".join(map(str, [self.models.__name__, *astuple(self)[1:]]))
        if not (file := scratch / f"{name}.npz").exists():
            trials = [self._trial(corpus) for corpus in range(self.trials)]
            with atomic(file) as unfinished, unfinished.open("wb") as stream:
                np.savez(stream, **{key: [each[key] for each in trials] for key in trials[0]})
        stored = dict(np.load(file))
        return [{key: each[n] for key, each in stored.items()} for n in range(self.trials)]

    def _trial(self, corpus: int) -> dict[str, np.ndarray]:
        """`predicted` is (repeats, models, rows), and -1 like `folds` where a row isn't tested.
        `outside` is the answers of one fit of each model about titles that the corpus lacks."""
        counts, labels = _titles()
        chances = (0.6 if self.skewed else 1.0) ** labels / np.bincount(labels)[labels]
        random = np.random.default_rng([self.rows, corpus])
        size = self.rows + OUTSIDE_ROWS
        drawn = random.permutation(random.choice(len(labels), size, False, chances / chances.sum()))
        counts, labels = counts[drawn], labels[drawn]
        counts = counts[:, np.unique(counts[: self.rows].indices)]

        def answers(train: np.ndarray, asked: np.ndarray, *seed: int) -> np.ndarray:
            fit = Fit(counts[train], labels[train], train, counts[asked], corpus, seed)
            return np.array(list(self.models(fit)), np.int8)

        outside, predicted, folds = None, None, np.full((self.repeats, self.rows), -1, np.int8)
        for repeat in range(self.repeats):
            for fold, (train, test) in enumerate(self._splits(labels[: self.rows], repeat)):
                asked = np.r_[test, self.rows : size] if predicted is None else test
                given = answers(train, asked, repeat, fold * (self.design != "shared seed"))
                if predicted is None:
                    outside = given[:, len(test) :]
                    predicted = np.full((self.repeats, len(given), self.rows), -1, np.int8)
                predicted[repeat][:, test], folds[repeat, test] = given[:, : len(test)], fold
        return {"true": labels, "predicted": predicted, "folds": folds, "outside": outside}

    def _splits(self, labels: np.ndarray, repeat: int) -> list[tuple[np.ndarray, np.ndarray]]:
        rows = np.arange(self.rows)
        if self.design == "draws":  # half the rows are tested, and a tenth of the rest is drawn
            pool, test = stratified_folds(rows, labels, 2, 0)
            return [(pool[stratified_folds(pool, labels[pool], FOLDS, repeat)[0]], test)]
        partition = repeat if self.design in ("folds", "splits") else 0
        tests = stratified_folds(rows, labels, FOLDS, partition)
        scored = tests[:1] if self.design in ("split", "splits") else tests
        return [(np.delete(rows, test), test) for test in scored]


@functools.cache
def _titles() -> tuple[sparse.csr_array, np.ndarray]:
    """Each different title's raw counts, and its class."""
    dataset = load_dataset(compose(["data=thucnews_titles"]).data)
    rows = np.unique(dataset.twins, return_index=True)[1]
    counter = TextVectorizer(weighting="counts", min_count=1)
    counts = counter.fit_transform([dataset.inputs[row] for row in rows])
    return counts, np.unique(dataset.labels[rows], return_inverse=True)[1].astype(np.int8)
