"""Numbering the n-grams of token sequences without ever making them as strings.

An n-gram's key is one integer: the number of its first n-1 tokens above the number of its last.
That is exact for any n, and an n-gram can be frequent only if those two parts are.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Self

import numpy as np
import pandas as pd

from wenbench.features.tokens import Tokens
from wenbench.models.base import State
from wenbench.parallel import map_threads

UNKNOWN = -1
_SHIFT = 32
# pandas hashes an integer by folding its halves together, so our keys would often collide.
# Multiplying by an odd number spreads them, and loses nothing.
_SCRAMBLE = 0x1E3779B97F4A7C15
_TALLIES_BEFORE_MERGING = 20_000_000


@dataclass
class NgramIndex:
    longest: int
    min_count: int = 1
    max_terms: int | None = None  # of each order; the most frequent are kept
    _numbers: dict[str, int] = field(default_factory=dict, init=False, repr=False)
    _tables: list["_Table"] = field(default_factory=list, init=False, repr=False)

    def fit(self, blocks: Iterable[Tokens]) -> Self:
        """Learn the n-grams of `blocks`, which are gone through once for each order."""
        totals: Counter[str] = Counter()
        for block in blocks:
            counts = np.bincount(block.ids, minlength=len(block.types))
            totals.update(dict(zip(block.types, counts.tolist(), strict=True)))
        types = sorted(totals)
        kept = self._frequent(np.fromiter(map(totals.__getitem__, types), np.int64, len(types)))
        self._numbers = {types[place]: number for number, place in enumerate(kept.tolist())}
        self._tables = []
        for _ in range(1, self.longest):
            keys, counts = _add_up(map_threads(self._tally_next_order, blocks))
            self._tables.append(_Table(keys[self._frequent(counts)]))
        return self

    @property
    def tokens(self) -> list[str]:
        return list(self._numbers)

    @property
    def sizes(self) -> list[int]:
        return [len(self._numbers), *map(len, self._tables)]

    def lookup(self, block: Tokens) -> list[np.ndarray]:
        """For each order, the number of the n-gram that starts at each position."""
        known = map(self._numbers.get, block.types, repeat(UNKNOWN))
        orders = [np.fromiter(known, np.int32, len(block.types)).take(block.ids)]
        for table in self._tables:
            orders.append(table.places(_extend(orders, block)))
        return orders

    def names(self, numbers: np.ndarray, separator: str = "") -> list[str]:
        """Spell out n-grams, numbered through all orders from the shortest."""
        tokens = np.array(self.tokens, dtype=object)
        starts = np.cumsum([0, *self.sizes])
        names = np.empty(len(numbers), dtype=object)
        for order in range(len(self.sizes)):
            here = (starts[order] <= numbers) & (numbers < starts[order + 1])
            prefixes, tails = numbers[here] - starts[order], ""
            for table in reversed(self._tables[:order]):
                prefixes, last = np.divmod(table.keys[prefixes], 1 << _SHIFT)
                tails = separator + tokens[last] + tails
            names[here] = tokens[prefixes] + tails
        return names.tolist()

    def state(self) -> State:
        return {"tokens": self.tokens, "keys": [table.keys for table in self._tables]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        index = cls(longest=1 + len(state["keys"]))
        index._numbers = dict(zip(state["tokens"], range(len(state["tokens"])), strict=True))
        index._tables = [_Table(keys) for keys in state["keys"]]
        return index

    def _frequent(self, counts: np.ndarray) -> np.ndarray:
        kept = np.flatnonzero(counts >= max(self.min_count, 1))
        if self.max_terms is not None and len(kept) > self.max_terms:
            kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[: self.max_terms]])
        return kept

    def _tally_next_order(self, block: Tokens) -> tuple[np.ndarray, np.ndarray]:
        keys = np.sort(_extend(self.lookup(block), block))
        return runs(keys[np.searchsorted(keys, 0) :])


def runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of a sorted array, and how often each stands in it."""
    edges = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    starts = np.flatnonzero(edges)
    return ordered.take(starts[:-1]), np.diff(starts)


def _extend(orders: list[np.ndarray], block: Tokens) -> np.ndarray:
    """Keys of the n-grams one token longer; negative if a part is unknown or the text ends."""
    reach = len(orders)
    keys = np.left_shift(orders[-1], _SHIFT, dtype=np.int64)
    keys[:-reach] |= orders[0][reach:]
    # A known prefix lies within its text, so it can only overrun by ending on the last token.
    keys[(block.offsets[1:] - reach)[block.lengths >= reach]] = UNKNOWN
    return keys


def _add_up(tallies: Iterator[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Sum the blocks' counts, merging as they come so that memory follows the distinct keys."""
    pending = [(np.empty(0, np.int64), np.empty(0, np.int64))]
    waiting = 0
    for tally in tallies:
        pending.append(tally)
        waiting += len(tally[0])
        if waiting > max(_TALLIES_BEFORE_MERGING, len(pending[0][0])):
            pending, waiting = [_merge(pending)], 0
    return _merge(pending)


def _merge(tallies: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    keys, counts = map(np.concatenate, zip(*tallies, strict=True))
    order = np.argsort(keys, kind="stable")  # the one that profits from sorted runs
    distinct, repeats = runs(keys[order])
    return distinct, np.add.reduceat(counts[order], np.cumsum(repeats) - repeats)


class _Table:
    """Keys, and the place of any key among them."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = keys
        self._index = pd.Index(keys * _SCRAMBLE, copy=False)
        # pandas builds its hash table on first use, which must not happen on several threads.
        self.places(np.array([UNKNOWN], np.int64))

    def __len__(self) -> int:
        return len(self.keys)

    def places(self, keys: np.ndarray) -> np.ndarray:
        return self._index.get_indexer(pd.Index(keys * _SCRAMBLE, copy=False)).astype(np.int32)
