import shutil
import statistics
from pathlib import Path

import pandas as pd
import pytest

import wenbench as wenbench_api
from wenbench.comparison.winner import best_run
from wenbench.core.errors import UserError
from wenbench.reporting.report import leaderboard
from wenbench.results import read_predictions, read_result, write_result


def accuracy(folder):
    return read_result(folder)["metrics"]["test"]["accuracy"]


def test_seeds_are_one_row_and_identical_seeds_have_no_spread(make_run, report):
    scores = [accuracy(make_run("cnn", seed=seed)) for seed in range(3)]
    for seed in range(3):
        make_run("svm", seed=seed, luck=0)
    table, _ = report()
    assert table["repeats"].to_dict() == {"cnn": "3 seeds", "svm": "3 identical seeds"}
    assert table.loc["cnn", "accuracy"] == pytest.approx(statistics.mean(scores))
    assert table.loc["cnn", "accuracy_sd"] == pytest.approx(statistics.stdev(scores))
    assert pd.isna(table.loc["svm", "accuracy_sd"])


def test_a_models_setting_is_chosen_on_validation_and_all_are_shown(make_run, report, tmp_path):
    make_run("svm", 0.99, valid=0.8, settings={"model.C": 1})
    make_run("svm", 0.7, valid=0.9, settings={"model.C": 10})
    best = make_run("nb", 0.85)
    table, out = report()
    assert table["verdict"].to_dict() == {
        "nb": "best",
        "svm model.C=10": "worse",
        "svm model.C=1": "not chosen, better",
    }
    assert "Best: nb," in out and "yet significantly better on test: svm model.C=1." in out
    assert best_run(tmp_path / "sweep").folder == best


def test_rows_are_named_only_by_what_differs(make_run, report):
    for features in ("tfidf", "tif_ng"):
        make_run("svm", features=features, settings={"model.C": 5})
    make_run("nb", features="counts")
    assert set(report()[0].index) == {"svm features=tfidf", "svm features=tif_ng", "nb"}


def test_different_test_sets_are_never_ranked_together(make_run, report, tmp_path):
    make_run("svm", 0.9, data="news")
    make_run("nb", 0.6, data="news")
    make_run("cnn", 0.7, data="news", settings={"split.seed": 1})
    make_run("knn", 0.5, data="patents")
    table, out = report()
    assert table["rank"].to_dict() == {"svm": 1, "nb": 2, "cnn": 1, "knn": 1}
    assert table["test_set"].nunique() == 3 and "not ranked together" in out
    assert "on news, run cnn with split.seed=0" in out
    assert len(pd.read_csv(tmp_path / "pairs.csv")) == 1
    with pytest.raises(UserError, match="different data"):
        best_run(tmp_path / "sweep")


def test_draws_give_each_setting_its_mean_and_spread(make_run, report):
    def draws(model, size):
        each = ({"data.per_class": size, "data.draw": draw} for draw in range(4))
        options = {"labels": ("I", "M"), "folds": 5}
        folders = [make_run(model, settings=settings, **options) for settings in each]
        for draw, folder in enumerate(folders):
            result = read_result(folder)
            result["data"]["fingerprint"] = f"{size} {draw}"
            write_result(folder, result)
        return list(map(accuracy, folders))

    scores = draws("svm", 400)
    draws("one_class_svm", 400)
    draws("svm_weighted", 30)
    table, out = report()
    assert table["test_set"].to_dict() == {
        "svm": "news data.per_class=400",
        "one_class_svm": "news data.per_class=400",
        "svm_weighted": "news data.per_class=30",
    }
    assert table.loc["svm", "accuracy"] == pytest.approx(statistics.mean(scores))
    assert table.loc["svm", "accuracy_sd"] == pytest.approx(statistics.stdev(scores))
    assert "4 draws, 5 folds" in out and "Nadeau and Bengio" in out and "specificity" in out


def test_ranking_by_macro_f1(make_run, report):
    folder = make_run("svm", 0.9)
    make_run("nb", 0.7)
    table, out = report(metric="macro_f1")
    low, score, high = table.loc["svm", ["macro_f1_low", "macro_f1", "macro_f1_high"]]
    assert low < score < high
    assert score == pytest.approx(read_result(folder)["metrics"]["test"]["macro_f1"])
    assert "Best: svm, with macro-F1" in out


def test_flags_and_the_approximate_label_reach_the_verdict(make_run, report):
    make_run("svm_rbf", approximate=True, flags=["no better than majority"])
    table, out = report()
    assert table["flags"].to_dict() == {"svm_rbf (approximate)": "no better than majority"}
    assert out.strip().endswith("(approximate): no better than majority.")


