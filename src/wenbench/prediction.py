"""Finding a saved model, and laying its answers out for people."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from wenbench.classifier import Classifier
from wenbench.core import storage
from wenbench.core.errors import UserError
from wenbench.data.dataset import Inputs
from wenbench.results import MODEL_FOLDER, RESULT_FILE, read_result

log = logging.getLogger(__name__)

REASONS_SHOWN = 8


def load(path: str | Path) -> Classifier:
    """Open a model folder, a run folder, or the run of a sweep that is best on validation."""
    folder = Path(path).expanduser()
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give a run's folder, such as outputs/NAME.")
    if any((folder / name).exists() for name in storage.FILES):
        return Classifier.load(folder)
    if (folder / MODEL_FOLDER).is_dir():
        return Classifier.load(folder / MODEL_FOLDER)
    if (folder / RESULT_FILE).exists():
        cause = read_result(folder).get("reason") or f"its {MODEL_FOLDER} folder is gone"
        raise UserError(f"The run in {folder} has no model: {cause}")
    from wenbench.reporting.runs import best_on_validation

    best = best_on_validation(folder)
    log.info("Best on validation: %s", best)
    return Classifier.load(best / MODEL_FOLDER)


def prediction_table(
    classifier: Classifier, inputs: Inputs, scores: np.ndarray, top: int, explain: bool
) -> pd.DataFrame:
    """The label and its score, then each runner-up and its score, and perhaps the reasons."""
    kind = "probability" if classifier.calibrated else "distance"
    labels, confidences = np.array(classifier.labels, dtype=object), classifier.confidences(scores)
    ranked = np.argsort(-scores, axis=1, kind="stable")[:, :top]
    columns: dict[str, object] = {}
    for rank, targets in enumerate(ranked.T, 1):
        suffix = f"_{rank}" if rank > 1 else ""
        columns[f"predicted{suffix}"] = labels[targets]
        columns[f"{kind}{suffix}"] = confidences[np.arange(len(targets)), targets].round(4)
    if worth := classifier.task.worth:
        columns["predicted_score"] = pd.Series(labels[ranked[:, 0]]).map(worth).astype(float)
    if explain:
        columns["explanation"] = [
            "; ".join(f"{term} {amount:+.3g}" for term, amount in reasons)
            for reasons in classifier.model.explain(inputs, ranked[:, 0], REASONS_SHOWN)
        ]
    return pd.DataFrame(columns)
