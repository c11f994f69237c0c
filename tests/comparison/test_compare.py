import shutil
import statistics

import pandas as pd
import pytest

from wenbench.comparison.winner import best_on_validation
from wenbench.core.errors import UserError
from wenbench.reporting.report import leaderboard, write_report
from wenbench.results import read_predictions, read_result, write_result


@pytest.fixture
def report(tmp_path, capsys, monkeypatch):
    """The sweep's leaderboard.csv by name, with what was printed. The page has its own tests."""
    monkeypatch.setattr("wenbench.reporting.report.as_html", lambda *_: "")

    def write(**options):
        write_report([tmp_path / "sweep"], tmp_path, **options)
        table = pd.read_csv(tmp_path / "leaderboard.csv", index_col="name")
        return table, capsys.readouterr().out

    return write


def accuracy(folder):
    return read_result(folder)["metrics"]["test"]["accuracy"]


def test_it_ends_with_the_best_the_tied_and_the_cheapest_of_those(make_run, report):
    make_run("cnn", 0.91, luck=0, fit=60)
    make_run("svm", 0.905, luck=0, fit=2)
    make_run("nb", 0.7, luck=0, fit=0.1)
    table, out = report()
    assert table["verdict"].to_dict() == {"cnn": "best", "svm": "tied", "nb": "worse"}
    best, worse, tied, cheapest = out.splitlines()[-4:]
    assert best.startswith("Best: cnn,") and worse.endswith(": nb.") and tied.endswith(": svm.")
    assert cheapest.endswith("svm, at 2.60 s against 60.6 s.")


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
    chosen = make_run("svm", 0.7, valid=0.9, settings={"model.C": 10})
    make_run("nb", 0.85)
    table, out = report()
    assert table["verdict"].to_dict() == {
        "nb": "best",
        "svm model.C=10": "worse",
        "svm model.C=1": "not chosen, better",
    }
    assert "Best: nb," in out
    assert best_on_validation(tmp_path / "sweep") == chosen


@pytest.mark.parametrize(("folds", "costs_power"), [(None, False), (5, True)])
def test_trying_more_settings_costs_power_only_where_validation_saw_test_rows(
    make_run, report, folds, costs_power
):
    make_run("svm", 0.9, settings={"model.C": 1}, folds=folds)
    make_run("nb", 0.75, folds=folds)
    before = report()[0].loc["nb", "p_value"]
    make_run("svm", 0.85, settings={"model.C": 2}, folds=folds)
    assert (report()[0].loc["nb", "p_value"] > before) == costs_power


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
    assert len(pd.read_csv(tmp_path / "pairs.csv")) == 1
    with pytest.raises(UserError, match="different data"):
        best_on_validation(tmp_path / "sweep")


def test_an_edited_corpus_is_not_taken_for_another_draw(make_run, report):
    make_run()
    folder = make_run(rows=500)
    result = read_result(folder)
    result["data"]["fingerprint"] = "edited"
    write_result(folder, result)
    assert report()[0]["repeats"].tolist() == ["1 run", "1 run"]


def test_draws_give_each_setting_its_mean_and_spread(make_run, report):
    def draws(model, size):
        each = ({"data.per_class": size, "data.draw": draw} for draw in range(4))
        options = {"labels": ("I", "M"), "folds": 5}
        return [accuracy(make_run(model, settings=settings, **options)) for settings in each]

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
    assert "4 draws, 5 folds" in out and "overlapping training" in out and "specificity" in out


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
