"""Threads for work that releases the GIL, within this process's share of the cores."""

import multiprocessing
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from wenbench.core.workers import end_with

Backend: TypeAlias = Literal["threads", "processes"]
T = TypeVar("T")
R = TypeVar("R")

_beside_others = ContextVar("beside_others", default=False)


def thread_count() -> int:
    """joblib and Slurm give each of their jobs its share through OMP_NUM_THREADS."""
    if _beside_others.get():
        return 1
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(share)) if share.isdigit() else int(joblib.cpu_count())


def map_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads, in order, holding only a few results at a time."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    threads = thread_count()
    if len(first) < 2 or threads == 1:
        yield from map(function, chain(first, remaining))
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for item in chain(first, remaining):
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def side_by_side(
    function: Callable[[T], R], items: Iterable[T], backend: Backend | None, workers: int
) -> Iterator[R]:
    """`map` over long pieces of work, in order. The workers divide the cores between them."""
    if backend is None or workers < 2:
        yield from map(function, items)
    elif backend == "processes":
        with joblib.parallel_config("loky", inner_max_num_threads=thread_count() // workers):
            pool = joblib.Parallel(
                workers,
                initializer=end_with,
                initargs=(os.getpid(),),
                return_as="generator",
                batch_size=1,
                max_nbytes=None,
            )
            work = partial(_as_in_parent, Path.cwd(), sys.path, function)
            answers = pool(map(joblib.delayed(work), items))
        yield from answers
    else:
        threads = ThreadPoolExecutor(workers, initializer=_beside_others.set, initargs=(True,))
        try:
            with threadpool_limits(1, "blas"):
                yield from threads.map(function, items)
        finally:
            threads.shutdown(cancel_futures=True)


def _as_in_parent(folder: Path, search_path: list[str], function: Callable[[T], R], item: T) -> R:
    """Workers are kept for later calls, by when the parent may be in another folder."""
    os.chdir(folder)
    sys.path[:] = search_path
    return function(item)


def clock() -> float:
    """Seconds, for timing a piece of work. A thread's waiting for those beside it doesn't count."""
    return time.thread_time() if _beside_others.get() else time.perf_counter()


def is_main_worker() -> bool:
    """False in what `side_by_side` runs."""
    return not _beside_others.get() and multiprocessing.parent_process() is None
