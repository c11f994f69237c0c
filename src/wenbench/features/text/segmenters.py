"""The libraries that cut a text into words, behind one signature."""

import logging
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from wenbench.core.errors import import_extra

# A user dictionary's line, as jieba defines it: a word, then perhaps a frequency and a tag.
_ENTRY = re.compile(r"(?P<word>.+?)(?:\s+(?P<frequency>\d+))?(?:\s+(?P<tag>[a-z]+))?")


class Segmenter(NamedTuple):
    cut: Callable[[str], list[str]]
    tag: Callable[[str], list[tuple[str, str]]] | None
    # Its words spell the text exactly and stop at white space, so many texts can go in one call.
    joins_texts: bool = False


class Entry(NamedTuple):
    word: str
    frequency: int | None
    tag: str


def _rjieba(entries: list[Entry]) -> Segmenter:
    import rjieba

    # The module's own instance is already loaded, and is shared, so it gets no user words.
    engine = rjieba.Jieba() if entries else rjieba
    for entry in entries:
        engine.add_word(*entry)
    return Segmenter(engine.cut, engine.tag, joins_texts=True)


def _jieba(entries: list[Entry]) -> Segmenter:
    import jieba
    from jieba import posseg

    jieba.setLogLevel(logging.WARNING)
    engine = jieba.Tokenizer()
    for entry in entries:
        engine.add_word(*entry)
    tagger = lru_cache(lambda: posseg.POSTokenizer(engine))
    return Segmenter(engine.lcut, lambda text: [(p.word, p.flag) for p in tagger().cut(text)])


def _spacy(entries: list[Entry]) -> Segmenter:
    """English tokens as lemmas, from spaCy's look-up tables: no model has to be downloaded."""
    spacy = import_extra("spacy", "english")
    import_extra("spacy_lookups_data", "english")
    split = spacy.blank("en").tokenizer
    lemmas = spacy.lookups.load_lookups("en", ["lemma_lookup"]).get_table("lemma_lookup")
    kept_as_typed = {entry.word for entry in entries}
    for word in kept_as_typed:
        split.add_special_case(word, [{"ORTH": word}])

    def cut(text: str) -> list[str]:
        words = []
        for token in split(text):
            word = token.text
            words.append(word if word in kept_as_typed else lemmas.get(word, word).lower())
            words.extend(token.whitespace_)
        return words

    return Segmenter(cut, None)


# By the name of the package that does the work.
SEGMENTERS = {"rjieba": _rjieba, "jieba": _jieba, "spacy": _spacy}


@lru_cache(maxsize=8)
def load_segmenter(name: str, user_dict: tuple[str, ...]) -> Segmenter:
    lines = filter(None, map(_ENTRY.fullmatch, user_dict))
    return SEGMENTERS[name](
        [
            Entry(
                line["word"],
                int(line["frequency"]) if line["frequency"] else None,
                line["tag"] or "n",
            )
            for line in lines
        ]
    )
