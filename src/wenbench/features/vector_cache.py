"""Sentence vectors on disk, each under its text's hash, with the time that it took to make."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeAlias

import numpy as np

from wenbench.core import clock
from wenbench.core.files import cache_folder
from wenbench.core.progress import track

log = logging.getLogger(__name__)

# Yields positions among the texts that it is given, with their vectors [text, feature].
Encode: TypeAlias = Callable[[Sequence[str]], Iterator[tuple[np.ndarray, np.ndarray]]]

# Every vector is rounded to this, so it is the same with and without the cache.
_STORED = np.dtype("<f2")
_KEYS_AT_A_TIME = 500


def gathered(texts: Sequence[str], encode: Encode) -> np.ndarray:
    """The vectors [text, feature], without the cache."""
    return _stacked(texts, dict(_encoded(list(dict.fromkeys(texts)), encode)))


def cached_vectors(texts: Sequence[str], encode: Encode, identity: object) -> np.ndarray:
    """The vectors [text, feature] of the encoder that `identity` stands for.

    Each batch is stored as soon as it is made. The clock is charged for those that are found.
    """
    store = _Store(identity)
    distinct = list(dict.fromkeys(texts))
    with clock.uncharged():
        vectors, seconds = store.read(distinct)
    clock.charge(seconds)

    def encode_and_store(missing: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        start = clock.now()
        for rows, batch in encode(missing):
            seconds_each = (clock.now() - start) / len(rows)
            with clock.uncharged():
                store.write([missing[row] for row in rows], batch, seconds_each)
            yield rows, batch
            start = clock.now()

    if missing := [text for text in distinct if text not in vectors]:
        vectors.update(_encoded(missing, encode_and_store))
    return _stacked(texts, vectors)


def _encoded(texts: Sequence[str], encode: Encode) -> Iterator[tuple[str, np.ndarray]]:
    pairs = (
        (texts[row], vector)
        for rows, batch in encode(texts)
        for row, vector in zip(rows.tolist(), batch.astype(_STORED), strict=True)
    )
    return track(pairs, "Encoding", len(texts))


def _stacked(texts: Sequence[str], vectors: dict[str, np.ndarray]) -> np.ndarray:
    return np.array([vectors[text] for text in texts], np.float32)


class _Store:
    """An SQLite file, which several processes may use at once. A run can do without it."""

    def __init__(self, identity: object) -> None:
        self.path = cache_folder("vectors") / f"{_key(json.dumps(identity)).hex()}.sqlite"
        self.works = True

    def read(self, texts: Sequence[str]) -> tuple[dict[str, np.ndarray], float]:
        """The vectors that it has, and the seconds that they took."""
        vectors, total = {}, 0.0
        with self._forgiving(), closing(self._connect()) as database:
            for start in range(0, len(texts), _KEYS_AT_A_TIME):
                by_key = {_key(text): text for text in texts[start : start + _KEYS_AT_A_TIME]}
                query = f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(by_key))})"
                for key, vector, seconds in database.execute(query, list(by_key)):
                    vectors[by_key[key]] = np.frombuffer(vector, _STORED)
                    total += seconds
        return vectors, total

    def write(self, texts: Sequence[str], vectors: np.ndarray, seconds_each: float) -> None:
        rows = zip(map(_key, texts), map(bytes, vectors.astype(_STORED)), strict=True)
        if self.works:
            with self._forgiving(), closing(self._connect()) as database, database:
                statement = "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)"
                database.executemany(statement, [(*row, seconds_each) for row in rows])

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60)
        try:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector, seconds)"
            )
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.works = False
            log.warning("Going on without the cache %s (%s). It may be deleted.", self.path, error)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]
