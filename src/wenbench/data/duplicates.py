"""Finding twins: texts that are equal once cleaned."""

import numpy as np
import pandas as pd


def twin_groups(inputs: list[str] | pd.DataFrame) -> np.ndarray:
    """For each row, a number that only its twins share, counted in order of first appearance."""
    if isinstance(inputs, pd.DataFrame):
        # Two specimens can have the same measurements.
        return np.arange(len(inputs))
    # The tokenizer lower-cases, so case must not hide a twin. Hashes spare a copy of the corpus.
    hashes = np.fromiter((hash(text.encode().lower()) for text in inputs), np.int64, len(inputs))
    return pd.factorize(hashes)[0]


def first_rows(groups: np.ndarray) -> np.ndarray:
    """The first row of each group, for groups numbered in order of first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def conflicting_groups(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The groups whose rows don't all have the same label."""
    return np.unique(groups[labels != labels[first_rows(groups)][groups]])
