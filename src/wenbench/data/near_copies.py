"""Near-copies among texts, in time and memory that grow in a line with the corpus.

Each text gets a signature by one-permutation MinHash (Li, Owen and Zhang 2012). Texts whose
signatures agree in two successive values are candidates, and only candidates are compared.
A MinHash library such as rensa takes each pair as a Python string, and is several times slower.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, starmap
from unicodedata import ucd_3_2_0

import numpy as np
import pandas as pd
from scipy import sparse

from wenbench.core.parallel import map_threads
from wenbench.data.duplicates import components, first_rows, link_graph

# The Jaccard similarity of their pairs of adjacent tokens, from which texts are near-copies.
SIMILARITY = 0.5
# Short texts are alike by chance, so they must share this many pairs, or have a few and share all.
_LEAST_SHARED, _LEAST_IF_ALL = 6, 4
# What is filled into a message can outweigh its template. So less similarity will do for texts
# that share this many pairs, and have no more than so many between them.
_MESSAGE_SIMILARITY, _TEMPLATE_PAIRS, _MESSAGE_PAIRS = 0.4, 12, 80
# So many texts are a crowd: a group of more may be a chain, and a pair in more may be boilerplate.
_CROWD = 50
_CHAIN_SHARE = 0.01
# Where more of a text's tokens than this are numbers, they stand for words.
_CODED_SHARE = 0.75
_BINS = 128
_EMPTY = np.iinfo(np.uint16).max
_BATCH_CHARACTERS = 100_000
_BATCH_PAIRS = 4_000
_COLUMNS_AT_ONCE = 8
_OTHER, _IDEOGRAPH, _LETTER, _DIGIT = range(4)


def near_copy_groups(texts: Sequence[str]) -> np.ndarray:
    """For each cleaned text, a number that its near-copies share, counted in order of appearance.

    Texts too short to judge stand alone even if equal: `duplicates.twin_groups` finds those.
    """
    if not len(texts):
        return np.empty(0, np.int64)
    signatures = _signatures(texts)
    _drop_boilerplate(signatures)
    ours, theirs = _candidates(signatures)
    shared, either = _overlaps(signatures, ours, theirs)
    enough = shared >= np.where(shared == either, _LEAST_IF_ALL, _LEAST_SHARED)
    templated = (shared >= _TEMPLATE_PAIRS) & (either <= _MESSAGE_PAIRS)
    alike = enough & (shared >= np.where(templated, _MESSAGE_SIMILARITY, SIMILARITY) * either)
    return _without_chains(link_graph(ours[alike], theirs[alike], len(texts)), signatures)


def only_boilerplate(texts: Sequence[str]) -> np.ndarray:
    """A mask of the texts that say next to nothing besides what most of `texts` say."""
    signatures = _signatures(texts)
    whole = np.count_nonzero(signatures != _EMPTY, axis=1)
    _drop_boilerplate(signatures)
    own = np.count_nonzero(signatures != _EMPTY, axis=1)
    return np.asarray((own < _LEAST_SHARED) & (whole - own >= np.maximum(own, _LEAST_IF_ALL)))


def _signatures(texts: Sequence[str]) -> np.ndarray:
    """The least hash of each text's token pairs in each bin. Shape (texts, bins)."""
    signatures = np.full((len(texts), _BINS), _EMPTY, np.uint16)
    batch_of = np.cumsum([len(text) + 1 for text in texts]) // _BATCH_CHARACTERS

    def fill(rows: slice) -> None:
        tokens, owners = _tokens(texts[rows])
        hashes = _mixed(_mixed(tokens[:-1]) + tokens[1:])
        values = (hashes >> 16).astype(np.uint16)
        values[owners[:-1] != owners[1:]] = _EMPTY
        np.minimum.at(signatures[rows].ravel(), owners[1:] * _BINS + hashes % _BINS, values)

    edges = [*np.flatnonzero(np.diff(batch_of, prepend=-1)), len(texts)]
    list(map_threads(fill, starmap(slice, pairwise(edges))))
    return signatures


