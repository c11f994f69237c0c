"""Where the log goes, and text that any console can show."""

import errno
import io
import logging
import os
import re
import shlex
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, cast

_PACKAGE = logging.getLogger("wenbench")
already_shown: set[str] = set()
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ReaderLeft(Exception):
    """The program that read standard output, such as `head`, has had enough."""


class _Stream:
    """A standard stream that outlives its reader: from then on it writes to nowhere."""

    def __init__(self, stream: TextIO, stop: bool) -> None:
        self._stream, self._stop = stream, stop

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(self._stream.write, text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows's
                raise
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if self._stop:
                raise ReaderLeft from None


@contextmanager
def tolerant_streams(stop_with_reader: bool = False) -> Iterator[None]:
    """Let nothing that is printed in this block fail, unless it is to `stop_with_reader`.

    A GBK or cp1252 stream gets an escape in place of a character that it lacks.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    out, err = _Stream(sys.stdout, stop_with_reader), _Stream(sys.stderr, stop=False)
    with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
        try:
            yield
        finally:
            with suppress(ReaderLeft):
                out.flush()


def wants_tracebacks() -> bool:
    return os.environ.get("HYDRA_FULL_ERROR") == "1"


def printable(text: str) -> str:
    """Messages quote users' files, whose control characters a terminal would obey."""
    return _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def shell_words(words: Sequence[str]) -> str:
    """The words as they would be typed at this system's prompt."""
    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """In double quotes, the only kind that cmd knows, if cmd or PowerShell would act on it."""
    if re.fullmatch(r"[\w=,+./:\\-]+", word):
        return word
    # A backslash is an escape only before a quote. Both shells pass on a doubled quote.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


class _ConsoleFormatter(logging.Formatter):
    """The message alone: a traceback goes only to the log file."""

    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        return level + printable(record.getMessage())


def _is_news(record: logging.LogRecord) -> bool:
    """What every job of a sweep says about the same corpus or device is shown once."""
    if getattr(record, "file_only", False) or record.getMessage() in already_shown:
        return False
    already_shown.add(record.getMessage())
    return True


@contextmanager
def logging_to(stream: TextIO) -> Iterator[None]:
    """Show the log on a stream, unless an enclosing block does so already."""
    if any(isinstance(handler.formatter, _ConsoleFormatter) for handler in _PACKAGE.handlers):
        yield
        return
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_ConsoleFormatter())
    handler.addFilter(_is_news)
    with _attached(handler), warnings.catch_warnings():
        warnings.showwarning = _log_warning
        yield


def _log_warning(message: Warning | str, *where: object, **more: object) -> None:
    """A library's warning, without the source line that Python shows beside it."""
    _PACKAGE.warning("%s", " ".join(str(message).split()))


@contextmanager
def logging_to_file(path: Path) -> Iterator[None]:
    handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    with _attached(handler):
        yield


@contextmanager
def _attached(handler: logging.Handler) -> Iterator[None]:
    level, propagate = _PACKAGE.level, _PACKAGE.propagate
    _PACKAGE.setLevel(min(_PACKAGE.getEffectiveLevel(), logging.INFO))
    # Some libraries give the root logger a handler, which would print every line twice.
    _PACKAGE.propagate = False
    _PACKAGE.addHandler(handler)
    try:
        yield
    finally:
        _PACKAGE.removeHandler(handler)
        _PACKAGE.setLevel(level)
        _PACKAGE.propagate = propagate
        handler.close()
