"""Pretrained vectors in word2vec's formats."""

import gzip
import unicodedata
from collections.abc import Collection, Iterator
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path

import numpy as np

from wenbench.core.errors import UserError
from wenbench.data.decoding import refuse_lfs_pointer, stream_encoding

_LONGEST_LINE = 1 << 20
_LONGEST_WORD = 1 << 10


def vectors_file(path: str | Path) -> Path:
    file = Path(str(path)).expanduser()
    if not file.is_file():
        raise UserError(f"There is no vectors file {file}. Give a file in word2vec format.")
    return file


def read_vectors(
    path: str | Path, wanted: Collection[str] | None = None
) -> tuple[list[str], np.ndarray]:
    """The words of a text or .bin file, perhaps gzipped, and their vectors, one a row.

    Words take the form that they have in cleaned, lower-cased text, and the first of a form wins.
    """
    file = vectors_file(path)
    keep = None if wanted is None else frozenset(wanted)
    binary = ".bin" in file.suffixes[-2:]
    found: dict[str, np.ndarray] = {}
    try:
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
            refuse_lfs_pointer(stream.peek(100), file)
            encoding = "utf-8" if binary else stream_encoding(stream, str(file))
            lines = TextIOWrapper(stream, encoding, "replace", newline="\n")
            first = stream.readline(_LONGEST_LINE) if binary else lines.readline(_LONGEST_LINE)
            count, width = map(int, first.split())
            if not 0 < width < _LONGEST_LINE:
                raise ValueError(f"vectors can't be {width} wide")
            for spelling, numbers in (
                _binary(stream, count, width) if binary else _text(lines, width)
            ):
                word = unicodedata.normalize("NFKC", spelling).lower()
                if word not in found and (keep is None or word in keep):
                    found[word] = (
                        np.frombuffer(numbers, "<f4")
                        if isinstance(numbers, bytes)
                        else np.array(numbers.split(), np.float32)
                    )
        vectors = np.array(list(found.values()), np.float32).reshape(len(found), width)
        if not np.isfinite(vectors).all():
            raise ValueError("some numbers are not finite")
    except (ValueError, OSError, EOFError) as error:
        raise UserError(
            f"{file} is not in word2vec format ({error}).\nIt needs a first line "
            "'COUNT WIDTH', then a word and its numbers on each line, or the suffix .bin if binary."
        ) from error
    return list(found), vectors


def _text(stream: TextIOWrapper, width: int) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), start=2):
        if not (line := line.rstrip()):
            continue
        # Counted from the right, since a word may hold spaces.
        spaces_in_word = line.count(" ") - width
        if spaces_in_word < 0:
            raise ValueError(f"line {number} has fewer than {width} numbers")
        *word, numbers = line.split(" ", spaces_in_word + 1)
        yield " ".join(word), numbers


def _binary(stream: BufferedIOBase, count: int, width: int) -> Iterator[tuple[str, bytes]]:
    for number in range(1, count + 1):
        word = b""
        while (byte := stream.read(1)) != b" ":
            word += byte
            if not byte or len(word) > _LONGEST_WORD:
                raise ValueError(f"entry {number} is damaged")
        yield word.lstrip(b"\n").decode("utf-8", "replace"), stream.read(4 * width)
