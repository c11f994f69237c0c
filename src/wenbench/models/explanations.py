"""What a linear model's weights say, in the features' own names."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse

from wenbench.features.counting.term_scores import class_totals
from wenbench.features.stage import Matrix
from wenbench.models.base import Reason
from wenbench.models.heads.linear import LinearHead

Namer: TypeAlias = Callable[[np.ndarray], list[str]]

TERMS_KEPT = 30
_COMMON_TERMS = 3000


def contributions(
    head: LinearHead, matrix: Matrix, targets: np.ndarray, name: Namer, top: int
) -> list[list[Reason]]:
    """For each row, the features that add most to its target's lead over the other classes."""
    cells = sparse.csr_array(head.weighted(matrix))
    columns, places = np.unique(cells.indices, return_inverse=True)
    owners = np.repeat(targets, np.diff(cells.indptr))
    amounts = cells.data * head.contrasts_at(cells.indices, owners)
    names = np.array(name(columns), dtype=object)[places]
    return [
        [reason for reason in _ranked(names[start:end], amounts[start:end])[:top] if reason[1] > 0]
        for start, end in pairwise(cells.indptr)
    ]


def strongest_features(
    head: LinearHead, matrix: Matrix, targets: np.ndarray, name: Namer
) -> list[list[Reason]]:
    """For each class, a table's columns by weight, or terms by what they add to its mean text.

    By weight alone, a term that occurs once would outrank the terms that do the work.
    """
    if not isinstance(matrix, sparse.csr_array):
        columns = np.arange(matrix.shape[1])
        return [_ranked(name(columns), weights) for weights in head.contrasts(columns).T]
    # A sample is enough to rank the common terms, and keeps this cheap on a large corpus.
    rows = np.concatenate([_spread(np.flatnonzero(targets == t)) for t in np.unique(targets)])
    totals = class_totals(sparse.csr_array(head.weighted(matrix[rows])), targets[rows])
    picks = []
    for target, (total, size) in enumerate(zip(totals, np.bincount(targets[rows]), strict=True)):
        columns = np.flatnonzero(total)
        columns = columns[np.argsort(-total[columns])[:_COMMON_TERMS]]
        amounts = total[columns] / size * head.contrasts_at(columns, np.full_like(columns, target))
        order = np.argsort(-amounts)[: 3 * TERMS_KEPT]
        picks.append((columns[order], amounts[order]))
    names = iter(name(np.concatenate([columns for columns, _ in picks])))
    return [_ranked([next(names) for _ in amounts], amounts)[:TERMS_KEPT] for _, amounts in picks]


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: max(1, len(rows) // 100)]


def _ranked(names: list[str] | np.ndarray, amounts: np.ndarray) -> list[Reason]:
    """A word and the character n-gram that spells it are one term to a reader."""
    sums: dict[str, float] = {}
    for term, amount in zip(names, amounts.tolist(), strict=True):
        sums[term] = sums.get(term, 0.0) + amount
    return sorted(sums.items(), key=lambda reason: -reason[1])
