"""Models by corpora: each one's mean gap and rank, after Demšar (2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from wenbench.comparison.ranking import Comparison, Row
from wenbench.evaluation.significance import ALPHA, holm

# With fewer, Wilcoxon's two-sided test can't reach 0.05.
FEWEST_CORPORA_TO_TEST = 6


@dataclass(frozen=True)
class Standing:
    """One model on all the corpora. One that misses a corpus has only its `rows`."""

    model: str
    rows: list[Row | None]  # its ranked row on each corpus
    mean_gap: float | None = None  # to each corpus's best, among the models that miss none
    mean_rank: float | None = None
    behind_at_most: float | None = None  # the largest of its bounds
    p_value: float | None = None  # against the leader, corrected over all pairs

    @property
    def differs(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


@dataclass(frozen=True)
class Overall:
    comparisons: Sequence[Comparison]  # one for each corpus
    standings: list[Standing]  # the smallest mean gap first

    @property
    def complete(self) -> list[Standing]:
        return [each for each in self.standings if each.mean_gap is not None]


def across_corpora(comparisons: Sequence[Comparison]) -> Overall:
    by_corpus = [{row.model: row for row in each.ranked} for each in comparisons]
    rows = {model: [each.get(model) for each in by_corpus] for own in by_corpus for model in own}
    scores = {
        model: np.array([row.score for row in own if row]).round(12)
        for model, own in rows.items()
        if all(own)
    }
    best = np.max(list(scores.values()), axis=0, initial=0)
    gaps = {model: float(np.mean(best - own)) for model, own in scores.items()}
    ranks = pd.DataFrame(scores).rank(axis=1, ascending=False).mean().to_dict()
    models = sorted(scores, key=lambda model: (gaps[model], ranks[model]))
    p_values = _wilcoxon(scores) if len(comparisons) >= FEWEST_CORPORA_TO_TEST else {}
    standings = [
        Standing(
            model,
            rows[model],
            gaps[model],
            ranks[model],
            max(row.behind_at_most for row in rows[model] if row),
            p_values.get(frozenset([models[0], model])),
        )
        for model in models
    ]
    standings += [Standing(model, own) for model, own in rows.items() if not all(own)]
    return Overall(comparisons, standings)


def _wilcoxon(scores: dict[str, np.ndarray]) -> dict[frozenset[str], float]:
    """Wilcoxon's (1945) signed-rank test of each pair of models, with Holm's correction."""
    from scipy.stats import wilcoxon  # slow to import

    pairs = list(combinations(scores, 2))
    gaps = [(scores[a] - scores[b]).round(12) for a, b in pairs]
    raw = np.array([wilcoxon(each).pvalue if each.any() else 1.0 for each in gaps])
    return dict(zip(map(frozenset, pairs), holm(raw).tolist(), strict=True))
