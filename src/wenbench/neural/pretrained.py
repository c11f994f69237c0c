"""Loading a Hugging Face encoder and its tokenizer, or saying why they can't be used."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.core.errors import UserError, import_extra
from wenbench.core.storage import State
from wenbench.features.ragged import FIRST_TERM, PADDING, Ragged
from wenbench.neural.modules.layers import speed_up

_TEXTS_AT_A_TIME = 1000
# In a config, keys with these parts make transformers fetch or import code that they name.
_KEYS_THAT_NAME_CODE = (
    "implementation",
    "auto_map",
    "quantization",
    "custom_pipelines",
    "kernel_config",
)


class Subwords:
    """An encoder's tokenizer. `definition` is the text of a tokenizer.json, which can't say that
    words are first cut by jieba, as RoFormer's are (Su et al. 2021).
    """

    def __init__(self, definition: str, max_length: int, jieba: bool = False) -> None:
        self.definition, self.max_length, self.jieba = definition, max_length, jieba
        tokenizers = import_extra("tokenizers", "bert")
        self._pieces = tokenizers.Tokenizer.from_str(definition)
        self._pieces.no_padding()
        self._pieces.enable_truncation(max_length)
        if jieba:
            roformer = import_extra("transformers.models.roformer.tokenization_utils", "bert")
            cutter = roformer.JiebaPreTokenizer(self._pieces.get_vocab())
            self._pieces.pre_tokenizer = tokenizers.pre_tokenizers.PreTokenizer.custom(cutter)
        self.size = FIRST_TERM + self._pieces.get_vocab_size()

    def transform(self, texts: Sequence[str]) -> Ragged:
        """Each text's token numbers, counted from FIRST_TERM, with [CLS] and the like."""
        ids = [np.empty(0, np.int32)]
        lengths: list[int] = []
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            batch = self._pieces.encode_batch_fast(texts[start : start + _TEXTS_AT_A_TIME])
            ids.append(np.fromiter(chain(*(each.ids for each in batch)), np.int32) + FIRST_TERM)
            lengths += map(len, batch)
        return Ragged.end_to_end(np.concatenate(ids), np.array(lengths, np.int64), self.max_length)

    def tokens(self, text: str) -> list[str]:
        return self._pieces.encode(text).tokens

    def special_tokens(self) -> tuple[int, int]:
        """How many, such as [CLS], stand before a text and after it."""
        special = self._pieces.encode("a").special_tokens_mask
        return special.index(0), special[::-1].index(0)

    def state(self) -> State:
        return {"definition": self.definition, "max_length": self.max_length, "jieba": self.jieba}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


