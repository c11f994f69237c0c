"""Att-BLSTM (Zhou et al. 2016): a bidirectional LSTM whose states are averaged by attention."""

from typing import Any

from torch import Tensor, nn

from wenbench.neural.modules.bidirectional import BiLstm
from wenbench.neural.modules.pooling import weighted_mean
from wenbench.neural.network import SequenceNetwork


class BiLstmAttention(SequenceNetwork):
    def __init__(
        self, vocabulary: int, classes: int, *, hidden: int, layers: int, **shared: Any
    ) -> None:
        super().__init__(vocabulary, classes, 2 * hidden, **shared)
        self.reader = BiLstm(self.embedding.embedding_dim, hidden, layers, self.dropout.p)
        self.query = nn.Linear(2 * hidden, 1, bias=False)

    def summarise(self, vectors: Tensor, mask: Tensor) -> Tensor:
        states = self.reader(vectors, mask)
        return weighted_mean(states, self.query(states.tanh()).squeeze(2), mask).tanh()


NETWORK = BiLstmAttention
