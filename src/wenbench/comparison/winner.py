"""The saved model that a folder stands for: its own, or the best of a sweep."""

import logging
from collections.abc import Sequence
from pathlib import Path

from wenbench.comparison.designs import by_model, comparable_groups, edited, main_group, same_source
from wenbench.comparison.entries import Entry, group_runs
from wenbench.comparison.runs import Run, last_asked, load_runs
from wenbench.comparison.superseded import current_runs
from wenbench.core import storage
from wenbench.core.errors import UserError
from wenbench.inference.classifier import Classifier
from wenbench.results import MODEL_FOLDER, RESULT_FILE, read_result

log = logging.getLogger(__name__)


def load(path: str | Path, trust: Sequence[str] = ()) -> Classifier:
    """Open a model folder, a run folder, or a sweep's best-ranked model at its lowest seed.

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
    best = best_run(folder)
    assert best.folder
    # A script has no log on show, and must learn which model it got all the same.
    level = logging.INFO if log.isEnabledFor(logging.INFO) else logging.WARNING
    log.log(level, "Using %s, the best-ranked model: %s", best.result["model"], best.folder)
    return best.folder / MODEL_FOLDER


def best_run(folder: Path) -> Run:
    """The run with the lowest seed of the entry that a sweep's leaderboard ranks first."""
    runs, _ = current_runs(load_runs([folder])[0])
    if not runs:
        raise UserError(f"No run in {folder} has finished. Train a model first.")
    groups = comparable_groups(group_runs(runs)[0])
    main = groups[main_group(groups)]
    if any(_another_task(group[0], main[0]) for group in groups):
        raise UserError(
            f"The runs in {folder} were trained on different data, so none is the best.\n"
            f"Name one run's folder, such as {runs[0].folder}"
        )
    return by_model(main, last_asked(runs, "rank_by", "accuracy"))[0][0].runs[0]


def _another_task(first: Entry, second: Entry) -> bool:
    labels = [entry.runs[0].result["data"]["labels"] for entry in (first, second)]
    return not same_source(first, second) or (labels[0] != labels[1] and not edited(first, second))