def _tokens(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each ideograph and of each word, and which of the texts it stands in."""
    encoded = [text.encode("utf-16-le", "replace") for text in texts]
    units = np.frombuffer(b"\0\0".join([b"", *encoded, b""]), "<u2")
    table = _characters().take(units)
    kinds, codes = table.astype(np.uint8) & 3, table >> 2
    in_word = kinds >= _LETTER
    inner = np.flatnonzero(in_word[1:] & in_word[:-1]) + 1
    is_start = kinds != _OTHER
    is_start[inner] = False
    starts = np.flatnonzero(is_start)
    # A word is its first character plus a hash of each further one with its place.
    tokens, is_number = codes[starts], kinds[starts] == _DIGIT
    word = np.searchsorted(starts, inner) - 1
    np.add.at(tokens, word, _mixed(codes[inner] + ((inner - starts[word]) << 16).astype(np.uint32)))
    is_number[word[kinds[inner] == _DIGIT]] = True
    ends = np.cumsum([len(text) // 2 + 1 for text in encoded])
    counts = np.diff(np.searchsorted(starts, ends), prepend=0)
    owners = np.repeat(np.arange(len(texts), dtype=np.uint32), counts)
    # Numbers are what a template fills in, unless they are the words themselves.
    numbers = np.flatnonzero(is_number)
    coded = np.bincount(owners[numbers], minlength=len(texts)) > _CODED_SHARE * counts
    is_number[numbers[coded[owners[numbers]]]] = False
    return tokens[~is_number], owners[~is_number]


@cache
def _characters() -> np.ndarray:
    """For each UTF-16 unit, its lower case and, in two bits, its kind. Kana begin at 0x3040."""
    table = np.arange(2**16, dtype=np.uint32) << 2 | _IDEOGRAPH
    for unit in range(0x3040):
        # This version of Unicode is the same in every Python.
        category = ucd_3_2_0.category(chr(unit))[0]
        kind = _DIGIT if category == "N" else _LETTER if category in "LM" else _OTHER
        table[unit] = ord(chr(unit).lower()[0]) << 2 | kind
    return table


def _mixed(values: np.ndarray) -> np.ndarray:
    """A hash of 32 bits that, unlike Python's own, is the same in every process."""
    values = values * np.uint32(0x9E3779B1)
    values ^= values >> 15
    values *= np.uint32(0x85EBCA6B)
    values ^= values >> 13
    return values


def _drop_boilerplate(signatures: np.ndarray) -> None:
    """What most texts have, such as a form's wording, doesn't make two of them copies."""
    # A value that more than half have is their median, and so very likely a sample's.
    sample = signatures[np.random.default_rng(0).integers(len(signatures), size=1001)]
    medians = np.sort(sample, axis=0)[len(sample) // 2]
    for column in np.flatnonzero(medians != _EMPTY):
        holders = signatures[:, column] == medians[column]
        if np.count_nonzero(holders) > max(_CROWD, len(signatures) / 2):
            signatures[holders, column] = _EMPTY


def _candidates(signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text with the next that has the same two successive values, for each bin."""
    previous = np.full(len(signatures), _EMPTY, np.uint64)
    found = []
    for column in _columns(signatures):
        rows = np.flatnonzero(column != _EMPTY).astype(np.uint64)
        values, before = column[rows].astype(np.uint64), previous[rows]
        previous[rows] = values
        # Packed into one number, since sorting is many times quicker than argsort.
        keys = np.sort((values << 48 | before << 32 | rows)[before != _EMPTY])
        same = np.flatnonzero(keys[1:] >> 32 == keys[:-1] >> 32)
        found.append(keys[same] << 32 | keys[same + 1] & 0xFFFFFFFF)
    pairs = np.sort(np.concatenate(found)).astype(np.int64)
    return np.divmod(pairs[np.diff(pairs, prepend=0) > 0], 2**32)


def _columns(signatures: np.ndarray) -> Iterator[np.ndarray]:
    """Copied a few at a time, since reading down one column would miss the cache at every row."""
    for start in range(0, _BINS, _COLUMNS_AT_ONCE):
        yield from signatures[:, start : start + _COLUMNS_AT_ONCE].copy().T.copy()


def _overlaps(signatures: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """In how many bins two texts agree, and how many either fills. Shape (2, pairs)."""
    counts = np.empty((2, len(ours)), np.uint8)
    for start in range(0, len(ours), _BATCH_PAIRS):
        batch = slice(start, start + _BATCH_PAIRS)
        left, right = signatures[ours[batch]], signatures[theirs[batch]]
        filled = np.minimum(left, right) != _EMPTY
        counts[:, batch] = np.sum([filled & (left == right), filled], axis=2, dtype=np.uint8)
    return counts


def _without_chains(links: sparse.csr_array, signatures: np.ndarray) -> np.ndarray:
    """Linked texts are a group. A large one keeps only those that still resemble its first."""

    def resemble(rows: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        shared, either = _overlaps(signatures, rows, firsts)
        return np.asarray(shared >= SIMILARITY / 2 * either)

    groups = components(links)
    firsts = first_rows(groups)[groups]
    crowded = np.flatnonzero(np.bincount(groups)[groups] > max(_CROWD, _CHAIN_SHARE * len(groups)))
    loose = np.zeros(len(groups), bool)
    loose[crowded] = ~resemble(crowded, firsts[crowded])
    for first in np.flatnonzero(loose):
        reached = np.array([first] if loose[first] else [], np.int64)
        while len(reached):
            firsts[reached], loose[reached] = first, False
            ends = zip(links.indptr[reached], links.indptr[reached + 1], strict=True)
            linked = np.unique(np.concatenate([links.indices[start:stop] for start, stop in ends]))
            linked = linked[loose[linked]]
            reached = linked[resemble(linked, np.full(len(linked), first))]
    return pd.factorize(firsts)[0]
