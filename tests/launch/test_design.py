"""What split.folds=auto comes to."""

import json
import shutil
from pathlib import Path

import pytest

import wenbench as api
from wenbench.launch import design


@pytest.fixture
def folds(wenbench, small_corpus, monkeypatch):
    """Run a sweep, and give the folds of each run in its folder, and what it printed."""
    monkeypatch.setattr("wenbench.reporting.report.write_report", lambda *_, **__: None)

    def sweep(*overrides):
        start = ["train", "-m", "model=majority", f"data.path={small_corpus}", "hydra.sweep.dir=s"]
        done = wenbench(*start, *overrides)
        results = [json.loads(file.read_bytes()) for file in Path("s").glob("*/result.json")]
        return [result.get("split", {}).get("folds", "failed") for result in results], done.out

    return sweep


def test_a_sweep_cross_validates_and_a_single_run_does_not(folds, wenbench, small_corpus):
    found, said = folds()
    assert found == [10]
    assert "10-fold cross-validation" in said
    assert "Already finished" in folds("split.folds=10")[1]
    done = wenbench("train", "model=majority", f"data.path={small_corpus}").succeeded()
    assert "one split, since this is a single run" in done.out


@pytest.mark.parametrize("stated", ["split.test=0.1", "split.train_size=50", "split.folds=null"])
def test_a_stated_design_is_kept(folds, stated):
    assert folds(stated)[0] == [None]


def test_a_preset_states_a_design_too(folds):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text("# @package _global_\nsplit: {test: 0.1}")
    assert folds("-cd", "conf", "experiment=mine")[0] == [None]


@pytest.mark.parametrize(("limit", "value"), [("MOST_ROWS", 239), ("MOST_CHARACTERS", 1000)])
def test_a_large_corpus_gets_one_split(folds, monkeypatch, limit, value):
    monkeypatch.setattr(design, limit, value)
    assert folds()[0] == [None]


@pytest.mark.parametrize(("second", "wanted"), [("test", None), ("dev", 10)])
def test_a_corpus_keeps_its_test_set(folds, small_corpus, second, wanted):
    lines = small_corpus.read_bytes().splitlines(keepends=True)
    Path("given").mkdir()
    Path("given/train.tsv").write_bytes(b"".join(lines[::2]))
    Path(f"given/{second}.tsv").write_bytes(b"".join(lines[1::2]))
    assert folds("data.path=given")[0] == [wanted]


def test_a_folder_keeps_the_design_that_it_began_with(folds, tiny_encoder, monkeypatch):
    bert = ["model=majority,bert", f"model.pretrained={tiny_encoder}", "model.epochs=1"]
    assert folds(*bert)[0] == [None] * 2
    assert folds("model=nb")[0] == [None] * 3
    shutil.rmtree("s")
    folds()
    monkeypatch.setattr(design, "MOST_ROWS", 10)
    assert folds("seed=1")[0] == [10] * 2


def test_a_missing_corpus_settles_nothing(folds, small_corpus):
    both = f"data.path={small_corpus},later.tsv"
    assert set(folds(both)[0]) == {10, "failed"}
    shutil.copy(small_corpus, "later.tsv")
    assert folds(both)[0] == [10, 10]


def test_compare_cross_validates_even_a_handful_of_texts():
    texts = ["球赛", "进球", "球队", "股票", "股价", "股市"]
    table = api.compare(texts, list("aaabbb"), models=["majority", "svm"]).set_index("model")
    assert table["repeats"].str.contains("6 folds").all()
    assert table["accuracy"]["svm"] > table["accuracy"]["majority"]
