"""Texts to characters or words, less whatever the user filters out."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import version
from itertools import pairwise
from typing import Literal, Self

import numpy as np

from wenbench.core.clock import charge, now, uncharged
from wenbench.core.errors import UserError, need
from wenbench.core.parallel import map_threads
from wenbench.core.progress import track
from wenbench.core.storage import State
from wenbench.data.dataset import SharedTexts
from wenbench.data.spec import as_list
from wenbench.features.text import token_cache
from wenbench.features.text.segmenters import SEGMENTERS, Segmenter, load_segmenter
from wenbench.features.text.tokens import Tokens
from wenbench.features.text.word_lists import DEFAULT_STOP_WORDS, WordList, read_word_list

log = logging.getLogger(__name__)
_installed_version = cache(version)

Unit = Literal["char", "word"]

# Small enough for a block's arrays to stay in the processor's cache.
BLOCK_CHARACTERS = 500_000
_TAG = re.compile("[a-z]{1,2}|eng|nrt|nrfg")
DROPPABLE = {"digits": r"\d", "letters": r"[a-zß-öø-ɏ]", "punctuation": r"[^\w\s]|_"}


class Tokenizer:
    """Lower-cases, filters and cuts texts. The filters apply to characters and words alike.

    `user_dict` and `stop_words` are files or lists, and `stop_words` may be "default".
    `pos` lists the part-of-speech tags to keep, each with its subtypes: "n" keeps "ns" too.
    """

    def __init__(
        self,
        segmenter: str = "rjieba",
        user_dict: WordList | None = None,
        stop_words: WordList | None = None,
        pos: str | Sequence[str] | None = None,
        drop: str | Sequence[str] | None = None,
    ) -> None:
        if segmenter not in SEGMENTERS:
            raise UserError(
                f"Unknown tokenizer.segmenter {segmenter!r}. Choose from {', '.join(SEGMENTERS)}."
            )
        self.segmenter = segmenter
        self.user_dict = tuple(read_word_list(user_dict, "tokenizer.user_dict"))
        stop_words = DEFAULT_STOP_WORDS if stop_words == "default" else stop_words
        self.stop_words = frozenset(read_word_list(stop_words, "tokenizer.stop_words"))
        self.pos = tuple(as_list(pos))
        self.drop = tuple(as_list(drop))
        if not set(self.drop) <= set(DROPPABLE):
            raise UserError(f"tokenizer.drop takes {', '.join(DROPPABLE)}, but got {drop!r}.")
        for tag in self.pos:
            need(
                _TAG.fullmatch(str(tag)), "tokenizer.pos", tag, "jieba's tags, such as [n,v,a,eng]"
            )
        if self.pos and self.engine().tag is None:
            raise UserError(f"{segmenter} gives no parts of speech here. Set tokenizer.pos=null.")
        # The segmenter's, once it has cut any text.
        self.version: str | None = None

    def blocks(self, texts: Sequence[str], unit: Unit, cache: bool = False) -> Iterator[Tokens]:
        """Consecutive runs of `texts`. `cache` keeps the segmenting on disk for the next run."""
        if not self._segments_for(unit):
            return map_threads(
                lambda chunk: Tokens.of_characters(self._prepare(chunk)), _chunks(texts)
            )
        self._note_version()
        if isinstance(texts, SharedTexts):
            return self._shared_blocks(texts, unit)
        segments = self._segments(_chunks(texts), cache)
        if unit == "word":
            return (block.without(str.isspace) for block in segments)
        return (Tokens.of_characters(list(map("".join, block.lists()))) for block in segments)

    def ignored_settings(self, unit: Unit) -> set[str]:
        """Those that have no effect on this unit."""
        return set() if self._segments_for(unit) else {"tokenizer.segmenter", "tokenizer.user_dict"}

    def with_words(self, words: Iterable[str]) -> Self:
        """A copy that also keeps `words` whole."""
        return self.from_state(self.state() | {"user_dict": [*self.user_dict, *words]})

    def state(self) -> State:
        return {
            "segmenter": self.segmenter,
            "version": self.version,
            "user_dict": list(self.user_dict),
            "stop_words": sorted(self.stop_words),
            "pos": list(self.pos),
            "drop": list(self.drop),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        # Lists only: a saved model must not make us open a file of its choosing.
        lists = {key: list(state[key]) for key in ("user_dict", "stop_words", "pos", "drop")}
        tokenizer = cls(state["segmenter"], **lists)
        tokenizer.version = state.get("version")
        return tokenizer

    def engine(self) -> Segmenter:
        return load_segmenter(self.segmenter, self.user_dict)

    def _segments_for(self, unit: Unit) -> bool:
        return unit == "word" or bool(self.stop_words or self.pos)

    def _note_version(self) -> None:
        """A model's words are those of the version that it was trained with."""
        installed = _installed_version(self.segmenter)
        if self.version not in (None, installed):
            _warn_once(self.segmenter, str(self.version), installed)
        self.version = self.version or installed

    def _shared_blocks(self, texts: SharedTexts, unit: Unit) -> Iterator[Tokens]:
        """The whole corpus is segmented once, and each fold takes its rows."""
        corpus, key = texts.corpus, repr([unit, self.state()])
        with corpus.lock:
            if key not in corpus.memo:
                with uncharged():
                    start = now()
                    whole = Tokens.joined(list(self.blocks(corpus.texts, unit, cache=True)))
                    corpus.memo[key] = whole, now() - start
        whole, seconds = corpus.memo[key]
        charge(seconds * len(texts) / len(corpus.texts))
        ends = np.cumsum(list(map(len, _chunks(texts))))
        return map(whole.take, np.split(texts.rows, ends[:-1]))

    def _prepare(self, texts: Sequence[str]) -> list[str]:
        lowered = list(map(str.lower, texts))
        if not self.drop:
            return lowered
        unwanted = re.compile(f"(?:{'|'.join(DROPPABLE[kind] for kind in self.drop)})+")
        return [unwanted.sub(" ", text) for text in lowered]

    def _segments(self, chunks: list[Sequence[str]], cache: bool) -> Iterator[Tokens]:
        cut, tag, joins_texts = self.engine()

        def segment(chunk: Sequence[str]) -> Tokens:
            texts = self._prepare(chunk)
            if self.pos and tag:
                block = Tokens.of_words(
                    [
                        [word for word, kind in tag(t) if kind.startswith(self.pos) or word == " "]
                        for t in texts
                    ]
                )
            elif joins_texts and len(texts) > 1:
                block = Tokens.cut_together(texts, cut)
            else:
                block = Tokens.of_words(list(map(cut, texts)))
            return block.without(self.stop_words.__contains__) if self.stop_words else block

        # Only rjieba releases the GIL, and spaCy's tokenizer is not safe to share.
        segmented = (map_threads if self.segmenter == "rjieba" else map)(segment, chunks)
        if not cache:
            return segmented
        settings = [self.state(), _installed_version(self.segmenter)]
        shown = track(segmented, "Segmenting", len(chunks))
        blocks, saved = token_cache.cached(lambda: list(shown), chunks, settings)
        charge(saved)
        return iter(blocks)


@cache
def _warn_once(segmenter: str, trained_with: str, installed: str) -> None:
    log.warning(
        f"This model was trained with {segmenter} {trained_with}, and {installed} may cut some "
        f"words differently. For the same answers: pip install {segmenter}=={trained_with}"
    )


def _chunks(texts: Sequence[str]) -> list[Sequence[str]]:
    # Each text counts for one more, so that a block's number of rows is bounded too.
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    cuts = np.flatnonzero(np.diff(ends // BLOCK_CHARACTERS)) + 1
    return [texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)])]
