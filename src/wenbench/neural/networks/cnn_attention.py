"""TextCNN whose pooled features are weighted by attention before the linear layer."""

from typing import Any

from torch import Tensor, nn

from wenbench.neural.network import GATE_INPUT_SCALE, ConvNetwork


def attention_gate(size: int, hidden: int) -> nn.Module:
    """From `size` features to a weight between 0 and 1 for each."""
    return nn.Sequential(nn.Linear(size, hidden), nn.Tanh(), nn.Linear(hidden, size), nn.Sigmoid())


class CnnAttention(ConvNetwork):
    def __init__(self, vocabulary: int, classes: int, *, hidden: int, **shared: Any) -> None:
        super().__init__(vocabulary, classes, **shared)
        self.gate = attention_gate(self.encoder.size, hidden)

    def attention(self, pooled: Tensor) -> Tensor:
        return self.gate(GATE_INPUT_SCALE * pooled)

    def summarise(self, pooled: Tensor) -> Tensor:
        # Doubled, so that the weights start near 1 and the network starts as the plain CNN.
        return (2 * self.attention(pooled) * pooled).squeeze(1)


NETWORK = CnnAttention
