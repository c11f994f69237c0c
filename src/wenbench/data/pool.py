"""The rows of data.unlabelled, less those that would give a split's held-out rows away."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.data.dataset import Dataset, Inputs, Split, blank_rows, concatenate, take
from wenbench.data.duplicates import equal_rows, joined, twin_groups
from wenbench.data.near_copies import near_copy_groups
from wenbench.data.unlabelled import read_for_prediction


@dataclass(frozen=True)
class Pool:
    """`twins` and `alike` number the dataset's rows and then the pool's: copies share the first
    number, and near-copies too share the second.
    """

    inputs: Inputs
    twins: np.ndarray
    alike: np.ndarray

    @classmethod
    def read(cls, dataset: Dataset) -> Self:
        """The file is read as `predict` reads it. Labels in it are ignored."""
        if dataset.spec.unlabelled is None:
            raise UserError("This model learns from unlabelled texts. Set data.unlabelled=FILE.")
        path = str(dataset.spec.unlabelled)
        try:
            batches = [batch.inputs for batch in read_for_prediction(path, dataset.schema)]
        except UserError as error:
            raise UserError(f"data.unlabelled: {error}") from error
        inputs = concatenate([take(dataset.inputs, np.empty(0, int)), *batches])
        inputs = take(inputs, np.flatnonzero(~blank_rows(inputs)))
        if not len(inputs):
            raise UserError(f"data.unlabelled: {path} is empty. Name a file of unlabelled texts.")
        together = concatenate([dataset.inputs, inputs])
        if isinstance(together, pd.DataFrame):
            return cls(inputs, equal_rows(together), equal_rows(together))
        twins = twin_groups(together)
        return cls(inputs, twins, joined(twins, near_copy_groups(together)))

    def for_split(self, split: Split) -> Inputs:
        """Each distinct row that is no training row, and resembles no validation or test row."""
        own = slice(-len(self.inputs), None)
        held_out = np.isin(self.alike[own], self.alike[np.concatenate([split.valid, split.test])])
        labelled = np.isin(self.twins[own], self.twins[split.train])
        repeated = pd.Index(self.twins[own]).duplicated()
        rows = np.flatnonzero(~(held_out | labelled | repeated))
        if not len(rows):
            raise UserError(
                "Every row of data.unlabelled is a copy of a labelled one. Name a file with others."
            )
        return take(self.inputs, rows)
