"""How much of a score is luck: of the test rows, of the training rows and of the seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wenbench.evaluation.answers import Answers, HeldOut

# Models whose answers change about as much from seed to seed, within this factor, are peers.
_PEERS_WITHIN = 3


@dataclass(frozen=True)
class Noise:
    """A variance, with the sums that Satterthwaite's degrees of freedom are made from."""

    variance: float = 0.0
    size: float = 0.0
    squares_over_freedom: float = 0.0

    @classmethod
    def known(cls, variance: float) -> "Noise":
        return cls(variance, variance)

    @classmethod
    def estimated(cls, variance: float, mean_square: float, freedom: float) -> "Noise":
        """A variance worked out from a mean square that has few degrees of freedom."""
        return cls(variance, mean_square, mean_square**2 / freedom)

    def __add__(self, other: "Noise") -> "Noise":
        return Noise(
            self.variance + other.variance,
            self.size + other.size,
            self.squares_over_freedom + other.squares_over_freedom,
        )

    def __mul__(self, factor: float) -> "Noise":
        return Noise(
            self.variance * factor, self.size * factor, self.squares_over_freedom * factor**2
        )

    @property
    def freedom(self) -> float:
        return self.size**2 / self.squares_over_freedom if self.squares_over_freedom else np.inf


@dataclass(frozen=True)
class Sampling:
    """How an estimate varies from one held-out part to the next."""

    variance: float
    # The share of that variance which the parts' own rows explain. Unstable fits give the rest.
    steadiness: float = 1.0
    parts: int = 1
    test_to_train: float = 0.0

    @classmethod
    def of(
        cls, test_sets: Sequence[HeldOut], estimates: Sequence[float], shares: Sequence[np.ndarray]
    ) -> "Sampling":
        """For the mean of `estimates`, one per test set, from each row's share in them."""
        by_fold, within = [], []
        for held_out, estimate, rows in zip(test_sets, estimates, shares, strict=True):
            sums = np.bincount(held_out.folds, rows)
            by_fold.extend(estimate - sums.sum() + sums / held_out.fold_shares)
            by_group = held_out.by_group(rows)
            within.append(by_group @ by_group * len(sums))
        floor = float(np.mean(within))
        if len(by_fold) == 1:
            return cls(floor)
        # A few folds may agree by chance, so they never count as steadier than their rows imply.
        variance = max(float(np.var(by_fold, ddof=1)), floor)
        overlap = float(np.mean([held_out.test_to_train for held_out in test_sets]))
        return cls(variance, floor / variance if variance else 1.0, len(by_fold), overlap)

    def noise(self, usual_steadiness: float = 1.0) -> Noise:
        """Among many pairs, some pair's folds look steady by chance. So none is credited with more
        than twice the steadiness that the pairs have on average."""
        if self.parts == 1:
            return Noise.known(self.variance)
        # The rows' part is known well, so the steadier the folds, the more degrees of freedom: up
        # to three times the usual, or less with too few folds to rule out unstable fits.
        usual = self.parts - 1
        credit = min(self.steadiness, 2 * usual_steadiness)
        freedom = usual * (1 + min(usual / 2, 2) * credit)
        # Folds and draws share training rows, so they vary less than fresh data would. Nadeau and
        # Bengio's correction makes up for that.
        one_fold = Noise.estimated(self.variance, self.variance, freedom)
        return one_fold * (1 / self.parts + self.test_to_train)


def seed_noise(models: Sequence[Answers]) -> list[Noise]:
    """What seeds add to the noise in each model's mean score on one test set.

    Seeds that give the same answers add nothing and count for nothing.
    """
    seeds = np.array([len(model.scores) for model in models])
    spread = np.array([m.scores.var(ddof=1) if len(m.scores) > 1 else 0.0 for m in models])
    churn = np.array([_churn(model) for model in models])
    noises = []
    for number, own in enumerate(churn):
        if own == 0:
            noises.append(Noise())
            continue
        # Among many models, some model's few seeds agree by chance and make it look certain.
        # So none is taken to be steadier than its peers are on average.
        peers = (churn >= own / _PEERS_WITHIN) & (churn <= own * _PEERS_WITHIN)
        weights = seeds[peers] - 1
        typical = own * np.average(spread[peers] / churn[peers], weights=weights)
        variance = max(spread[number], typical)
        # The fewer the seeds behind that variance, the likelier it is to be too low. Peers lend
        # degrees of freedom sparingly, since this model may really be less steady than they are.
        caution = 1 + 6 / weights.sum()
        freedom = seeds[number] - 1
        freedom += min(freedom, (weights.sum() - freedom) / 4)
        one_seed = Noise.estimated(max(variance - own, 0), variance * caution, freedom)
        noises.append(one_seed * (1 / seeds[number]))
    return noises


def _churn(model: Answers) -> float:
    """The variance over seeds that comes from rows flipping independently of each other.

    The rows' own noise already holds this part.
    """
    if (model.predicted == model.predicted[0]).all():
        return 0.0
    by_group = np.array([model.held_out.by_group(rows) for rows in model.influence])
    return float((by_group - by_group[0]).var(axis=0, ddof=1).sum())
