import hashlib
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wenbench as api
from wenbench.core import storage
from wenbench.neural.settings import SEQUENCE_NETWORKS

ROOT = Path(__file__).parents[2]
MODELS = sorted(path.stem for path in (ROOT / "conf" / "model").glob("*.yaml"))
FIXTURES = ROOT / "tests" / "saved_models"
NEEDS = {"bert": "transformers"}

ANSWER_ALL = """
import pathlib, pickle, sys
from wenbench.cli.main import main

def refuse(event, arguments):
    if event == "pickle.find_class":
        raise SystemExit(f"unpickled {arguments}")

import skops.io, torch  # they unpickle things of their own as they are imported
sys.addaudithook(refuse)
for folder in sorted(pathlib.Path().glob("moved/*")):
    arguments = [folder / "model", "--input", folder / "new.csv", "--output", folder / "out.csv"]
    assert main(["predict", *map(str, arguments)]) == 0, folder
"""


def test_every_model_stands_alone(wenbench, tmp_path, small_corpus, tiny_encoder):
    """Moved, without its data, dictionary or cache, a model repeats its test predictions."""
    inputs = tmp_path / "inputs"
    shutil.copytree(tiny_encoder, inputs / "encoder")
    shutil.copy(small_corpus, inputs / "news.tsv")
    (inputs / "words.txt").write_text("的人 999999\n", "utf-8")
    (inputs / "more.txt").write_text("国足今晚迎战日本队\n央行宣布降息\n新款手机发布\n", "utf-8")
    values = np.random.default_rng(0).normal(size=(90, 3)).round(3)
    table = pd.DataFrame(values, columns=list("abc")).assign(label=values.sum(axis=1) > 0)
    table.to_csv(inputs / "table.csv", index=False)
    text = ["data.path=inputs/news.tsv", "tokenizer.user_dict=inputs/words.txt", "data.strip=[0-9]"]
    own = {
        "bert": ["model.pretrained=inputs/encoder"],
        "svm_bert": ["features.pretrained=inputs/encoder"],
        "distilled": ["features.pretrained=inputs/encoder", "data.unlabelled=inputs/more.txt"],
        "ensemble": ["model.members=[nb,cnn,majority]"],
    }
    for model in MODELS:
        data = ["data.path=inputs/table.csv"] if model == "weighted_sum" else text
        quick = ["model.epochs=2"] if model.startswith(("cnn", "fasttext", "bert")) else []
        quick += ["model.epochs=1", "model.embedding=16"] if model in SEQUENCE_NETWORKS else []
        overrides = [f"model={model}", *data, *quick, *own.get(model, [])]
        wenbench("train", *overrides, f"hydra.run.dir=runs/{model}").succeeded()
        shutil.move(tmp_path / "runs" / model / "model", tmp_path / "moved" / model / "model")
        rows = pd.read_csv(tmp_path / "runs" / model / "predictions.csv")["row"]
        source = (
            table
            if model == "weighted_sum"
            else pd.read_table(small_corpus, names=["label", "text"])
        )
        source.iloc[rows].to_csv(tmp_path / "moved" / model / "new.csv", index=False)
    shutil.rmtree(inputs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WENBENCH_CACHE", str(tmp_path / "no cache"))
        subprocess.run([sys.executable, "-c", ANSWER_ALL], check=True, cwd=tmp_path)
    for model in MODELS:
        wanted = pd.read_csv(tmp_path / "runs" / model / "predictions.csv")
        got = pd.read_csv(tmp_path / "moved" / model / "out.csv")
        assert got["predicted"].tolist() == wanted["predicted"].tolist(), model
        np.testing.assert_allclose(
            got["probability"], wanted["confidence"], atol=2e-4, err_msg=model
        )


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format_*/*")), ids=lambda path: path.name)
def test_models_saved_by_earlier_releases_still_answer_the_same(folder):
    if folder.name in NEEDS:
        pytest.importorskip(NEEDS[folder.name])
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    inputs = expected["inputs"]
    inputs = pd.DataFrame(inputs) if isinstance(inputs, dict) else inputs
    classifier = api.load(folder)
    # An empty text gets no label from the classifier, so the model inside it is asked.
    scores = classifier.model.scores(classifier.schema.prepare(inputs))
    assert classifier.answers(scores)["predicted"].tolist() == expected["predicted"]
    confidences = classifier.confidences(scores)
    np.testing.assert_allclose(confidences, expected["confidences"], atol=1e-3)


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(FIXTURES / "format_1" / "svm", tmp_path / "saved")


def sign(folder):
    sums = {n: hashlib.sha256((folder / n).read_bytes()).hexdigest() for n in storage.FILES[1:]}
    (folder / "manifest.json").write_text(json.dumps({"format": 1, "sha256": sums}))


@pytest.mark.parametrize("name", storage.FILES)
def test_a_damaged_folder_is_named_as_such(wenbench, saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-20])
    wenbench("predict", saved, "新闻").refused("damaged", name)
    (saved / name).unlink()
    wenbench("predict", saved, "新闻").refused("damaged", name)


def test_a_newer_format_asks_for_an_upgrade(wenbench, saved):
    (saved / "manifest.json").write_text('{"format": 3}')
    wenbench("predict", saved, "新闻").refused("format 3", "Upgrade")


def test_a_file_cannot_choose_what_is_imported(wenbench, saved):
    tree = saved / "model.json"
    tree.write_bytes(tree.read_bytes().replace(b'"linear_head"', b'"this.s"'))
    sign(saved)
    wenbench("predict", saved, "新闻").refused("damaged")
    assert "this" not in sys.modules


def test_pickled_arrays_are_not_loaded(wenbench, saved, monkeypatch):
    with np.load(saved / "arrays.npz") as arrays:
        pickled = {name: array.astype(object) for name, array in arrays.items()}
    np.savez(saved / "arrays.npz", **pickled)
    sign(saved)
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    wenbench("predict", saved, "新闻").refused("damaged")
