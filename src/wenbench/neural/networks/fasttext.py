"""fastText's network (Joulin et al. 2017): averaged n-gram embeddings and a linear layer."""

from torch import Tensor, nn

from wenbench.features.ragged import FIRST_TERM
from wenbench.features.sequences import Sequences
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

    def top_terms(self, features: Sequences, top: int) -> list[list[Reason]]:
        terms = self.bag.table[FIRST_TERM:]
        best = ((terms @ each).topk(min(top, len(terms))) for each in self._directions())
        return [_named(features, places + FIRST_TERM, scores) for scores, places in best]

    def reasons(
        self, features: Sequences, tokens: list[str], ids: Tensor, target: int
    ) -> list[Reason]:
        known = ids >= FIRST_TERM
        scores = self.bag.table[ids[known]] @ self._directions()[target]
        return _named(features, ids[known], term_weights(ids)[known] * scores)

    def _directions(self) -> Tensor:
        weight = self.output.weight.detach()
        return weight - weight.mean(0)


def _named(features: Sequences, ids: Tensor, scores: Tensor) -> list[Reason]:
    return list(zip(features.names(ids.cpu().numpy()), scores.tolist(), strict=True))


NETWORK = FastText
