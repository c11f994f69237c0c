"""A text as the mean of its words' vectors, trained by Word2Vec or read from a file."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.clock import uncharged
from wenbench.core.errors import UserError, import_extra, need, need_choice, need_whole
from wenbench.core.progress import track
from wenbench.core.storage import State
from wenbench.features.counting.counts import TermCounter
from wenbench.features.scaling import Standardizer
from wenbench.features.text.tokens import Tokens
from wenbench.features.tokenizer import Tokenizer, Unit
from wenbench.features.vectors import read_vectors, vectors_file

# gensim ignores what a sentence has beyond this.
_LONGEST_SENTENCE = 10_000
# A small corpus needs many passes before its vectors mean anything.
_LEAST_TOKENS, _MOST_PASSES = 3_000_000, 50
# More text does what more passes do (Mikolov et al. 2013), so a large corpus gets fewer.
_MOST_TOKENS, _USUAL_PASSES = 25_000_000, 5


@dataclass(eq=False, kw_only=True)
class AveragedVectors:
    """`method` is "cbow" or "skipgram" to train on the training texts, or "pretrained"."""

    tokenizer: Tokenizer | None = None
    unit: Unit = "word"
    method: str = "skipgram"
    vectors: str | None = None
    size: int = 100
    window: int = 5
    epochs: int | None = None
    min_count: int = 1
    workers: int = 1  # with more, the result differs from run to run
    seed: int = 0

    def stages(self, seed: int) -> tuple[Self, Standardizer]:
        need_choice("features.unit", self.unit, "word", "char")
        need_choice("features.method", self.method, "cbow", "skipgram", "pretrained")
        for key in ("size", "window", "min_count", "workers"):
            need_whole(f"features.{key}", getattr(self, key), 1)
        need_whole("features.epochs", self.epochs, 1, None)
        if self.method == "pretrained":
            need(self.vectors, "features.vectors", self.vectors, "a file in word2vec format")
            vectors_file(str(self.vectors))
        else:
            import_extra("gensim", "word2vec")
        return replace(self, seed=seed), Standardizer()

    def ignored_settings(self) -> set[str]:
        """Those that have no effect beside the others."""
        pretrained = self.method == "pretrained"
        ignored = {"size", "window", "epochs", "workers"} if pretrained else {"vectors"}
        return ignored | (self.tokenizer.ignored_settings(self.unit) if self.tokenizer else set())

    def fit_transform(self, inputs: Sequence[str], targets: Any = None) -> np.ndarray:
        self._counter = TermCounter(
            tokenizer=self.tokenizer,
            words=int(self.unit == "word"),
            chars=int(self.unit == "char"),
            min_count=self.min_count,
            cache=True,
        )
        counts = self._counter.fit_transform(inputs)
        terms = self._counter.names(np.arange(counts.shape[1]))
        pretrained = self.method == "pretrained"
        words, vectors = (
            read_vectors(str(self.vectors), terms) if pretrained else self._train(inputs)
        )
        if not words:
            raise UserError(f"{self.vectors} has none of the training texts' {self.unit}s.")
        numbers = {word: number for number, word in enumerate(words)}
        self._columns = np.flatnonzero([term in numbers for term in terms])
        self._vectors = vectors[[numbers[terms[column]] for column in self._columns]]
        return self._mean(counts)

    def transform(self, inputs: Sequence[str]) -> np.ndarray:
        return self._mean(self._counter.transform(inputs))

    def transform_held_out(self, inputs: Sequence[str]) -> np.ndarray:
        return self._mean(self._counter.transform_held_out(inputs))

    def names(self, columns: np.ndarray) -> list[str]:
        return [f"dimension {column}" for column in columns]

    def state(self) -> State:
        return {
            "counter": self._counter.state(),
            "columns": self._columns,
            "vectors": self._vectors,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        averaged = cls()
        averaged._counter = TermCounter.from_state(state["counter"])
        averaged._columns, averaged._vectors = state["columns"], state["vectors"]
        return averaged

    def _mean(self, counts: sparse.csr_array) -> np.ndarray:
        """A text with no known word gets NaN, which standardising turns into the mean text."""
        known = counts[:, self._columns]
        totals = known.sum(axis=1)
        return (known @ self._vectors) / np.where(totals > 0, totals, np.nan)[:, None]

    def _train(self, texts: Sequence[str]) -> tuple[list[str], np.ndarray]:
        from gensim.models import Word2Vec

        with uncharged():  # counting has segmented them already
            blocks = list((self.tokenizer or Tokenizer()).blocks(texts, self.unit, cache=True))
        trained = Word2Vec(
            _Sentences(blocks),
            vector_size=self.size,
            window=self.window,
            min_count=self.min_count,
            sg=self.method == "skipgram",
            epochs=self.epochs or _passes(sum(len(block.ids) for block in blocks)),
            seed=self.seed,
            workers=self.workers,
        )
        return trained.wv.index_to_key, trained.wv.vectors


def _passes(tokens: int) -> int:
    usual = min(_USUAL_PASSES, math.ceil(_MOST_TOKENS / tokens))
    return min(max(_LEAST_TOKENS // tokens, usual), _MOST_PASSES)


@dataclass
class _Sentences:
    blocks: list[Tokens]

    def __iter__(self) -> Iterator[list[str]]:
        for block in track(self.blocks, "A pass of Word2Vec"):
            for words in block.lists():
                for start in range(0, len(words), _LONGEST_SENTENCE):
                    yield words[start : start + _LONGEST_SENTENCE]