class Pretrained:
    """The encoder that `name` stands for, on the Hub or in a folder. `key` is the setting that
    gave the name. No code that comes with an encoder is ever run.
    """

    def __init__(self, name: str, key: str = "model.pretrained") -> None:
        self._transformers = import_extra("transformers", "bert")
        self.name = os.path.expanduser(str(name))  # noqa: PTH111 (a Hub name is no path)
        self.key = key
        config = self._fetch("AutoConfig")
        if config.is_encoder_decoder:
            raise self.unusable("it is not an encoder alone")
        self.config: dict[str, Any] = _without_code(json.loads(config.to_json_string(False)))
        self._tokenizer = self._find_tokenizer()
        if jieba := isinstance(self._tokenizer, self._transformers.RoFormerTokenizer):
            self._tokenizer.backend_tokenizer.pre_tokenizer = None  # Subwords puts it back
        self._jieba = jieba
        # The token that stands for one that is dropped.
        self.unknown: int = self._tokenizer.unk_token_id or 0

    def subwords(self, max_length: int) -> Subwords:
        """Its tokenizer, which reads at most `max_length` tokens, or what the encoder can take."""
        # RoBERTa keeps its first two positions for itself.
        positions = self.config.get("max_position_embeddings", 0) - 2
        limits = [max_length, self._tokenizer.model_max_length, positions]
        definition = self._tokenizer.backend_tokenizer.to_str()
        return Subwords(definition, min(limit for limit in limits if limit > 0), self._jieba)

    def encoder(self) -> nn.Module:
        """In float32 and ready to predict, with every weight that it uses from the checkpoint."""
        encoder, report = self._fetch(
            "AutoModel", dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True
        )
        # The pooler is not used, and is often left out.
        needed = [
            name
            for name, weight in encoder.named_parameters()
            if weight.requires_grad and not name.startswith("pooler.")
        ]
        faults = {
            "are missing": report["missing_keys"],
            "have other shapes than config.json says": {
                key for key, *_ in report["mismatched_keys"]
            },
        }
        for fault, names in faults.items():
            if random := [name for name in needed if name in names]:
                raise self.unusable(
                    f"{len(random)} of its {len(needed)} weights {fault}, such as {random[0]}"
                )
        speed_up(encoder)
        return encoder

    def file(self, name: str) -> Path | None:
        """One of its files, if it has that one."""
        found = self._transformers.utils.cached_file(
            self.name,
            name,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
        )
        return Path(found) if found else None

    def _find_tokenizer(self) -> Any:
        tokenizer = self._fetch("AutoTokenizer")
        if _is_empty(tokenizer):
            # Chinese ALBERTs and RoBERTas come with BERT's vocab.txt, which their classes ignore.
            tokenizer = self._fetch("BertTokenizer")
        if _is_empty(tokenizer):
            raise self.unusable("it has no vocabulary, such as tokenizer.json or vocab.txt")
        if not isinstance(tokenizer, self._transformers.PreTrainedTokenizerFast):
            raise self.unusable("it has no fast tokenizer")
        if tokenizer.vocab_size > (rows := self.config.get("vocab_size", tokenizer.vocab_size)):
            raise self.unusable(f"it has {tokenizer.vocab_size:,} tokens but {rows:,} embeddings")
        _lower_case_if_uncased(tokenizer)
        return tokenizer

    def _fetch(self, loader: str, **options: Any) -> Any:
        try:
            with _quiet(self._transformers.logging):
                load = getattr(self._transformers, loader).from_pretrained
                return load(self.name, trust_remote_code=False, **options)
        except Exception as error:  # each file format has errors of its own
            raise UserError(
                f"Could not load {self.name}: {str(error).strip().partition(chr(10))[0]}\n"
                f"Set {self.key} to a Hub name or a folder, or HF_ENDPOINT to a mirror."
            ) from error

    def unusable(self, cause: str) -> UserError:
        return UserError(
            f"{self.name} can't be used: {cause}.\n"
            f"Set {self.key} to a complete encoder, such as google-bert/bert-base-chinese."
        )


def blank_encoder(config: dict[str, Any]) -> nn.Module:
    """An encoder with random weights, from `Pretrained.config`, to load saved weights into."""
    transformers = import_extra("transformers", "bert")
    # Only transformers' own fixed list of models is looked in.
    if (kind := config["model_type"]) not in transformers.CONFIG_MAPPING:
        raise UserError(f"transformers has no model of type {kind!r}. Try a newer version.")
    settings = transformers.AutoConfig.for_model(**_without_code(config))
    encoder = transformers.AutoModel.from_config(
        settings, trust_remote_code=False, dtype=torch.float32
    )
    speed_up(encoder)
    return encoder


def mean_states(encoder: Any, ids: Tensor, unknown: int = 0) -> Tensor:
    """From padded `Subwords` ids [text, position] to the last layer's mean [text, feature]."""
    inside = ids != PADDING
    pieces = torch.where(ids >= FIRST_TERM, ids - FIRST_TERM, unknown)
    pieces = pieces.where(inside, getattr(encoder.config, "pad_token_id", None) or 0)
    states = encoder(input_ids=pieces, attention_mask=inside.long()).last_hidden_state
    return (states * inside[..., None]).sum(1) / inside.sum(1, keepdim=True)


def _is_empty(tokenizer: Any) -> bool:
    ordinary = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
    return not any(map(str.isalnum, "".join(ordinary)))


def _lower_case_if_uncased(tokenizer: Any) -> None:
    """bert-base-chinese learnt from lower-case text, but its tokenizer is set to keep capitals."""

    def known(letter: str) -> bool:
        return tokenizer.unk_token not in tokenizer.tokenize(letter)

    lost = sum(known(letter.lower()) and not known(letter) for letter in ascii_uppercase)
    if lost > sum(map(known, ascii_uppercase)):
        normalizers = import_extra("tokenizers.normalizers", "bert")
        pieces = tokenizer.backend_tokenizer
        uncased = normalizers.BertNormalizer(clean_text=False, handle_chinese_chars=False)
        pieces.normalizer = normalizers.Sequence([*filter(None, [pieces.normalizer]), uncased])


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Silence the report on the unused pretraining head."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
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
