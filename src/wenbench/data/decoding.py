"""Opening files, and bytes to text."""

import codecs
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, cast

from wenbench.core.errors import UserError
from wenbench.data.limits import MAX_CHARACTERS, check_unpacked_size, too_long

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
PARQUET = (".parquet", ".pq")
JSON = (".json", ".jsonl", ".ndjson")
# Suffixes that promise columns. Any other file may just as well be one text a line.
STRUCTURED = (*WORKBOOKS, *PARQUET, *JSON, ".csv", ".tsv", ".tab")
ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".tgz", ".xz", ".bz2")
NOT_TEXT = (
    *(".doc", ".docx", ".pdf", ".ppt", ".pptx", ".wps", ".jpg", ".jpeg", ".png", ".gif", ".bmp"),
    *(".pkl", ".npy", ".npz", ".pt", ".bin", ".exe", ".lnk", ".db", ".mp3", ".mp4"),
)
BINARY = WORKBOOKS + PARQUET + ARCHIVES + NOT_TEXT
_HEAD_BYTES = 2**22
# Whole characters in every encoding that is read, some of which have ASCII for a second byte.
_NOT_ASCII = re.compile(rb"(?:[\x80-\xff]+[\x30-\x7e]?)++")
_SAMPLE_BYTES = 512
_MOST_SAMPLES = 12
_POOLED_DOCUMENTS = 500
# chardet gives a common word or two in GBK above the first, and Western accents far below it.
_LIKELY, _CERTAIN = 0.005, 0.3
# A few characters in GBK can be valid UTF-8 by chance.
_FEWEST_BYTES = 16
_SHORT_FILE_BYTES = 2**16
# No encoding that is read takes more than four bytes for a character.
_MAX_DOCUMENT_BYTES = 4 * MAX_CHARACTERS


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A seekable stream of the file's bytes, unpacked if its name ends in .gz."""
    try:
        with path.open("rb") as stream:
            refuse_lfs_pointer(stream.peek(), path)
            if path.suffix.lower() != ".gz":
                yield stream
                return
        with gzip.open(path) as unpacked:
            size = path.stat().st_size
            while unpacked.read(2**24):
                check_unpacked_size(str(path), size, unpacked.tell())
            unpacked.seek(0)
            yield cast(IO[bytes], unpacked)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(
            f"Can't read {path}: {reason}. Check that it is whole and not open in another program."
        ) from error


def refuse_lfs_pointer(head: bytes, path: Path) -> None:
    if head.startswith(b"version https://git-lfs."):
        raise UserError(
            f"{path} is a Git LFS pointer, and not the file itself. "
            "Run `git lfs pull` in its repository, or download the file."
        )


def stream_encoding(stream: IO[bytes] | io.BufferedIOBase, name: str) -> str:
    """The encoding of a seekable stream, which is left at its start."""
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    if encoding := _detected(_runs(head), _LIKELY):
        return encoding
    raise _unsure(name)


def read_document(path: Path) -> str:
    return read_documents([path], None)[0][0]


def read_documents(paths: Iterable[Path], stated: str | None) -> tuple[list[str], list[str]]:
    """Whole files as texts, and their encodings. Damaged bytes become U+FFFD.

    Files that are too short or too damaged to judge alone are judged from one pooled sample.
    """
    texts: list[str] = []
    waiting: list[tuple[int, Path, bytes]] = []
    used: Counter[str] = Counter()
    for number, path in enumerate(paths):
        with open_bytes(path) as stream:
            # In two steps, because read(n) allocates n bytes however short the file is.
            data = stream.read(_SHORT_FILE_BYTES)
            if len(data) == _SHORT_FILE_BYTES:
                data += stream.read(_MAX_DOCUMENT_BYTES)
        can_tell = len(data) >= _FEWEST_BYTES and not data.isascii()
        own = stated or (can_tell and _detected(_runs(data), _CERTAIN))
        texts.append(_decoded(data, own, path) if own else "")
        if own:
            used[own] += 1
        else:
            waiting.append((number, path, data))
    telling = [(path, data) for _, path, data in waiting if not data.isascii()]
    pooled = (
        run for _, data in telling[:: 1 + len(telling) // _POOLED_DOCUMENTS] for run in _runs(data)
    )
    usual = used.most_common(1)[0][0] if used.total() > len(telling) else None
    # Beside many documents in GBK a doubtful one is GBK too, but beside UTF-8 it may well be GBK.
    shared = usual if usual and "utf" not in usual else _detected(pooled, _LIKELY) or usual
    if shared is None:
        raise _unsure(str(telling[0][0]))
    used[shared] += len(telling)
    for number, path, data in waiting:
        texts[number] = _decoded(data, shared, path)
    return texts, list(+used or used)


def _runs(data: bytes) -> Iterator[bytes]:
    """What tells encodings apart: UTF-16's byte order mark, or else all that is not ASCII."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield data[:2]
    elif not data.isascii():
        yield from (match[0] for match in _NOT_ASCII.finditer(data))


def _detected(runs: Iterator[bytes], least_confidence: float) -> str | None:
    """chardet's first confident answer. Samples are short, since one damaged byte spoils one."""
    import chardet

    for sample in islice(_samples(runs), _MOST_SAMPLES):
        answer = chardet.detect(
            sample,
            include_encodings=["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs"],
            no_match_encoding=None,
        )
        if answer["encoding"] and answer["confidence"] >= least_confidence:
            return answer["encoding"].lower()
    return None


def _samples(runs: Iterator[bytes]) -> Iterator[bytes]:
    # Each run stands once in a sample: chardet takes one word over and over for no language.
    sample: dict[bytes, None] = {}
    size = 0
    for run in runs:
        if size >= _SAMPLE_BYTES:
            yield b" ".join(sample)[:_SAMPLE_BYTES]
            sample, size = {}, 0
        sample[run] = None
        size += len(run)
    yield b" ".join(sample)[:_SAMPLE_BYTES]


def _unsure(name: str) -> UserError:
    return UserError(
        f"Can't tell the encoding of {name}. Save it as UTF-8, or for a corpus set data.encoding:\n"
        "cp1252 if it is from a Western Excel; utf-8, gb18030 or big5 if it has damaged bytes."
    )


def _decoded(data: bytes, encoding: str, path: Path) -> str:
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    if len(text) > MAX_CHARACTERS:
        raise too_long(str(path))
    # A copy. The decoder shrinks a buffer in place, and the gaps double a large corpus's memory.
    return text[:1] + text[1:]


def read_lines(stream: IO[bytes], name: str, encoding: str | None) -> tuple[Iterator[str], str]:
    """A stream's lines, each with its end as "\\n", and its encoding."""
    encoding = str(encoding or stream_encoding(stream, name))
    return _lines(stream, encoding, name), encoding


def _lines(stream: IO[bytes], encoding: str, name: str) -> Iterator[str]:
    number = 0
    try:
        with io.TextIOWrapper(stream, encoding, "replace") as text:
            while line := text.readline(MAX_CHARACTERS + 2):
                number += 1
                if len(line) > MAX_CHARACTERS + 1:
                    # A whole JSON document is often written as one line.
                    if number > 1 or not line.lstrip("\ufeff").startswith(("[", "{")):
                        raise too_long(f"{name}:{number}")
                    line += "" if line.endswith("\n") else text.readline()
                # Files that were joined end to end have a byte order mark at each seam.
                yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise UserError(f"{name} is not {encoding} ({error}). Check data.encoding.") from error
