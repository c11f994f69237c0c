import hashlib
import itertools
import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from wenbench.evaluation.metrics import scalars, score
from wenbench.results import write_predictions, write_result

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WENBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora; tests that use it are marked `corpora`."""
    folder = os.environ.get("WENBENCH_CORPORA")
    if not folder:
        pytest.skip("WENBENCH_CORPORA is not set")
    return Path(folder)


@dataclass
class Finished:
    """How a command ended."""

    status: int
    out: str
    err: str

    def succeeded(self):
        assert self.status == 0, self.out + self.err
        return self

    def refused(self, *words):
        """A user's mistake: a non-zero exit, and at most two lines that hold all of `words`."""
        assert self.status != 0, self.out
        assert 1 <= len(self.err.strip().splitlines()) <= 2, self.err
        assert all(word in self.err for word in words), self.err
        return self


@pytest.fixture
def wenbench(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in tmp_path: `wenbench("train", "model=nb").succeeded()`."""
    from wenbench.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def wenbench_process(tmp_path):
    """Run a command in a new process, in tmp_path. `env` adds variables; `stdin` is bytes."""

    def run(*arguments, stdin=b"", env=None):
        env = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
        command = [sys.executable, "-m", "wenbench", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, env=env)
        texts = (stream.decode(env["PYTHONIOENCODING"]) for stream in (done.stdout, done.stderr))
        return Finished(done.returncode, *(text.replace("\r\n", "\n") for text in texts))

    return run


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    """240 of the bundled headlines in three classes, as a `label<TAB>text` file."""
    sample = resources.files("wenbench") / "data" / "samples" / "headlines.tsv"
    by_label = defaultdict(list)
    for line in sample.read_text(encoding="utf-8").splitlines():
        by_label[line.split("\t")[0]].append(line)
    classes = sorted(by_label.values(), key=len)[-3:]
    path = tmp_path_factory.mktemp("corpus") / "small.tsv"
    path.write_text("".join(f"{line}\n" for lines in classes for line in lines[:80]), "utf-8")
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a small, untrained BERT that knows the characters of the bundled headlines."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    headlines = (
        resources.files("wenbench.data").joinpath("samples", "headlines.tsv").read_text("utf-8")
    )
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(headlines) - set(" \t\n"))]
    transformers.set_seed(0)
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=40,
    )
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder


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


@pytest.fixture
def snapshot():
    """Every file under a folder, with its content and time."""

    def take(folder):
        files = [path for path in folder.rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    return take
