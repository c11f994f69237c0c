"""A fast model that learns from a slow one's answers."""

from typing import Self

import numpy as np

from wenbench.core.errors import UserError
from wenbench.core.storage import State
from wenbench.core.wording import counted
from wenbench.data.dataset import Inputs
from wenbench.models.base import FitContext, Labelled, Model, Reason, ignored_by_parts
from wenbench.models.kinds import check_savable, pack, unpack


class Distilled(Model):
    """`teacher` labels the unlabelled rows, and `student` learns from those and the true labels
    (Buciluă et al. 2006). Only the student is kept.
    """

    needs_unlabelled = True

    def __init__(self, teacher: Model, student: Model) -> None:
        if teacher.target or student.target:
            raise UserError("A detector of one class can't be distilled. Set data.positive=null.")
        self.teacher, self.student = teacher, student
        self.approximate, self.has_margin = student.approximate, student.has_margin

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        for role, model in (("teacher", self.teacher), ("student", self.student)):
            if reason := model.skip_reason(inputs, labels):
                return f"Its {role}: {reason}"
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
                answers = self.teacher.scores(rows).argmax(axis=1)
            context.say(f"The teacher labelled {counted(len(rows), 'row')}.")
            self.student.fit(train.followed_by(rows, answers), valid, learning)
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
