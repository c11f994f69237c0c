"""TextCNN with an LSTM that reads the pooled segments in order, beside the global pool."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from wenbench.neural.modules.recurrent import Lstm
from wenbench.neural.network import GATE_INPUT_SCALE, ConvNetwork


class CnnLstm(ConvNetwork):
    reader_type = Lstm

    def __init__(self, vocabulary: int, classes: int, *, hidden: int, **shared: Any) -> None:
        super().__init__(vocabulary, classes, extra_features=hidden, **shared)
        self.reader = self.reader_type(self.encoder.size, hidden)

    def summarise(self, pooled: Tensor) -> Tensor:
        # The maximum over segments. As pooling, its backward pass is cheaper than amax's.
        strongest = functional.max_pool2d(pooled[:, None].permute(0, 3, 1, 2), (1, self.segments))
        return torch.cat([strongest.flatten(1), self.reader(GATE_INPUT_SCALE * pooled)], 1)


NETWORK = CnnLstm
