"""Training and comparing from Python, with the same configs and code as the command line."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from wenbench import experiment
from wenbench.classifier import Classifier, Raw, texts_or_table
from wenbench.cli.config import Config, build_job, check_runnable, compose_jobs
from wenbench.cli.loader import Loader
from wenbench.cli.overrides import quote_override
from wenbench.core.errors import Unsuited, UserError
from wenbench.core.progress import track
from wenbench.data.dataset import Dataset
from wenbench.data.load import from_memory, load_dataset
from wenbench.data.spec import as_list
from wenbench.reporting.compare import leaderboard
from wenbench.results import Result

Data: TypeAlias = Raw | Path


def train(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    model: str = "svm",
    overrides: Sequence[str] = (),
) -> Classifier:
    """Train one model, as `train.py` does, but write nothing.

    `data` is texts with their `labels`, a DataFrame, or the path of a corpus. `overrides` are
    written as on the command line, such as "data.label=类别" or "model.C=0.5".
    """
    config, *others = _configs(data, [f"model={model}", *as_list(overrides)])
    if others:
        raise UserError("train() takes one value for each setting. Use compare() for several.")
    return experiment.run(build_job(config), _dataset(data, labels, config)).classifier


def compare(
    data: Data,
    labels: Iterable[Any] | None = None,
    *,
    models: Sequence[str] = ("svm", "nb", "weighted_nb"),
    overrides: Sequence[str] = (),
) -> pd.DataFrame:
    """Train `models` on the same split and return the leaderboard. Arguments are as in `train`,
    and an override may list values to sweep, such as "seed=0,1,2".
    """
    labels = None if labels is None else list(labels)
    configs = _configs(data, [f"model={','.join(as_list(models))}", *as_list(overrides)])
    datasets: dict[str, Dataset] = {}
    results: list[Result] = []
    predictions: list[pd.DataFrame | None] = []
    for config in track(configs, "Models", len(configs)):
        if (key := repr(config.data)) not in datasets:
            datasets[key] = _dataset(data, labels, config)
        try:
            outcome = experiment.run(build_job(config), datasets[key])
            results.append(outcome.result)
            predictions.append(outcome.predictions)
        except Unsuited as reason:
            skipped = Result(
                status="skipped", model=config.model_name, provenance={}, reason=str(reason)
            )
            results.append(skipped)
            predictions.append(None)
    return leaderboard(results, predictions)


def _configs(data: Data, overrides: list[str]) -> list[Config]:
    """Each distinct job, checked before any of them runs."""
    source = [f"data.path={data}"] if isinstance(data, str | Path) else []
    lines = [quote_override(line) for line in [*source, *overrides]]
    if not any(line.startswith("data=") for line in lines):
        lines.insert(0, "data=custom")
    configs = list({repr(job.essentials): job for job in compose_jobs(Loader(), lines)}.values())
    for config in configs:
        check_runnable(config)
    return configs


def _dataset(data: Data, labels: Iterable[Any] | None, config: Config) -> Dataset:
    if not isinstance(data, str | Path):
        return from_memory(texts_or_table(data), labels, config.data)
    if labels is not None:
        raise UserError("A path brings its own labels. To give labels, give a list of texts too.")
    return load_dataset(config.data)
