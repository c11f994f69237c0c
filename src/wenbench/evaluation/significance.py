"""Intervals for models' scores, and which differences between them are real."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import TypeAlias

import numpy as np
from scipy import special

from wenbench.evaluation.answers import Answers
from wenbench.evaluation.noise import Noise, Sampling, seed_noise

ALPHA = 0.05
# One model's answers on each test set. All the models in a comparison have the same test sets.
Record: TypeAlias = Sequence[Answers]


@dataclass(frozen=True)
class Significance:
    scores: np.ndarray
    intervals: np.ndarray  # one row of (low, high) per model
    p_values: np.ndarray  # for each pair of models, corrected


def compare(records: Sequence[Record], finalists: Sequence[int] = ()) -> Significance:
    """`finalists` were chosen without a look at any test row, so the pairs among them are
    corrected for those pairs alone, however many others they were chosen from."""
    by_test_set = [seed_noise(models) for models in zip(*records, strict=True)]
    from_seeds = [sum(each, Noise()) * len(each) ** -2 for each in zip(*by_test_set, strict=True)]
    raw = np.ones((len(records), len(records)))
    pairs = combinations(range(len(records)), 2)
    gaps = {(a, b): _Gap(records[a], records[b]) for a, b in pairs}
    steadiness = fmean([gap.sampling.steadiness for gap in gaps.values()] or [1])
    for (a, b), gap in gaps.items():
        raw[a, b] = raw[b, a] = gap.p_value(from_seeds[a] + from_seeds[b], steadiness)
    p_values = _corrected(raw)
    final = np.ix_(finalists, finalists)
    p_values[final] = _corrected(raw[final])
    intervals = np.array(list(map(_interval, records, from_seeds)))
    return Significance(np.array(list(map(_score, records))), intervals, p_values)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Corrected so that the chance of even one false difference stays under the level."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _corrected(raw: np.ndarray) -> np.ndarray:
    corrected = np.ones_like(raw)
    first, second = np.triu_indices(len(raw), 1)
    corrected[first, second] = corrected[second, first] = holm(raw[first, second])
    return corrected


def _score(record: Record) -> float:
    return sum(answers.score for answers in record) / len(record)


class _Gap:
    """The difference between two models' scores."""

    def __init__(self, first: Record, second: Record) -> None:
        test_sets = [answers.held_out for answers in first]
        leads = [a.lead_over(b) for a, b in zip(first, second, strict=True)]
        gaps = [a.score - b.score for a, b in zip(first, second, strict=True)]
        self.size = abs(sum(gaps)) / len(gaps)
        self.sampling = Sampling.of(test_sets, gaps, leads)
        if self.sampling.parts == 1:
            self.by_signs = _sign_test(self.size, test_sets[0].by_group(leads[0]))

    def p_value(self, from_seeds: Noise, usual_steadiness: float) -> float:
        noise = self.sampling.noise(usual_steadiness) + from_seeds
        if noise.variance == 0:
            return 1.0
        by_t = float(2 * special.stdtr(noise.freedom, -self.size / np.sqrt(noise.variance)))
        if self.sampling.parts > 1:
            return by_t
        return max(self.by_signs, by_t) if from_seeds.size else self.by_signs


def _sign_test(gap: float, leads: np.ndarray) -> float:
    """McNemar's exact test, where leads of unequal size count as fewer leads of equal size."""
    total = np.abs(leads).sum()
    if total == 0:
        return 1.0
    count = total**2 / (leads @ leads)
    losses = count * max(1 - gap / total, 0) / 2
    return min(1.0, float(2 * special.betainc(count - losses, losses + 1, 0.5)))


def _interval(record: Record, from_seeds: Noise) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as would give the same noise."""
    test_sets = [answers.held_out for answers in record]
    shares = [answers.influence.mean(axis=0) for answers in record]
    noise = Sampling.of(test_sets, [answers.score for answers in record], shares).noise()
    noise += from_seeds + Noise.known(record[0].unseen_variance)
    score = _score(record)
    rows: float = test_sets[0].group_count
    if 0 < score < 1 and noise.variance > 0:
        rows = score * (1 - score) / noise.variance
    pull = special.stdtrit(noise.freedom, 1 - ALPHA / 2) ** 2 / rows
    middle = (score + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(score, middle - reach)), min(1.0, max(score, middle + reach))
