"""fastText's network (Joulin et al. 2017): averaged n-gram embeddings and a linear layer."""

from collections.abc import Iterator

from torch import Tensor, nn

from wenbench.features.sequences import FIRST_TERM, Sequences
from wenbench.models.base import Reason
from wenbench.neural.bag import Bag, term_weights
from wenbench.neural.network import Network


class FastText(Network):
    def __init__(self, vocabulary: int, classes: int, *, embedding: int, table_rate: float) -> None:
        super().__init__()
        self.bag = Bag(vocabulary, embedding, table_rate)
        self.output = nn.Linear(embedding, classes)
        nn.init.orthogonal_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, ids: Tensor) -> Tensor:
        return self.output(self.bag(ids))

    def term_scores(self) -> Iterator[Tensor]:
        return (self.bag.table @ direction for direction in self._directions())

    def reasons(self, text: str, features: Sequences, ids: Tensor, target: int) -> list[Reason]:
        known = ids >= FIRST_TERM
        shares = term_weights(ids)[known] * (
            self.bag.table[ids[known]] @ self._directions()[target]
        )
        return list(zip(features.names(ids[known].cpu().numpy()), shares.tolist(), strict=True))

    def _directions(self) -> Tensor:
        return self.output.weight - self.output.weight.mean(0)


NETWORK = FastText
