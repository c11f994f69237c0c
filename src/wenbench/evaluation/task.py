"""What a model is asked to tell apart, and how its answers are scored."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from wenbench.evaluation.calibration import calibration_error
from wenbench.evaluation.metrics import Metrics, score

_NEGATIVE = re.compile(
    r"(?i)-|−|[不非未无没否负差坏阴贬假]|消极|反面|反对|其[他它]|neg|bad|false|other|un|0$|(no|not|non)(\b|_)"
)


def default_positive(labels: list[str]) -> str | None:
    """Of two labels the later, unless only that one reads as a no, as -1, 负面 and 差评 do."""
    if len(labels) != 2:
        return None
    return max(labels, key=lambda label: (not _NEGATIVE.match(label), label))


@dataclass(frozen=True)
class Task:
    """What the labels mean."""

    labels: list[str]
    # The label whose recall is the sensitivity.
    positive: str | None = None
    # For a one-class model: what every label but `positive` is called.
    outside: str | None = None
    # A number for each label, where the labels are grades.
    worth: dict[str, float] = field(default_factory=dict)

    def truth(self, labels: np.ndarray) -> np.ndarray:
        """`labels` as this model would name them."""
        if self.outside is None:
            return labels
        return np.where(labels == self.positive, labels, self.outside)

    def targets(self, labels: np.ndarray) -> np.ndarray:
        """Positions in `self.labels`, and -1 for a label that training lacks."""
        numbers, distinct = pd.factorize(self.truth(labels))
        return pd.Index(self.labels).get_indexer(pd.Index(distinct))[numbers]

    def metrics(self, answers: pd.DataFrame, calibrated: bool) -> Metrics:
        """Score a table with the columns of `Classifier.answers` and a `label` column."""
        true, predicted = answers["label"].to_numpy(object), answers["predicted"].to_numpy(object)
        margins = answers["margin"].to_numpy() if "margin" in answers else None
        metrics = score(true, predicted, self.labels, self.positive, margins)
        if metrics and calibrated:
            confidence = answers["confidence"].to_numpy()
            metrics["calibration_error"] = calibration_error(confidence, true == predicted)
        if metrics and self.worth:
            errors = answers["label"].map(self.worth) - answers["predicted"].map(self.worth)
            metrics["score_mae"] = float(errors.abs().mean())
        return metrics
