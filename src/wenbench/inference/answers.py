"""A classifier's answers, laid out for people."""

import numpy as np
import pandas as pd

from wenbench.data.dataset import Inputs
from wenbench.inference.classifier import Classifier

REASONS_SHOWN = 8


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
