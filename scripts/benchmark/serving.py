"""Using a finished model, the Python API, and how soon the commands answer."""

import os
import statistics
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import wenbench

from .harness import TRAIN, Row, corpus, median_seconds, python, scratch, train


def predict() -> Iterator[Row]:
    """The titles of all three splits, from raw text, through the API and through the command."""
    texts = corpus("data=thucnews_titles")[0].inputs
    for model, *quick in (["svm"], ["weighted_nb"], ["cnn", "model.epochs=1"]):
        with scratch() as folder:
            run, lines = folder / "run", folder / "titles.txt"
            train("data=thucnews_titles", f"model={model}", *quick, keep=run)
            lines.write_text("\n".join(texts * 5), encoding="utf-8")
            command = partial(python, "-m", "wenbench", "predict", run)
            classifier = wenbench.load(run)
            singles = [median_seconds(partial(classifier.predict, t), 1) for t in texts[:1000]]
            bulk = command("--input", lines, "--output", folder / "out.csv")
            yield {
                "model": model,
                "cold process s": statistics.median(command(texts[0]).seconds for _ in range(5)),
                "one title ms": 1000 * statistics.median(singles),
                "API titles/s": round(
                    len(texts) / median_seconds(partial(classifier.predict, texts))
                ),
                "command titles/s": round(5 * len(texts) / bulk.seconds),
                "command GB": bulk.gigabytes,
            }


def api() -> Iterator[Row]:
    """Seconds for each call, on lists in memory, with an empty cache."""
    for data in ("data=sample", "data=thucnews_titles", "data=fudan"):
        dataset, _ = corpus(data)
        texts, labels = dataset.inputs, dataset.labels
        classifier = wenbench.train(texts, labels)
        calls = {
            "train": partial(wenbench.train, texts, labels),
            "compare": partial(wenbench.compare, texts, labels),
            "predict": partial(classifier.predict, texts),
            "explain 1,000": partial(classifier.explain, texts[:1000]),
        }
        row: Row = {"corpus": dataset.name}
        for name, call in calls.items():
            with scratch() as cache, patch.dict(os.environ, WENBENCH_CACHE=str(cache)):
                row[name] = median_seconds(call, 1)
        yield row


def commands() -> Iterator[Row]:
    for arguments, status in (
        ([TRAIN, "--help"], 0),
        ([TRAIN, "model=svn"], 2),
        ([TRAIN, "model.c=1"], 2),
        ([TRAIN, "model.C=-1"], 2),
        ([TRAIN, "model=cnn", "model.dropout=2"], 2),
        ([TRAIN, "model=nb", "model.alpha=-1"], 2),
        (["-m", "wenbench", "inspect", "data=thucnews_titles"], 0),
        (["-m", "wenbench", "inspect", "data=fudan"], 0),
    ):
        seconds = statistics.median(python(*arguments, status=status).seconds for _ in range(3))
        yield {"command": " ".join(getattr(a, "name", a) for a in arguments), "seconds": seconds}
