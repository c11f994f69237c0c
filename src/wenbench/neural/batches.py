"""Which texts go together: those of like length, so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np

# Texts are sorted by length only within so many batches, which keeps each batch a random draw.
_BATCHES_PER_POOL = 8
# A text counts for at least so many positions, which bounds the rows of a prediction batch.
_LEAST_COST = 16


def training_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Every row once, in batches of at most `size` that differ in size by one at most."""
    batches = np.array_split(rng.permutation(len(lengths)), -(-len(lengths) // size))
    for start in range(0, len(batches), _BATCHES_PER_POOL):
        pool = batches[start : start + _BATCHES_PER_POOL]
        rows = np.concatenate(pool)
        ordered = rows[np.argsort(lengths[rows], kind="stable")]
        batches[start : start + len(pool)] = np.array_split(ordered, len(pool))
    return [batches[place] for place in rng.permutation(len(batches))]


def prediction_batches(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Every row once, longest first, in batches of about `tokens` positions, padding included."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, tokens // max(int(lengths[order[start]]), _LEAST_COST))
        yield order[start : start + size]
        start += size
