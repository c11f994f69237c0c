"""One run: split, fit, score, save."""

import hashlib
import logging
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from numpy.random import SeedSequence

from wenbench.core import storage
from wenbench.core.csv_files import write_csv
from wenbench.data.dataset import Dataset, Inputs, take
from wenbench.data.pool import Pool
from wenbench.data.spec import SplitSpec
from wenbench.data.splits import Splits, make_splits
from wenbench.evaluation.metrics import scalars, warning_flags
from wenbench.inference.classifier import Classifier
from wenbench.inference.novelty import Novelty
from wenbench.models.base import FitContext, Model
from wenbench.reporting.tensorboard import Board
from wenbench.results import (
    CHECKPOINTS_FOLDER,
    MODEL_FOLDER,
    STAGES,
    SUSPECTS_FILE,
    DataSummary,
    Provenance,
    Result,
    write_predictions,
    write_result,
)
from wenbench.training.fitting import (
    HeldOutAnswers,
    Parts,
    define_task,
    fit,
    held_out_answers,
)
from wenbench.training.folds import cross_validate, fold_seeds, shared
from wenbench.training.review import write_review
from wenbench.training.suspects import rank_suspects

log = logging.getLogger(__name__)

_TOP_TERMS = 15
_CHARACTERS_SHOWN = 300


@dataclass(frozen=True)
class Job:
    name: str
    make_model: Callable[[], Model]
    split: SplitSpec
    seed: int
    device: str
    provenance: Provenance
    # Also write the ranking of all rows and the features' weights.
    review: bool = False
    design_reason: str | None = None


@dataclass(frozen=True)
class Outcome:
    """A job that failed or was skipped has an `error` in place of predictions and a classifier."""

    result: Result
    predictions: pd.DataFrame | None = None
    classifier: Classifier | None = None
    error: Exception | None = None
    suspects: pd.DataFrame | None = None  # with folds only


def run(job: Job, dataset: Dataset, folder: Path | None = None) -> Outcome:
    """Without a `folder`, nothing is written."""
    splits = make_splits(dataset, job.split, job.seed)
    for note in dataset.notes + splits.notes:
        log.info("%s", note)
    design = f"{len(splits.folds)}-fold cross-validation" if splits.final else "one split"
    reason = f", since {job.design_reason} (split.folds=auto)" if job.design_reason else ""
    log.info("Design for %s: %s%s.", dataset.name, design, reason)
    curves: dict[str, list[Any]] = defaultdict(list)
    with ExitStack() as stack:
        board = folder and stack.enter_context(closing(Board(folder, f"{job.name}-{dataset.name}")))

        def record(name: str, step: int, value: float) -> None:
            curves[name].append([step, value])
            if board:
                board.scalar(name, step, value)

        saved_split, model = splits.final or splits.folds[0], job.make_model()
        task = define_task(model, dataset, saved_split.train)
        pool = Pool.read(dataset) if model.needs_unlabelled else None
        # Named after the job, so that no other job in this folder takes its folds.
        checkpoints = folder and folder / CHECKPOINTS_FOLDER / job.provenance["job_key"][:8]
        context = FitContext(
            task.labels, _fit_seed(job, dataset), job.device, checkpoints, record, log.info
        )
        if splits.final:
            inputs = shared(dataset.inputs)
            validated = cross_validate(job.make_model, dataset, inputs, splits.folds, context, pool)
            context = replace(context, fixed=validated.fixed, record=lambda *point: None)
            fitted = fit(model, Parts.of(dataset, inputs, saved_split, task, pool), task, context)
            classifier = Classifier(model, task, dataset.schema, validated.temperature)
            folds = validated.answers
        else:
            parts = Parts.of(dataset, dataset.inputs, saved_split, task, pool)
            fitted = fit(model, parts, task, context)
            classifier = Classifier(model, task, dataset.schema, fitted.temperature)
            folds = [held_out_answers(classifier, fitted, dataset, saved_split)]

        novelty = Novelty.learn(take(dataset.inputs, saved_split.train))
        classifier = replace(classifier, novelty=novelty)
        predictions = _predictions(dataset, folds)
        suspects = rank_suspects(predictions, validated.label_scores) if splits.final else None
        result = _result(job, dataset, splits, classifier, context, folds, predictions)
        result["curves"] = dict(curves)
        result["ignored"] = [key for key in fitted.ignored if all(key in f.ignored for f in folds)]
        if folder and board:
            classifier.save(folder / MODEL_FOLDER)
            result["model_bytes"] = storage.size_in_bytes(folder / MODEL_FOLDER)
            write_predictions(folder, predictions)
            if suspects is not None:
                write_csv(folder / SUSPECTS_FILE, suspects)
                log.info("Labels to check, worst first: %s", folder / SUSPECTS_FILE)
            if job.review:
                write_review(folder, classifier, dataset, saved_split, predictions)
            board.finish(result, predictions)
    if folder:
        result["provenance"]["finished"] = datetime.now(UTC).isoformat(timespec="microseconds")
        write_result(folder, result)
        shutil.rmtree(folder / CHECKPOINTS_FOLDER, ignore_errors=True)
    return Outcome(result, predictions, classifier, suspects=suspects)


