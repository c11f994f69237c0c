"""Corpora that are small in rows, but large in classes or in categories."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from .harness import Row, corpus, scratch, train

CLASSES, ROWS = 1_900, 20_000


def many_classes() -> Iterator[Row]:
    with scratch() as folder:
        write_many_classes(folder / "titles.tsv")
        yield from _runs(folder / "titles.tsv", "svm", "weighted_nb", "nb")


def many_categories() -> Iterator[Row]:
    """1,000 rows, with 20 columns of 100 categories and 10 classes, all drawn at random."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(100, size=(1000, 20))).map("kind{}".format)
    table = table.add_prefix("column").assign(label=random.choice(list("abcdefghij"), len(table)))
    with scratch() as folder:
        table.to_csv(folder / "table.csv", index=False)
        yield from _runs(folder / "table.csv", "svm", "logreg")


def write_many_classes(path: Path) -> None:
    """A class is a topic with a common pair of characters that its titles have, among others."""
    dataset, _ = corpus("data=thucnews_titles")
    titles = dict(zip(dataset.inputs, dataset.labels, strict=True))
    keys = {
        title: [f"{topic}{a}{b}" for a, b in pairwise(title) if (a + b).isalpha()]
        for title, topic in titles.items()
    }
    counts = Counter(key for each in keys.values() for key in each)
    wanted = {key for key, _ in counts.most_common(2 * CLASSES)}
    members = defaultdict(list)
    for title, own in keys.items():
        if found := wanted.intersection(own):
            members[min(sorted(found), key=counts.__getitem__)].append(title)
    largest = sorted(members, key=lambda key: -len(members[key]))[:CLASSES]
    turns = sorted((turn, key, title) for key in largest for turn, title in enumerate(members[key]))
    path.write_text("".join(f"{key}\t{title}\n" for _, key, title in turns[:ROWS]), "utf-8")


def _runs(path: Path, *models: str) -> Iterator[Row]:
    for model in models:
        timed, result = train(f"model={model}", f"data.path={path}", "split.folds=null")
        yield {
            "model": model,
            "accuracy": 100 * result["metrics"]["test"]["accuracy"],
            "seconds": timed.seconds,
            "GB": timed.gigabytes,
            "saved MB": result["model_bytes"] / 1e6,
        }
