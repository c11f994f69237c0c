"""Numbering the n-grams of token sequences without ever making them as strings.

An n-gram's key is one integer: the number of its first n-1 tokens above the number of its last.
That is exact for any n, and an n-gram can be frequent only if those two parts are.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import repeat
from typing import Self

import numpy as np

from wenbench.core.parallel import map_threads
from wenbench.core.storage import State
from wenbench.features.counting.keys import UNKNOWN, KeyTable, Packing, add_up, tally
from wenbench.features.text.tokens import Tokens

# Saved keys are packed alike, whatever the sizes.
_SAVED = Packing(2**30, 2**32 - 1)


@dataclass
class NgramIndex:
    longest: int
    min_count: int = 1
    max_terms: int | None = None  # of each order; the most frequent are kept
    _numbers: dict[str, int] = field(default_factory=dict, init=False, repr=False)
    _tables: list[KeyTable] = field(default_factory=list, init=False, repr=False)

    def fit(self, blocks: Callable[[], Iterable[Tokens]]) -> Self:
        """Learn the n-grams of what `blocks` gives. It is called once for each order."""
        totals: Counter[str] = Counter()
        for block in blocks():
            counts = np.bincount(block.ids, minlength=len(block.types))
            totals.update(dict(zip(block.types, counts.tolist(), strict=True)))
        types = sorted(token for token, count in totals.items() if count >= self.min_count)
        kept = self._frequent(np.fromiter(map(totals.__getitem__, types), np.int64, len(types)))
        self._numbers = {types[place]: number for number, place in enumerate(kept.tolist())}
        self._tables = []
        for _ in range(1, self.longest):
            packing = self._next_packing()
            keys, counts = add_up(map_threads(self._tally_next_order, blocks()), packing)
            self._tables.append(KeyTable(keys[self._frequent(counts)], packing))
        return self

    @property
    def tokens(self) -> list[str]:
        return list(self._numbers)

    @property
    def sizes(self) -> list[int]:
        return [len(self._numbers), *(len(table.keys) for table in self._tables)]

    def lookup(self, block: Tokens) -> list[np.ndarray]:
        """For each order, the number of the n-gram that starts at each position."""
        known = map(self._numbers.get, block.types, repeat(UNKNOWN))
        orders = [np.fromiter(known, np.int32, len(block.types)).take(block.ids)]
        for table in self._tables:
            orders.append(table.places(_extend(orders, block, table.packing)))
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
                prefixes, last = table.packing.unpack(table.keys[prefixes])
                tails = separator + tokens[last] + tails
            names[here] = tokens[prefixes] + tails
        return names.tolist()

    def state(self) -> State:
        keys = [_SAVED.pack(*table.packing.unpack(table.keys)) for table in self._tables]
        return {"tokens": self.tokens, "keys": keys}

    @classmethod
    def from_state(cls, state: State) -> Self:
        index = cls(longest=1 + len(state["keys"]))
        index._numbers = dict(zip(state["tokens"], range(len(state["tokens"])), strict=True))
        for keys in state["keys"]:
            packing = index._next_packing()
            index._tables.append(KeyTable(packing.pack(*_SAVED.unpack(keys)), packing))
        return index

    def _frequent(self, counts: np.ndarray) -> np.ndarray:
        kept = np.flatnonzero(counts >= max(self.min_count, 1))
        if self.max_terms is not None and len(kept) > self.max_terms:
            kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[: self.max_terms]])
        return kept

    def _next_packing(self) -> Packing:
        return Packing(self.sizes[-1], self.sizes[0])

    def _tally_next_order(self, block: Tokens) -> tuple[np.ndarray, np.ndarray]:
        return tally(_extend(self.lookup(block), block, self._next_packing()))


def _extend(orders: list[np.ndarray], block: Tokens, packing: Packing) -> np.ndarray:
    """Keys of the n-grams one token longer; negative if a part is unknown or the text ends."""
    reach = len(orders)
    keys = packing.pack(orders[-1], np.roll(orders[0], -reach))
    # A known prefix lies within its text, so it can only overrun by ending on the last token.
    keys[(block.offsets[1:] - reach)[block.lengths >= reach]] = UNKNOWN
    return keys
