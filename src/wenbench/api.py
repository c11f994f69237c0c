"""Training and comparing from Python, with the same configs and code as the command line."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast

import pandas as pd

from wenbench.config.compose import Config, compose_jobs
from wenbench.config.loader import Loader, own_hydra_state
from wenbench.config.overrides import quote_override
from wenbench.core.errors import UserError
from wenbench.data.containers import as_column, as_rows, check_cells
from wenbench.data.dataset import Dataset
from wenbench.data.load import from_memory, load_dataset
from wenbench.data.spec import as_list
from wenbench.inference.classifier import Classifier, Raw
from wenbench.launch.design import FOLDS, SINGLE_RUN, Design
from wenbench.launch.job import run_jobs
from wenbench.reporting.report import leaderboard
from wenbench.training.run import Outcome

log = logging.getLogger(__name__)

Data: TypeAlias = Raw | Path
# A config's name, or names for scikit-learn estimators that take the texts themselves.
Named: TypeAlias = str | Mapping[str, Any]


def train(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    model: Named = "svm",
    overrides: Sequence[str] = (),
) -> Classifier:
    """Train one model, as `train.py` does, but write nothing.

    `data` is texts with their `labels`, a DataFrame, or the path of a corpus. `overrides` are
    written as on the command line, such as "data.label=类别" or "model.C=0.5".
    """
    return cast(Classifier, _run_one("train", data, labels, model, overrides).classifier)


def suspects(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    model: Named = "svm",
    overrides: Sequence[str] = (),
) -> pd.DataFrame:
    """Cross-validate one model, and return the table of suspects.csv: the rows whose label is
    likeliest to be wrong, worst first. Arguments are as in `train`.
    """
    lines = as_list(overrides)
    if not any(line.startswith("split.folds=") for line in lines):
        lines = [*lines, f"split.folds={FOLDS}"]
    found = _run_one("suspects", data, labels, model, lines).suspects
    if found is None:
        raise UserError("suspects() needs folds. Leave split.folds out, or give it a number.")
    return found


def compare(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    models: Sequence[Named] = ("svm", "nb", "weighted_nb"),
    overrides: Sequence[str] = (),
) -> pd.DataFrame:
    """Train `models` on the same folds or split, and return the leaderboard.

    Arguments are as in `train`, and an override may list values to sweep, such as "seed=0,1,2". A
    model that fails is listed with its `status` and `reason`, unless all fail. `.attrs` has the
    "verdict" in words, and records of accuracy against "coverage".
    """
    configs = _configs(data, as_list(models), overrides)
    outcomes, errors = [], []
    for outcome in run_jobs(configs, _reader(data, labels), Design.of_sweep(configs)):
        # The models themselves are large, and are let go.
        outcomes.append((outcome.result, outcome.predictions))
        if outcome.error and outcome.result["status"] == "failed":
            log.warning("%s failed: %s", outcome.result["model"], outcome.result["reason"])
            errors.append(outcome.error)
    if len(errors) == len(outcomes):
        raise errors[0]
    return leaderboard(outcomes)


def _run_one(
    caller: str, data: Data, labels: Iterable[Any] | None, model: Named, overrides: Sequence[str]
) -> Outcome:
    config, *others = _configs(data, [model], overrides)
    if others:
        raise UserError(f"{caller}() takes one value for each setting. Use compare() for several.")
    (outcome,) = run_jobs([config], _reader(data, labels), SINGLE_RUN)
    if outcome.error:
        raise outcome.error
    return outcome


def _configs(data: Data, models: Sequence[Named], overrides: Sequence[str]) -> list[Config]:
    if not models or not all(isinstance(model, str | Mapping) for model in models):
        raise UserError('Give models by name, as in ["svm", {"mine": pipeline}].')
    names = [model for model in models if isinstance(model, str)]
    own = [pair for model in models if isinstance(model, Mapping) for pair in model.items()]
    if len({*names, *dict(own)}) < len(set(names)) + len(own):
        raise UserError("Two of the models have the same name. Give each its own.")
    # A config that has no settings lends its data and split to the user's estimators.
    choices = ",".join(dict.fromkeys([*names, *["majority"] * bool(own)]))
    source = [f"data.path={data}"] if isinstance(data, str | Path) else []
    lines = [quote_override(line) for line in [*source, f"model={choices}", *as_list(overrides)]]
    if not any(line.startswith("data=") for line in lines):
        lines.insert(0, "data=custom")
    with own_hydra_state():
        configs = compose_jobs(Loader(), lines)
    lenders = [config for config in configs if config.model_name == "majority"]
    if own and "majority" not in names:
        configs = [config for config in configs if config.model_name != "majority"]
    return configs + [each.with_estimator(str(name), one) for name, one in own for each in lenders]


def _reader(data: Data, labels: Iterable[Any] | None) -> Callable[[Config], Dataset]:
    if isinstance(data, str | Path):
        if labels is not None:
            raise UserError(
                "A path brings its own labels. To give labels, give a list of texts too."
            )
        return lambda config: load_dataset(config.data, config.split)
    rows, column = as_rows(data), None if labels is None else as_column(labels, "labels")

    def read(config: Config) -> Dataset:
        dataset = from_memory(rows, column, config.data, config.split)
        if isinstance(rows, pd.DataFrame):
            check_cells(rows, dataset.schema)
        return dataset

    return read
