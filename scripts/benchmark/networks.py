"""The same search for every network's recipe, and what each network then costs."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from wenbench.config.compose import build_model, compose
from wenbench.models.base import FitContext, Labelled
from wenbench.neural.settings import SEQUENCE_NETWORKS

from .harness import Row, corpus, train

CNNS = ("cnn", "cnn_attention", "cnn_lstm", "cnn_nlstm", "cnn_attention_nlstm")
TRAINING_ROWS = 5000

Recipe = dict[str, float]
START: Recipe = {
    "epoch_scale": 60,
    "learning_rate": 0.008,
    "dropout": 0.2,
    "token_dropout": 0.1,
    "weight_decay": 0.1,
}
# Each is tried in turn on the best recipe so far.
CHANGES = (
    ("learning_rate", 0.003),
    ("learning_rate", 0.016),
    ("dropout", 0.4),
    ("token_dropout", 0.25),
    ("weight_decay", 0.5),
)
# In points: about twice the standard deviation between seeds. A smaller gain changes nothing.
NOISE = 0.7


def cost(*overrides: str) -> Iterator[Row]:
    """Whole processes. The `cnn` that they are measured against runs first."""
    plain = None
    for name in ("cnn", "cnn_attention_nlstm", *SEQUENCE_NETWORKS):
        timed, result = train(f"model={name}", *overrides)
        plain = plain or timed
        yield {
            "model": name,
            **{part: 100 * result["metrics"][part]["accuracy"] for part in ("valid", "test")},
            "seconds": timed.seconds,
            "CPU seconds": timed.cpu_seconds,
            "times cnn": timed.cpu_seconds / plain.cpu_seconds,
            "GB": timed.gigabytes,
        }


def tuning() -> Iterator[Row]:
    """Each trial's accuracy on the validation rows, and the changes that are kept."""
    dataset, [split] = corpus("data=thucnews_titles")
    labels, targets = np.unique(dataset.labels, return_inverse=True)
    titles = Labelled(dataset.inputs, targets)
    subset = titles.take(np.random.default_rng(0).permutation(split.train)[:TRAINING_ROWS])
    trial = partial(_accuracy, subset, titles.take(split.valid), labels.tolist())
    for name in (*CNNS, *SEQUENCE_NETWORKS):
        started = time.process_time()
        recipe, best = START, trial(name, START)
        row: Row = {"model": name, "start": best}
        for key, value in CHANGES:
            row[f"{key}={value}"] = accuracy = trial(name, recipe | {key: value})
            if accuracy > best + NOISE:
                recipe, best = recipe | {key: value}, accuracy
        kept = " ".join(f"{key}={value}" for key, value in recipe.items() if value != START[key])
        yield row | {"kept": kept, "CPU seconds": time.process_time() - started}


def _accuracy(
    subset: Labelled, valid: Labelled, labels: list[str], name: str, recipe: Recipe
) -> float:
    """Of the last epoch, in percent: scoring every epoch would cost as much as the training."""
    overrides = [f"model.{key}={value}" for key, value in recipe.items()]
    model = build_model(compose([f"model={name}", *overrides]))
    model.fit(subset, subset.take(np.arange(0)), FitContext(labels, device="cpu"))
    return 100 * float(np.mean(model.scores(valid.inputs).argmax(1) == valid.targets))
