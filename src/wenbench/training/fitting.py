"""Fitting one model on one split, calibrating it, and answering the held-out rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from wenbench.core.errors import Unsuited, UserError
from wenbench.data.dataset import Dataset, Inputs, Split, take
from wenbench.data.pool import Pool
from wenbench.evaluation.calibration import fit_temperature
from wenbench.evaluation.task import Task, default_positive
from wenbench.inference.classifier import Classifier
from wenbench.models.base import FitContext, Labelled, Model, validation_scores
from wenbench.models.estimators.convergence import watching_convergence
from wenbench.results import STAGES


@dataclass(frozen=True)
class Parts:
    """The rows of one split. The test rows come without their labels."""

    train: Labelled
    valid: Labelled
    test: Inputs
    unlabelled: Inputs

    @classmethod
    def of(
        cls, dataset: Dataset, inputs: Inputs, split: Split, task: Task, pool: Pool | None
    ) -> Self:
        rows = Labelled(inputs, task.targets(dataset.labels), dataset.groups)
        train, valid = rows.take(split.train), rows.take(split.valid)
        return cls(train, valid, take(inputs, split.test), pool.for_split(split) if pool else [])


@dataclass(frozen=True)
class Fit:
    """What a fit leaves besides its model, as plain values. Scores are [row, label]."""

    valid_scores: np.ndarray
    test_scores: np.ndarray
    temperature: float | None
    device: str
    chosen: dict[str, Any]
    seconds: dict[str, float]
    ignored: list[str]


@dataclass(frozen=True)
class HeldOutAnswers:
    """A fit's answers, with each row's number and true label."""

    valid: pd.DataFrame
    test: pd.DataFrame
    calibrated: bool
    seconds: dict[str, float]
    # How many test rows have the commonest training label.
    majority_hits: int
    ignored: list[str]


def define_task(model: Model, dataset: Dataset, train_rows: np.ndarray) -> Task:
    spec = dataset.spec
    labels = sorted(set(dataset.labels[train_rows]))
    if reason := model.skip_reason(dataset.inputs, labels):
        raise Unsuited(reason)
    if sides := model.sides(labels, sorted(set(dataset.labels))):
        return Task(list(sides), positive=sides[1], outside=sides[0])
    if len(labels) < 2:
        raise UserError(
            f"The training data has only one class, {labels[0]}, and a classifier needs two.\n"
            "Check the labels with `wenbench inspect`, or use model=one_class_svm."
        )
    positive = spec.positive or default_positive(labels)
    return Task(labels, positive if positive in labels else None, worth=dict(spec.scores or {}))


def fit(model: Model, parts: Parts, task: Task, context: FitContext) -> Fit:
    """The test rows are touched once, after everything has been chosen."""
    context.unlabelled = parts.unlabelled
    with watching_convergence(context.say):
        model.fit(parts.train, parts.valid, context)
    valid_scores = validation_scores(model, parts.valid, context)
    # A one-class model's odds would depend on how many outsiders there are, which it can't know.
    can_calibrate = task.outside is None and (parts.valid.targets >= 0).any()
    temperature = fit_temperature(valid_scores, parts.valid.targets) if can_calibrate else None
    with context.timing("predict"):
        test_scores = model.scores(parts.test) if len(parts.test) else valid_scores[:0]
    seconds = {stage: context.seconds[stage] for stage in STAGES}
    ignored = sorted(model.ignored_settings(parts.train.inputs, task.labels))
    return Fit(
        valid_scores, test_scores, temperature, context.device, context.chosen, seconds, ignored
    )


def held_out_answers(
    classifier: Classifier, fitted: Fit, dataset: Dataset, split: Split
) -> HeldOutAnswers:
    task = classifier.task

    def answered(rows: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
        known = {"row": rows, "label": task.truth(dataset.labels[rows])}
        return pd.DataFrame(classifier.answers(scores) | known)

    targets = task.targets(dataset.labels)
    hits = np.count_nonzero(targets[split.test] == np.bincount(targets[split.train]).argmax())
    valid, test = (
        answered(split.valid, fitted.valid_scores),
        answered(split.test, fitted.test_scores),
    )
    return HeldOutAnswers(
        valid, test, classifier.calibrated, fitted.seconds, int(hits), fitted.ignored
    )
