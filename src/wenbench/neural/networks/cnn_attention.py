"""TextCNN whose pooled features are weighted by attention before the linear layer."""

from typing import Any

from torch import Tensor, nn

from wenbench.neural.network import GATE_INPUT_SCALE, ConvNetwork


class CnnAttention(ConvNetwork):
    def __init__(self, vocabulary: int, classes: int, *, hidden: int, **shared: Any) -> None:
        super().__init__(vocabulary, classes, **shared)
        size = self.encoder.size
        self.gate = nn.Sequential(
            nn.Linear(size, hidden), nn.Tanh(), nn.Linear(hidden, size), nn.Sigmoid()
        )

    def attention(self, pooled: Tensor) -> Tensor:
        return self.gate(GATE_INPUT_SCALE * pooled)

    def summarise(self, pooled: Tensor) -> Tensor:
        # Doubled, so that the weights start near 1 and the network starts as the plain CNN.
        return (2 * self.attention(pooled) * pooled).squeeze(1)


NETWORK = CnnAttention
