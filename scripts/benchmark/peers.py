"""Whole processes beside the peers' scripts, on the same split, and their accuracy by folds."""

import os
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import jieba
import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from . import usual_script
from .harness import Row, Timed, corpus, peer, scratch, train, write_split

CHEAPEST = ("model=svm", "features.words=0", "model.epochs=1", "split.near_copies=false")

# A timed process, its accuracy and its macro-F1.
Entry = tuple[Timed, float, float]


def titles() -> Iterator[Row]:
    return _race("data=thucnews_titles", "chars", repeats=5)


def fudan() -> Iterator[Row]:
    return _race("data=fudan", "words", repeats=1)


def textbook(network: str) -> Iterator[Row]:
    folder = Path(os.environ["WENBENCH_CORPORA"], "thucnews_titles")
    timed, answer = peer("textbook.py", network, folder)
    yield _row(f"textbook {network}", [(timed, answer["accuracy"], np.nan)])
    yield _row(f"model={network}", [_ours("data=thucnews_titles", f"model={network}")])


def folds() -> Iterator[Row]:
    """Five folds, pooled. The usual script also trains on the rows that we keep for validation."""
    patents = Path(os.environ["WENBENCH_CORPORA"], "patents")
    paths = [f"data.path={patents / name}" for name in ("converter", "cwe")]
    for data in ("data=fudan", "data=cnews", *paths):
        dataset, splits = corpus(data, "split.folds=5")
        texts = np.array([" ".join(jieba.cut(text)) for text in dataset.inputs], dtype=object)
        answers = np.empty(len(dataset), dtype=object)
        for split in splits:
            seen = np.concatenate([split.train, split.valid])
            answers[split.test] = usual_script.classify(
                texts[seen], dataset.labels[seen], texts[split.test]
            )
        scores = {"usual script": _scores(dataset.labels, answers)}
        for model in ("svm", "nb", "weighted_nb"):
            scores[model] = _ours(data, f"model={model}", "split.folds=5")[1:]
        yield {"corpus": dataset.name} | {
            name: f"{100 * accuracy:.2f} / {100 * f1:.2f}"
            for name, (accuracy, f1) in scores.items()
        }


def _race(data: str, unit: str, repeats: int) -> Iterator[Row]:
    """The peers are handed our split as clean text, while we start from the raw corpus."""
    dataset, [split] = corpus(data)
    with scratch() as folder:
        write_split(folder, dataset, split)

        def theirs(script: str, *arguments: str) -> Entry:
            timed, answers = peer(script, folder, *arguments)
            return timed, *_scores(dataset.labels[split.test], answers)

        entrants: dict[str, Callable[[], Entry]] = {
            "usual script": partial(theirs, "usual_script.py"),
            "model=svm": partial(_ours, data, "model=svm"),
            "fastText": partial(theirs, "fasttext_script.py", unit),
            " ".join(CHEAPEST): partial(_ours, data, *CHEAPEST),
        }
        # They take turns, so that a slow minute of the machine's falls on all alike.
        rounds = [[enter() for enter in entrants.values()] for _ in range(repeats)]
    for name, entries in zip(entrants, zip(*rounds, strict=True), strict=True):
        yield _row(name, list(entries))


def _ours(*overrides: str) -> Entry:
    timed, result = train(*overrides)
    return timed, result["metrics"]["test"]["accuracy"], result["metrics"]["test"]["macro_f1"]


def _scores(true: np.ndarray, answers: object) -> tuple[float, float]:
    return accuracy_score(true, answers), f1_score(true, answers, average="macro")


def _row(name: str, entries: list[Entry]) -> Row:
    timings, accuracies, f1s = zip(*entries, strict=True)
    return {
        "entrant": name,
        "seconds": statistics.median(timed.seconds for timed in timings),
        "CPU seconds": statistics.median(timed.cpu_seconds for timed in timings),
        "GB": max(timed.gigabytes for timed in timings),
        "accuracy": 100 * statistics.fmean(accuracies),
        "macro-F1": 100 * statistics.fmean(f1s),
    }
