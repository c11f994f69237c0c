"""What folds cost, as whole processes."""

import os
import statistics
from collections.abc import Iterator
from pathlib import Path

from .harness import HERE, Row, python, scratch, train


def cost() -> Iterator[Row]:
    with scratch() as folder:
        titles = Path(os.environ["WENBENCH_CORPORA"], "thucnews_titles", "train.txt")
        corpus = folder / "titles.txt"
        corpus.write_bytes(b"".join(titles.read_bytes().splitlines(keepends=True)[::4][:20_000]))
        designs = ("split.folds=null", "split.folds=10")
        turns = [
            [train("model=svm", f"data.path={corpus}", each)[0].seconds for each in designs]
            for _ in range(5)
        ]
        for design, seconds in zip(designs, zip(*turns, strict=True), strict=True):
            yield {"run": f"svm on 20,000 titles, {design}", "seconds": statistics.median(seconds)}
        first = python(HERE.parent / "compare.py", f"hydra.sweep.dir={folder / 'sweep'}")
        yield {"run": "scripts/compare.py", "seconds": first.seconds}
