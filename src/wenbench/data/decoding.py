"""Opening files, and bytes to text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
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
_SAMPLE_BYTES = 512
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_SHORT_FILE_BYTES = 2**16
# No encoding that is read takes more than four bytes for a character.
_MAX_DOCUMENT_BYTES = 4 * MAX_CHARACTERS


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A seekable stream of the file's bytes, unpacked if its name ends in .gz."""
    try:
        if path.suffix.lower() != ".gz":
            with path.open("rb") as stream:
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


def detect_encoding(data: bytes) -> str:
    import chardet

    # ASCII says nothing, and a long sample costs time and is likelier to hold a damaged byte.
    first = _NOT_ASCII.search(data)
    answer = chardet.detect(
        data[first.start() if first else 0 :][:_SAMPLE_BYTES],
        include_encodings=["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs"],
        no_match_encoding="gb18030",
    )
    return (answer["encoding"] or "gb18030").lower()


def read_document(path: Path, encoding: str | None) -> tuple[str, str]:
    """A whole file as text, and its encoding. Damaged bytes become U+FFFD."""
    with open_bytes(path) as stream:
        # In two steps, because read(n) allocates n bytes however short the file is.
        data = stream.read(_SHORT_FILE_BYTES)
        if len(data) == _SHORT_FILE_BYTES:
            data += stream.read(_MAX_DOCUMENT_BYTES)
    encoding = str(encoding or detect_encoding(data))
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    if len(text) > MAX_CHARACTERS:
        raise too_long(str(path))
    # A copy. The decoder shrinks a buffer in place, and the gaps double a large corpus's memory.
    return text[:1] + text[1:], encoding


def read_lines(stream: IO[bytes], name: str, encoding: str | None) -> tuple[Iterator[str], str]:
    """A stream's lines, each with its end as "\\n", and its encoding."""
    encoding = str(encoding or detect_encoding(stream.read(_HEAD_BYTES)))
    stream.seek(0)
    return _lines(io.TextIOWrapper(stream, encoding, "replace"), name), encoding


def _lines(text: io.TextIOWrapper, name: str) -> Iterator[str]:
    number = 0
    try:
        while line := text.readline(MAX_CHARACTERS + 2):
            number += 1
            if len(line) > MAX_CHARACTERS + 1:
                raise too_long(f"{name}:{number}")
            # Files that were joined end to end have a byte order mark at each seam.
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise UserError(f"{name} is not {text.encoding} ({error}). Check data.encoding.") from error
