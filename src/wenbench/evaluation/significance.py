"""Intervals for models' scores, which differences are real, and how large they may be."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from wenbench.evaluation.answers import Answers
from wenbench.evaluation.variance import Estimate, SeedSpread, Variance, moderated

ALPHA = 0.05


@dataclass(frozen=True)
class Record:
    """One model's answers in each repeat. Any two models that are compared share a repeat."""

    repeats: Mapping[Hashable, Answers]
    # Its folds shared one seed, whose luck nothing measures. No test of it is then valid.
    untestable: bool = False

    @cached_property
    def estimate(self) -> Estimate:
        repeats = self.repeats.values()
        shares = [each.influence.mean(axis=0) for each in repeats]
        return Estimate([each.held_out for each in repeats], [a.score for a in repeats], shares)

    @property
    def seeds(self) -> SeedSpread:
        """Where several seeds ran in one repeat. The same seeds' luck recurs in the others."""
        spreads = [SeedSpread.of(a.held_out, a.scores, a.influence) for a in self.repeats.values()]
        freedom = max(each.freedom for each in spreads)
        fullest = [(each.observed, each.expected) for each in spreads if each.freedom == freedom]
        observed, expected = np.mean(fullest, axis=0)
        return SeedSpread(observed, expected, freedom)


@dataclass(frozen=True)
class Difference:
    """The paired test of two models."""

    size: float  # between their scores, each over all its repeats
    shared: Estimate  # over the repeats that both have
    training: Variance  # from seeds and drawn training sets, where folds don't hold it already
    pseudo_variance: float

    def variance(self, more: float = 1) -> Variance:
        """`more` foresees so many times the repeats."""
        training = Variance(self.training.value / more, self.training.freedom * more)
        total = self.shared.sampling_variance(more) + training
        # Repeats that one model lacks move the difference, but are no evidence for it.
        return replace(total, value=total.value + (self.size - self.shared.value) ** 2)

    @property
    def p_value(self) -> float:
        """Two-sided. Folds or seeds may agree by chance, so the rows must show it too."""
        by_rows = _mcnemar(abs(self.shared.value), self.shared.shares)
        variance = self.variance()
        only_rows = self.shared.parts == 1 and variance.value <= self.shared.row_variance
        if only_rows or variance.value == 0:
            return by_rows
        t = abs(self.size) / np.sqrt(variance.value)
        return max(by_rows, float(2 * special.stdtr(variance.freedom, -t)))

    def reach(self, tail: float, more: float = 1) -> float:
        """The error in `size` that is exceeded, in one direction, with probability `tail`."""
        variance = self.variance(more)
        value = max(variance.value, self.shared.row_variance + self.pseudo_variance)
        return float(-special.stdtrit(variance.freedom, tail) * np.sqrt(value))


@dataclass(frozen=True)
class Significance:
    scores: np.ndarray  # (models,)
    intervals: np.ndarray  # (models, 2)
    raw_p_values: np.ndarray  # (models, models)
    p_values: np.ndarray  # the same, corrected over all pairs
    behind_at_most: np.ndarray  # (models,)
    differences: dict[tuple[int, int], Difference]  # by the models' numbers, the lower first


def compare(records: Sequence[Record]) -> Significance:
    """Test every pair of models, and bound how far each is behind the best."""
    count = len(records)
    scores = np.array([record.estimate.value for record in records])
    seeds = moderated([record.seeds for record in records])
    draws = moderated([record.estimate.draws for record in records])
    intervals = [
        _interval(record, seeds[number] + draws[number]) for number, record in enumerate(records)
    ]
    pairs = {(a, b): _shared(records[a], records[b]) for a, b in combinations(range(count), 2)}
    paired_draws = moderated([each.draws for each in pairs.values()], count)
    pseudo = [_first(record).pseudo_variance for record in records]
    differences = {}
    raw, reaches = np.ones((count, count)), np.zeros((count, count))
    for ((a, b), shared), training in zip(pairs.items(), paired_draws, strict=True):
        unknown = Variance(np.inf if records[a].untestable or records[b].untestable else 0)
        training += seeds[a] + seeds[b] + shared.lone_draw + unknown
        difference = Difference(scores[a] - scores[b], shared, training, max(pseudo[a], pseudo[b]))
        differences[a, b] = difference
        raw[a, b] = raw[b, a] = difference.p_value
        reaches[a, b] = reaches[b, a] = difference.reach(ALPHA / (count - 1))
    corrected, upper = np.ones_like(raw), np.triu_indices(count, 1)
    corrected[upper] = corrected.T[upper] = holm(raw[upper])
    bounds = _behind_at_most(scores, reaches)
    return Significance(scores, np.array(intervals), raw, corrected, bounds, differences)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's (1979) correction: the chance of even one false difference stays under the level."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _first(record: Record) -> Answers:
    return next(iter(record.repeats.values()))


def _shared(first: Record, second: Record) -> Estimate:
    pairs = [(a, second.repeats[key]) for key, a in first.repeats.items() if key in second.repeats]
    values = [a.score - b.score for a, b in pairs]
    return Estimate([a.held_out for a, _ in pairs], values, [a.lead_over(b) for a, b in pairs])


def _mcnemar(gap: float, leads: np.ndarray) -> float:
    """McNemar's (1947) exact test. Leads of unequal size, as of groups of copies, count as fewer
    leads of equal size: Kish's (1965) effective number."""
    total = np.abs(leads).sum()
    if total < 1e-12:
        return 1.0
    count = total**2 / (leads @ leads)
    losses = count * max(1 - gap / total, 0) / 2
    return min(1.0, float(2 * special.betainc(count - losses, losses + 1, 0.5)))


def _behind_at_most(scores: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """Hsu's (1984) multiple comparisons with the best. The bounds hold for all models at once."""
    most_ahead = scores[:, None] - scores + reaches
    may_be_best = (most_ahead >= 0).all(axis=1)
    return np.minimum(most_ahead[may_be_best].max(axis=0, initial=0), 1)


def _interval(record: Record, training: Variance) -> tuple[float, float]:
    """Wilson's (1927) interval, for as many independent rows as would give the same variance."""
    estimate, answers = record.estimate, _first(record)
    total = estimate.sampling_variance() + estimate.lone_draw + training
    variance, score = max(total.value, estimate.row_variance), estimate.value
    if answers.metric != "accuracy":  # for one proportion, Wilson's formula has its own
        variance += answers.pseudo_variance
    rows: float = answers.held_out.group_count
    if 0 < score < 1 and variance > 0:
        rows = score * (1 - score) / variance
    return wilson_interval(score, rows, total.freedom)


def wilson_interval(score: float, rows: float, freedom: float = np.inf) -> tuple[float, float]:
    """The 95% interval of a proportion of so many independent rows."""
    pull = special.stdtrit(freedom, 1 - ALPHA / 2) ** 2 / rows
    middle = (score + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(score, middle - reach)), min(1.0, max(score, middle + reach))
