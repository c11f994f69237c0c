"""Several models whose scores are added, with weights fitted on validation data."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from wenbench.core.errors import UserError, need
from wenbench.core.parallel import Backend
from wenbench.core.storage import State
from wenbench.core.translation import N_
from wenbench.data.dataset import Inputs
from wenbench.evaluation.calibration import fit_temperature
from wenbench.models.base import (
    FitContext,
    Labelled,
    Model,
    Reason,
    ignored_by_parts,
    validation_scores,
)
from wenbench.models.kinds import check_savable, pack, unpack

# The pull towards equal weights, in validation rows' worth of evidence.
_PRIOR_STRENGTH = 5.0


class Ensemble(Model):
    """A weighted sum of the members' calibrated scores: a form of stacking (Wolpert 1992)."""

    def __init__(self, members: Mapping[str, Model]) -> None:
        need(members, "model.members", list(members), "a list of models such as [svm,cnn]")
        self.members = dict(members)
        self.weights = np.ones(len(members))
        self.needs_unlabelled = any(member.needs_unlabelled for member in members.values())

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        for name, member in self.members.items():
            if reason := member.skip_reason(inputs, labels):
                return N_("Its member {name}: {reason_phrase}", name=name, reason_phrase=reason)
        return None

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        parts = {f"model.members.{name}": member for name, member in self.members.items()}
        return ignored_by_parts(parts, inputs, labels)

    def folds_backend(self, device: str) -> Backend | None:
        backends = {member.folds_backend(device) for member in self.members.values()}
        return None if None in backends else "processes" if "processes" in backends else "threads"

    def check_savable(self) -> None:
        for member in self.members.values():
            check_savable(member)

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        known = valid.targets >= 0
        if not known.any() and not context.fixed:
            raise UserError("An ensemble fits its weights on validation data. Raise split.valid.")
        if any(member.target for member in self.members.values()):
            raise UserError(
                "A detector of one class can't join an ensemble. Set data.positive=null."
            )
        answers = []
        with context.parts(self.members) as parts:
            for member, own in zip(self.members.values(), parts, strict=True):
                member.fit(train, valid, own)
                with own.timing("fit"):
                    answers.append(validation_scores(member, valid, own))
        self._weigh([each[known] for each in answers], valid.targets[known], context)
        context.valid_scores = self._added(answers)

    def _weigh(self, answers: list[np.ndarray], targets: np.ndarray, context: FitContext) -> None:
        """Choose the weights from each member's scores [row, label] on rows new to it."""
        if context.fixed:
            shares, temperatures = (
                np.array([context.fixed[f"{name}.{key}"] for name in self.members])
                for key in ("weight", "temperature")
            )
        else:
            with context.timing("fit"):
                scores = np.array(answers, float)
                temperatures = np.array([fit_temperature(each, targets) for each in scores])
                shares = _likeliest_shares(scores / temperatures[:, None, None], targets)
        self.weights = shares / temperatures
        for name, share, temperature in zip(self.members, shares, temperatures, strict=True):
            context.chosen[f"{name}.weight"] = round(float(share), 3)
            context.chosen[f"{name}.temperature"] = float(f"{temperature:.4g}")

    def scores(self, inputs: Inputs) -> np.ndarray:
        return self._added([member.scores(inputs) for member in self.members.values()])

    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        """The members' reasons are on scales of their own, so they take turns, by name."""
        by_member = [
            [[(f"{name}: {term}", amount) for term, amount in row] for row in rows]
            for name, member in self.members.items()
            for rows in [member.explain(inputs, targets, top)]
        ]
        turns = (chain(*zip_longest(*rows)) for rows in zip(*by_member, strict=True))
        return [list(filter(None, reasons))[:top] for reasons in turns]

    def state(self) -> State:
        members = {name: pack(member) for name, member in self.members.items()}
        return {"members": members, "weights": self.weights}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls({name: unpack(member) for name, member in state["members"].items()})
        model.weights = state["weights"]
        return model

    def _added(self, answers: list[np.ndarray]) -> np.ndarray:
        return np.tensordot(self.weights, np.array(answers, float), 1)


def _likeliest_shares(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Non-negative weights under which the summed scores make `targets` likeliest."""
    equal = np.full(len(scores), 1 / len(scores))
    rows = np.arange(len(targets))

    def loss_and_slope(shares: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(np.tensordot(shares, scores, 1), axis=1)
        errors = np.exp(log_probabilities)
        errors[rows, targets] -= 1
        loss = (
            _PRIOR_STRENGTH * ((shares - equal) ** 2).sum() - log_probabilities[rows, targets].sum()
        )
        return loss, np.tensordot(scores, errors, 2) + 2 * _PRIOR_STRENGTH * (shares - equal)

    return minimize(loss_and_slope, equal, jac=True, bounds=[(0, None)] * len(scores)).x
