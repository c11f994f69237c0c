"""Segmented texts on disk, under a name made from the texts and the settings."""

import hashlib
import json
import logging
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from wenbench.core.files import atomic, cache_folder
from wenbench.features.text.tokens import Tokens

log = logging.getLogger(__name__)
_LAYOUT = 2


def cached(
    segment: Callable[[], list[Tokens]], chunks: Sequence[Sequence[str]], settings: object
) -> tuple[list[Tokens], float]:
    """What `segment` returns, and how many seconds of it the cache saved."""
    digest = hashlib.sha256(json.dumps([_LAYOUT, settings]).encode())
    for chunk in chunks:
        digest.update(np.array([len(chunk), *map(len, chunk)], "<i8").tobytes())
        digest.update("".join(chunk).encode("utf-16-le"))
    path = cache_folder("words") / f"{digest.hexdigest()}.npz"
    start = time.perf_counter()
    try:
        blocks, seconds = _read(path, len(chunks))
        return blocks, max(0.0, seconds - (time.perf_counter() - start))
    except Exception:  # a damaged archive can raise nearly anything
        blocks = segment()
    try:
        _write(path, blocks, time.perf_counter() - start)
    except OSError as error:
        log.warning("Could not cache the segmented texts: %s", error)
    return blocks, 0.0


def _read(path: Path, count: int) -> tuple[list[Tokens], float]:
    with path.open("rb") as file, np.load(file) as entry:
        arrays = dict(entry)
    if arrays.pop("checksum") != _checksum(path, arrays):
        raise ValueError(f"{path} is not as it was written")
    blocks = [
        Tokens(
            list(map(sys.intern, json.loads(arrays[f"types{number}"].tobytes()))),
            arrays[f"ids{number}"],
            arrays[f"lengths{number}"],
        )
        for number in range(count)
    ]
    return blocks, float(arrays["seconds"])


def _write(path: Path, blocks: list[Tokens], seconds: float) -> None:
    arrays = {"seconds": np.array(seconds)}
    for number, block in enumerate(blocks):
        types = json.dumps(block.types, ensure_ascii=False).encode()
        arrays[f"types{number}"] = np.frombuffer(types, np.uint8)
        arrays[f"ids{number}"] = block.ids
        arrays[f"lengths{number}"] = block.lengths
    arrays["checksum"] = np.array(_checksum(path, arrays))
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _checksum(path: Path, arrays: dict[str, np.ndarray]) -> str:
    """The archive's own is checked only where an array is read to its end."""
    digest = hashlib.sha256(path.name.encode())
    for name, array in arrays.items():
        digest.update(repr((name, array.dtype.str, array.shape)).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
