"""Counts to feature values: which terms are kept, and what each one weighs."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from scipy import sparse

from wenbench.core.errors import UserError, need, need_choice, need_whole
from wenbench.core.parallel import map_threads
from wenbench.core.storage import State
from wenbench.features.counting.term_scores import (
    SELECTORS,
    best,
    document_frequency,
    presence_information,
    row_ranges,
)

_CELLS_IN_CACHE = 200_000
_KEEP = 5000


@dataclass(eq=False, repr=False, kw_only=True)
class Weighting:
    """How terms are selected and weighted. docs/features.md explains each setting."""

    weighting: str = "tfidf"
    sublinear: bool = True
    relevance: float = 0.0
    select: str | None = None
    keep: int | None = None
    top_tfidf: int | None = None
    unknown_terms: bool = False


def check_relevance(key: str, power: object) -> None:
    need(isinstance(power, Real) and 0 <= float(power) <= 4, key, power, "a power from 0 to 4")


class TermWeighter(Weighting):
    sources: np.ndarray
    _scale: np.ndarray

    def check(self) -> None:
        need_choice("features.weighting", self.weighting, "tfidf", "counts", "presence")
        need_choice("features.select", self.select, None, *SELECTORS)
        check_relevance("features.relevance", self.relevance)
        need_whole("features.keep", self.keep, 1, None)
        need(
            self.select or not self.keep, "features.select", None, "set for features.keep to apply"
        )
        need_whole("features.top_tfidf", self.top_tfidf, 1, None)

    def fit_transform(
        self, inputs: sparse.csr_array, targets: np.ndarray, in_place: bool = False
    ) -> sparse.csr_array:
        return self.fit(inputs, targets).transform(inputs, in_place)

    def fit(self, inputs: sparse.csr_array, targets: np.ndarray) -> Self:
        texts = document_frequency(inputs)
        scale = np.ones(len(texts))
        if self.weighting == "tfidf":
            scale = np.log((1 + len(targets)) / (1 + texts)) + 1
        # With one class there is nothing to be relevant to.
        supervised = targets.min() < targets.max()
        if self.relevance and supervised:
            information, entropy = presence_information(inputs, targets, equal_classes=True)
            # Raw mutual information grows with frequency; its share of the entropy doesn't.
            scale *= (information / np.maximum(entropy, 1e-12)) ** self.relevance
        # In a fold, terms that only the held-out part has are as unknown as in a new text.
        self._scale = np.where((texts > 0) | self.unknown_terms, scale, 0).astype(np.float32)
        self.sources = np.arange(len(scale))

        kept = np.ones(len(scale), bool)
        if self.select:
            need(supervised, "features.select", self.select, "null when there is only one class")
            kept &= SELECTORS[self.select](inputs, targets, self.keep or _KEEP)
        if self.top_tfidf:
            kept &= best(TermWeighter().fit_transform(inputs, targets).sum(axis=0), self.top_tfidf)
        if not kept.any():
            raise UserError("Selection kept no term. Raise features.keep or features.top_tfidf.")
        self.sources, self._scale = self.sources[kept], self._scale[kept]
        return self

    def transform(self, inputs: sparse.csr_array, in_place: bool = False) -> sparse.csr_array:
        counts = inputs if len(self.sources) == inputs.shape[1] else inputs[:, self.sources]
        if self.weighting == "counts" and (self._scale == 1).all():
            return counts
        values = counts.data if in_place else np.empty(counts.nnz, np.float32)

        def fill(rows: tuple[int, int]) -> None:
            starts = counts.indptr[rows[0] : rows[1] + 1]
            cells = slice(starts[0], starts[-1])
            values[cells] = self._weigh(
                counts.data[cells], counts.indices[cells], starts - starts[0]
            )

        list(map_threads(fill, row_ranges(counts.indptr, _CELLS_IN_CACHE)))
        return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)

    def state(self) -> State:
        return {
            "weighting": self.weighting,
            "sublinear": self.sublinear,
            "sources": self.sources.astype(np.int32),
            "scale": self._scale,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        weighter = cls(weighting=state["weighting"], sublinear=state["sublinear"])
        weighter.sources, weighter._scale = state["sources"], state["scale"]
        return weighter

    def _weigh(self, counts: np.ndarray, columns: np.ndarray, starts: np.ndarray) -> np.ndarray:
        values = self._scale.take(columns)
        if self.weighting == "presence":
            return values
        if self.weighting == "counts":
            return values * counts
        values *= (
            np.minimum(counts, 1 + np.log(np.maximum(counts, 1))) if self.sublinear else counts
        )
        lengths = np.diff(starts)
        norms = np.sqrt(np.add.reduceat(values * values, starts[:-1][lengths > 0]))
        return values / np.repeat(np.maximum(norms, 1e-30), lengths[lengths > 0])
