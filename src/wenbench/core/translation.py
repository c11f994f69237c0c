"""The report's language, from the gettext catalogues in locales/.

The .po files are compiled in memory when they are first needed, so there is no .mo to go stale.
"""

import gettext
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh")
LOCALES = Path(__file__).parents[1] / "locales"
# The catalogue of the sentences that runs store, which `retold` knows by their English.
STORED = "stored.po"

_current = ContextVar("language", default=ENGLISH)
_GAP_BESIDE_VALUE = re.compile(r" (?=\{)|(?<=\}) ")
_NEEDLESS_GAP = re.compile(r"(?<=[一-鿿])\0(?=[一-鿿])|\0(?=[（“])|(?<=[）”])\0")


@contextmanager
def language(code: str) -> Iterator[None]:
    """Messages are in this language inside the block, and in English outside any."""
    token = _current.set(code)
    try:
        yield
    finally:
        _current.reset(token)


def current_language() -> str:
    return _current.get()


def _(message: str, /, **values: object) -> str:
    """`message` in the current language, with `values` in its braces."""
    return _filled(_translations(_current.get()).gettext(message), values)


def ngettext(singular: str, plural: str, n: int, /, **values: object) -> str:
    """The form that suits the number `n`, which fills {n}."""
    return _filled(_translations(_current.get()).ngettext(singular, plural, n), {"n": n, **values})


def N_(message: str, /, **values: object) -> str:
    """Marks a message that stays English: for `_` to translate, or with `values`, for `retold`."""
    return message.format(**values) if values else message


def commas(items: Iterable[str]) -> str:
    return _(", ").join(items)


def semicolons(items: Iterable[str]) -> str:
    return _("; ").join(items)


def retold(stored: str) -> str:
    """A sentence that a run stored in English, such as a note on its data, in the current language.

    One with values is matched against stored.po, and stays as it is if nothing fits. The end of a
    placeholder's name says what it holds: `_count`, a number and its noun, of which the translation
    gets the number; `_phrase`, another such message; `_phrases` and `_clauses`, several of them
    with commas or semicolons between. Any other holds the user's own text.
    """
    if stored and (whole := _translations(_current.get()).gettext(stored)) != stored:
        return whole
    for pattern, message in _stored_patterns(_current.get()):
        if match := pattern.fullmatch(stored):
            return _(message, **{key: _part(key, text) for key, text in match.groupdict().items()})
    return stored


def _part(placeholder: str, text: str) -> str:
    match placeholder.rpartition("_")[2]:
        case "phrase":
            return retold(text)
        case "phrases":
            return commas(map(retold, text.split(", ")))
        case "clauses":
            return semicolons(map(retold, text.split("; ")))
    return text


def _filled(message: str, values: Mapping[str, object]) -> str:
    if _current.get() == ENGLISH:
        return message.format(**values)
    # Chinese sets Latin letters and digits off with spaces, and only the values tell what they are.
    text = _GAP_BESIDE_VALUE.sub("\0", message).format(**values)
    return _NEEDLESS_GAP.sub("", text).replace("\0", " ")


@cache
def _stored_patterns(code: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most fixed words first."""
    if code == ENGLISH:
        return []
    patterns = {}
    for message in (str(each.id) for each in _catalogues(code)[STORED] if each.id):
        pieces = re.split(r"\{(\w+)[^}]*\}", message)
        fixed = len("".join(pieces[::2]))
        pieces[::2] = map(re.escape, pieces[::2])
        pieces[1::2] = (
            rf"(?P<{key}>[\d,]+) [a-z ]+?" if key.endswith("_count") else rf"(?P<{key}>.*?)"
            for key in pieces[1::2]
        )
        patterns[-fixed, message] = re.compile("".join(pieces), re.DOTALL)
    return [(patterns[key], key[1]) for key in sorted(patterns)]


@cache
def _translations(code: str) -> gettext.NullTranslations:
    translations = gettext.NullTranslations()
    if code != ENGLISH:
        from babel.messages.mofile import write_mo

        for catalogue in _catalogues(code).values():
            compiled = io.BytesIO()
            write_mo(compiled, catalogue)
            translations.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
    return translations


@cache
def _catalogues(code: str) -> "dict[str, Catalog]":
    from babel.messages.pofile import read_po

    files = sorted((LOCALES / code).glob("*.po"))
    return {file.name: read_po(io.BytesIO(file.read_bytes())) for file in files}
