"""The clock for a model's cost, which doesn't depend on what earlier runs left in the cache."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from wenbench.core.parallel import clock


class _Account(threading.local):
    charged = 0.0


_account = _Account()


def now() -> float:
    """Seconds, with what this thread was charged or let off."""
    return clock() + _account.charged


def charge(seconds: float) -> None:
    """Count work that was done earlier as if it were done now."""
    _account.charged += seconds


@contextmanager
def uncharged() -> Iterator[None]:
    """Stop the clock for what only the first run pays, such as a download."""
    start = now()
    try:
        yield
    finally:
        charge(start - now())
