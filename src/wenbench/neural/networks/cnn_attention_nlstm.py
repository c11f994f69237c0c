"""TextCNN with both additions of 于敏 (2021): attention over the global pool, and a nested LSTM."""

from typing import Any

import torch
from torch import Tensor

from wenbench.neural.network import GATE_INPUT_SCALE
from wenbench.neural.networks.cnn_attention import attention_gate
from wenbench.neural.networks.cnn_nlstm import CnnNestedLstm


class CnnAttentionNestedLstm(CnnNestedLstm):
    def __init__(self, vocabulary: int, classes: int, *, hidden: int, **shared: Any) -> None:
        super().__init__(vocabulary, classes, hidden=hidden, **shared)
        self.gate = attention_gate(self.encoder.size, hidden)

    def attention(self, pooled: Tensor) -> Tensor:
        return self.gate(GATE_INPUT_SCALE * pooled.amax(1, keepdim=True)).expand_as(pooled)

    def summarise(self, pooled: Tensor) -> Tensor:
        strongest, context = super().summarise(pooled).tensor_split([self.encoder.size], 1)
        return torch.cat([2 * self.attention(strongest[:, None])[:, 0] * strongest, context], 1)


NETWORK = CnnAttentionNestedLstm
