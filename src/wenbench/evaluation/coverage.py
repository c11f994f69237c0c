"""Answering only above a threshold: selective classification (El-Yaniv and Wiener 2010)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

# Probabilities are shown with so many decimals.
DECIMALS = 4
FEWEST_ANSWERS = 30


def reaches(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Which answers are given. A probability counts as it is shown, so 0.9000 reaches 0.9."""
    return probabilities.round(DECIMALS) >= threshold


@dataclass(frozen=True)
class Coverage:
    """What one threshold does to rows whose labels are known."""

    threshold: float
    rows: int
    answered: int
    right: int
    # Of the answered rows. Copies of one text are one piece of evidence.
    distinct: int

    @classmethod
    def at(cls, threshold: float, answers: pd.DataFrame) -> Self:
        """`answers` has the columns label, predicted and confidence, and perhaps group."""
        given = answers[reaches(answers["confidence"].to_numpy(), threshold)]
        distinct = given["group"].nunique() if "group" in given else len(given)
        right = int((given["label"] == given["predicted"]).sum())
        return cls(threshold, len(answers), len(given), right, distinct)

    @property
    def share(self) -> float:
        return self.answered / self.rows

    @property
    def accuracy(self) -> float | None:
        """Of the answers given, unless they are too few to tell."""
        return self.right / self.answered if self.distinct >= FEWEST_ANSWERS else None
