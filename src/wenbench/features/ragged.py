"""Sequences of token numbers, and the pieces in which a network reads a long one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

PADDING, UNKNOWN, FIRST_TERM = 0, 1, 2
# A document's opening tends to say what it is about, so it has this much extra say.
OPENING_SHARE = 0.25


@dataclass(frozen=True)
class Ragged:
    """Runs of `ids` of different lengths, so that padding takes no memory."""

    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    piece_length: int  # the most ids that are read at a time

    @classmethod
    def end_to_end(cls, ids: np.ndarray, lengths: np.ndarray, piece_length: int) -> Self:
        return cls(ids, np.cumsum(lengths) - lengths, lengths, piece_length)

    @property
    def piece_lengths(self) -> np.ndarray:
        return np.minimum(self.lengths, self.piece_length)

    def draw_pieces(self, rng: np.random.Generator) -> Self:
        """For training: one piece of each run, drawn about as `all_pieces` weighs them."""
        shifts = rng.integers(self.lengths - self.piece_lengths + 1)
        shifts[rng.random(len(shifts)) < OPENING_SHARE] = 0
        return replace(self, starts=self.starts + shifts, lengths=self.piece_lengths)

    def all_pieces(self) -> tuple[Self, np.ndarray, np.ndarray]:
        """For prediction: each run cut evenly, with each piece's row and its share of that row."""
        counts = np.maximum(1, -(-self.lengths // self.piece_length))
        rows = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        first, end = (self.lengths[rows] * n // counts[rows] for n in (places, places + 1))
        shares = (1 - OPENING_SHARE) / counts[rows] + OPENING_SHARE * (places == 0)
        return replace(self, starts=self.starts[rows] + first, lengths=end - first), rows, shares

    def padded(self, rows: np.ndarray) -> np.ndarray:
        """These rows, padded to the longest of them. An empty one reads as one unknown token."""
        lengths = self.lengths[rows]
        positions = np.arange(lengths.max(initial=1))
        inside = positions < lengths[:, None]
        padded = np.full(inside.shape, PADDING, np.int64)
        padded[inside] = self.ids[(self.starts[rows, None] + positions)[inside]]
        padded[lengths == 0, 0] = UNKNOWN
        return padded
