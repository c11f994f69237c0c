"""A bidirectional LSTM (Graves and Schmidhuber 2005), max-pooled (Conneau et al. 2017) or read at
the last state of each direction.
"""

from typing import Any

import torch
from torch import Tensor

from wenbench.neural.modules.bidirectional import BiLstm
from wenbench.neural.modules.pooling import max_over_time
from wenbench.neural.network import SequenceNetwork


class PooledBiLstm(SequenceNetwork):
    def __init__(
        self,
        vocabulary: int,
        classes: int,
        *,
        hidden: int,
        layers: int,
        pooling: str,
        **shared: Any,
    ) -> None:
        super().__init__(vocabulary, classes, 2 * hidden, **shared)
        self.reader = BiLstm(self.embedding.embedding_dim, hidden, layers, self.dropout.p)
        self.pooling = pooling

    def summarise(self, vectors: Tensor, mask: Tensor) -> Tensor:
        states = self.reader(vectors, mask)
        if self.pooling == "max":
            return max_over_time(states, mask)
        forward, backward = states.chunk(2, 2)
        texts = torch.arange(len(mask), device=mask.device)
        return torch.cat([forward[texts, mask.sum(1) - 1], backward[:, 0]], 1)


NETWORK = PooledBiLstm
