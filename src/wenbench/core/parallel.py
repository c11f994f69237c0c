"""Threads for work that releases the GIL, within this process's share of the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import joblib

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """joblib and Slurm give each of their jobs its share through OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(share)) if share.isdigit() else int(joblib.cpu_count())


def map_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads, in order, holding only a few results at a time."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for item in chain(first, remaining):
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
