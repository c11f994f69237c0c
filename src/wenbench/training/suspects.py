"""The rows whose label is likeliest to be wrong, from out-of-fold scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wenbench.evaluation.calibration import probabilities

# A wrong label among its neighbours lifts one rival's score for a row, while a row whose own label
# is wrong scores low beside all the rivals. Softer probabilities tell the two apart better.
_SOFTENING = 2
_COLUMNS = ("id", "place", "text", "label", "predicted", "confidence", "label_score")


@dataclass(frozen=True)
class Disputed:
    """The rows of one fold whose answer is not their label. `scores` is [row, label]."""

    rows: np.ndarray
    scores: np.ndarray
    targets: np.ndarray

    @classmethod
    def among(cls, rows: np.ndarray, scores: np.ndarray, targets: np.ndarray) -> Self:
        wrong = scores.argmax(axis=1) != targets
        return cls(rows[wrong], scores[wrong], targets[wrong])

    def label_scores(self, temperature: float) -> pd.Series:
        """By row, the self-confidence of Northcutt et al. (2021): the probability of its label.

        A label that training lacked, as a mistyped one, scores as low as any.
        """
        targets = np.where(self.targets >= 0, self.targets, self.scores.argmin(axis=1))
        softened = probabilities(self.scores, _SOFTENING * temperature)
        return pd.Series(softened[np.arange(len(targets)), targets], self.rows)


def rank_suspects(predictions: pd.DataFrame, label_scores: pd.Series) -> pd.DataFrame:
    """The table of suspects.csv, worst first."""
    table = predictions.join(label_scores.rename("label_score"), on="row", how="inner")
    table = table.sort_values(["label_score", "row"], ignore_index=True).round({"label_score": 6})
    return table[[name for name in _COLUMNS if name in table]]
