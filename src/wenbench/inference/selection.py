"""Which rows of a pool are most worth labelling.

Filtered active submodular selection (Wei, Iyer and Bilmes 2015): of the rows that the model is
least sure of, those that best stand for the others.
"""

import heapq
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.data.dataset import Inputs, blank_rows, concatenate, take
from wenbench.data.duplicates import first_rows
from wenbench.data.near_copies import near_copy_groups, only_boilerplate
from wenbench.features.tables import TableEncoder

_CANDIDATES_EACH = 5
_SIFTED_AT_A_TIME = 10_000
# Among fewer, the wording of a form can't be told from a template.
_FEWEST_KEPT = 200
# These bound the time and memory of comparing every candidate with every other.
_CHOSEN_AT_A_TIME, _CHARACTERS_COMPARED = 500, 300

# A pool's consecutive rows: whatever the caller wants back of them, their inputs, and any labels.
Piece = tuple[pd.DataFrame, Inputs, np.ndarray | None]


@dataclass(frozen=True)
class Candidates:
    """Rows without a label. `probabilities` is [row, label]."""

    records: pd.DataFrame
    inputs: Inputs
    keys: np.ndarray  # equal for equal inputs
    probabilities: np.ndarray

    @property
    def margins(self) -> np.ndarray:
        """How far the likeliest label leads the next."""
        second, first = np.partition(self.probabilities, -2, axis=1)[:, -2:].T
        return np.asarray(first - second)

    def take(self, rows: np.ndarray) -> "Candidates":
        records = self.records.iloc[rows].reset_index(drop=True)
        return Candidates(
            records, take(self.inputs, rows), self.keys[rows], self.probabilities[rows]
        )

    @classmethod
    def joined(cls, parts: list["Candidates"]) -> "Candidates":
        return cls(
            pd.concat(part.records for part in parts),
            concatenate([part.inputs for part in parts]),
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
        )


def select(
    pool: Iterable[Piece], count: int, probabilities: Callable[[Inputs], np.ndarray]
) -> Candidates | None:
    """Up to `count` rows, the most useful first, or None if no row is left to label.

    Blank rows, labelled rows and their copies are passed over. Of near-copies, one is taken.
    """
    most = _CANDIDATES_EACH * count
    kept: list[Candidates] = []
    labelled = np.empty(0, np.uint64)
    for records, inputs, labels in pool:
        keys, wanted = _keys(inputs), ~blank_rows(inputs)
        if labels is not None:
            labelled = np.concatenate([labelled, keys[labels != ""]])
            wanted &= labels == ""
        if len(rows := np.flatnonzero(wanted)):
            inputs = take(inputs, rows)
            kept.append(Candidates(records.iloc[rows], inputs, keys[rows], probabilities(inputs)))
        if sum(len(part.keys) for part in kept) > max(_SIFTED_AT_A_TIME, 2 * most):
            kept = [_least_sure(Candidates.joined(kept), max(most, _FEWEST_KEPT), labelled)]
    if kept and len((last := _least_sure(Candidates.joined(kept), most, labelled)).keys):
        return _representatives(last, count)
    return None


def _keys(inputs: Inputs) -> np.ndarray:
    values = inputs if isinstance(inputs, pd.DataFrame) else pd.Series(map(str.lower, inputs))
    return pd.util.hash_pandas_object(values, index=False).to_numpy()


def _least_sure(candidates: Candidates, most: int, labelled: np.ndarray) -> Candidates:
    """Without copies. The keys break ties, since a pool may well be sorted by topic."""
    order = np.lexsort((candidates.keys, candidates.margins))
    keys = pd.Index(candidates.keys[order])
    order = order[~(keys.duplicated() | keys.isin(labelled))]
    if isinstance(texts := take(candidates.inputs, order), list) and texts:
        bare = only_boilerplate(texts)
        order = order[first_rows(pd.factorize(np.where(bare, -1, near_copy_groups(texts)))[0])]
    return candidates.take(order[:most])


def _representatives(candidates: Candidates, count: int) -> Candidates:
    """Many candidates are dealt into parts, which then take turns."""
    rows, parts = np.arange(len(candidates.keys)), math.ceil(count / _CHOSEN_AT_A_TIME)
    chosen = rows[:count].copy()
    for part in range(min(parts, len(rows))):
        own, places = candidates.take(rows[part::parts]), chosen[part::parts]
        # Two rows are alike if their inputs are, and the model doubts between the same labels.
        roots = np.sqrt(own.probabilities)
        similarity = _cosines(own.inputs) * (roots @ roots.T)
        np.fill_diagonal(similarity, 1)
        places[:] = rows[part::parts][_facility_location(similarity, 1 - own.margins, len(places))]
    return candidates.take(chosen)


def _cosines(inputs: Inputs) -> np.ndarray:
    """[row, row], of a table's standardised columns or of the characters and pairs in texts."""
    # Not above: scikit-learn is slow to import, and prediction doesn't need it.
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    if isinstance(inputs, pd.DataFrame):
        table = pd.DataFrame(TableEncoder().fit_transform(inputs))
        return np.asarray(cosine_similarity(((table - table.mean()) / table.std()).fillna(0)))
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2))
    terms = vectorizer.fit_transform(text[:_CHARACTERS_COMPARED] for text in inputs)
    return np.asarray(cosine_similarity(terms.multiply(terms.getnnz(axis=0) > 1)))


def _facility_location(similarity: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    """Greedily, the rows that leave all rows most like a chosen one. Gains only fall, so a stale
    one is a bound and few need renewing (Minoux 1978).
    """
    covered = np.zeros(len(weights))
    queue = [(-math.inf, row) for row in range(len(weights))]
    chosen: list[int] = []
    while len(chosen) < count:
        _, row = heapq.heappop(queue)
        gain = float(np.maximum(similarity[row] - covered, 0) @ weights)
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, row))
        else:
            chosen.append(row)
            covered = np.maximum(covered, similarity[row])
    return chosen
