"""A Transformer encoder (Vaswani et al. 2017), trained from nothing and max-pooled."""

from typing import Any

from torch import Tensor, nn

from wenbench.neural.modules.pooling import max_over_time
from wenbench.neural.modules.self_attention import EncoderLayer
from wenbench.neural.network import SequenceNetwork


class Transformer(SequenceNetwork):
    def __init__(
        self, vocabulary: int, classes: int, *, hidden: int, layers: int, heads: int, **shared: Any
    ) -> None:
        width = shared["embedding"]
        super().__init__(vocabulary, classes, width, **shared)
        self.layers = nn.ModuleList(EncoderLayer(width, heads, hidden) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def summarise(self, vectors: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            vectors = layer(vectors, mask)
        return self.norm(max_over_time(vectors, mask))


NETWORK = Transformer
