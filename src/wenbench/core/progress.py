"""Progress bars, drawn on standard error and only where it is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

from wenbench.core.parallel import is_main_worker

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate, showing a bar once the work has taken a second."""
    if not sys.stderr.isatty() or not is_main_worker():
        return iter(items)
    return iter(tqdm(items, description, total, leave=False, delay=1, dynamic_ncols=True))
