import errno
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wenbench as api
from wenbench.models.classical import ClassicalModel
from wenbench.results import read_predictions, read_result


@pytest.fixture
def train(wenbench, small_corpus, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("WENBENCH_CACHE", str(tmp_path / "cache"))
    shutil.copytree(tiny_encoder, tmp_path / "encoder")
    return lambda *overrides: wenbench(
        "train", f"data.path={small_corpus}", "features.pretrained=encoder", *overrides
    )


def encoder_files(folder):
    return sorted(folder.rglob("encoder-*.npz"))


def test_runs_share_the_encoder_and_each_loads_alone(train, wenbench, tmp_path):
    sweep = ("-m", "model=svm_bert", "seed=0,1", "split.folds=null", "hydra.sweep.dir=sweep")
    assert "likely to do better" not in train(*sweep).succeeded().out
    first, second = encoder_files(tmp_path / "sweep")
    assert first.samefile(second)
    run = first.parent.parent
    tested = read_predictions(run)
    assert read_result(run)["model_bytes"] > first.stat().st_size
    shutil.copytree(first.parent, tmp_path / "moved")
    for name in ("sweep", "cache", "encoder"):
        shutil.rmtree(tmp_path / name)

    classifier, texts = api.load(tmp_path / "moved"), tested["text"].tolist()
    assert classifier.predict(texts) == tested["predicted"].tolist()
    confidences = classifier.predict_proba(texts).max(axis=1)
    np.testing.assert_allclose(confidences, tested["confidence"], atol=1e-3)
    [reasons] = classifier.explain(texts[:1])
    assert reasons and all(term.replace(" ", "") in texts[0].lower() for term, _ in reasons)
    assert not list(tmp_path.rglob("*.sqlite"))

    encoder_files(tmp_path / "moved")[0].write_bytes(b"")
    wenbench("predict", "moved", "新闻").refused("damaged", "encoder-")


@pytest.mark.parametrize("links", ["on one drive", "nowhere"])
def test_the_encoder_is_saved_where_the_cache_cannot_be_linked(train, tmp_path, monkeypatch, links):
    def link(target, source):
        if links == "nowhere" or source.is_relative_to(tmp_path / "cache"):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        os.link(source, target)

    monkeypatch.setattr(Path, "hardlink_to", link)
    for name in "ab":
        train("features=embeddings", f"hydra.run.dir=runs/{name}").succeeded()
    first, second = encoder_files(tmp_path / "runs")
    assert first.samefile(second) == (links == "on one drive")
    assert len(api.load(tmp_path / "runs" / "b").predict(["新闻"])) == 1


def test_an_encoder_that_knows_nothing_gets_little_weight(train, tmp_path):
    train("model=svm_bert", "split.folds=3", "hydra.run.dir=run").succeeded()
    result = read_result(tmp_path / "run")
    assert result["chosen"]["terms.weight"] > 2 * result["chosen"]["encoder.weight"]
    assert result["metrics"]["test"]["accuracy"] > 0.8


def test_inner_folds_keep_groups_whole_and_never_judge_a_class_name(train, tmp_path, monkeypatch):
    fit, calls = ClassicalModel.fit_with_folds, []

    def watched(self, rows, valid, context, folds):
        calls.append((rows, folds, context.labels))
        return fit(self, rows, valid, context, folds)

    monkeypatch.setattr(ClassicalModel, "fit_with_folds", watched)
    lines = [f"{'甲乙'[n % 2]}类\t第{chr(0x4E00 + n)}条" for n in range(40)]
    (tmp_path / "twins.tsv").write_text("\n".join(lines * 3), "utf-8")
    train("model=svm_bert", "data.path=twins.tsv").succeeded()
    assert len(calls) == 2
    for rows, folds, labels in calls:
        assert rows.inputs[-2:] == labels
        texts = [{rows.inputs[row] for row in fold} for fold in folds]
        assert sum(map(len, texts)) == len(set(rows.inputs)) - 2 == len(set().union(*texts))


def test_it_joins_an_ensemble(train, tmp_path):
    train("model=ensemble", "model.members=[nb,svm_bert]", "hydra.run.dir=run").succeeded()
    tested = read_predictions(tmp_path / "run")
    assert api.load(tmp_path / "run").predict(tested["text"]) == tested["predicted"].tolist()


def test_without_the_extra_it_says_what_to_install(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    train("model=svm_bert").refused("pip install", "[bert]")


def test_a_small_sweep_suggests_it_with_a_command_that_joins_the_report(
    wenbench, small_corpus, tiny_encoder, tmp_path
):
    shutil.copy(small_corpus, tmp_path / "small.tsv")
    sweep = ("train", "-m", "model=svm,nb", "model.C=2", "features=tfidf", "split.folds=2")
    out = wenbench(*sweep, "data.path=small.tsv", "hydra.sweep.dir=s").succeeded().out
    advice, command = out.splitlines()[-2:]
    assert "svm_bert is likely to do better" in advice
    words = command.split()
    again = wenbench("train", *words[words.index("-m") :], f"features.pretrained={tiny_encoder}")
    assert "likely to do better" not in again.succeeded().out
    board = pd.read_csv(tmp_path / "s" / "leaderboard.csv").dropna(subset="accuracy")
    assert {name.split()[0] for name in board["model"]} == {"svm", "nb", "svm_bert"}
    table = wenbench("train", "-m", "model=svm,majority", "data=grants", "split.folds=2")
    assert "svm_bert" not in table.succeeded().out
