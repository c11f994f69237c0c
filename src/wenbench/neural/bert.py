"""Fine-tuning a Hugging Face encoder on the shared loop."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.core.errors import UserError, import_extra, need, need_whole
from wenbench.core.storage import State
from wenbench.features.ragged import FIRST_TERM, PADDING, Ragged
from wenbench.features.tokenizer import Tokenizer
from wenbench.models.base import FitContext, Labelled
from wenbench.neural.branches import Branches
from wenbench.neural.model import NetworkModel
from wenbench.neural.modules.layers import speed_up
from wenbench.neural.network import Network

_TEXTS_AT_A_TIME = 1000
# In a config, keys with these parts make transformers fetch or import code that they name.
_KEYS_THAT_NAME_CODE = (
    "implementation",
    "auto_map",
    "quantization",
    "custom_pipelines",
    "kernel_config",
)


class WordPieces:
    """The encoder's own tokens. `tokenizer` serves only the bigram branch."""

    def __init__(self, tokenizer: Tokenizer, max_length: int = 256) -> None:
        need_whole("features.max_length", max_length, 4)
        self.tokenizer = tokenizer
        self.max_length = self.piece_length = max_length

    def use(self, definition: str) -> None:
        """Take on a tokenizer, given as the text of its tokenizer.json."""
        self._pieces = import_extra("tokenizers", "bert").Tokenizer.from_str(definition)
        self._pieces.no_padding()
        self._pieces.enable_truncation(self.max_length)
        self.size = FIRST_TERM + self._pieces.get_vocab_size()

    def transform(self, texts: Sequence[str]) -> Ragged:
        ids = [np.empty(0, np.int32)]
        lengths: list[int] = []
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            batch = self._pieces.encode_batch_fast(texts[start : start + _TEXTS_AT_A_TIME])
            ids.append(np.fromiter(chain(*(each.ids for each in batch)), np.int32) + FIRST_TERM)
            lengths += map(len, batch)
        return Ragged.end_to_end(np.concatenate(ids), np.array(lengths, np.int64), self.max_length)

    fit_transform = transform

    def tokens(self, text: str) -> list[str]:
        return self._pieces.encode(text).tokens

    def count_full(self, sequences: Ragged) -> int:
        return int(np.sum(sequences.lengths == self.max_length))

    def state(self) -> State:
        return {"definition": self._pieces.to_str(), "max_length": self.max_length}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(Tokenizer(), state["max_length"])
        features.use(state["definition"])
        return features


class Bert(Network):
    """The mean of the encoder's last hidden states, and a linear layer."""

    tokens_per_batch = 1 << 11
    unsorted_length = 0

    def __init__(
        self, vocabulary: int, classes: int, *, config: dict[str, Any], unknown: int, dropout: float
    ) -> None:
        super().__init__()
        transformers = import_extra("transformers", "bert")
        # Only transformers' own fixed list of models is looked in.
        if (kind := config["model_type"]) not in transformers.CONFIG_MAPPING:
            raise UserError(f"transformers has no model of type {kind!r}. Try a newer version.")
        settings = transformers.AutoConfig.for_model(**_without_code(config))
        self.encoder = transformers.AutoModel.from_config(
            settings, trust_remote_code=False, dtype=torch.float32
        )
        speed_up(self.encoder)
        self.padding, self.unknown = getattr(settings, "pad_token_id", None) or 0, unknown
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(settings.hidden_size, classes)

    def forward(self, ids: Tensor) -> Tensor:
        inside = ids != PADDING
        pieces = torch.where(ids >= FIRST_TERM, ids - FIRST_TERM, self.unknown)
        pieces = pieces.where(inside, self.padding)
        states = self.encoder(input_ids=pieces, attention_mask=inside.long()).last_hidden_state
        mean = (states * inside[..., None]).sum(1) / inside.sum(1, keepdim=True)
        return self.output(self.dropout(mean))


class BertModel(NetworkModel):
    """`pretrained` is a name on the Hugging Face Hub, or a folder."""

    features_type = WordPieces
    features_choices = "word_pieces"

    def __init__(self, pretrained: str, features: WordPieces, **settings: Any) -> None:
        super().__init__("bert", features, **settings)
        need(self.vectors is None, "model.vectors", self.vectors, "null for bert")
        self._transformers = import_extra("transformers", "bert")
        self.pretrained = os.path.expanduser(str(pretrained))  # noqa: PTH111 (a Hub name is no path)

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        with self._fetching():
            config = self._transformers.AutoConfig.from_pretrained(
                self.pretrained, trust_remote_code=False
            )
            pieces = self._transformers.AutoTokenizer.from_pretrained(
                self.pretrained, trust_remote_code=False
            )
        if config.is_encoder_decoder or not hasattr(pieces, "backend_tokenizer"):
            raise UserError(
                f"{self.pretrained} is not an encoder with a fast tokenizer.\n"
                "Set model.pretrained to one such as google-bert/bert-base-chinese."
            )
        features = self.features[0]
        # RoBERTa keeps its first two positions for itself.
        positions = getattr(config, "max_position_embeddings", 0) - 2
        limits = [features.max_length, pieces.model_max_length, positions]
        features.max_length = min(limit for limit in limits if limit > 0)
        features.use(pieces.backend_tokenizer.to_str())
        self.shape["config"] = _without_code(json.loads(config.to_json_string(use_diff=False)))
        self.shape["unknown"] = pieces.unk_token_id or 0
        super().fit(train, valid, context)

    def _network_type(self) -> type[Network]:
        return Bert

    def _start(self, context: FitContext) -> Branches:
        with self._fetching():
            encoder = self._transformers.AutoModel.from_pretrained(
                self.pretrained, trust_remote_code=False
            )
        branches = self._build(len(context.labels))
        branches.networks[0].get_submodule("encoder").load_state_dict(encoder.state_dict())
        return branches

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        """Explain a failed download, and silence the report on the unused pretraining head."""
        logging = self._transformers.logging
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()
        if not sys.stderr.isatty():
            logging.disable_progress_bar()
        try:
            yield
        except (OSError, ValueError) as error:
            raise UserError(
                f"Could not load {self.pretrained}: {str(error).partition(chr(10))[0]}\n"
                "Set model.pretrained to a Hub name or a folder, or HF_ENDPOINT to a mirror."
            ) from error
        finally:
            logging.set_verbosity(verbosity)


def _without_code(config: Any) -> Any:
    if not isinstance(config, dict):
        return config
    return {
        key: _without_code(value)
        for key, value in config.items()
        if not key.startswith("_") and not any(part in key for part in _KEYS_THAT_NAME_CODE)
    }
