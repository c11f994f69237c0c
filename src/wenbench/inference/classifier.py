"""A trained model with all that it needs to classify raw input: cleaning, labels, calibration."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from wenbench.core import storage
from wenbench.core.busy import sharing_cores
from wenbench.core.errors import UserError, need, need_whole
from wenbench.core.own_code import trusting
from wenbench.data.cells.cleaning import cell_text
from wenbench.data.columns.schema import Schema
from wenbench.data.containers import as_column, as_rows, check_cells
from wenbench.data.dataset import Inputs, blank_rows, take
from wenbench.data.spec import as_list
from wenbench.data.unlabelled import labels_in
from wenbench.evaluation.calibration import probabilities
from wenbench.evaluation.coverage import reaches
from wenbench.evaluation.task import Task
from wenbench.inference.novelty import Novelty
from wenbench.inference.selection import Candidates, Piece, select
from wenbench.models.base import Model, Reason
from wenbench.models.kinds import pack, unpack

Raw: TypeAlias = str | Sequence[str] | np.ndarray | pd.Series | pd.DataFrame | Mapping[str, Any]

_SCORED_AT_A_TIME = 10_000


@dataclass(frozen=True)
class Classifier:
    """Takes raw texts or a table's rows. Arrays of scores are [input, label]."""

    model: Model
    task: Task
    schema: Schema
    # None where there was nothing to calibrate on, so that scores are only distances.
    temperature: float | None
    novelty: Novelty = field(default_factory=Novelty, repr=False)

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the columns of `predict_proba`."""
        return self.task.labels

    @property
    def calibrated(self) -> bool:
        return self.temperature is not None

    def predict(self, raw: Raw, threshold: float | None = None) -> list[str | None]:
        """One label for each text, or for each row of a table. An empty one gets None, and so
        does one whose label has a probability below `threshold`.
        """
        self.check_threshold(threshold)
        return self.answers(self.decision_function(raw), threshold=threshold)["predicted"].tolist()

    def check_threshold(self, threshold: float | None) -> None:
        """Raises a UserError unless this model can apply `threshold`."""
        if threshold is None:
            return
        number = isinstance(threshold, Real) and not isinstance(threshold, bool)
        wanted = "a probability from 0 to 1, such as 0.9"
        need(number and 0 <= threshold <= 1, "threshold", threshold, wanted)
        if not self.calibrated:
            raise UserError(
                "This model has distances, not probabilities, so it can't take a threshold.\n"
                "Leave it out, or train a model of two or more classes with split.valid above 0."
            )

    def predict_proba(self, raw: Raw) -> np.ndarray:
        """Probabilities, calibrated on validation data."""
        if not self.calibrated:
            raise UserError("This model has distances, not probabilities. Use decision_function.")
        return self.confidences(self.decision_function(raw))

    def decision_function(self, raw: Raw) -> np.ndarray:
        """The model's own scores. The highest in a row wins."""
        return self.scores(self._prepare(raw))

    def explain(self, raw: Raw, top: int = 5) -> list[list[Reason]]:
        """For each input, the terms or columns that spoke most for its predicted label."""
        inputs = self._prepare(raw)
        return self.reasons(inputs, self.scores(inputs), top)

    def select(self, raw: Raw, count: int, labels: Iterable[Any] | None = None) -> list[int]:
        """The positions of up to `count` inputs that are most worth labelling, the best first.

        Those with a label, in `labels` or in a DataFrame's label column, are passed over.
        """
        need_whole("count", count, 1)
        rows = as_rows(raw, self.schema)
        inputs = self._prepare(rows)
        if labels is not None:
            known = self.schema.read_labels(map(cell_text, as_column(labels, "labels")))
            need(len(known) == len(inputs), "The number of labels", len(known), str(len(inputs)))
        else:
            known = labels_in(rows, self.schema)
        parts = np.array_split(np.arange(len(inputs)), 1 + len(inputs) // _SCORED_AT_A_TIME)
        pool = ((pd.DataFrame({"at": part}), take(inputs, part), known[part]) for part in parts)
        chosen = self.select_from(pool, count)
        return chosen.records["at"].tolist() if chosen else []

    def select_from(self, pool: Iterable[Piece], count: int) -> Candidates | None:
        """`select` for a pool that comes in pieces. Distances rank as probabilities would."""
        temperature = self.temperature or 1.0
        return select(pool, count, lambda inputs: probabilities(self.scores(inputs), temperature))

    def scores(self, inputs: Inputs) -> np.ndarray:
        """Of cleaned inputs. An empty one says nothing about its label, so its scores are NaN."""
        self.novelty.warn(inputs)
        with sharing_cores():
            scores, blank = self.model.scores(inputs), blank_rows(inputs)
        return np.where(blank[:, None], np.nan, scores) if blank.any() else scores

    def reasons(self, inputs: Inputs, scores: np.ndarray, top: int = 8) -> list[list[Reason]]:
        with sharing_cores():
            found = self.model.explain(inputs, scores.argmax(axis=1), top)
        return [
            [] if blank else each for each, blank in zip(found, blank_rows(inputs), strict=True)
        ]

    def confidences(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities, or else signed distances from the boundary."""
        if self.temperature is not None:
            return probabilities(scores, self.temperature)
        return scores - scores[:, ::-1] if len(self.labels) == 2 else scores

    def answers(
        self, scores: np.ndarray, top: int = 1, threshold: float | None = None
    ) -> dict[str, np.ndarray]:
        """From scores [input, label] to columns [input], in training and in prediction alike.

        They are `predicted` and `confidence`, then `predicted_2` and so on up to `top`; `margin`
        where a label is positive, and `predicted_score` where the labels are grades. Below a
        `threshold` that `check_threshold` has passed, `predicted` and its score are left empty.
        """
        labels, confidences = np.array(self.labels, dtype=object), self.confidences(scores)
        best, answered = scores.argmax(axis=1), ~np.isnan(scores[:, 0])
        ranked = np.argsort(-scores, axis=1, kind="stable").T[:top] if top > 1 else [best]
        columns = {}
        for rank, targets in enumerate(ranked, 1):
            suffix = f"_{rank}" if rank > 1 else ""
            columns[f"predicted{suffix}"] = np.where(answered, labels[targets], np.array(None))
            columns[f"confidence{suffix}"] = confidences[np.arange(len(scores)), targets]
        if threshold is not None:
            answered = reaches(columns["confidence"], threshold)
            columns["predicted"][~answered] = None
        if self.task.positive in self.labels and len(self.labels) > 1:
            own = self.labels.index(str(self.task.positive))
            columns["margin"] = scores[:, own] - np.delete(scores, own, axis=1).max(axis=1)
        if worth := self.task.worth:
            grades = np.array([worth[label] for label in self.labels])[best]
            columns["predicted_score"] = (
                grades if answered.all() else np.where(answered, grades, np.nan)
            )
        return columns

    def save(self, folder: str | Path, force: bool = False) -> None:
        """Replaces only a model that is unchanged since it was saved there, unless `force`."""
        state = {
            "model": pack(self.model),
            "task": asdict(self.task),
            "schema": self.schema.state(),
            "temperature": self.temperature,
            "novelty": self.novelty.state(),
        }
        storage.write_state(Path(folder).expanduser(), state, force)

    @classmethod
    def load(cls, folder: str | Path, trust: Sequence[str] = ()) -> Self:
        """`trust` names the modules of a user's own that the model may import."""
        folder = Path(folder).expanduser()
        if not any((folder / name).exists() for name in storage.FILES):
            raise UserError(f"{folder} is no model's folder. wenbench.load() takes a run's too.")
        try:
            state = storage.read_state(folder)
            schema = Schema.from_state(state["schema"])
            with trusting(as_list(trust)):
                model = unpack(state["model"])
            novelty = Novelty.from_state(state.get("novelty", {}))
            return cls(model, Task(**state["task"]), schema, state["temperature"], novelty)
        except UserError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise storage.damaged(folder, f"it holds a part that is unknown ({error})") from error

    def _prepare(self, raw: Raw) -> Inputs:
        rows = as_rows(raw, self.schema)
        if isinstance(rows, pd.DataFrame):
            check_cells(rows, self.schema)
        return self.schema.prepare(rows)
