"""Answering only above a threshold: selective classification (El-Yaniv and Wiener 2010)."""

import numpy as np

# Probabilities are shown with so many decimals.
DECIMALS = 4


def reaches(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Which answers are given. A probability counts as it is shown, so 0.9000 reaches 0.9."""
    return probabilities.round(DECIMALS) >= threshold
