"""An SVM on terms beside a classifier of a frozen encoder's vectors."""

from typing import Any, Self

import numpy as np

from wenbench.core.errors import Unsuited, need
from wenbench.core.storage import State
from wenbench.core.translation import N_
from wenbench.data.dataset import Inputs
from wenbench.features.stage import Features, PretrainedEncoder
from wenbench.models.base import FitContext, Labelled, Reason, ignored_by_parts
from wenbench.models.classical import ClassicalModel
from wenbench.models.ensemble import Ensemble

_FOLDS = 5
# So many out-of-fold scores settle two weights, so a large corpus is spared the other folds.
_ENOUGH_ROWS = 1000


class SvmBert(Ensemble):
    """`terms` and `head` on `features`, weighted by their out-of-fold scores on the training rows,
    since a small corpus has too few validation rows to choose by. `settings` are the head's.

    With `class_names`, each class's name is one more example of it.
    """

    def __init__(
        self, terms: Any, features: Any, head: Any, class_names: bool = True, **settings: Any
    ) -> None:
        classical = isinstance(terms, ClassicalModel)
        need(classical, "model.terms", type(terms).__name__, "a classical model, such as svm")
        if not (isinstance(features, Features) and isinstance(features, PretrainedEncoder)):
            raise Unsuited("svm_bert needs an encoder's vectors. Use features=embeddings.")
        self._sides = {"terms": terms, "encoder": ClassicalModel(head, features, **settings)}
        super().__init__(self._sides)
        self.class_names = class_names

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        return (
            None if isinstance(inputs, list) else N_("svm_bert reads texts, and this is a table.")
        )

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        parts = {"model.terms": self._sides["terms"], "model": self._sides["encoder"]}
        return ignored_by_parts(parts, inputs, labels)

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        folds = [] if context.fixed else _inner_folds(train, context.seed)
        if self.class_names:
            train = train.followed_by(context.labels, np.arange(len(context.labels)))
        scores = []
        with context.parts(self._sides) as parts:
            for side, own in zip(self._sides.values(), parts, strict=True):
                scores.append(side.fit_with_folds(train, valid, own, folds))
        held_out = np.concatenate([np.empty(0, int), *folds])
        self._weigh(scores, train.targets[held_out], context)

    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        return self.members["terms"].explain(inputs, targets, top)

    def top_terms(self, top: int) -> list[list[Reason]]:
        return self.members["terms"].top_terms(top)

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls.__new__(cls)
        vars(model).update(vars(Ensemble.from_state(state)))
        return model


def _inner_folds(train: Labelled, seed: int) -> list[np.ndarray]:
    folds = train.folds(_FOLDS, seed)
    return folds[: 1 + int(np.searchsorted(np.cumsum(list(map(len, folds))), _ENOUGH_ROWS))]