def test_runs_without_a_score_are_listed_and_the_rest_are_ranked(make_run, report, tmp_path):
    good, unfinished, garbled, cut, lost, gutted = (make_run(f"m{n}") for n in range(6))
    (unfinished / "result.json").unlink()
    (garbled / "result.json").write_text('{"format": 1, "stat', encoding="utf-8")
    lines = (cut / "predictions.csv").read_bytes().splitlines(keepends=True)
    (cut / "predictions.csv").write_bytes(b"".join(lines[:100]))
    (lost / "predictions.csv").unlink()
    write_result(gutted, read_result(gutted) | {"metrics": {}})
    shutil.copytree(good, tmp_path / "sweep" / "copy")
    for status in ("failed", "skipped"):
        result = {"status": status, "model": "cnn", "reason": f"why it {status}", "provenance": {}}
        write_result(tmp_path / "sweep" / status, result)
    table, out = report()
    assert table["status"].to_dict() == {
        "m0": "ok",
        "1": "unfinished",
        **dict.fromkeys("2345", "damaged"),
        "copy": "repeated",
        "failed": "failed",
        "skipped": "skipped",
    }
    assert table.loc["m0", "runs"] == 1
    assert "why it skipped" in out
    assert "why it failed" in (tmp_path / "leaderboard.md").read_text(encoding="utf-8")


def test_runs_in_memory_give_the_same_table(make_run, report):
    folders = [make_run("svm", 0.9), make_run("nb", 0.7)]
    results = [*map(read_result, folders), {"status": "skipped", "model": "cnn", "reason": "table"}]
    table = leaderboard(
        list(zip(results, [*map(read_predictions, folders), None], strict=True))
    ).set_index("name")
    for column in ("accuracy", "accuracy_low", "p_value"):
        assert table[column].dropna().to_dict() == pytest.approx(
            report()[0][column].dropna().to_dict()
        )
    assert table.loc["cnn", "reason"] == "table"
    assert table.attrs["verdict"].startswith("Best: svm")


def test_the_winner_is_taken_at_its_lowest_seed_whatever_the_seeds_score(make_run, tmp_path):
    make_run("cnn", 0.95, seed=10, valid=0.7)
    lowest = make_run("cnn", 0.85, seed=2, valid=0.6)
    make_run("nb", 0.87, valid=0.99)
    assert best_run(tmp_path / "sweep").folder == lowest


@pytest.fixture
def sweep(wenbench, small_corpus):
    def train(*overrides):
        arguments = (f"data.path={small_corpus}", "hydra.sweep.dir=sweep", *overrides)
        return wenbench("train", "-m", *arguments).succeeded().out

    return train


def test_models_with_unequal_repeats_share_a_table_and_other_designs_are_named(sweep, report):
    sweep("model=nb", "split.folds=3", "seed=0,1")
    sweep("model=majority", "split.folds=3")
    sweep("model=knn", "split.folds=null")
    table, out = report()
    assert table["repeats"].to_dict() == {
        "nb": "2 repeats, 3 folds",
        "majority": "3 folds",
        "knn": "1 run",
    }
    assert table.loc["majority", "verdict"] == "worse"
    assert "To compare knn with nb and majority on small, run knn with split.folds=3\n" in out


def test_each_training_size_has_a_verdict_and_the_largest_predicts(sweep, wenbench, tmp_path):
    out = sweep("model=nb,majority", "split.train_size=100,6", "split.test=120", "seed=0,1,2")
    table = pd.read_csv(tmp_path / "sweep" / "leaderboard.csv")
    assert table.groupby("test_set")["rank"].apply(list).to_dict() == {
        "small split.train_size=6": [1, 2],
        "small split.train_size=100": [1, 2],
    }
    assert set(table["repeats"]) == {"3 draws"}
    assert out.count("Best: nb") == 2 and "From 6 to 100 labels, the accuracy of nb went" in out
    assert "more labels are likely to help" in out
    chosen = best_run(tmp_path / "sweep")
    assert (chosen.setting("split.train_size"), chosen.setting("seed")) == (100, 0)
    assert "Using nb, the best-ranked" in wenbench("predict", "sweep", "新闻").succeeded().err


def test_runs_of_version_0_1_report_and_claim_nothing_from_a_shared_seed(report, tmp_path, caplog):
    """Made by 0.1.0 from 90 of the bundled headlines, which are model-written."""
    shutil.copytree(Path(__file__).parents[1] / "saved_runs" / "0.1.0", tmp_path / "sweep")
    table, out = report()
    assert table["verdict"].to_dict() == {
        "nb": "best",
        "random_forest": "tied",
        "majority": "worse",
    }
    assert "No test is possible for random_forest" in out
    pairs = pd.read_csv(tmp_path / "pairs.csv", index_col=["first", "second"])
    assert pairs.loc[("random_forest", "majority"), "difference"] > 0.25
    assert pairs.loc[("random_forest", "majority"), "p_value"] == 1
    assert len(wenbench_api.load(tmp_path / "sweep").labels) == 3
    assert "Using nb" in caplog.text


def test_folds_that_shared_a_seed_are_tested_once_there_are_several_seeds(make_run, report):
    make_run("nb", 0.6, folds=10)
    for seed in range(3):
        make_run("cnn", 0.9, folds=10, seed=seed)
        assert report()[0].loc["nb", "verdict"] == ("worse" if seed else "tied")
