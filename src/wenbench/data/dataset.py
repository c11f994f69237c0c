"""What reading a corpus gives, and what splitting it gives."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

# Cleaned texts, or a table whose columns are floats (NaN if missing) or strings ("" if missing).
Inputs: TypeAlias = list[str] | pd.DataFrame


def take(inputs: Inputs, rows: np.ndarray) -> Inputs:
    if isinstance(inputs, pd.DataFrame):
        return inputs.iloc[rows].reset_index(drop=True)
    return [inputs[row] for row in rows.tolist()]


@dataclass(frozen=True)
class Split:
    """Row numbers of a dataset."""

    train: np.ndarray
    valid: np.ndarray
    test: np.ndarray
