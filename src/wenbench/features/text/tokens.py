"""A run of texts as token numbers, so that all later work is array arithmetic."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Tokens:
    types: list[str]  # the distinct tokens
    ids: np.ndarray  # positions in `types`, all texts end to end, in as few bytes as will do
    lengths: np.ndarray  # tokens in each text

    @classmethod
    def of_words(cls, texts: Sequence[Sequence[str]]) -> Self:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(numbers.__getitem__, chain(*texts)), np.int32, lengths.sum())
        # Interned, so that the many runs of a large corpus share their strings.
        return cls(
            list(map(sys.intern, numbers)), ids.astype(np.min_scalar_type(len(numbers))), lengths
        )

    @classmethod
    def cut_together(cls, texts: Sequence[str], cut: Callable[[str], list[str]]) -> Self:
        """From one call of `cut`, on the texts joined by tabs, which it must leave on their own."""
        import pyarrow

        words = pyarrow.array(cut("\t".join([*texts, ""])), pyarrow.string()).dictionary_encode()
        types = list(map(sys.intern, words.dictionary.to_pylist()))
        ids = words.indices.to_numpy().astype(np.min_scalar_type(len(types)))
        sizes = np.fromiter(map(len, types), np.int64, len(types))
        ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        joins = np.searchsorted(np.cumsum(sizes[ids]), ends)
        return cls(types, np.delete(ids, joins), np.diff(joins, prepend=-1) - 1)

    @classmethod
    def of_characters(cls, texts: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        points = np.frombuffer("".join(texts).encode("utf-32-le"), np.int32).astype(np.intp)
        seen = np.zeros(points.max(initial=0) + 1, bool)
        seen[points] = True
        used = np.flatnonzero(seen)
        numbers = np.empty(len(seen), np.min_scalar_type(len(used)))
        numbers[used] = np.arange(len(used))
        return cls(list(map(sys.intern, map(chr, used.tolist()))), numbers[points], lengths)

    @classmethod
    def joined(cls, blocks: Sequence["Tokens"]) -> Self:
        """The blocks' texts, one after another, numbered alike."""
        types = cls.of_words([block.types for block in blocks])
        numbers = np.split(types.ids, types.offsets[1:-1])
        ids = np.concatenate([own[block.ids] for own, block in zip(numbers, blocks, strict=True)])
        return cls(types.types, ids, np.concatenate([block.lengths for block in blocks]))

    @property
    def offsets(self) -> np.ndarray:
        """Where each text starts in `ids`, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def head(self, limit: int) -> "Tokens":
        """The first `limit` tokens of each text."""
        positions = np.arange(len(self.ids)) - np.repeat(self.offsets[:-1], self.lengths)
        return Tokens(self.types, self.ids[positions < limit], np.minimum(self.lengths, limit))

    def take(self, rows: np.ndarray) -> "Tokens":
        """These texts, with only the types that they use."""
        lengths = self.lengths[rows]
        shifts = self.offsets[rows] - (np.cumsum(lengths) - lengths)
        ids = self.ids[np.arange(lengths.sum()) + np.repeat(shifts, lengths)]
        used = np.bincount(ids, minlength=len(self.types)) > 0
        numbers = (np.cumsum(used) - 1).astype(np.min_scalar_type(used.sum()))
        types = list(map(self.types.__getitem__, np.flatnonzero(used).tolist()))
        return Tokens(types, numbers[ids], lengths)

    def without(self, unwanted: Callable[[str], bool]) -> "Tokens":
        dropped = np.fromiter(map(unwanted, self.types), bool, len(self.types))[self.ids]
        dropped_before = np.searchsorted(np.flatnonzero(dropped), self.offsets)
        return Tokens(self.types, self.ids[~dropped], self.lengths - np.diff(dropped_before))

    def lists(self) -> list[list[str]]:
        tokens = np.array(self.types, dtype=object)[self.ids].tolist()
        return [tokens[start:end] for start, end in pairwise(self.offsets.tolist())]
