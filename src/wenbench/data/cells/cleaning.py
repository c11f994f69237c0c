"""One spelling for each text and each label, the same in training and in prediction."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any
from unicodedata import normalize

from wenbench.core.csv_files import without_escape
from wenbench.core.errors import UserError

# Controls other than white space, zero-width marks, halves of surrogate pairs, damaged bytes.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ud800-\udfff\ufeff\ufffd]"
)
# Normalising is quadratic in a run of accents, so long texts go in pieces, cut where it is safe.
_PIECE_LENGTH = 2_000
_PIECES = re.compile(rf"(?s).{{1,{_PIECE_LENGTH - 1}}}(?:[\s。]|\Z)|.{{1,{_PIECE_LENGTH}}}")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_ESCAPE_OR_WIDE = re.compile(r"\\[\x00-\x7f]|\\?([^\x00-\x7f])")


def fold_widths(text: str) -> str:
    """NFKC in its two steps, which is 5 times faster: NFC skips text with nothing to compose."""
    if len(text) > _PIECE_LENGTH:
        return "".join(map(fold_widths, _PIECES.findall(text)))
    return normalize("NFC", normalize("NFKD", text))


def clean_texts(texts: Iterable[str], patterns: Sequence[re.Pattern[str]] = ()) -> list[str]:
    visible = (t if t.isprintable() and "\ufffd" not in t else _INVISIBLE.sub("", t) for t in texts)
    cleaned = map(fold_widths, visible)
    for pattern in patterns:
        cleaned = map(partial(pattern.sub, ""), (text.replace("\r\n", "\n") for text in cleaned))
    return list(map(" ".join, map(str.split, cleaned)))


def clean_label(label: object) -> str:
    """A spreadsheet's 1.0 is the label 1; 001 and NA stay as they are."""
    [text] = clean_texts([without_escape(str(label))])
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def cell_text(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else f"{value:.0f}" if value.is_integer() else str(value)
    if isinstance(value, list) and len(value) <= 1:
        return cell_text(value[0]) if value else ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    # pandas' missing values are told by name, which spares this module its import.
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """A `data.strip` pattern, in which a full-width character stands for its folded form."""

    def folded(match: re.Match[str]) -> str:
        return re.escape(fold_widths(match[1])) if match[1] else match[0]

    try:
        return re.compile(_ESCAPE_OR_WIDE.sub(folded, pattern), re.MULTILINE)
    except re.error as error:
        raise UserError(
            f"data.strip: {pattern!r} is not a regular expression ({error.msg}). "
            "Put a backslash before any of ( ) [ ] * + ? that stands for itself."
        ) from error
