"""RCNN (Lai et al. 2015): each token between its two contexts, projected and max-pooled."""

from typing import Any

import torch
from torch import Tensor

from wenbench.neural.modules.bidirectional import BiLstm
from wenbench.neural.modules.layers import Linear
from wenbench.neural.modules.pooling import max_over_time
from wenbench.neural.network import SequenceNetwork


class Rcnn(SequenceNetwork):
    def __init__(
        self,
        vocabulary: int,
        classes: int,
        *,
        hidden: int,
        layers: int,
        filters: int,
        **shared: Any,
    ) -> None:
        super().__init__(vocabulary, classes, filters, **shared)
        width = self.embedding.embedding_dim
        self.reader = BiLstm(width, hidden, layers, self.dropout.p)
        self.project = Linear(2 * hidden + width, filters)

    def summarise(self, vectors: Tensor, mask: Tensor) -> Tensor:
        contexts = self.reader(vectors, mask)
        latent = self.project(torch.cat([contexts, vectors.to(contexts.dtype)], 2))
        # tanh keeps the order of its inputs, so it can wait until after the maximum.
        return max_over_time(latent, mask).tanh()


NETWORK = Rcnn
