"""From a corpus on disk or in memory to a Dataset."""

import os
from pathlib import Path

import numpy as np

from wenbench.data.dataset import Dataset, Split
from wenbench.data.schema import Schema
from wenbench.data.spec import DataSpec


def from_memory(inputs, labels, spec: DataSpec, given=None) -> Dataset:
    schema = Schema(spec.patterns)
    places = [f"row {row}" for row in range(len(labels))]
    labels = np.array([str(label) for label in labels], object)
    return Dataset(spec.title, schema.prepare(inputs), labels, places, schema, given)


def load_dataset(spec: DataSpec) -> Dataset:
    """Reads `label<TAB>text` files, and folders of train, dev and test files with class.txt."""

    def rows(file: Path) -> list[list[str]]:
        return [line.split("\t", 1) for line in file.read_text("utf-8").split("\n") if line]

    if spec.path:
        path = Path(spec.path)
    elif spec.sample:
        path = Path(__file__).parent / "samples" / spec.sample
    else:
        path = Path(os.environ["WENBENCH_CORPORA"], spec.local)
    if path.is_file():
        labels, texts = zip(*(row for row in rows(path) if row[0] != "label"), strict=True)
        return from_memory(texts, labels, spec)
    names = (path / "class.txt").read_text("utf-8").split()
    parts = [rows(path / f"{part}.txt") for part in ("train", "dev", "test")]
    texts, ids = zip(*(row for part in parts for row in part), strict=True)
    given = Split(*np.split(np.arange(len(ids)), np.cumsum([len(part) for part in parts[:2]])))
    return from_memory(texts, [names[int(i)] for i in ids], spec, given)
