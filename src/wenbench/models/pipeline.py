"""A user's scikit-learn estimator that takes the texts themselves, such as a Pipeline."""

from copy import deepcopy
from functools import partial
from inspect import ismethod
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from wenbench.core.storage import State
from wenbench.data.dataset import Inputs
from wenbench.models.base import FitContext, Labelled, Model
from wenbench.models.estimators.stock import check_classifier
from wenbench.models.heads.stock import StockHead


class PipelineModel(Model):
    """Fits a clone of `estimator` on the cleaned texts, or the table, and the labels' names."""

    def __init__(self, estimator: Any) -> None:
        check_classifier(estimator)
        self.estimator = estimator

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        context.use_device("cpu")
        fresh, labels = _cloned(self.estimator), np.array(context.labels)
        unseeded = [key for key, value in fresh.get_params().items() if value is None]
        fresh.set_params(**{key: context.seed for key in unseeded if key.endswith("random_state")})
        with context.timing("fit"):
            fresh.fit(train.inputs, labels[train.targets])
        self.head = StockHead(fresh, labels, ask_predict=True)

    def scores(self, inputs: Inputs) -> np.ndarray:
        fitted = self.head.estimator
        if type(fitted) is not Pipeline or len(fitted) == 1 or not len(inputs):
            return self.head.scores(inputs)
        # The head asks twice, and the texts should be vectorised once.
        last = StockHead(fitted[-1], self.head.classes, ask_predict=True)
        return last.scores(fitted[:-1].transform(inputs))

    def state(self) -> State:
        return self.head.state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        head = StockHead.from_skops(state)
        model = cls(head.estimator)
        model.head = head
        return model


class _Shared(partial):
    """A callable that copies of an estimator share."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _cloned(estimator: Any) -> Any:
    """`clone` alone would copy the object behind a method such as `jieba.lcut`, and its lock."""
    values = estimator.get_params().values()
    shared = {id(each): _Shared(each) for each in values if ismethod(each) or type(each) is partial}
    return clone(deepcopy(estimator, shared))
