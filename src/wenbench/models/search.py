"""Choosing settings on the validation set, or by cross-validation inside the training data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from wenbench.core.errors import need, need_choice, need_whole
from wenbench.core.progress import track
from wenbench.evaluation.metrics import score
from wenbench.features.stage import Matrix

Settings: TypeAlias = dict[str, Any]

CHOOSING_METRICS = ("accuracy", "macro_f1", "kappa", "mcc")


@dataclass(frozen=True)
class Search:
    """`grid` turns on each model's own grid. Without `folds`, the validation set decides."""

    grid: bool = False
    folds: int | None = None
    metric: str = "accuracy"

    def __post_init__(self) -> None:
        need_whole("search.folds", self.folds, 2, None)
        need_choice("search.metric", self.metric, *CHOOSING_METRICS)


@dataclass(frozen=True)
class Trial:
    """Encoded rows to learn from, and rows to judge the result on."""

    learn: Matrix
    learn_targets: np.ndarray
    judge: Matrix
    judge_targets: np.ndarray
    learn_groups: np.ndarray | None


def combinations(settings: Settings, group: str) -> list[Settings]:
    """Every way to take one value from each setting that is a list."""
    lists = {key: values for key, values in settings.items() if isinstance(values, list)}
    for key, values in lists.items():
        need(values, f"{group}.{key}", values, "a value, or a list of values to search")
    return [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]


def evaluate(
    refiner: Any,
    refinings: list[Settings],
    estimator: Any,
    settings: list[Settings],
    trials: Iterator[Trial],
    metric: str,
) -> np.ndarray:
    """The metric of each refining (rows) with each setting (columns), over the pooled trials."""
    predicted: list[list[np.ndarray]] = [[] for _ in range(len(refinings) * len(settings))]
    true = []
    for trial in trials:
        true.append(trial.judge_targets)
        outcomes = _predict_each(refiner, refinings, estimator, settings, trial)
        for number, answers in enumerate(track(outcomes, "Searching", len(predicted))):
            predicted[number].append(answers)
    pooled = np.concatenate(true)
    labels = np.unique(pooled).tolist()
    scores = [score(pooled, np.concatenate(parts), labels)[metric] for parts in predicted]
    return np.reshape(scores, (len(refinings), len(settings)))


def held_out_scores(
    refiner: Any, estimator: Any, trials: Iterator[Trial], labels: int
) -> np.ndarray:
    """The trials' scores [judged row, label]."""
    parts = [np.empty((0, labels))]
    for trial in trials:
        learn = refiner.fit_transform(trial.learn, trial.learn_targets)
        fitted = estimator.with_groups(trial.learn_groups).refitted({}, learn, trial.learn_targets)
        scores = fitted.head().scores(refiner.transform(trial.judge))
        parts.append(widened(scores, fitted.classes_, labels))
    return np.vstack(parts)


def widened(scores: np.ndarray, columns: np.ndarray | list[int], labels: int) -> np.ndarray:
    """`scores` in these columns of `labels`. A label that training lacked scores as low as any."""
    wide = np.repeat(scores.min(axis=1, keepdims=True), labels, axis=1)
    wide[:, columns] = scores
    return wide


def _predict_each(
    refiner: Any, refinings: list[Settings], estimator: Any, settings: list[Settings], trial: Trial
) -> Iterator[np.ndarray]:
    for refining in refinings:
        refitted = replace(refiner, **refining)
        learn = refitted.fit_transform(trial.learn, trial.learn_targets)
        judge = refitted.transform(trial.judge)
        fitted = estimator.with_groups(trial.learn_groups)
        for setting in settings:
            fitted = fitted.refitted(setting, learn, trial.learn_targets)
            yield fitted.classes_[fitted.head().scores(judge).argmax(axis=1)]
