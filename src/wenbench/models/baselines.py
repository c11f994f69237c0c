"""Models that learn next to nothing, for the others to beat."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError, need
from wenbench.core.storage import State
from wenbench.core.translation import N_
from wenbench.data.dataset import Inputs
from wenbench.models.base import FitContext, Labelled, Model


class Majority(Model):
    """Always answers the commonest training label."""

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        return {"device"}

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        context.use_device("cpu")
        self.log_shares = np.log(np.bincount(train.targets) / len(train.targets))

    def scores(self, inputs: Inputs) -> np.ndarray:
        return np.tile(self.log_shares, (len(inputs), 1))

    def state(self) -> State:
        return {"log_shares": self.log_shares}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls()
        model.log_shares = state["log_shares"]
        return model


class WeightedSum(Model):
    """A committee's rule: rank a table's rows by a weighted mean of their numeric columns, and
    accept the same share as in training. Without `weights`, the columns count equally.
    """

    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        numbers = isinstance(weights, Mapping) and all(
            isinstance(weight, int | float) for weight in weights.values()
        )
        need(weights is None or numbers, "model.weights", weights, "a number for each column")
        self.weights = {str(name): float(weight) for name, weight in (weights or {}).items()}

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        if isinstance(inputs, list) or inputs.select_dtypes("number").empty or len(labels) != 2:
            return N_("A weighted sum needs two classes and a table of numbers or grades.")
        return None

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        return {"device"}

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        context.use_device("cpu")
        table = pd.DataFrame(train.inputs)
        numeric = list(table.select_dtypes("number"))
        if unknown := sorted(set(self.weights) - set(numeric)):
            raise UserError(
                f"model.weights names {unknown[0]}, but the numeric columns are "
                f"{', '.join(map(str, numeric))}."
            )
        self.weights = self.weights or dict.fromkeys(map(str, numeric), 1.0)
        self.means = table[list(self.weights)].mean().fillna(0).to_numpy()
        sums = self._sums(table)
        self.higher = int(sums[train.targets == 1].mean() >= sums[train.targets == 0].mean())
        self.threshold = float(np.quantile(sums, np.mean(train.targets != self.higher)))
        context.chosen["threshold"] = self.threshold

    def scores(self, inputs: Inputs) -> np.ndarray:
        lead = (self._sums(inputs) - self.threshold) / 2
        return np.column_stack([-lead, lead] if self.higher else [lead, -lead])

    def state(self) -> State:
        return {key: getattr(self, key) for key in ("weights", "means", "higher", "threshold")}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(state["weights"])
        model.means, model.higher = state["means"], state["higher"]
        model.threshold = state["threshold"]
        return model

    def _sums(self, inputs: Inputs) -> np.ndarray:
        values = pd.DataFrame(inputs)[list(self.weights)].to_numpy(float)
        weights = np.array(list(self.weights.values()))
        return np.where(np.isnan(values), self.means, values) @ weights / (abs(weights).sum() or 1)
