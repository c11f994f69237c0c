"""A model's answers on one test set, and each row's share in the score that they earn."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from wenbench.evaluation.metrics import ratio

# For each class: what one right answer adds to a score, and what giving that answer costs.
Slopes: TypeAlias = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class HeldOut:
    """The scored rows. Classes, groups and folds are each numbered from 0 without gaps."""

    true: np.ndarray
    groups: np.ndarray  # copies of one text share a group, which is one piece of evidence
    folds: np.ndarray
    classes: int
    # Rows scored by one fit, over the rows that the fit could use.
    test_to_train: float
    # A name that is equal for the same rows in the same order, whatever their folds.
    rows: str = ""
    # Whether the training set is a draw from a larger pool, whose luck must be allowed for.
    drawn: bool = False
    no_label: int | None = None  # the number of the answers that are no class

    @cached_property
    def support(self) -> np.ndarray:
        return np.bincount(self.true, minlength=self.classes)

    @cached_property
    def fold_shares(self) -> np.ndarray:
        return np.bincount(self.folds) / len(self.folds)

    @cached_property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    def by_group(self, values: np.ndarray) -> np.ndarray:
        return values if self.group_count == len(values) else np.bincount(self.groups, values)


class Answers:
    """`predicted` is class numbers, (seeds, rows); `metric` is accuracy or macro_f1."""

    def __init__(self, held_out: HeldOut, predicted: np.ndarray, metric: str) -> None:
        self.held_out, self.predicted, self.metric = held_out, predicted, metric
        self.right = predicted == held_out.true
        hits = np.array([np.bincount(held_out.true, each, held_out.classes) for each in self.right])
        calls = np.array([np.bincount(each, minlength=held_out.classes) for each in predicted])
        if held_out.no_label is not None:
            calls[:, held_out.no_label] = 0
        self._counts = np.array([hits.mean(axis=0), calls.mean(axis=0)])
        self._mean_right = self.right.mean(axis=0)
        if metric == "accuracy":
            self.scores = self.right.mean(axis=1)
        else:
            sizes = held_out.support + calls
            self.scores = ratio(2 * hits, sizes).sum(axis=1) / np.count_nonzero(sizes, axis=1)
        self.score = float(self.scores.mean())

    def lead_over(self, other: "Answers") -> np.ndarray:
        """Each row's share in the difference between two models' scores."""
        lead = self._mean_right - other._mean_right
        if self.metric == "accuracy":
            return lead / len(lead)
        # Slopes halfway between the two, as if they were one model. At a model's own counts a
        # tiny class that it gets all right or all wrong would seem to hold no luck at all.
        gain, cost = self._slopes((self._counts + other._counts) / 2)
        costs = cost[self.predicted].mean(axis=0) - cost[other.predicted].mean(axis=0)
        return gain[self.held_out.true] * lead - costs

    @cached_property
    def influence(self) -> np.ndarray:
        """For each seed, how far each row moves the score (the delta method). Sums to about 0."""
        if self.metric == "accuracy":
            return (self.right - self.score) / self.right.shape[1]
        gain, cost = self._slopes(self._counts)
        true = self.held_out.true
        return gain[true] * self.right - cost[self.predicted] - cost[true]

    @property
    def pseudo_variance(self) -> float:
        """What pseudo-counts add to a variance, since rows that all agree don't make it certain.

        For accuracy, one disagreement each way (Bonett and Price 2012). For macro-F1, half a row of
        each class, which matters only for tiny ones.
        """
        if self.metric == "accuracy":
            return 2 / self.right.shape[1] ** 2
        gain, _ = self._slopes(self._counts + (self.held_out.support > 0))
        return float(gain @ gain / 2)

    def _slopes(self, counts: np.ndarray) -> Slopes:
        """The slopes of macro-F1, the mean of 2 hits / (support + calls)."""
        hits, calls = counts
        sizes = self.held_out.support + calls
        gain = ratio(np.full(len(sizes), 2 / np.count_nonzero(sizes)), sizes)
        return gain, gain * ratio(hits, sizes)
