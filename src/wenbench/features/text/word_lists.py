"""Users' dictionaries, stop words and vocabularies: one entry a line."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from wenbench.core.errors import UserError
from wenbench.data.cells.cleaning import clean_texts
from wenbench.data.decoding import read_document

WordList: TypeAlias = str | Path | Sequence[str]

# Function words only. Negations (不, 未, 无, 没有, not, no) and contrasts (但, but) carry meaning.
DEFAULT_STOP_WORDS = Path(__file__).with_name("stop_words.txt")


def read_word_list(source: WordList | None, key: str) -> list[str]:
    """The entries of a file or a list, in the form that they take in cleaned text."""
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        if not path.is_file():
            raise UserError(f"{key}: there is no file {path}. Give a file with one word a line.")
        source = read_document(path).splitlines()
    entries = clean_texts(map(str, source or ()))
    return list(dict.fromkeys(entry.lower() for entry in entries if entry))
