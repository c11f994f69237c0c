"""Progress bars, drawn on standard error and only where it is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate, showing a bar once the work has taken a second."""
    if not sys.stderr.isatty():
        return iter(items)
    return iter(tqdm(items, description, total, leave=False, delay=1, dynamic_ncols=True))
