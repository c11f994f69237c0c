"""Telling one class from everything else, having seen only that class."""

from typing import Any

import numpy as np

from wenbench.core.errors import UserError
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.spelling import respelled
from wenbench.features.terms import Terms
from wenbench.models.base import FitContext, Labelled
from wenbench.models.classical import ClassicalModel

OTHER = "other"


class OneClassModel(ClassicalModel):
    """With a `target`, even the features are learnt from it alone. Without, each class gets a
    detector, and the one that a row fits best names it.
    """

    def __init__(self, target: str | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        if isinstance(self.features, Terms):
            # Without its unknown terms, an outsider would look like the most ordinary insider.
            self.features.unknown_terms = self.features.vocabulary is None
        self.target = None if target is None else clean_label(target)

    def sides(self, train_labels: list[str], all_labels: list[str]) -> tuple[str, str] | None:
        target = self.target or (train_labels[0] if len(train_labels) == 1 else None)
        if target is None:
            return None
        [target] = respelled([target], train_labels)
        if target not in train_labels:
            raise UserError(
                f"model.target={target} is not a training label. "
                f"Choose from: {', '.join(train_labels[:20])}."
            )
        others = [label for label in all_labels if label != target]
        if len(others) == 1:
            return others[0], target
        return (OTHER if target != OTHER else f"not {OTHER}"), target

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        if self.target is not None:
            inside = np.flatnonzero(train.targets == context.labels.index(self.target))
            train = train.take(inside)
        super().fit(train, valid, context)
