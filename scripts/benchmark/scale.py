"""A corpus the size of the full THUCNews, of recombined sentences: for time and memory only."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .harness import Row, corpus, scratch, train

ARTICLES, CHARACTERS = 740_000, 900
MODELS = (["model=svm"], ["model=weighted_nb"], ["model=cnn", "model.epochs=1"])


def scale() -> Iterator[Row]:
    for articles in (ARTICLES // 10, ARTICLES):
        with scratch() as folder:
            _write(folder / "articles.txt", articles)
            for overrides in MODELS:
                timed, _ = train(f"data.path={folder / 'articles.txt'}", *overrides)
                row = {"articles": articles, "run": " ".join(overrides)}
                yield row | {"seconds": timed.seconds, "GB": timed.gigabytes}


def _write(path: Path, articles: int) -> None:
    """Each article draws its sentences from the cnews articles of one class."""
    dataset, _ = corpus("data=cnews")
    pools = defaultdict(list)
    for label, text in zip(dataset.labels, dataset.inputs, strict=True):
        pools[label] += re.findall("[^。]{5,200}。", text)
    counts = {name: CHARACTERS * len(pool) / sum(map(len, pool)) for name, pool in pools.items()}
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        for label in random.choice(list(pools), articles).tolist():
            picks = random.integers(len(pools[label]), size=max(3, random.poisson(counts[label])))
            file.write(f"{label}\t{''.join(pools[label][pick] for pick in picks.tolist())}\n")
