"""The models, features and readers that have no peer of their own, and BERT."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import compress
from pathlib import Path

import pandas as pd

from wenbench.data.load import load_dataset
from wenbench.data.spec import DataSpec

from .harness import Row, corpus, median_seconds, scratch, train

# Each run, and whether it is also timed on all the titles and on Fudan.
RUNS = {
    "model=svm model.multiclass=ovo": (True, True),
    "model=svm features=word2vec": (True, False),
    "model=svm_rbf": (False, True),
    "model=knn": (True, True),
    "model=logreg": (True, True),
    "model=decision_tree": (True, True),
    "model=random_forest": (True, True),
}
_QUICK_GZIP = {"method": "gzip", "compresslevel": 1}


def models() -> Iterator[Row]:
    """Whole processes on 10,000 titles, of which 8,000 train, on all the titles, and on Fudan."""
    titles = Path(os.environ["WENBENCH_CORPORA"], "thucnews_titles", "train.txt")
    for run, chosen in RUNS.items():
        yield {"data": "10,000 titles"} | _row(run, f"data.path={titles}", "data.per_class=1000")
        for name in compress(("thucnews_titles", "fudan"), chosen):
            yield {"data": name} | _row(run, f"data={name}")


def readers() -> Iterator[Row]:
    """Reading and cleaning the titles and Fudan, saved in each format."""
    for data in ("data=thucnews_titles", "data=fudan"):
        dataset, _ = corpus(data)
        # A spreadsheet's cell holds no more.
        texts = [text[:32_767] for text in dataset.inputs]
        table = pd.DataFrame({"text": texts, "label": dataset.labels})
        writers = {
            "csv": partial(table.to_csv, index=False),
            "csv.gz": partial(table.to_csv, index=False, compression=_QUICK_GZIP),
            "jsonl": partial(table.to_json, orient="records", lines=True),
            "parquet": table.to_parquet,
            "xlsx": partial(table.to_excel, index=False),
        }
        with scratch() as folder:
            for suffix, write in writers.items():
                write(path := folder / f"corpus.{suffix}")
                seconds = median_seconds(partial(load_dataset, DataSpec(path=path)))
                yield {"corpus": dataset.name, "format": suffix, "seconds": seconds}


def bert() -> Iterator[Row]:
    """Fine-tuning beside the frozen encoder, on 4,000 labels and from an empty cache."""
    for run in ("model=svm", "model=svm_bert", "model=bert"):
        yield _row(run, "data=thucnews_titles", "split.train_size=4000")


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
