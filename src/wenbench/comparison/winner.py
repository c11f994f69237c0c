"""The saved model that a folder stands for: its own, or the best of a sweep."""

import logging
from collections.abc import Sequence
from pathlib import Path

from wenbench.comparison.runs import Problem, asked_metric, find_runs, finished_result
from wenbench.core import storage
from wenbench.core.errors import UserError
from wenbench.inference.classifier import Classifier
from wenbench.results import MODEL_FOLDER, RESULT_FILE, read_result, validation_score

log = logging.getLogger(__name__)


def load(path: str | Path, trust: Sequence[str] = ()) -> Classifier:
    """Open a model folder, a run folder, or the run of a sweep that is best on validation.

    `trust` names the modules of your own that the model may import.
    """
    return Classifier.load(_model_folder(Path(path).expanduser()), trust)


def _model_folder(folder: Path) -> Path:
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give a run's folder, such as outputs/NAME.")
    if any((folder / name).exists() for name in storage.FILES):
        return folder
    if (folder / MODEL_FOLDER).is_dir():
        return folder / MODEL_FOLDER
    if (folder / RESULT_FILE).exists():
        cause = read_result(folder).get("reason") or f"its {MODEL_FOLDER} folder is gone"
        raise UserError(f"The run in {folder} has no model: {cause}")
    best = best_on_validation(folder)
    log.info("Best on validation: %s", best)
    return best / MODEL_FOLDER


def best_on_validation(folder: Path) -> Path:
    """The run in a sweep that scored best on validation."""
    finished = {
        run: result
        for run in find_runs([folder])
        if not isinstance(result := finished_result(run), Problem)
    }
    if not finished:
        raise UserError(f"No run in {folder} has finished. Train a model first.")
    tasks = {(each["data"]["name"], *each["data"]["labels"]) for each in finished.values()}
    if len(tasks) > 1:
        raise UserError(
            f"The runs in {folder} were trained on different data, so none is the best.\n"
            f"Name one run's folder, such as {next(iter(finished))}"
        )
    metric = asked_metric(finished.values())
    scores = {run: validation_score(result, metric) for run, result in finished.items()}
    if len(scores) > 1 and set(scores.values()) == {None}:
        raise UserError(f"The runs in {folder} have no validation scores. Name one run's folder.")
    return max(scores, key=lambda run: scores[run] or 0)
