"""DPCNN (Johnson and Zhang 2017): residual blocks of convolutions over a text that is halved
between them.
"""

from typing import Any

from torch import Tensor, nn

from wenbench.neural.modules.pooling import as_image, as_states, max_over_time, max_pool
from wenbench.neural.network import SequenceNetwork

_WINDOW = 3


class Convolution(nn.Conv2d):
    """Over [text, position, feature], reading zeros beyond both ends of each text."""

    def __init__(self, features: int, filters: int) -> None:
        super().__init__(features, filters, (1, _WINDOW), padding=(0, _WINDOW // 2))

    def over(self, states: Tensor, mask: Tensor) -> Tensor:
        return as_states(self(as_image(states * mask[..., None].to(states.dtype))))


class Block(nn.Module):
    def __init__(self, filters: int) -> None:
        super().__init__()
        self.first, self.second = Convolution(filters, filters), Convolution(filters, filters)
        # The network starts shallow, and deepens as far as the data ask.
        nn.init.zeros_(self.second.weight)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states + self.second.over(self.first.over(states.relu(), mask).relu(), mask)


class Dpcnn(SequenceNetwork):
    def __init__(
        self, vocabulary: int, classes: int, *, filters: int, blocks: int, **shared: Any
    ) -> None:
        super().__init__(vocabulary, classes, filters, **shared)
        self.regions = Convolution(self.embedding.embedding_dim, filters)
        self.blocks = nn.ModuleList(Block(filters) for _ in range(blocks))

    def summarise(self, vectors: Tensor, mask: Tensor) -> Tensor:
        states = self.regions.over(vectors, mask)
        for depth, block in enumerate(self.blocks):
            if depth:
                states, mask = max_pool(states, mask, _WINDOW, 2, _WINDOW // 2), mask[:, ::2]
            states = block(states, mask)
        return max_over_time(states, mask)


NETWORK = Dpcnn
