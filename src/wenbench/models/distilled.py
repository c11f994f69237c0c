"""A fast model that learns from a slow one's answers."""

from typing import Self

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError, need
from wenbench.core.storage import State
from wenbench.core.translation import N_
from wenbench.core.wording import counted
from wenbench.data.dataset import Inputs, take
from wenbench.models.base import FitContext, Labelled, Model, Reason, ignored_by_parts
from wenbench.models.kinds import check_savable, pack, unpack


class Distilled(Model):
    """`teacher` labels the unlabelled rows, and `student` learns from those and the true labels
    (Buciluă et al. 2006). Only the student is saved.

    Of each class's rows, it learns from the share `keep` that the teacher is surest of.
    """

    needs_unlabelled = True

    def __init__(self, teacher: Model, student: Model, keep: float = 1.0) -> None:
        share = isinstance(keep, int | float) and 0 < keep <= 1
        need(share, "model.keep", keep, "a share above 0, up to 1")
        if teacher.target or student.target:
            raise UserError("A detector of one class can't be distilled. Set data.positive=null.")
        self.teacher, self.student, self.keep = teacher, student, keep
        self.approximate, self.has_margin = student.approximate, student.has_margin

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        for role, model in ((N_("teacher"), self.teacher), (N_("student"), self.student)):
            if reason := model.skip_reason(inputs, labels):
                return N_(
                    "Its {role_phrase}: {reason_phrase}", role_phrase=role, reason_phrase=reason
                )
        return None

    def check_savable(self) -> None:
        check_savable(self.student)

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        parts = {"model.teacher": self.teacher, "model.student": self.student}
        return ignored_by_parts(parts, inputs, labels)

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        rows = context.unlabelled
        with context.parts(["teacher", "student"]) as (teaching, learning):
            self.teacher.fit(train, valid, teaching)
            with teaching.timing("fit"):
                scores = self.teacher.scores(rows)
            context.say(f"The teacher labelled {counted(len(rows), 'row')}.")
            sure = _surest(scores, self.keep)
            taught = train.followed_by(take(rows, sure), scores[sure].argmax(axis=1))
            self.student.fit(taught, valid, learning)
        context.chosen["unlabelled_rows"] = len(rows)
        context.valid_scores = learning.valid_scores

    def scores(self, inputs: Inputs) -> np.ndarray:
        return self.student.scores(inputs)

    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        return self.student.explain(inputs, targets, top)

    def top_terms(self, top: int) -> list[list[Reason]]:
        return self.student.top_terms(top)

    def state(self) -> State:
        return {"student": pack(self.student)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        student = unpack(state["student"])
        return cls(student, student)


def _surest(scores: np.ndarray, share: float) -> np.ndarray:
    """The rows with the widest margins, class by class so that no hard class is crowded out."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    ranks = pd.Series(first - second).groupby(scores.argmax(axis=1)).rank(method="max", pct=True)
    return np.flatnonzero(ranks > 1 - share)
