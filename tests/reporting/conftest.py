import hashlib
import itertools

import numpy as np
import pandas as pd
import pytest

from wenbench.evaluation.metrics import scalars, score
from wenbench.results import write_predictions, write_result


@pytest.fixture
def make_run(tmp_path):
    """Write a run folder whose model is right about `accuracy` of the time."""
    numbers = itertools.count()

    def make(model="svm", accuracy=0.8, **options):
        folder = tmp_path / "sweep" / str(next(numbers))
        write_run(folder, model, accuracy, **options)
        return folder

    return make


def write_run(
    folder,
    model,
    accuracy,
    *,
    seed=0,
    luck=None,
    valid=None,
    settings=None,
    features="tfidf",
    labels=("体育", "财经", "科技"),
    rows=600,
    folds=None,
    data="news",
    text="第{}条新闻",
    fit=1.0,
    **extra,
):
    """`luck` decides which rows are wrong; by default every run has its own."""
    settings = settings or {}
    test_set = repr([data, rows, folds, {k: v for k, v in settings.items() if k[:5] != "model"}])
    luck = [model, features, seed, settings] if luck is None else luck
    rng = np.random.default_rng(list(hashlib.sha1(repr(luck).encode()).digest()))
    true = np.arange(rows) % len(labels)
    slip = np.where(rng.random(rows) < accuracy, 0, rng.integers(1, len(labels), rows))
    names = np.array(labels, object)
    predictions = pd.DataFrame(
        {
            "row": range(rows),
            "place": [f"news.csv:{row + 2}" for row in range(rows)],
            "fold": np.arange(rows) * (folds or 1) // rows,
            "group": range(rows),
            "text": [text.format(row) for row in range(rows)],
            "label": names[true],
            "predicted": names[(true + slip) % len(labels)],
            "confidence": rng.uniform(0.4, 1, rows).round(4),
        }
    )
    test = score(predictions["label"], predictions["predicted"], labels)
    valid = accuracy if valid is None else valid
    overrides = [f"{key}={value}" for key, value in {"model": model, **settings}.items()]
    result = {
        "status": "ok",
        "model": model,
        "seed": seed,
        "device": "cpu",
        "model_bytes": 2_000_000,
        "provenance": {
            "settings": {"seed": seed, "features.kind": features, **settings},
            "choices": {"model": model, "features": features, "data": data},
            "overrides": overrides,
            "command": "wenbench train " + " ".join(overrides),
            "versions": {"wenbench": "0.1.0"},
        },
        "data": {
            "name": data,
            "n_train": rows * 8,
            "n_valid": rows,
            "n_test": rows,
            "labels": list(labels),
            "fingerprint": data,
            "test_fingerprint": test_set,
            "audit": {"duplicates": 1464},
            "notes": ["3 rows have no label."],
        },
        "split": {"seed": settings.get("split.seed", 0), "folds": folds},
        "metrics": {
            "valid": {"accuracy": valid, "macro_f1": valid},
            "test": test | {"calibration_error": 0.02},
        },
        "folds": [
            scalars(score(part["label"], part["predicted"], labels))
            for _, part in predictions.groupby("fold")
            if folds
        ],
        "seconds": {"features": 0.5, "fit": fit, "predict": 0.1},
    }
    write_predictions(folder, predictions)
    write_result(folder, result | extra)
