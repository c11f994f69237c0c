"""The models, features and readers that have no peer of their own, and BERT."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from wenbench.data.load import load_dataset
from wenbench.data.spec import DataSpec

from .harness import Row, corpus, median_seconds, scratch, train

RUNS = (
    "model=svm_rbf",
    "model=one_class_svm",
    "model=logreg",
    "model=knn",
    "model=random_forest",
    "model=decision_tree",
    "model=svm model.multiclass=ovo",
    "model=svm features=word2vec",
    "model=svm tokenizer.segmenter=jieba",
    "model=cnn features=words",
)


def models() -> Iterator[Row]:
    """10,000 titles, of which 8,000 train."""
    titles = Path(os.environ["WENBENCH_CORPORA"], "thucnews_titles", "train.txt")
    for run in RUNS:
        yield _row(run, f"data.path={titles}", "data.per_class=1000")


def readers() -> Iterator[Row]:
    """Reading and cleaning all the titles, saved in each format."""
    dataset, _ = corpus("data=thucnews_titles")
    table = pd.DataFrame({"text": dataset.inputs, "label": dataset.labels})
    writers = {
        "csv": partial(table.to_csv, index=False),
        "csv.gz": partial(table.to_csv, index=False),
        "jsonl": partial(table.to_json, orient="records", lines=True),
        "parquet": table.to_parquet,
        "xlsx": partial(table.to_excel, index=False),
    }
    with scratch() as folder:
        for suffix, write in writers.items():
            write(path := folder / f"titles.{suffix}")
            seconds = median_seconds(partial(load_dataset, DataSpec(path=path)))
            yield {"format": suffix, "seconds": seconds}


def bert() -> Iterator[Row]:
    """One epoch on the titles, beside the SVM."""
    for run in ("model=svm", "model=bert model.epochs=1"):
        yield _row(run, "data=thucnews_titles")


def _row(run: str, *data: str) -> Row:
    timed, result = train(*run.split(), *data)
    return {
        "run": run,
        "seconds": timed.seconds,
        "GB": timed.gigabytes,
        "accuracy": 100 * result["metrics"]["test"]["accuracy"],
        "predictions/s": round(result["data"]["n_test"] / result["seconds"]["predict"]),
        "model MB": result["model_bytes"] / 1e6,
    }
