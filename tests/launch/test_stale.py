"""Resuming trains a job again exactly when its files, its code or its model have changed."""

import json
import os
import sys
from datetime import UTC, datetime

import pytest

from wenbench.config.compose import compose
from wenbench.core.version import VERSION
from wenbench.launch import identity
from wenbench.results import read_result


@pytest.fixture
def sweep(wenbench, small_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("wenbench.reporting.report.write_report", lambda *_, **__: None)
    (tmp_path / "corpus.tsv").write_bytes(small_corpus.read_bytes())
    start = ("train", "-m", "data.path=corpus.tsv", "split.folds=null", "hydra.sweep.dir=sweep")
    return lambda *more: wenbench(*start, *more).succeeded()


def provenances(tmp_path):
    return [
        read_result(f.parent)["provenance"] for f in sorted(tmp_path.glob("sweep/*/result.json"))
    ]


def test_the_inputs_key_follows_the_files_and_not_the_settings(sweep, tmp_path):
    start = datetime.now(UTC)
    (tmp_path / "words.txt").write_text("的\n", "utf-8")
    jobs = ("model=nb", "tokenizer.stop_words=words.txt", "data.per_class=40")
    sweep(*jobs, "seed=0,1", "data.draw=0,1")
    first = provenances(tmp_path)
    assert len({each["job_key"] for each in first}) == 4
    assert len({each["inputs_key"] for each in first}) == 1
    assert all(
        start < datetime.fromisoformat(each["finished"]) <= datetime.now(UTC) for each in first
    )

    (tmp_path / "words.txt").write_text("了\n和\n", "utf-8")
    assert "Already finished" not in sweep(*jobs).out
    assert len({each["inputs_key"] for each in provenances(tmp_path)}) == 2
    (tmp_path / "words.txt").write_text("的\n", "utf-8")
    assert "Already finished" in sweep(*jobs).out


def test_only_the_files_that_are_read_count_in_a_folder(tmp_path):
    for name in ("体育/1.txt", "财经/1.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name, "utf-8")
    config = compose([f"data.path={tmp_path}"])
    key = identity.inputs_key(config)
    (tmp_path / "answers.csv").write_text("mine")
    assert identity.inputs_key(config) == key
    (tmp_path / "体育/1.txt").rename(tmp_path / "财经/2.txt")
    assert identity.inputs_key(config) != key


MODULES = {
    "stale_child": "from stale_parent import Parent\nclass Child(Parent): pass\n",
    "stale_parent": "import stale_helper, sklearn.svm\nclass Parent(sklearn.svm.LinearSVC): pass\n",
    "stale_helper": "",
    "stale_unused": "",
}


@pytest.mark.parametrize("edited", MODULES)
def test_a_users_own_code_is_part_of_a_job(tmp_path, monkeypatch, small_corpus, edited):
    monkeypatch.syspath_prepend(tmp_path)
    for name, source in MODULES.items():
        (tmp_path / f"{name}.py").write_text(source)
    config = compose([f"data.path={small_corpus}", "model.estimator._target_=stale_child.Child"])

    def key_in_a_new_process():
        for name in MODULES:
            sys.modules.pop(name, None)
        return identity.inputs_key(config)

    key = key_in_a_new_process()
    (tmp_path / f"{edited}.py").write_text(MODULES[edited] + "RATE = 2\n")
    assert identity.inputs_key(config) == key  # this process still runs the code that it imported
    assert (key_in_a_new_process() == key) == (edited == "stale_unused")


def test_an_upgrade_says_first_how_many_jobs_it_trains_again(sweep, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(identity, "VERSION", "0.1.0")
        sweep("model=nb,majority", "seed=0,1")
    for file in tmp_path.glob("sweep/*/result.json"):
        result = json.loads(file.read_bytes())
        assert result["provenance"]["versions"]["wenbench"] == VERSION
        result["provenance"]["versions"]["wenbench"] = "0.1.0"
        file.write_text(json.dumps(result))

    assert sweep("model=nb", "seed=0,1,2").out.startswith("2 jobs will be trained again")
    assert len(provenances(tmp_path)) == 7
    assert sweep("model=nb,majority").out.startswith("1 job will be trained again")
    assert "trained again" not in sweep("model=nb,majority").out


@pytest.mark.parametrize("name", ["model/arrays.npz", "model/manifest.json", "predictions.csv"])
def test_a_damaged_run_is_trained_again(sweep, wenbench, tmp_path, name):
    sweep("model=nb")
    (file,) = tmp_path.glob(f"sweep/*/{name}")
    file.unlink() if name == "predictions.csv" else file.write_bytes(file.read_bytes()[:-9])
    assert "damaged" in sweep("model=nb").out
    assert file.exists() and len(provenances(tmp_path)) == 1
    wenbench("predict", "sweep", "国足").succeeded()


def test_training_again_keeps_what_the_user_wrote_in_the_run(sweep, tmp_path):
    sweep("model=nb")
    (predictions,) = tmp_path.glob("sweep/*/predictions.csv")
    predictions.write_text("my notes")
    os.utime(predictions, (2e9, 2e9))
    (predictions.parent / "model" / "model.json").unlink()
    sweep("model=nb")
    assert [f.read_text() for f in predictions.parent.glob("predictions_*.csv")] == ["my notes"]
