import os

import pytest

from wenbench.comparison.winner import best_run
from wenbench.results import read_result, write_result


@pytest.fixture
def run_at(make_run):
    """A run that finished in some minute. Without `inputs` it is one of version 0.1."""

    def make(minute, inputs=None, model="svm", accuracy=0.8, corpus="news", key="", **options):
        folder = make_run(model, accuracy, luck=[minute], **options)
        result = read_result(folder)
        result["data"] |= {"fingerprint": corpus, "test_fingerprint": corpus}
        result["provenance"]["job_key"] = key
        if inputs:
            result["provenance"] |= {"inputs_key": inputs, "versions": {"wenbench": "0.2.0"}}
            result["provenance"]["finished"] = f"2027-01-01T00:{minute:02}:00+00:00"
            result["provenance"]["settings"]["model.new_key"] = 1
        write_result(folder, result)
        os.utime(folder / "result.json", (60 * minute, 60 * minute))
        return folder

    return make


def superseded(table):
    return sorted(table.index[table["status"] == "superseded"])


@pytest.mark.parametrize(("old", "new"), [("a", "b"), (None, "b"), (None, None)])
def test_one_new_seed_supersedes_all_the_old_ones_and_other_models_stay(
    run_at, report, tmp_path, old, new
):
    for seed in range(3):
        run_at(seed, old, accuracy=0.99, seed=seed, key=f"old {seed}")
    run_at(3, old, model="nb", accuracy=0.6)
    fresh = run_at(4, new, key="new")
    table, out = report()
    assert superseded(table) == ["0", "1", "2"] and "later run 4" in out
    assert table["runs"].dropna().to_dict() == {"svm": 1, "nb": 1}
    assert best_run(tmp_path / "sweep").folder == fresh


def test_after_the_corpus_is_edited_predict_takes_the_new_one(run_at, report, tmp_path):
    for minute, model in enumerate(["svm", "nb", "knn"]):
        run_at(minute, "a", model, 0.99)
    fresh = run_at(3, "b", corpus="edited")
    table, out = report()
    assert superseded(table) == ["0"] and "news has changed" in out and "with svm, run" in out
    assert best_run(tmp_path / "sweep").folder == fresh


def test_other_settings_and_another_file_of_the_same_name_supersede_nothing(run_at, report):
    run_at(0, "a", settings={"data.path": "a/news.csv"})
    run_at(1, "b", settings={"data.path": "b/news.csv"}, corpus="other")
    run_at(2, "c", settings={"data.path": "a/news.csv", "model.C": 2})
    assert set(report()[0]["status"]) == {"ok"}


def test_a_file_that_is_edited_and_changed_back(wenbench, small_corpus, report, tmp_path):
    sweep = (
        "train",
        "-m",
        "model=nb",
        f"data.path={small_corpus}",
        "tokenizer.stop_words=stop.txt",
    )
    used = []
    for words in ("的", "了", "的"):
        (tmp_path / "stop.txt").write_text(words, encoding="utf-8")
        wenbench(*sweep, "split.folds=null", "hydra.sweep.dir=sweep").succeeded()
        used.append(best_run(tmp_path / "sweep").name)
    assert used[0] == used[2] != used[1]
    assert superseded(report()[0]) == [used[1]]
