"""Sharing the cores with other programs.

The threads of OpenMP and of BLAS wait for each other by spinning. On a quiet machine that is
fastest. Beside a busy process they spin away the time that the awaited thread needs, and work
takes tens of times as long. Their settings are read once, when a library loads, which in a user's
own program is often before wenbench is. So a thread watches the load, and acts while it is high.
"""

import ctypes
import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

from wenbench.core.parallel import thread_count

_TICK_SECONDS = 0.25
# Of a core. A busy process that shares one with a thread of ours gets half of it.
_TOLERATED_LOAD = 0.35
# How long the OpenMP of PyTorch on Windows and macOS spins, in milliseconds.
_DEFAULT_BLOCKTIME = 200
_WAIT_SETTINGS = ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME")


@contextmanager
def sharing_cores() -> Iterator[None]:
    """Let the work in this block slow down no more than its share of a busy machine requires."""
    with _watcher.watching(), _short_blocktime():
        yield


class _Watcher:
    """One thread for all the blocks that are open. It ends soon after the last of them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks = 0
        self._wanted = self._running = False
        # While the machine is busy: the loaded libraries, and the cores that are left for them.
        self._crowded: tuple[list[Any], int] = [], 0
        self._changes = ExitStack()

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._lock:
            self._blocks += 1
            self._wanted = True
            self._limit_blas()
            if not self._running:
                threading.Thread(target=self._watch, name="wenbench-load", daemon=True).start()
                self._running = True
        try:
            yield
        finally:
            with self._lock:
                self._blocks -= 1
                if not self._blocks:
                    self._changes.close()

    def _watch(self) -> None:
        threads = thread_count()
        teams: dict[str, threading.Event] = {}
        for cores in _spare_cores():
            with self._lock:
                self._running, self._wanted = self._wanted or self._blocks > 0, False
                is_busy = self._running and cores < threads
                libraries = _libraries(len(sys.modules)) if is_busy else []
                self._crowded = libraries, cores
                if self._blocks:
                    self._limit_blas()
                for library in libraries:
                    if library.prefix == "libgomp" and library.filepath not in teams:
                        teams[library.filepath] = _idle_team(library.dynlib)
                while teams and not is_busy:
                    teams.popitem()[1].set()
                if not self._running:
                    return

    def _limit_blas(self) -> None:
        """Its calling thread spins whatever is set, so it gets only as many threads as fit.

        They come back only when the blocks end, since the work may have set a limit of its own.
        """
        libraries, cores = self._crowded
        for library in libraries:
            if (set_threads := _openblas_setter(library)) and library.num_threads > cores:
                self._changes.callback(set_threads, library.num_threads)
                set_threads(cores)


_watcher = _Watcher()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=functools.partial(_Watcher.__init__, _watcher))


def _spare_cores() -> Iterator[int]:
    """At each tick, how many cores other processes have left to this one: at least 1."""
    import psutil

    process = psutil.Process()
    allowed = set(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else None

    def spare_seconds() -> float:
        cores = enumerate(psutil.cpu_times(percpu=True))
        ours = (times for number, times in cores if allowed is None or number in allowed)
        return time.process_time() + sum(t.idle + getattr(t, "iowait", 0) for t in ours)

    while True:
        start, before = time.perf_counter(), spare_seconds()
        time.sleep(_TICK_SECONDS)
        spare = (spare_seconds() - before) / (time.perf_counter() - start)
        yield max(1, int(spare + _TOLERATED_LOAD))


@functools.lru_cache(maxsize=1)
def _libraries(modules_imported: int) -> list[Any]:
    """The BLAS and OpenMP libraries that are loaded. An import may bring another."""
    return ThreadpoolController().lib_controllers


def _openblas_setter(library: Any) -> Callable[[int], None] | None:
    """threadpoolctl's own heeds only one thread. Other builds of BLAS run on OpenMP's threads."""
    if library.internal_api != "openblas" or library.threading_layer != "pthreads":
        return None
    names = (symbol.replace("_get_", "_set_") for symbol in library.check_symbols)
    return next((getattr(library.dynlib, n) for n in names if hasattr(library.dynlib, n)), None)


def _idle_team(libgomp: ctypes.CDLL) -> threading.Event:
    """GNU OpenMP hardly spins while it has more threads than there are cores.

    See GOMP_SPINCOUNT in its manual. These sleep until the event that is returned is set.
    """
    release = threading.Event()

    def lead() -> None:
        nothing_to_do = libgomp.omp_get_thread_num
        libgomp.GOMP_parallel(nothing_to_do, None, libgomp.omp_get_num_procs() + 1, 0)
        release.wait()

    threading.Thread(target=lead, name="wenbench-idle-team", daemon=True).start()
    return release


@contextmanager
def _short_blocktime() -> Iterator[None]:
    """Intel's and LLVM's OpenMP can be told to spin briefly, but only by the thread that works."""
    with ExitStack() as changes:
        if not any(name in os.environ for name in _WAIT_SETTINGS):
            # For a PyTorch that loads in this block. On macOS, one may not know the unit.
            os.environ["KMP_BLOCKTIME"] = "150us" if os.name == "nt" else "1"
            changes.callback(os.environ.pop, "KMP_BLOCKTIME", None)
        for library in _libraries(len(sys.modules)) if "torch" in sys.modules else []:
            runtime = library.dynlib
            if (
                library.prefix in ("libiomp", "libomp")
                and runtime.kmp_get_blocktime() == _DEFAULT_BLOCKTIME
            ):
                runtime.kmp_set_blocktime(1)
                changes.callback(runtime.kmp_set_blocktime, _DEFAULT_BLOCKTIME)
        yield
