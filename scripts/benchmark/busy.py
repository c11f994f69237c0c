"""What a busy machine costs a run, and what guarding against that costs on a quiet one."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

from .harness import Row, python, train

SAMPLE = resources.files("wenbench.data") / "samples" / "headlines.tsv"
# One for OpenMP's threads and one for BLAS's.
MODELS = {"cnn": ["model.epochs=6", "model.patience=6"], "logreg": ["model.solver=lbfgs"]}

# PyTorch and NumPy come first, as in a user's own program. Unguarded, the work is not watched.
API = """
import contextlib, sys, time
import torch, sklearn.svm
import wenbench.core.busy
guarded, path, model, *overrides = sys.argv[1:]
if guarded == "False":
    wenbench.core.busy.sharing_cores = contextlib.contextmanager(lambda: (yield))
from wenbench import train
start = time.perf_counter()
train(path, model=model, overrides=overrides)
print(time.perf_counter() - start)
"""


def busy() -> Iterator[Row]:
    """Seconds of the whole command, and of the API's call alone."""
    for model, overrides in MODELS.items():

        def command(model: str = model, overrides: list[str] = overrides) -> float:
            return train(f"model={model}", *overrides)[0].seconds

        def api(guarded: bool = True, job: tuple[str, ...] = (model, *overrides)) -> float:
            return float(python("-c", API, guarded, SAMPLE, *job).output)

        for through, work in {"command": command, "API": api}.items():
            quiet = min(work(), work())
            unguarded = min(api(False), api(False)) if work is api else ""
            with _busy_process():
                beside_process = work()
            with ThreadPoolExecutor(2) as pool:
                beside_run = max(pool.map(lambda same: same(), [work, work]))
            yield {
                "model": model,
                "through": through,
                "quiet, unguarded s": unguarded,
                "quiet s": quiet,
                "beside a busy process s": beside_process,
                "beside a second run s": beside_run,
                "worst / quiet": max(beside_process, beside_run) / quiet,
            }


@contextlib.contextmanager
def _busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            time.sleep(0.1)
            yield
        finally:
            process.kill()
