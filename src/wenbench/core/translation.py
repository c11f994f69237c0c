"""The report's language, from the gettext catalogues in locales/.

The .po files are compiled in memory when they are first needed, so there is no .mo to go stale.
"""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh")
LOCALES = Path(__file__).parents[1] / "locales"

_current = ContextVar("language", default=ENGLISH)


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
    return _translations(_current.get()).gettext(message).format(**values)


def ngettext(singular: str, plural: str, n: int, /, **values: object) -> str:
    """The form that suits the number `n`, which fills {n}."""
    return _translations(_current.get()).ngettext(singular, plural, n).format(n=n, **values)


def N_(message: str) -> str:
    """Marks a message that `_` translates later."""
    return message


def retold(stored: str) -> str:
    """A sentence that a run stored in English, in the current language."""
    return _translations(_current.get()).gettext(stored)


@cache
def _translations(code: str) -> gettext.NullTranslations:
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    translations = gettext.NullTranslations()
    for file in sorted((LOCALES / code).glob("*.po")):
        compiled = io.BytesIO()
        write_mo(compiled, read_po(io.BytesIO(file.read_bytes())))
        translations.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
    return translations
