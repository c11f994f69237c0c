"""Texts to a sparse matrix of word and character n-gram counts."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from wenbench.core.errors import UserError, need, need_whole
from wenbench.core.parallel import map_threads
from wenbench.core.progress import track
from wenbench.core.storage import State
from wenbench.features.counting.keys import Packing, tally
from wenbench.features.counting.ngrams import NgramIndex
from wenbench.features.text.tokens import Tokens
from wenbench.features.text.word_lists import WordList, read_word_list
from wenbench.features.tokenizer import BLOCK_CHARACTERS, Tokenizer, Unit

LONGEST_NGRAM = 20
# From here on, terms that occur once cost time and memory and add no accuracy.
_CHARACTERS_OF_A_LARGE_CORPUS = 500_000
_CHARACTERS_OF_A_LONG_DOCUMENT = 2_000
# Where time and memory run short, a shorter document counts as long.
_CHARACTERS_OF_A_HUGE_CORPUS, _CHARACTERS_OF_AN_ARTICLE = 100_000_000, 500
# With `unknown_terms`, each of a text's unknown terms takes one of these in turn.
_SPARE_COLUMNS = 4096
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_SPACED_WORD = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+")


@dataclass(eq=False, repr=False, kw_only=True)
class Counting:
    """Which terms are counted. docs/features.md explains each setting."""

    tokenizer: Tokenizer | None = None
    words: int | Literal["auto"] = "auto"
    chars: int | Literal["auto"] = "auto"
    min_count: int | Literal["auto"] = "auto"
    max_terms: int | None = 1_000_000
    vocabulary: WordList | None = None
    cache: bool = False
    unknown_terms: bool = False


class TermCounter(Counting):
    _tokenizer: Tokenizer
    _indexes: dict[Unit, NgramIndex]

    def check(self) -> None:
        for key, longest in (("features.words", self.words), ("features.chars", self.chars)):
            fits = longest == "auto" or longest in range(LONGEST_NGRAM + 1)
            need(fits, key, longest, f"auto, or the longest n-gram, from 0 to {LONGEST_NGRAM}")
        need(self.words or self.chars, "features.words", 0, "above 0 when features.chars is 0")
        need_whole("features.min_count", self.min_count, 1, "auto")
        need_whole("features.max_terms", self.max_terms, 1, None)

    def fit_transform(self, inputs: Sequence[str], targets: Any = None) -> sparse.csr_array:
        tokenizer = self.tokenizer or Tokenizer()
        if self.vocabulary is not None:
            words = read_word_list(self.vocabulary, "features.vocabulary")
            if phrase := next((word for word in words if " " in word), None):
                raise UserError(f"features.vocabulary takes single words, but has {phrase!r}.")
            self._tokenizer = tokenizer.with_words(words)
            self._indexes = {"word": NgramIndex.from_state({"tokens": words, "keys": []})}
            counts = self.transform_held_out(inputs)
        else:
            self._tokenizer = tokenizer.with_words(())
            characters = sum(map(len, inputs))
            self._indexes, units = {}, []
            for unit, index in self._planned_indexes(inputs, characters).items():
                cut = partial(self._tokenizer.blocks, inputs, unit, self.cache)
                if unit == "char" and characters > _CHARACTERS_OF_A_HUGE_CORPUS:
                    self._indexes[unit] = index.fit(cut)
                    units.append(cut())  # cutting again costs little, and spares 2 bytes each
                else:
                    blocks = deque(cut())
                    self._indexes[unit] = index.fit(blocks.__iter__)
                    units.append(_drained(blocks))
            counts = self._count(units, 1 + (characters + len(inputs)) // BLOCK_CHARACTERS)
        if not counts.nnz:
            raise UserError(
                "The training texts have no terms left to count. "
                "Loosen tokenizer.* filters, features.min_count or features.vocabulary."
            )
        return counts

    def transform(self, inputs: Sequence[str]) -> sparse.csr_array:
        return self._count(self._tokenizer.blocks(inputs, unit) for unit in self._indexes)

    def transform_held_out(self, inputs: Sequence[str]) -> sparse.csr_array:
        return self._count(self._tokenizer.blocks(inputs, u, self.cache) for u in self._indexes)

    def names(self, columns: np.ndarray) -> list[str]:
        names = np.full(len(columns), "(unknown)", dtype=object)
        start = 0
        for unit, index in self._indexes.items():
            end = start + sum(index.sizes)
            here = (start <= columns) & (columns < end)
            names[here] = index.names(columns[here] - start, " " if unit == "word" else "")
            start = end
        return names.tolist()

    def state(self) -> State:
        indexes = {unit: index.state() for unit, index in self._indexes.items()}
        return {
            "tokenizer": self._tokenizer.state(),
            "indexes": indexes,
            "unknown_terms": self.unknown_terms,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        counter = cls(unknown_terms=state["unknown_terms"])
        counter._tokenizer = Tokenizer.from_state(state["tokenizer"])
        counter._indexes = {unit: NgramIndex.from_state(s) for unit, s in state["indexes"].items()}
        return counter

    def _planned_indexes(self, texts: Sequence[str], characters: int) -> dict[Unit, NgramIndex]:
        if is_chinese(texts):
            # In long documents, segmenting takes half the time and character pairs say as much.
            huge = characters > _CHARACTERS_OF_A_HUGE_CORPUS
            usual = characters / max(len(texts), 1)
            long = usual > (_CHARACTERS_OF_AN_ARTICLE if huge else _CHARACTERS_OF_A_LONG_DOCUMENT)
            asked_for = self._tokenizer.user_dict or self._tokenizer.segmenter != "rjieba"
            words, chars = int(bool(asked_for) or not long or self.chars in (0, 1)), 2
        else:
            # Character pairs are noise in English, where word pairs help.
            words, chars = 2, 0 if self.words else 2
        longest: dict[Unit, int] = {
            "word": words if self.words == "auto" else self.words,
            "char": chars if self.chars == "auto" else self.chars,
        }
        least = self.min_count
        if least == "auto":
            large = characters > _CHARACTERS_OF_A_LARGE_CORPUS
            least = 2 if large and not self.unknown_terms else 1
        return {u: NgramIndex(int(n), least, self.max_terms) for u, n in longest.items() if n}

    def _count(
        self, units: Iterable[Iterable[Tokens]], blocks: int | None = None
    ) -> sparse.csr_array:
        # Byte arrays grow in place, where joining the parts at the end would hold them twice.
        counts, columns, ends = bytearray(), bytearray(), [np.zeros(1, np.int64)]
        parts = map_threads(self._count_block, zip(*units, strict=True))
        for block_counts, block_columns, block_ends in (
            track(parts, "Counting", blocks) if blocks else parts
        ):
            counts += block_counts.data
            columns += block_columns.data
            ends.append(block_ends + ends[-1][-1])
        starts = np.concatenate(ends)
        return sparse.csr_array(
            (
                np.frombuffer(counts, np.float32),
                np.frombuffer(columns, np.int32),
                starts.astype(np.int32) if starts[-1] < 2**31 else starts,
            ),
            shape=(len(starts) - 1, self._columns),
        )

    @property
    def _terms(self) -> int:
        return sum(sum(index.sizes) for index in self._indexes.values())

    @property
    def _columns(self) -> int:
        return self._terms + _SPARE_COLUMNS * self.unknown_terms

    def _count_block(self, units: tuple[Tokens, ...]) -> tuple[np.ndarray, ...]:
        """Sorting keys that hold a row above a column lays the cells out as CSR does."""
        texts = len(units[0].lengths)
        packing = Packing(texts, self._columns)
        row_keys = packing.pack(np.arange(texts + 1))
        keys, first_column = [], 0
        for index, block in zip(self._indexes.values(), units, strict=True):
            rows = np.repeat(row_keys[:-1], block.lengths)
            for numbers, size in zip(index.lookup(block), index.sizes, strict=True):
                # An unknown term is -1, all ones, so its key is negative.
                keys.append(rows | (numbers + first_column | numbers >> 31))
                first_column += size
        known = np.concatenate(keys)
        if self.unknown_terms:
            known = np.append(known, self._spare_keys(units, np.sort(known), row_keys))
        cells, counts = tally(known)
        columns = packing.unpack(cells)[1].astype(np.int32, copy=False)
        return counts.astype(np.float32), columns, np.searchsorted(cells, row_keys[1:])

    def _spare_keys(
        self, units: tuple[Tokens, ...], known: np.ndarray, row_keys: np.ndarray
    ) -> np.ndarray:
        """A cell for each unknown term, so that a strange text stays far from the known ones."""
        unknown = -np.diff(np.searchsorted(known, row_keys))
        for index, block in zip(self._indexes.values(), units, strict=True):
            unknown += sum(np.maximum(block.lengths - n, 0) for n in range(index.longest))
        turns = np.arange(unknown.sum()) - np.repeat(np.cumsum(unknown) - unknown, unknown)
        return np.repeat(row_keys[:-1], unknown) + self._terms + turns % _SPARE_COLUMNS


def is_chinese(texts: Sequence[str]) -> bool:
    """Whether a sample of the texts has a Chinese character for every two words or numbers."""
    sample = " ".join(text[:300] for text in texts[:: max(1, len(texts) // 200)])
    return 2 * len(_UNSPACED.findall(sample)) >= len(_SPACED_WORD.findall(sample))


def _drained(blocks: deque[Tokens]) -> Iterator[Tokens]:
    """Let go of each block once it has been counted."""
    while blocks:
        yield blocks.popleft()
