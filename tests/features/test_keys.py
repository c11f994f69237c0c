from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wenbench.features.counting.keys import UNKNOWN, KeyTable, Packing, add_up, tally

# A bitmap, hashes of 32 bits and of 64, and sizes on either side of where the width changes.
SIZES = [(3, 70), (1, 1), (5000, 8191), (2**14, 2**15), (2**15 - 1, 2**16 - 1), (2**20, 2**20)]


def pairs_within(sizes):
    """Mostly at the edges of their ranges, so that they repeat."""
    parts = [
        st.sampled_from([UNKNOWN, 0, size // 2, size - 1]) | st.integers(0, size - 1)
        for size in sizes
    ]
    return st.lists(st.tuples(*parts), max_size=40)


def packed(packing, pairs):
    return packing.pack(*np.array(pairs, np.int32).reshape(-1, 2).T)


@pytest.mark.parametrize("sizes", SIZES, ids=str)
@given(data=st.data())
def test_keys_are_counted_and_found_as_their_pairs_would_be(sizes, data):
    first, second, new = (data.draw(pairs_within(sizes)) for _ in range(3))
    wanted = Counter(pair for pair in first + second if UNKNOWN not in pair)
    packing = Packing(*sizes)

    keys, counts = add_up((tally(packed(packing, part)) for part in (first, second)), packing)
    pairs = list(zip(*packing.unpack(keys), strict=True))
    assert list(zip(pairs, counts, strict=True)) == sorted(wanted.items())

    places = KeyTable(keys, packing).places(packed(packing, new + first))
    assert places.tolist() == [pairs.index(p) if p in wanted else UNKNOWN for p in new + first]
