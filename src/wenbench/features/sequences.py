"""Texts to sequences of token numbers, for the networks."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from wenbench.core.errors import need, need_choice, need_whole
from wenbench.core.storage import State
from wenbench.features.counting.ngrams import NgramIndex
from wenbench.features.ragged import FIRST_TERM, UNKNOWN, Ragged
from wenbench.features.text.tokens import Tokens
from wenbench.features.tokenizer import Tokenizer, Unit

_LONGEST_NGRAM = 10


class Sequences:
    """Numbers the first `max_length` characters or words of each text.

    Each position gives one number for every order from `ngrams[0]` to `ngrams[1]`.
    A network reads `piece_length` positions at a time.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        unit: Unit = "char",
        ngrams: Sequence[int] = (1, 1),
        min_count: int = 1,
        max_terms: int | None = 50_000,
        max_length: int = 20_000,
        piece_length: int = 512,
    ) -> None:
        need_choice("features.unit", unit, "char", "word")
        need_whole("features.min_count", min_count, 1)
        need_whole("features.max_terms", max_terms, 1, None)
        need_whole("features.max_length", max_length, 1)
        need_whole("features.piece_length", piece_length, 1)
        is_pair = isinstance(ngrams, Sequence) and list(map(type, ngrams)) == [int, int]
        is_range = is_pair and 1 <= ngrams[0] <= ngrams[1] <= _LONGEST_NGRAM
        need(is_range, "features.ngrams", ngrams, f"a range within [1,{_LONGEST_NGRAM}]")
        self.tokenizer = tokenizer
        self.unit: Unit = unit
        self.shortest, self.longest = ngrams
        self.max_length = max_length
        self.piece_length = piece_length
        self.index = NgramIndex(self.longest, min_count, max_terms)

    @property
    def size(self) -> int:
        return FIRST_TERM + sum(self.index.sizes[self.shortest - 1 :])

    @property
    def separator(self) -> str:
        return " " if self.unit == "word" else ""

    def ignored_settings(self) -> set[str]:
        """Those that have no effect beside the others."""
        return self.tokenizer.ignored_settings(self.unit)

    def fit_transform(self, texts: Sequence[str]) -> Ragged:
        blocks = list(self._blocks(texts, cache=True))
        self.index.fit(lambda: blocks)
        return self._number(blocks)

    def transform(self, texts: Sequence[str]) -> Ragged:
        return self._number(self._blocks(texts))

    def count_full(self, sequences: Ragged) -> int:
        """How many of these texts reach `max_length`."""
        orders = self.longest - self.shortest + 1
        return int(np.sum(sequences.lengths == self.max_length * orders))

    def tokens(self, text: str) -> list[str]:
        """The tokens of a text that are read, known or not."""
        return next(iter(self._blocks([text]))).lists()[0]

    def names(self, ids: np.ndarray) -> list[str]:
        """The terms that these numbers, each at least FIRST_TERM, stand for."""
        skipped = sum(self.index.sizes[: self.shortest - 1])
        return self.index.names(ids - FIRST_TERM + skipped, self.separator)

    def state(self) -> State:
        return {
            "tokenizer": self.tokenizer.state(),
            "unit": self.unit,
            "ngrams": [self.shortest, self.longest],
            "max_length": self.max_length,
            "piece_length": self.piece_length,
            "index": self.index.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        tokenizer = Tokenizer.from_state(state["tokenizer"])
        keys = ("unit", "ngrams", "max_length", "piece_length")
        sequences = cls(tokenizer, **{key: state[key] for key in keys})
        sequences.index = NgramIndex.from_state(state["index"])
        return sequences

    def _blocks(self, texts: Sequence[str], cache: bool = False) -> Iterable[Tokens]:
        for block in self.tokenizer.blocks(texts, self.unit, cache):
            fits = block.lengths.max(initial=0) <= self.max_length
            yield block if fits else block.head(self.max_length)

    def _number(self, blocks: Iterable[Tokens]) -> Ragged:
        sizes = self.index.sizes[self.shortest - 1 :]
        firsts = np.cumsum([FIRST_TERM, *sizes[:-1]], dtype=np.int32)
        smallest = np.min_scalar_type(self.size)
        ids, lengths = [np.empty(0, smallest)], [np.empty(0, np.int64)]
        for block in blocks:
            found = np.stack(self.index.lookup(block)[self.shortest - 1 :], axis=1)
            ids.append(np.where(found < 0, UNKNOWN, found + firsts).astype(smallest).ravel())
            lengths.append(block.lengths * len(sizes))
        piece = self.piece_length * len(sizes)
        return Ragged.end_to_end(np.concatenate(ids), np.concatenate(lengths), piece)
