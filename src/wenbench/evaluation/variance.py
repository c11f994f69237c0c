"""How much of a score is luck: of the test rows, of the training rows and of the seed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import special

from wenbench.evaluation.answers import HeldOut


@dataclass(frozen=True)
class Variance:
    """An estimated variance with its degrees of freedom. A sum has Satterthwaite's (1946)."""

    value: float = 0.0
    freedom: float = np.inf

    def __add__(self, other: "Variance") -> "Variance":
        total = self.value + other.value
        if not 0 < total < np.inf:
            return Variance(total)
        inverse = sum((each.value / total) ** 2 / each.freedom for each in (self, other))
        return Variance(total, 1 / inverse if inverse else np.inf)


@dataclass(frozen=True)
class SeedSpread:
    """How a score varies over seeds on one test set, as variances of the seeds' mean."""

    observed: float = 0.0
    # What it would be if each row's answer changed independently of the other rows'.
    expected: float = 0.0
    freedom: int = 0

    @classmethod
    def of(cls, held_out: HeldOut, scores: np.ndarray, shares: np.ndarray) -> "SeedSpread":
        """`scores` is (seeds,), and `shares` is each row's share in them, (seeds, rows)."""
        if (seeds := len(scores)) == 1:
            return cls()
        by_group = np.array([held_out.by_group(rows) for rows in shares - shares[0]])
        expected = by_group.var(axis=0, ddof=1).sum()
        return cls(float(scores.var(ddof=1) / seeds), float(expected / seeds), seeds - 1)


def moderated(spreads: Sequence[SeedSpread], models: int | None = None) -> list[Variance]:
    """Smyth's (2004) empirical Bayes variances, none below what was observed.

    Among many models, some model's few seeds agree by chance. So each borrows from the others, as
    far as their ratios of observed to expected variance are alike. Where the spreads are of pairs,
    `models` says how many models they come from.
    """
    varying = [each for each in spreads if each.expected]
    if not varying:
        return [Variance()] * len(spreads)
    freedoms = np.array([each.freedom for each in varying])
    # A ratio under 1 would mean a negative variance component, which counts as 0.
    ratios = np.array([max(each.observed / each.expected, 1) for each in varying])
    prior = _prior(ratios, freedoms)
    independent = len(varying) if models is None else min(len(varying), models - 1)
    lent = min(prior.freedom, (independent - 1) * freedoms.mean())
    shrunk = (lent * prior.value + freedoms * ratios) / (lent + freedoms)
    variances = (
        Variance(each.expected * ratio, each.freedom + lent)
        for each, ratio in zip(varying, np.maximum(ratios, shrunk), strict=True)
    )
    return [next(variances) if each.expected else Variance() for each in spreads]


def _prior(variances: np.ndarray, freedoms: np.ndarray) -> Variance:
    """Smyth's section 6.2: the first two moments of the logarithms give the prior."""
    logs = np.log(variances) - special.digamma(freedoms / 2) + np.log(freedoms / 2)
    excess = logs.var(ddof=1) - special.polygamma(1, freedoms / 2).mean() if len(logs) > 1 else 0
    if excess < 1e-6:
        return Variance(float(np.average(variances, weights=freedoms)))
    from scipy.optimize import brentq  # slow to import

    half = brentq(lambda x: special.polygamma(1, x) - excess, 1e-3, 1e7)
    return Variance(float(np.exp(logs.mean() + special.digamma(half)) / half), 2 * half)


class Estimate:
    """A score, or a difference of scores, as the mean over some repeats.

    Each repeat has its held-out rows, its value, and each row's share in that value, (rows,).
    """

    def __init__(
        self, held_outs: Sequence[HeldOut], values: Sequence[float], shares: Sequence[np.ndarray]
    ) -> None:
        self.value = fmean(values)
        self.test_to_train = fmean(each.test_to_train for each in held_outs)
        by_rows: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(1))
        by_fold = []
        for held_out, value, rows in zip(held_outs, values, shares, strict=True):
            by_rows[held_out.rows] = by_rows[held_out.rows] + held_out.by_group(rows)
            # Each fold's part in the pooled value. For accuracy it is the fold's own accuracy.
            sums = np.bincount(held_out.folds, rows)
            by_fold.extend(value - sums.sum() + sums / held_out.fold_shares)
        # A row is one piece of evidence, however often it was scored.
        self.shares = np.concatenate(list(by_rows.values())) / len(values)
        self.row_variance = float(self.shares @ self.shares)
        one_test_set = len(by_rows) == 1 and len(by_fold) == len(values)
        self.parts = 1 if one_test_set else len(by_fold)
        self.part_variance = 0.0 if one_test_set else float(np.var(by_fold, ddof=1))
        # Repeats on one test set differ only in the training set that was drawn.
        self.draws = SeedSpread()
        if one_test_set:
            self.draws = SeedSpread.of(held_outs[0], np.array(values), np.array(shares))
        # One draw shows no spread. Nadeau and Bengio's term for the training set stands in.
        lone_draw = one_test_set and held_outs[0].drawn and len(values) == 1
        self.lone_draw = Variance(lone_draw * self.test_to_train * self.row_variance)

    def sampling_variance(self, more: float = 1) -> Variance:
        """From the rows of one test set, or else Nadeau and Bengio's (2003), which allows for
        training sets that overlap. `more` foresees so many times the repeats."""
        if self.parts == 1:
            return Variance(self.row_variance)
        parts = self.parts * more
        return Variance((1 / parts + self.test_to_train) * self.part_variance, parts - 1)
