"""The one protocol that every model follows."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from wenbench.core import clock
from wenbench.core.errors import need
from wenbench.core.parallel import Backend
from wenbench.core.storage import State
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.spelling import respelled
from wenbench.data.dataset import Inputs, concatenate, take
from wenbench.data.splits import stratified_folds

# What spoke for a prediction (a term, an n-gram or a column), and how strongly.
Reason: TypeAlias = tuple[str, float]


@dataclass(frozen=True)
class Labelled:
    """Inputs with their class numbers."""

    inputs: Inputs
    targets: np.ndarray
    # Rows that share a number stay on one side of any inner split. None makes each row its own.
    groups: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Labelled":
        groups = None if self.groups is None else self.groups[rows]
        return Labelled(take(self.inputs, rows), self.targets[rows], groups)

    def folds(self, count: int, seed: int) -> list[np.ndarray]:
        """The held-out rows of up to `count` stratified folds that keep the groups whole."""
        groups = np.arange(len(self.targets)) if self.groups is None else self.groups
        return stratified_folds(groups, self.targets, count, seed)

    def followed_by(self, inputs: Inputs, targets: np.ndarray) -> "Labelled":
        """With more rows, each in a group of its own."""
        groups = self.groups
        if groups is not None:
            groups = np.append(groups, groups.max() + 1 + np.arange(len(targets)))
        return Labelled(
            concatenate([self.inputs, inputs]), np.append(self.targets, targets), groups
        )


@dataclass
class FitContext:
    """What a fit is given besides its data, and what it reports back."""

    # The training labels; a target is a position in this list.
    labels: list[str]
    seed: int = 0
    # As the user asked for it. A model calls `use_device` with the one that it takes.
    device: str = "auto"
    # A folder for what an interrupted fit needs in order to go on.
    checkpoints: Path | None = None
    # Called with a curve's name, a step and a value.
    record: Callable[[str, int, float], None] = lambda name, step, value: None
    # Called with a line for the log. Silent in all folds but one.
    say: Callable[[str], None] = lambda line: None
    # Settings that the fit chose for itself, such as a smoothing or the best epoch.
    chosen: dict[str, Any] = field(default_factory=dict)
    # For the fit on all the rows, after folds: what those chose, to be used without a search.
    fixed: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    # Left by a fit that had to score the validation rows, so that nobody scores them again.
    valid_scores: np.ndarray | None = None
    # For a model that needs them: rows without labels, none of which is like a held-out row.
    unlabelled: Inputs = field(default_factory=list)

    def use_device(self, device: str) -> None:
        self.device = device
        self.say(f"Device: {device}")

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Add the block's time to "features", "fit" or "predict"."""
        start = clock.now()
        yield
        self.seconds[stage] += clock.now() - start

    @contextmanager
    def parts(self, names: Iterable[str]) -> Iterator[list["FitContext"]]:
        """A context for each model inside this one. What they report is gathered by name."""
        parts = {name: self._part(name) for name in names}
        yield list(parts.values())
        for name, part in parts.items():
            self.chosen |= {f"{name}.{key}": value for key, value in part.chosen.items()}
            for stage, seconds in part.seconds.items():
                self.seconds[stage] += seconds
        devices = {part.device for part in parts.values()}
        self.device = next(iter(devices - {"auto", "cpu"}), "cpu")

    def _part(self, name: str) -> "FitContext":
        return FitContext(
            self.labels,
            self.seed,
            self.device,
            self.checkpoints,
            record=lambda curve, step, value: self.record(f"{name}/{curve}", step, value),
            say=lambda line: self.say(f"{name}: {line}"),
            fixed={
                key.removeprefix(f"{name}."): value
                for key, value in self.fixed.items()
                if key.startswith(f"{name}.")
            },
            unlabelled=self.unlabelled,
        )


class Model(ABC):
    """What training asks of a model. It declares what it needs and what it can do."""

    # It only approximates the method that it is named after, and reports say so.
    approximate = False
    # Its scores are an SVM's, with the margin at ±1.
    has_margin = False
    # It also learns from the rows of data.unlabelled.
    needs_unlabelled = False
    # The one label that it learns, if it is a detector.
    target: str | None = None

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        """Why it can't take this data. Asked before any fit."""
        return None

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        """The keys, or groups of keys, that have no effect on this data, such as "model.epochs".

        Jobs that differ only in these are one job. Before a fit, this is what the model expects,
        which serves only to make such jobs take turns. After it, this is exact.
        """
        return set()

    def folds_backend(self, device: str) -> Backend | None:
        """How several folds may be fitted at once. With None they take turns, on all the cores."""
        return None

    def sides(self, train_labels: list[str], all_labels: list[str]) -> tuple[str, str] | None:
        """The names of what is outside and of what is inside, if it is a single detector."""
        return None

    def check_savable(self) -> None:  # noqa: B027 (most models have nothing to check)
        """Refuse, before any training, what could not be saved after it."""

    @abstractmethod
    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        """Learn from `train`; `valid`, which may be empty, serves only to make choices."""

    @abstractmethod
    def scores(self, inputs: Inputs) -> np.ndarray:
        """[input, label], on a logit-like scale. Highest wins."""

    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        """For each input, what spoke most for its target. Empty where a model can't say."""
        return [[] for _ in targets]

    def top_terms(self, top: int) -> list[list[Reason]]:
        """For each label, its strongest terms. An empty list where a model can't say."""
        return []

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self: ...


def validation_scores(model: Model, valid: Labelled, context: FitContext) -> np.ndarray:
    """What `model`, just fitted in `context`, makes of the validation rows."""
    if context.valid_scores is not None:
        return context.valid_scores
    return model.scores(valid.inputs) if len(valid.targets) else np.empty((0, len(context.labels)))


def ignored_by_parts(parts: dict[str, Model], inputs: Inputs, labels: list[str]) -> set[str]:
    """`ignored_settings` of a model that is made of others, each by the key that it is under."""
    by_part = {place: part.ignored_settings(inputs, labels) for place, part in parts.items()}
    return set.intersection({"device"}, *by_part.values()) | {
        key.replace("model", place, 1)
        for place, keys in by_part.items()
        for key in keys - {"device"}
    }


def numbered_weights(weights: dict[Any, float], labels: list[str]) -> dict[int, float]:
    """Class weights that are given by label, by target."""
    by_label = dict(
        zip(respelled(map(clean_label, weights), labels), weights.values(), strict=True)
    )
    need(set(by_label) <= set(labels), "model.class_weight", weights, "by label")
    return {labels.index(label): weight for label, weight in by_label.items()}
