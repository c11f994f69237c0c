"""Fine-tuning a Hugging Face encoder on the shared loop."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from torch import Tensor, nn

from wenbench.core.errors import import_extra, need, need_whole
from wenbench.core.storage import State
from wenbench.features.ragged import Ragged
from wenbench.features.tokenizer import Tokenizer
from wenbench.models.base import FitContext, Labelled
from wenbench.neural.branches import Branches
from wenbench.neural.model import NetworkModel
from wenbench.neural.network import Network
from wenbench.neural.pretrained import Pretrained, Subwords, blank_encoder, mean_states


class WordPieces:
    """The encoder's own tokens. `tokenizer` serves only the bigram branch."""

    def __init__(self, tokenizer: Tokenizer, max_length: int = 256) -> None:
        need_whole("features.max_length", max_length, 4)
        self.tokenizer = tokenizer
        self.max_length = self.piece_length = max_length

    def ignored_settings(self) -> set[str]:
        return {"tokenizer", *self.tokenizer.ignored_settings("char")}

    def use(self, subwords: Subwords) -> Self:
        self._subwords, self.size, self.max_length = subwords, subwords.size, subwords.max_length
        return self

    def transform(self, texts: Sequence[str]) -> Ragged:
        return self._subwords.transform(texts)

    fit_transform = transform

    def tokens(self, text: str) -> list[str]:
        return self._subwords.tokens(text)

    def count_full(self, sequences: Ragged) -> int:
        return int(np.sum(sequences.lengths == self.max_length))

    def state(self) -> State:
        return self._subwords.state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Tokenizer()).use(Subwords.from_state(state))


class Bert(Network):
    """The mean of the encoder's last hidden states, and a linear layer (Devlin et al. 2019)."""

    tokens_per_batch = 1 << 11
    unsorted_length = 0

    def __init__(
        self, vocabulary: int, classes: int, *, config: dict[str, Any], unknown: int, dropout: float
    ) -> None:
        super().__init__()
        encoder: Any = blank_encoder(config)
        self.encoder = encoder
        self.unknown = unknown
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(encoder.config.hidden_size, classes)

    def forward(self, ids: Tensor) -> Tensor:
        return self.output(self.dropout(mean_states(self.encoder, ids, self.unknown)))


class BertModel(NetworkModel):
    """`pretrained` is a name on the Hugging Face Hub, or a folder."""

    features_type = WordPieces
    features_choices = "word_pieces"

    def __init__(self, pretrained: str, features: WordPieces, **settings: Any) -> None:
        super().__init__("bert", features, **settings)
        need(self.vectors is None, "model.vectors", self.vectors, "null for bert")
        import_extra("transformers", "bert")
        self.pretrained = pretrained

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        self._source = Pretrained(self.pretrained)
        features = self.features[0]
        features.use(self._source.subwords(features.max_length))
        self.shape |= {"config": self._source.config, "unknown": self._source.unknown}
        super().fit(train, valid, context)

    def _network_type(self) -> type[Network]:
        return Bert

    def _start(self, context: FitContext) -> Branches:
        weights = self._source.encoder().state_dict()
        branches = self._build(len(context.labels))
        branches.networks[0].get_submodule("encoder").load_state_dict(weights)
        return branches
