"""Cross-validation: fitting the folds side by side, and what the final model takes from them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high, multimode
from typing import Any

import numpy as np
import pandas as pd
import psutil

from wenbench.core import storage
from wenbench.core.busy import sharing_cores
from wenbench.core.errors import UserError
from wenbench.core.parallel import side_by_side, thread_count
from wenbench.core.progress import track
from wenbench.data.dataset import Dataset, Inputs, SharedCorpus, SharedTexts, Split
from wenbench.data.pool import Pool
from wenbench.evaluation.calibration import fit_temperature
from wenbench.evaluation.task import Task
from wenbench.inference.classifier import Classifier
from wenbench.models.base import FitContext, Model
from wenbench.models.search import widened
from wenbench.training.fitting import Fit, HeldOutAnswers, Parts, define_task, fit, held_out_answers
from wenbench.training.suspects import Disputed

log = logging.getLogger(__name__)

# So many out-of-fold scores are plenty to fit one temperature on.
_SCORES_TO_CALIBRATE_ON = 2_000_000


@dataclass(frozen=True)
class CrossValidation:
    answers: list[HeldOutAnswers]
    # For the model of all the rows.
    fixed: dict[str, Any]
    temperature: float | None
    # For the rows whose answer is not their label.
    label_scores: pd.Series


@dataclass(frozen=True)
class _Fold:
    """All that a worker needs, which may be another process."""

    number: int
    make_model: Callable[[], Model]
    parts: Parts
    task: Task
    seed: int
    device: str
    checkpoints: Path | None


def fold_seeds(seed: int, folds: int) -> list[int]:
    """Each fit has its own, or one lucky seed would count once for every fold."""
    return np.random.SeedSequence(seed).generate_state(folds).tolist()


def shared(inputs: Inputs) -> Inputs:
    """The inputs, in a form under which all the folds' texts are segmented only once."""
    if isinstance(inputs, list):
        return SharedTexts(SharedCorpus(inputs), np.arange(len(inputs)))
    return inputs


def cross_validate(
    make_model: Callable[[], Model],
    dataset: Dataset,
    inputs: Inputs,
    splits: Sequence[Split],
    context: FitContext,
    pool: Pool | None,
) -> CrossValidation:
    """`context` is the final fit's. It gets the first fold's curves, and a fold that has finished
    in its checkpoints is not fitted again.
    """
    model = make_model()
    tasks = [define_task(model, dataset, split.train) for split in splits]

    def folds() -> Iterator[_Fold]:
        for number, seed in enumerate(fold_seeds(context.seed, len(splits))):
            parts = Parts.of(dataset, inputs, splits[number], tasks[number], pool)
            yield _Fold(
                number, make_model, parts, tasks[number], seed, context.device, context.checkpoints
            )

    workers = min(len(splits), thread_count(), _fits_in_memory(dataset))
    finished = side_by_side(_fit_fold, folds(), model.folds_backend(context.device), workers)
    answers, chosen, scores, targets, disputed = [], [], [], [], []
    for number, (fitted, curves) in enumerate(track(finished, "Folds", len(splits))):
        split, task = splits[number], tasks[number]
        log.info("Fold %d of %d is done.", number + 1, len(splits), extra={"file_only": True})
        for point in curves if number == 0 else ():
            context.record(*point)
        classifier = Classifier(model, task, dataset.schema, fitted.temperature)
        answers.append(held_out_answers(classifier, fitted, dataset, split))
        chosen.append(fitted.chosen)
        step = 1 + len(dataset) * len(task.labels) // _SCORES_TO_CALIBRATE_ON
        columns = list(map(context.labels.index, task.labels))
        scores.append(widened(fitted.test_scores[::step], columns, len(context.labels)))
        own = task.targets(dataset.labels[split.test])
        targets.append(np.where(own >= 0, np.take(columns, own), -1)[::step])
        disputed.append(Disputed.among(split.test, fitted.test_scores, own))
    temperature = fit_temperature(np.concatenate(scores), np.concatenate(targets))
    label_scores = pd.concat(fold.label_scores(temperature) for fold in disputed)
    calibrated = any(fold.calibrated for fold in answers)
    fixed = {key: _typical([each[key] for each in chosen if key in each]) for key in chosen[0]}
    return CrossValidation(answers, fixed, temperature if calibrated else None, label_scores)


def _fit_fold(fold: _Fold) -> tuple[Fit, list[Any]]:
    """The fit, and the points of its curves."""
    folder = fold.checkpoints and fold.checkpoints / f"fold{fold.number}"
    if folder:
        with suppress(UserError):  # not there yet, or damaged
            saved = storage.read_state(folder)
            return Fit(**saved["fit"]), saved["curves"]
    curves: list[Any] = []
    context = FitContext(fold.task.labels, fold.seed, fold.device, fold.checkpoints)
    context.record = lambda *point: curves.append(point)
    with sharing_cores():  # in a worker process too
        fitted = fit(fold.make_model(), fold.parts, fold.task, context)
    if folder:
        storage.write_state(folder, {"fit": vars(fitted), "curves": curves}, force=True)
    return fitted, curves


def _fits_in_memory(dataset: Dataset) -> int:
    """How many fits half the memory holds, by a generous guess at one: its libraries, its
    features, and a weight for each term and class.
    """
    inputs = dataset.inputs
    cells = sum(map(len, inputs)) if isinstance(inputs, list) else 100 * inputs.size
    one_fit = 6e8 + 30 * cells + 8 * min(cells, 2e6) * len(dataset.schema.labels)
    return max(1, int(psutil.virtual_memory().total / 2 / one_fit))


def _typical(values: list[Any]) -> Any:
    """One of the values: the median of numbers, or else the commonest."""
    if all(isinstance(value, int | float) for value in values):
        return median_high(values)
    spellings = list(map(repr, values))
    return values[spellings.index(multimode(spellings)[0])]