def _predictions(dataset: Dataset, folds: list[HeldOutAnswers]) -> pd.DataFrame:
    answers = pd.concat(fold.test.assign(fold=number) for number, fold in enumerate(folds))
    answers = answers.sort_values("row", ignore_index=True)
    inputs = take(dataset.inputs, answers["row"].to_numpy())
    answers = answers.assign(
        place=[dataset.places[row] for row in answers["row"].tolist()],
        group=pd.factorize(dataset.groups[answers["row"]])[0],
        text=[text[:_CHARACTERS_SHOWN] for text in _as_text(inputs)],
    ).round({"confidence": 6, "margin": 6})
    first = ["row", "place", "fold", "group", "text", "label"]
    if dataset.ids is not None:
        # Last, so that the other columns keep their places.
        answers["id"] = dataset.ids[answers["row"]]
    return answers[first + [name for name in answers if name not in first]]


def _as_text(inputs: Inputs) -> list[str]:
    if isinstance(inputs, list):
        return inputs
    return [
        ", ".join(f"{name}={f'{v:.6g}' if isinstance(v, float) else v}" for name, v in row.items())
        for row in inputs.to_dict("records")
    ]


def _result(
    job: Job,
    dataset: Dataset,
    splits: Splits,
    classifier: Classifier,
    context: FitContext,
    folds: list[HeldOutAnswers],
    test: pd.DataFrame,
) -> Result:
    task, texts = classifier.task, dataset.inputs
    calibrated = all(fold.calibrated for fold in folds)
    metrics = {
        "valid": task.metrics(pd.concat(fold.valid for fold in folds), calibrated),
        "test": task.metrics(test, calibrated),
    }
    majority = sum(fold.majority_hits for fold in folds) / len(test)
    top_terms = classifier.model.top_terms(_TOP_TERMS)
    return Result(
        status="ok",
        model=job.name,
        seed=job.seed,
        device=context.device,
        approximate=classifier.model.approximate,
        flags=warning_flags(metrics["test"], majority) if test["label"].nunique() > 1 else [],
        chosen=context.chosen,
        data=DataSummary(
            name=dataset.name,
            kind="table" if dataset.schema.is_table else "text",
            n_train=round(fmean(len(split.train) for split in splits.folds)),
            n_valid=round(fmean(len(split.valid) for split in splits.folds)),
            n_test=len(test),
            labels=task.labels,
            class_sizes=dict(sorted(Counter(dataset.labels).items())),
            mean_length=fmean(map(len, texts)) if isinstance(texts, list) else None,
            fingerprint=dataset.fingerprint,
            test_fingerprint=_test_fingerprint(dataset, test),
            audit=splits.audit,
            notes=dataset.notes + splits.notes,
            giveaways=dataset.giveaways,
        ),
        split=_design(job, splits, context.seed),
        metrics=metrics,
        folds=[scalars(task.metrics(fold.test, calibrated)) for fold in folds if splits.final],
        seconds={stage: fmean(fold.seconds[stage] for fold in folds) for stage in STAGES},
        top_terms=dict(zip(task.labels, top_terms, strict=False)),
        provenance=job.provenance,
    )


def _fit_seed(job: Job, dataset: Dataset) -> int:
    """Another split or draw gets another seed, or one seed's luck would count in them all."""
    repeat = [job.split.seed, dataset.spec.draw]
    return int(SeedSequence([job.seed, *repeat]).generate_state(1)[0]) if any(repeat) else job.seed


def _design(job: Job, splits: Splits, seed: int) -> dict[str, Any]:
    design = {"seed": job.split.seed, "folds": job.split.folds, "train_size": job.split.train_size}
    if not splits.final:
        return design
    return design | {"seed_per_fold": True, "fit_seeds": fold_seeds(seed, len(splits.folds))}


def _test_fingerprint(dataset: Dataset, test: pd.DataFrame) -> str:
    inputs = take(dataset.inputs, test["row"].to_numpy())
    scored = replace(dataset, inputs=inputs, labels=test["label"].to_numpy(object), given=None)
    folds = test["fold"].to_numpy("<i8").tobytes()
    return hashlib.sha256(scored.fingerprint.encode() + folds).hexdigest()[:16]
