"""Fitting one model on one split, calibrating it, and answering the held-out rows."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.core.errors import Unsuited, UserError
from wenbench.data.dataset import Dataset, Split, take
from wenbench.evaluation.calibration import fit_temperature
from wenbench.evaluation.task import Task
from wenbench.inference.classifier import Classifier
from wenbench.models.base import FitContext, Labelled, Model, validation_scores


@dataclass(frozen=True)
class Fit:
    """What a fit leaves besides its classifier."""

    context: FitContext
    calibrated: bool
    # The classifier's answers, with each row's number and true label.
    valid: pd.DataFrame
    test: pd.DataFrame
    # How many test rows have the commonest training label.
    majority_hits: int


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
    positive = spec.positive or (labels[1] if len(labels) == 2 else None)
    return Task(labels, positive if positive in labels else None, worth=dict(spec.scores or {}))


def fit(
    model: Model, dataset: Dataset, split: Split, task: Task, context: FitContext
) -> tuple[Classifier, Fit]:
    """The test rows are touched once, after everything has been chosen."""
    everything = Labelled(dataset.inputs, task.targets(dataset.labels), dataset.groups)
    train, valid = everything.take(split.train), everything.take(split.valid)
    model.fit(train, valid, context)
    valid_scores = validation_scores(model, valid, context)
    # A one-class model's odds would depend on how many outsiders there are, which it can't know.
    can_calibrate = task.outside is None and (valid.targets >= 0).any()
    temperature = fit_temperature(valid_scores, valid.targets) if can_calibrate else None
    classifier = Classifier(model, task, dataset.schema, temperature)

    start = time.perf_counter()
    test_scores = (
        model.scores(take(dataset.inputs, split.test)) if len(split.test) else valid_scores[:0]
    )
    context.seconds["predict"] = time.perf_counter() - start

    def answered(rows: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
        known = {"row": rows, "label": task.truth(dataset.labels[rows])}
        return pd.DataFrame(classifier.answers(scores) | known)

    commonest = np.bincount(train.targets).argmax()
    hits = np.count_nonzero(everything.targets[split.test] == commonest)
    answers = answered(split.valid, valid_scores), answered(split.test, test_scores)
    return classifier, Fit(context, classifier.calibrated, *answers, int(hits))
