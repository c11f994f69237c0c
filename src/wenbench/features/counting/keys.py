"""Pairs of numbers packed into single integers, which are quick to sort, count and look up."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

UNKNOWN = -1
# Keys below this are looked up in a bitmap of at most 64 MB, several times faster than by hash.
_LARGEST_BITMAP = 1 << 28
# pandas hashes an integer by folding its halves together, so our keys would often collide.
# Multiplying by an odd number spreads them, and loses nothing.
_SCRAMBLE = np.int64(0x1E3779B97F4A7C15)
_TALLIES_BEFORE_MERGING = 20_000_000


class Packing:
    """Keys that sort as their pairs do. A pair with a part that is UNKNOWN gets a negative key."""

    def __init__(self, firsts: int, seconds: int) -> None:
        self.shift = seconds.bit_length()
        self.limit = (firsts + 1) << self.shift
        # Half the width sorts twice as fast.
        self.dtype = np.int32 if self.limit < 2**31 else np.int64

    def pack(self, first: np.ndarray, second: np.ndarray | int = 0) -> np.ndarray:
        keys = np.left_shift(first, self.shift, dtype=self.dtype)
        keys |= second
        return keys

    def unpack(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return keys >> self.shift, keys & ((1 << self.shift) - 1)


class KeyTable:
    """Sorted, distinct keys, and the place of any key among them."""

    def __init__(self, keys: np.ndarray, packing: Packing) -> None:
        self.keys, self.packing = keys, packing
        self.places = _Bitmap(keys, packing) if packing.limit <= _LARGEST_BITMAP else _Hashes(keys)


class _Bitmap:
    """A bit for every possible key. A key's place is the number of set bits before its own."""

    def __init__(self, keys: np.ndarray, packing: Packing) -> None:
        used, sizes = runs(keys >> 5)
        before = np.cumsum(sizes) - sizes
        # Each word has 32 keys' bits, and above them the place of the key before. The last is 0.
        self.words = np.zeros((packing.limit >> 5) + 2, np.int64)
        self.words[used] = (before - 1) << 32 | np.add.reduceat(np.int64(1) << (keys & 31), before)

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        # Without its sign, a negative key lies past the end.
        words = self.words.take(keys.view(np.uint32) >> 5, mode="clip")
        up_to_own = words.astype(np.int32) << (~keys & 31)
        places = (words >> 32).astype(np.int32) + np.bitwise_count(up_to_own.view(np.uint32))
        return places | ~(up_to_own >> 31)


class _Hashes:
    def __init__(self, keys: np.ndarray) -> None:
        self.index = pd.Index(keys * _SCRAMBLE, copy=False)
        # pandas builds its hash table on first use, which must not happen on several threads.
        self(np.array([UNKNOWN]))

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        return self.index.get_indexer(pd.Index(keys * _SCRAMBLE, copy=False)).astype(np.int32)


def runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of a sorted array, and how often each stands in it."""
    edges = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    starts = np.flatnonzero(edges)
    return ordered.take(starts[:-1]), starts[1:] - starts[:-1]


def tally(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys that are not negative, and how often each occurs. Sorts `keys` in place."""
    keys.sort()
    # A zero of another type would make NumPy convert all the keys.
    return runs(keys[keys.searchsorted(keys.dtype.type(0)) :])


def add_up(
    tallies: Iterator[tuple[np.ndarray, np.ndarray]], packing: Packing
) -> tuple[np.ndarray, np.ndarray]:
    """Sum tallies, merging as they come so that memory follows the distinct keys."""
    pending = [(np.empty(0, packing.dtype), np.empty(0, np.int64))]
    waiting = 0
    for each in tallies:
        pending.append(each)
        waiting += len(each[0])
        if waiting > max(_TALLIES_BEFORE_MERGING, len(pending[0][0])):
            pending, waiting = [_merge(pending, packing)], 0
    return _merge(pending, packing)


def _merge(
    tallies: list[tuple[np.ndarray, np.ndarray]], packing: Packing
) -> tuple[np.ndarray, np.ndarray]:
    table = KeyTable(tally(np.concatenate([keys for keys, _ in tallies]))[0], packing)
    totals = np.zeros(len(table.keys), np.int64)
    for keys, counts in tallies:
        totals[table.places(keys)] += counts
    return table.keys, totals
