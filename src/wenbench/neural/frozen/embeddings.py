"""features=embeddings: a pretrained encoder's sentence vectors, for the classical models."""

import functools
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wenbench.core.clock import uncharged
from wenbench.core.errors import import_extra, need, need_choice, need_whole
from wenbench.core.shared_files import SharedFile
from wenbench.core.storage import State, read_single_file
from wenbench.features.counting.counts import is_chinese
from wenbench.features.scaling import UnitStandardizer
from wenbench.features.vector_cache import cached_vectors, gathered

if TYPE_CHECKING:
    from wenbench.neural.frozen.encoder import FrozenEncoder

CHINESE, ENGLISH = "google-bert/bert-base-chinese", "sentence-transformers/all-MiniLM-L6-v2"
# No tokenizer's tokens are this long on average, so the rest of a text is never read.
_CHARACTERS_PER_TOKEN = 20
_say_once = functools.cache(logging.getLogger(__name__).info)


@dataclass(eq=False, kw_only=True)
class Embeddings:
    """`pretrained` is a name on the Hugging Face Hub, a folder, or "auto" to go by the language."""

    pretrained: str = "auto"
    layers: int | str = "auto"
    max_length: int = 256
    precision: str = "auto"
    device: str = "auto"
    cache: bool = True

    # What the cache saves is charged to the clock instead.

    def stages(self, seed: int) -> tuple[Self, UnitStandardizer]:
        named = isinstance(self.pretrained, str | int) and str(self.pretrained)
        need(named, "features.pretrained", self.pretrained, "auto, a name on the Hub or a folder")
        need_whole("features.layers", self.layers, 1, "auto")
        need_whole("features.max_length", self.max_length, 1)
        need_choice("features.precision", self.precision, "auto", "float32", "bfloat16", "int8")
        import_extra("transformers", "bert")
        return replace(self, pretrained=str(self.pretrained)), UnitStandardizer()

    def fit_transform(self, inputs: Sequence[str], targets: Any = None) -> np.ndarray:
        if self.pretrained == "auto":
            self.pretrained = CHINESE if is_chinese(inputs) else ENGLISH
        with uncharged():
            from wenbench.neural.frozen.files import encoder_file

            self._use(encoder_file(self.pretrained, self.layers))
        return self.transform(inputs)

    def transform(self, inputs: Sequence[str]) -> np.ndarray:
        """[text, feature]."""
        texts = [text[: _CHARACTERS_PER_TOKEN * self.max_length] for text in inputs]
        if not texts:
            return self.transform([""])[:0]
        if not self.cache:
            return gathered(texts, self._batches)
        identity = [self._file.sha256, self.max_length, self._arithmetic]
        return cached_vectors(texts, self._batches, identity)

    transform_held_out = transform

    def names(self, columns: np.ndarray) -> list[str]:
        return [f"dimension {column}" for column in columns]

    def state(self) -> State:
        # The other precisions depend on the machine, and stand in for float32 anyway.
        precision = "float32" if self.precision == "float32" else "auto"
        settings = {"pretrained": self.pretrained, "max_length": self.max_length}
        return {"file": self._file, "settings": settings | {"precision": precision}}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """A saved model leaves nothing on disk of the texts that it is asked about."""
        embeddings = cls(**state["settings"], cache=False)
        embeddings._use(state["file"])
        embeddings._encoder()  # now, while the model's folder is surely there
        return embeddings

    def _use(self, file: SharedFile) -> None:
        from wenbench.neural.frozen.precision import frozen_precision
        from wenbench.neural.loop.device import resolve_device

        self._file, self.device = file, resolve_device(self.device, _say_once)
        self._arithmetic = frozen_precision(self.precision, self.device)
        self._loaded: FrozenEncoder | None = None

    def _encoder(self) -> "FrozenEncoder":
        """Not loaded for as long as the cache has every text."""
        with uncharged():
            if self._loaded is None:
                self._loaded = _load(self._file, self.max_length, self.device, self._arithmetic)
            return self._loaded

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return self._encoder().batches(texts)


@functools.lru_cache(maxsize=1)
def _load(file: SharedFile, max_length: int, device: str, precision: str) -> "FrozenEncoder":
    from wenbench.neural.frozen.encoder import FrozenEncoder

    return FrozenEncoder(read_single_file(file.path), max_length, device, precision)
