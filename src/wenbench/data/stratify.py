"""Drawing whole groups of rows at random, in proportion to the classes.

A group counts towards each class by the rows that it has of it, as in scikit-learn's
StratifiedGroupKFold. `groups` and `targets` are whole numbers from 0, each of shape (rows,).
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

# With so many groups, a class can spare one to be tested and still be learnt.
GROUPS_TO_TEST = 3


def stratified_order(targets: np.ndarray, leading: np.ndarray) -> np.ndarray:
    """An order of the rows in which any prefix is stratified, by Sainte-Laguë's rule.

    One row of each of the classes `leading` comes before all others.
    """
    rank = pd.Series(targets).groupby(targets).cumcount().to_numpy()
    progress = (rank + 0.5) / np.bincount(targets)[targets]
    return np.argsort(progress - ((rank == 0) & np.isin(targets, leading)), kind="stable")


def carve(
    groups: np.ndarray,
    targets: np.ndarray,
    wanted: int,
    random: np.random.Generator,
    every_class: bool = False,
) -> np.ndarray:
    """A mask of `wanted` rows, or as near as the groups allow. It leaves some of each class.

    With `every_class`, it also takes some of each class that has three groups or more.
    """
    groups, counts = _shuffled(groups, targets, random)
    by_class = counts.tocsc()
    rarest_first = np.argsort(np.bincount(targets), kind="stable")
    needed = rarest_first[every_class & (np.diff(by_class.indptr)[rarest_first] >= GROUPS_TO_TEST)]
    draw = _Draw(counts, _quotas(targets[np.argsort(groups, kind="stable")], wanted, needed))
    for target in needed:
        draw.take_one_of(by_class.indices[by_class.indptr[target] : by_class.indptr[target + 1]])
    draw.take_all_that_fit()
    draw.take_all_that_help()
    return draw.taken[groups]


def deal(
    groups: np.ndarray, targets: np.ndarray, count: int, random: np.random.Generator
) -> list[np.ndarray]:
    """The held-out rows of up to `count` folds, even in size and in each class."""
    groups, counts = _shuffled(groups, targets, random)
    sizes, class_sizes = np.bincount(groups), np.bincount(targets)
    fold_of = np.empty(len(sizes), np.int64)
    held, totals = np.zeros((count, len(class_sizes))), np.zeros(count)
    # The large go first, so that the small can even things out. Roughly, so that seeds differ.
    several = np.flatnonzero(sizes > 1)
    for group in several[np.argsort(-sizes[several] * random.uniform(1, 1.5, len(several)))]:
        cells = slice(*counts.indptr[group : group + 2])
        classes, rows = counts.indices[cells], counts.data[cells]
        fullness = held[:, classes] @ (rows / class_sizes[classes])
        fold = fold_of[group] = np.argmin(fullness + totals * sizes[group] / len(groups))
        held[fold, classes] += rows
        totals[fold] += sizes[group]
    single = np.flatnonzero(sizes == 1)
    target_of = counts.indices[counts.indptr[single]]
    for target in np.unique(target_of):
        own = single[target_of == target]
        # How full each fold would be after each further row. The rows take the emptiest places.
        further = np.arange(len(own))[:, None]
        places = (held[:, target] + further) / class_sizes[target]
        places += (totals + further) / len(groups)
        fold_of[own] = np.argsort(places, axis=None, kind="stable")[: len(own)] % count
        totals += np.bincount(fold_of[own], minlength=count)
    folds = (_learnable(fold_of[groups] == fold, groups, targets) for fold in range(count))
    return [rows for rows in folds if len(rows)]


def _learnable(held_out: np.ndarray, groups: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The rows held out, but for those without which fewer than two classes would be left."""
    left = np.flatnonzero(np.bincount(targets[~held_out]))
    if len(left) < 2:
        held_out = held_out & ~np.isin(groups, groups[~np.isin(targets, left)])
    return np.flatnonzero(held_out)


def _shuffled(
    groups: np.ndarray, targets: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, sparse.csr_array]:
    """The groups numbered again at random, and their rows by class: shape (groups, classes)."""
    present = random.permutation(np.flatnonzero(np.bincount(groups)))
    numbers = np.empty(groups.max() + 1, np.int64)
    numbers[present] = np.arange(len(present))
    groups = numbers[groups]
    return groups, sparse.csr_array((np.ones(len(groups), np.int64), (groups, targets)))


def _quotas(targets: np.ndarray, wanted: int, needed: np.ndarray) -> np.ndarray:
    """How many of the `wanted` rows fall to each class, which never gives up its last."""
    ordered = pd.Series(targets[stratified_order(targets, needed)])
    spare = ordered[ordered.duplicated(keep="last")].to_numpy()
    return np.bincount(spare[: max(wanted, len(needed))], minlength=targets.max() + 1)


class _Draw:
    """Takes groups, which come in a random order, until each class has its quota of rows."""

    def __init__(self, counts: sparse.csr_array, quotas: np.ndarray) -> None:
        self.counts, self.sizes = counts, counts.sum(axis=1)
        self.taken = np.zeros(counts.shape[0], bool)
        # For each class, the rows that the draw still lacks, and those that it has left behind.
        self.lacking, self.left = quotas, counts.sum(axis=0)

    def take_one_of(self, groups: np.ndarray) -> None:
        """Unless one is taken already: the first that fits, or else one that nearly does."""
        if self.taken[groups].any():
            return
        counts = self.counts[groups]
        surplus = np.maximum(0, counts.data - np.maximum(0, self.lacking[counts.indices]))
        surplus = np.add.reduceat(surplus, counts.indptr[:-1])
        if (spare := self._can_spare(counts)).any():
            self._take(groups[np.argmax(spare & (surplus <= 1.5 * surplus[spare].min()))])

    def take_all_that_fit(self) -> None:
        lacking, missing = self.lacking.tolist(), np.maximum(0, self.lacking).sum().item()
        classes, rows = self.counts.indices.tolist(), self.counts.data.tolist()
        before = self.taken.copy()
        for group, ends in enumerate(pairwise(self.counts.indptr.tolist())):
            if not missing:
                break
            cells = range(*ends)
            if all(rows[at] <= lacking[classes[at]] for at in cells) and not before[group]:
                self.taken[group] = True
                for at in cells:
                    lacking[classes[at]] -= rows[at]
                    missing -= rows[at]
        self._count(self.taken & ~before)

    def take_all_that_help(self) -> None:
        """Each time, the group that most lessens the squared errors of the classes and the size."""
        squares = self.counts.power(2).sum(axis=1) + self.sizes**2
        while (free := ~self.taken & self._can_spare(self.counts)).any():
            gains = 2 * (self.counts @ self.lacking + self.sizes * self.lacking.sum()) - squares
            best = np.flatnonzero(free)[gains[free].argmax()]
            if gains[best] <= 0 and self.taken.any():
                break
            self._take(best)

    def _can_spare(self, counts: sparse.csr_array) -> np.ndarray:
        return np.logical_and.reduceat(counts.data < self.left[counts.indices], counts.indptr[:-1])

    def _take(self, group: int) -> None:
        self.taken[group] = True
        self._count([group])

    def _count(self, groups: np.ndarray | list[int]) -> None:
        rows = self.counts[groups].sum(axis=0)
        self.lacking, self.left = self.lacking - rows, self.left - rows
