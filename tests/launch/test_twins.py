"""Jobs that differ only in what their model ignores."""

import pandas as pd
import pytest

import wenbench as api
from wenbench.models.estimators import base
from wenbench.training import run as training


@pytest.fixture
def trained(monkeypatch):
    names, run = [], training.run
    monkeypatch.setattr(
        training, "run", lambda job, *rest: names.append(job.name) or run(job, *rest)
    )
    return names


@pytest.fixture
def sweep(wenbench, small_corpus, tmp_path):
    """Gives the rows' names."""

    def run(*overrides):
        shared = [f"data.path={small_corpus}", "split.folds=null", "hydra.sweep.dir=sweep"]
        wenbench("train", "-m", *shared, *overrides).succeeded()
        rows = pd.read_csv(tmp_path / "sweep" / "leaderboard.csv")
        assert set(rows["status"]) <= {"ok", "superseded"}
        return sorted(rows.query("status == 'ok'")["name"])

    return run


def test_epochs_make_one_svm_and_two_networks(sweep, trained):
    rows = ["fasttext model.epochs=1", "fasttext model.epochs=2", "svm"]
    assert sweep("model=svm,fasttext", "model.epochs=1,2") == rows
    assert sweep("model=svm", "model.epochs=3,2") == rows
    assert sorted(trained) == ["fasttext", "fasttext", "svm"]


def test_epochs_make_two_svms_where_the_corpus_calls_for_sgd(sweep, small_corpus, monkeypatch):
    monkeypatch.setattr(base, "_LARGE_PROBLEM", 0)
    rows = ["svm model.epochs=1", "svm model.epochs=2"]
    assert sweep("model=svm", "model.epochs=1,2") == rows
    table = api.compare(small_corpus, models=["svm"], overrides=["model.epochs=1,2"])
    assert sorted(table["name"]) == rows


def test_compare_trains_twins_once(small_corpus, trained):
    overrides = ["model.epochs=1,2", "model.C=1,2", "split.folds=2"]
    table = api.compare(small_corpus, models=["svm"], overrides=overrides)
    assert sorted(table["name"]) == ["svm model.C=1", "svm model.C=2"]
    assert trained == ["svm", "svm"]


def test_another_rank_by_trains_again_only_what_chooses_by_it(sweep, trained):
    sweep("model=svm,nb,majority")
    rows = sweep("model=svm,nb,majority", "rank_by=macro_f1", "seed=0,1")
    assert rows == ["majority", "nb search.metric=accuracy", "nb search.metric=macro_f1", "svm"]
    assert trained[3:] == ["svm", "nb", "nb", "majority"]


def test_a_single_run_is_not_another_for_what_it_ignores(wenbench, small_corpus, trained):
    command = ["train", "model=svm", f"data.path={small_corpus}", "hydra.run.dir=run"]
    wenbench(*command, "model.epochs=2").succeeded()
    wenbench(*command, "rank_by=macro_f1").succeeded()
    assert trained == ["svm"]
    wenbench(*command, "model.solver=sgd").refused("finished run")


def test_a_twin_stands_in_only_while_the_files_that_count_are_the_same(
    sweep, trained, small_corpus, tmp_path
):
    data, words = tmp_path / "news.tsv", tmp_path / "words.txt"
    data.write_bytes(small_corpus.read_bytes())
    shared = ["model=svm", "features.words=0", f"data.path={data}"]
    for word, seed in [("足球", "0"), ("篮球", "0,1")]:
        words.write_text(word, "utf-8")
        assert sweep(*shared, "tokenizer.user_dict=words.txt,null", f"seed={seed}") == ["svm"]
    assert len(trained) == 2
    data.write_bytes(small_corpus.read_bytes().split(b"\n", 1)[1])
    assert sweep(*shared, "model.epochs=9") == ["svm"]
    assert len(trained) == 3
