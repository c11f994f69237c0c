"""`wenbench serve` beside the usual script's model behind FastAPI, under load on loopback."""

import contextlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from .harness import HERE, Row, corpus, peer, scratch, train, write_split

# Texts a request, requests, and connections. The last two make a million texts.
_LOADS = [(1, 5_000, 1), (1, 10_000, 8), (1, 10_000, 32), (1_000, 100, 2), (1_000, 900, 2)]


def serve() -> Iterator[Row]:
    """Both learn the titles' training rows, and are asked about the titles of all three splits."""
    dataset, [split] = corpus("data=thucnews_titles")
    with scratch() as folder:
        run, texts = folder / "run", folder / "titles.txt"
        train("data=thucnews_titles", "model=svm", keep=run)
        write_split(folder, dataset, split)
        texts.write_text("\n".join(dataset.inputs), encoding="utf-8")
        for name, command, loads in (
            ("wenbench serve", ["-m", "wenbench", "serve", run, "--port", 0], _LOADS),
            ("usual script", [HERE / "usual_server.py", folder], _LOADS[:-1]),
        ):
            with _running(command) as (server, port):
                for load in loads:
                    yield {"server": name} | _measured(server, port, texts, *load)


@contextlib.contextmanager
def _running(arguments: list[object]) -> Iterator[tuple[psutil.Process, str]]:
    command = [sys.executable, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.findall(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[0]
        finally:
            server.terminate()


def _measured(
    server: psutil.Process, port: str, texts: Path, batch: int, count: int, connections: int
) -> Row:
    before = sum(server.cpu_times()[:2])
    _, found = peer("load_client.py", port, texts, batch, count, connections)
    median, p99 = 1000 * np.percentile(found["latencies"], [50, 99])
    return {
        "texts a request": batch,
        "requests": count,
        "connections": connections,
        "texts/s": round(batch * count / found["seconds"]),
        "median ms": median,
        "p99 ms": p99,
        "CPU ms a request": 1000 * (sum(server.cpu_times()[:2]) - before) / count,
        "MB after": round(server.memory_info().rss / 1e6),
    }
