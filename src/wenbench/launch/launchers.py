"""Hydra's parallel launchers, so that a process that dies fails only its own job, and none is left
running when the sweep ends. Left to themselves, both give up the sweep at the first death.
"""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeAlias
from unittest.mock import patch

from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn

from wenbench.core.workers import end_with

# Records that the job with these overrides and this number has failed, and why.
Fail: TypeAlias = Callable[[Sequence[str], int, str], JobReturn]

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@contextmanager
def isolating_jobs(sweeper: Any, fail: Fail) -> Iterator[None]:
    """Stand in for the sweeper's launcher, if that is joblib's or submitit's."""
    owner = getattr(sweeper, "sweeper", sweeper)  # Optuna's, Ax's and Nevergrad's have an inner one
    launcher = getattr(owner, "launcher", None)
    stand_ins: dict[str, type[_Workers | _Slurm]] = {
        "JoblibLauncher": _Workers,
        "SlurmLauncher": _Slurm,
        "LocalLauncher": _Slurm,
    }
    if stand_in := stand_ins.get(type(launcher).__name__):
        with closing(stand_in(launcher, fail)) as owner.launcher:
            yield
    else:
        yield


class _Workers:
    """joblib's workers, each in a pool of its own, since a death breaks the whole of a pool."""

    def __init__(self, launcher: Any, fail: Fail) -> None:
        import joblib

        self._launcher, self._fail = launcher, fail
        self._size = joblib.effective_n_jobs(launcher.joblib["n_jobs"])
        share = os.environ.get("OMP_NUM_THREADS") or str(max(1, joblib.cpu_count() // self._size))
        self._environment = {name: os.environ.get(name, share) for name in _THREAD_LIMITS}
        self._idle: list[Any] = []
        self._running: dict[Future[JobReturn], tuple[Any, int, Sequence[str]]] = {}

    def launch(self, jobs: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        waiting = deque(enumerate(jobs, initial_job_idx))
        returns: dict[int, JobReturn] = {}
        with warnings.catch_warnings():
            # A worker that has grown, as one does that loads PyTorch, is replaced between jobs.
            warnings.filterwarnings("ignore", "A worker stopped while")
            while waiting or self._running:
                while waiting and len(self._running) < self._size:
                    self._start(*waiting.popleft())
                # On Windows, Ctrl-C can't end a wait.
                for future in wait(self._running, 0.5, FIRST_COMPLETED).done:
                    returns.update([self._collect(future)])
        return [returns[number] for number in sorted(returns)]

    def close(self) -> None:
        for pool in [*self._idle, *(pool for pool, _, _ in self._running.values())]:
            pool.shutdown(kill_workers=True)

    def _start(self, number: int, overrides: Sequence[str]) -> None:
        from hydra_plugins.hydra_joblib_launcher._core import execute_job
        from joblib.externals import loky

        shared = self._launcher.hydra_context, self._launcher.config, self._launcher.task_function
        while True:
            pool = self._idle.pop() if self._idle else self._new_pool()
            with suppress(loky.BrokenProcessPool):  # its worker was killed while it had no job
                future = pool.submit(execute_job, number, overrides, *shared, Singleton.get_state())
                self._running[future] = pool, number, overrides
                return

    def _new_pool(self) -> Any:
        from joblib.externals import loky

        return loky.ProcessPoolExecutor(
            1, initializer=end_with, initargs=(os.getpid(),), env=self._environment
        )

    def _collect(self, future: Future[JobReturn]) -> tuple[int, JobReturn]:
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        pool, number, overrides = self._running.pop(future)
        if isinstance(future.exception(), TerminatedWorkerError):
            reason = "Its process was killed, as happens when memory runs out. Try a lower n_jobs."
            return number, self._fail(overrides, number, reason)
        self._idle.append(pool)
        return number, future.result()


class _Slurm:
    """Hydra's launcher keeps the jobs that it submits to itself, so they are noted on the way."""

    def __init__(self, launcher: Any, fail: Fail) -> None:
        self._launcher, self._fail = launcher, fail
        self._unfinished: deque[Any] = deque()

    def launch(self, jobs: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        from submitit import Executor
        from submitit.core.utils import UncompletedJobError

        submit = Executor.map_array

        def submit_only(*arguments: Any) -> list[Any]:
            self._unfinished += submit(*arguments)
            return []

        with patch.object(Executor, "map_array", submit_only):
            self._launcher.launch(jobs, initial_job_idx)
        returns = []
        for number, overrides in enumerate(jobs, initial_job_idx):
            task = self._unfinished[0]
            try:
                returns.append(task.results()[0])
            except UncompletedJobError:
                reason = f"Its Slurm task, {task.job_id}, died. See {task.paths.stderr}"
                returns.append(self._fail(overrides, number, reason))
            self._unfinished.popleft()
        return returns

    def close(self) -> None:
        # The last first, or each that ends would make room for one that waits.
        for task in reversed(self._unfinished):
            if not task.paths.result_pickle.exists():
                task.cancel(check=False)
