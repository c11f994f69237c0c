"""Token embeddings, with their pretrained vectors and token dropout, for any network."""

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.features.ragged import PADDING, UNKNOWN

_INITIAL_SCALE = 0.1


class Embedding(nn.Embedding):
    """From ids [text, position] to vectors [text, position, width], which are zero at padding."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__(vocabulary, width, padding_idx=PADDING)
        self.weight.data *= _INITIAL_SCALE

    @staticmethod
    def mask(ids: Tensor) -> Tensor:
        """[text, position]: true at a text's tokens, and false at the padding after them."""
        return ids != PADDING

    @torch.no_grad()
    def set_vectors(self, ids: list[int], vectors: np.ndarray) -> None:
        """Start these tokens from pretrained vectors, brought to the scale of the others."""
        spread = max(float(np.sqrt(np.mean(vectors**2))), 1e-12)
        self.weight[ids] = torch.from_numpy(vectors) * (_INITIAL_SCALE / spread)


def drop_tokens(ids: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Word dropout (Iyyer et al. 2015), in place. The loop applies it for every network."""
    ids[(rng.random(ids.shape) < share) & (ids != PADDING)] = UNKNOWN
    return ids
