"""Running and timing whole processes, and reading the corpora as wenbench does."""

import contextlib
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from wenbench.config.compose import compose
from wenbench.data.dataset import Dataset, Split
from wenbench.data.load import load_dataset
from wenbench.data.splits import make_splits
from wenbench.results import read_result

HERE = Path(__file__).parent
TRAIN = HERE.parents[1] / "train.py"

Row = dict[str, Any]


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def python(*arguments: object, status: int = 0) -> Timed:
    """A new process with an empty wenbench cache: its times and its peak memory."""
    with scratch() as folder, (folder / "out").open("w+", encoding="utf-8") as output:
        environment = {**os.environ, "WENBENCH_CACHE": str(folder), "PYTHONIOENCODING": "utf-8"}
        command = [sys.executable, *map(str, arguments)]
        start, peak, cpu_seconds = time.perf_counter(), 0, 0.0
        process = psutil.Popen(command, env=environment, stdout=output, stderr=subprocess.PIPE)
        while True:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
                cpu_seconds = sum(process.cpu_times()[:2])
            with contextlib.suppress(subprocess.TimeoutExpired):
                errors = process.communicate(timeout=0.05)[1]
                break
        seconds = time.perf_counter() - start
        if process.returncode != status:
            raise SystemExit(f"{' '.join(command)} failed:\n{errors.decode()}")
        output.seek(0)
        return Timed(seconds, cpu_seconds, peak / 1e9, output.read())


def train(*overrides: str, keep: Path | None = None) -> tuple[Timed, Any]:
    with scratch() as folder:
        timed = python(TRAIN, *overrides, f"hydra.run.dir={keep or folder}")
        return timed, read_result(keep or folder)


def peer(script: str, *arguments: object) -> tuple[Timed, Any]:
    timed = python(HERE / script, *arguments)
    return timed, json.loads(timed.output)


def write_split(folder: Path, dataset: Dataset, split: Split) -> None:
    """For a peer: train.txt and test.txt of `label<TAB>text`."""
    for name, rows in (("train", split.train), ("test", split.test)):
        lines = (f"{dataset.labels[row]}\t{dataset.inputs[row]}\n" for row in rows)
        (folder / f"{name}.txt").write_text("".join(lines), encoding="utf-8")


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


@functools.lru_cache(maxsize=2)
def corpus(*overrides: str) -> tuple[Dataset, list[Split]]:
    config = compose(overrides)
    dataset = load_dataset(config.data, config.split)
    return dataset, make_splits(dataset, config.split, config.settings["seed"]).folds
