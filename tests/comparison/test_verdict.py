import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from wenbench.results import read_result

OWN_SEEDS = {"folds": 10, "split": {"seed_per_fold": True}}


def test_it_ends_with_the_best_the_tied_and_a_cheaper_model_within_the_margin(make_run, report):
    make_run("cnn", 0.9, luck=0, fit=60, rows=3000)
    make_run("svm", 0.899, luck=0, fit=2, rows=3000)
    make_run("nb", 0.7, luck=0, fit=0.1, rows=3000)
    table, out = report()
    assert table["verdict"].to_dict() == {"cnn": "best", "svm": "tied", "nb": "worse"}
    best, *rest = out.splitlines()[-5:]
    bound = 100 * table.loc["svm", "behind_at_most"]
    assert best.startswith("Best: cnn,")
    assert rest == [
        "Significantly worse: nb.",
        "Not significantly different from the best: svm.",
        "Within the 1-point margin, with 95% confidence: svm.",
        "Recommended as cheaper: svm, which takes 2.60 s against 60.6 s and is at most "
        f"{bound:.2f} points behind.",
    ]
    assert "Recommended" not in report(margin=0.9 * bound)[1]


@pytest.mark.parametrize(("slow", "quick"), [(0.5, 0.001), (100, 80)])
def test_a_saving_that_nobody_would_notice_is_not_recommended(make_run, report, slow, quick):
    make_run("cnn", 0.9, luck=0, fit=slow, rows=3000)
    make_run("svm", 0.899, luck=0, fit=quick, rows=3000)
    out = report()[1]
    assert "Within the 1-point margin" in out and "Recommended" not in out


def test_undecided_data_gives_the_bound_and_the_rows_that_would_decide(make_run, report):
    make_run("cnn", 0.76, rows=200, fit=60)
    make_run("svm", 0.8, rows=200)
    table, out = report()
    assert table.loc["svm", "verdict"] == "tied" and "Recommended" not in out
    assert f"svm may be up to {100 * table.loc['svm', 'behind_at_most']:.2f} points behind" in out
    gap = table.loc["cnn", "accuracy"] - table.loc["svm", "accuracy"]
    error = (table.loc["svm", "behind_at_most"] - gap) / stats.norm.ppf(0.95)
    more = int(re.search(r"about ([\d,]+) more test rows", out)[1].replace(",", ""))
    assert more == pytest.approx(200 * ((1.96 * error / gap) ** 2 - 1), rel=0.06)


def test_repeats_are_advised_where_they_could_decide(make_run, report):
    make_run("svm", 0.885, **OWN_SEEDS)
    make_run("nb", 0.8, **OWN_SEEDS)
    table, out = report()
    assert 0.05 < table.loc["nb", "p_value"] < 0.1
    assert re.search(r"\d repeats could decide: seed=0,1", out)


def test_the_verdict_names_every_row_that_the_table_calls_tied(make_run, report):
    make_run("svm", 0.9, valid=0.9, settings={"model.C": 1})
    make_run("svm", 0.9, valid=0.8, settings={"model.C": 2})
    make_run("nb", 0.6)
    table, out = report()
    assert table.loc["svm model.C=2", "verdict"] == "not chosen, tied"
    assert "Not significantly different from their model's chosen setting: svm model.C=2." in out


def test_the_table_and_the_pairs_hold_one_test_corrected_over_all_pairs(make_run, report, tmp_path):
    for model, accuracy, c in ("svm", 0.9, 1), ("svm", 0.8, 2), ("nb", 0.85, 1), ("knn", 0.8, 1):
        make_run(model, accuracy, settings={"model.C": c}, **OWN_SEEDS)
    table, _ = report()
    pairs = pd.read_csv(tmp_path / "pairs.csv", index_col=["first", "second"])
    assert pairs["p_value"].tolist() == pytest.approx(
        multipletests(pairs["raw_p_value"], method="holm")[1]
    )
    for name, row in table.iloc[1:].iterrows():
        assert row["p_value"] == pairs.loc[(row["compared_with"], name), "p_value"]
        assert row["verdict"].endswith("worse") == (row["p_value"] < 0.05)
    assert (table["behind_at_most"] >= table["accuracy"].max() - table["accuracy"]).all()
    methods = (tmp_path / "leaderboard.md").read_text(encoding="utf-8")
    for words in ("10-fold cross-validation on 600 rows", "all 6 pairs", "Hsu, J. C. (1984)"):
        assert words in methods


def test_each_model_is_tested_against_a_baseline(make_run, wenbench, tmp_path):
    for model, accuracy in ("svm", 0.9), ("cnn", 0.85), ("nb", 0.8):
        make_run(model, accuracy)
    assert "corrected p" in wenbench("report", "sweep", "--baseline", "nb").succeeded().out
    tests = pd.read_csv(tmp_path / "sweep" / "baseline.csv", index_col="name")
    pairs = pd.read_csv(tmp_path / "sweep" / "pairs.csv").query("second == 'nb'")
    assert tests["raw_p_value"].tolist() == pairs["raw_p_value"].tolist()
    assert tests["difference"].tolist() == pairs["difference"].tolist()
    assert tests["p_value"].tolist() == pytest.approx(tests["raw_p_value"] * [2, 1])
    wenbench("report", "sweep", "--baseline", "bert").refused("bert", "svm, cnn, nb")


@pytest.mark.parametrize("corpora", [3, 7])
def test_several_corpora_end_with_one_table(make_run, report, tmp_path, corpora):
    folders = [
        [make_run(model, accuracy, data=f"c{n}", luck=[model, n]) for n in range(corpora)]
        for model, accuracy in (("svm", 0.85), ("nb", 0.8))
    ]
    make_run("knn", 0.5, data="c0")
    out = report()[1]
    scores = np.array(
        [[read_result(f)["metrics"]["test"]["accuracy"] for f in row] for row in folders]
    )
    table = pd.read_csv(tmp_path / "overall.csv", index_col="model")
    assert table.index.tolist() == ["svm", "nb", "knn"]
    assert table["c1"][:2].tolist() == pytest.approx(scores[:, 1])
    assert table["mean_gap"][:2].tolist() == pytest.approx(
        (scores.max(axis=0) - scores).mean(axis=1)
    )
    assert table["mean_rank"][:2].tolist() == pytest.approx(
        stats.rankdata(-scores, axis=0).mean(axis=1)
    )
    assert "Best overall: svm" in out and out.endswith("without a mean: knn.\n")
    if corpora < 6:
        assert table["p_value"].isna().all() and "these corpora only" in out
    else:
        assert table.loc["nb", "p_value"] == pytest.approx(stats.wilcoxon(*scores).pvalue)
        assert "Significantly worse over the corpora: nb." in out


def test_the_margin_is_set_in_a_report_or_a_sweep(wenbench, small_corpus):
    sweep = ("train", "-m", "model=nb,weighted_nb", f"data.path={small_corpus}", "split.folds=3")
    sweep += ("hydra.sweep.dir=sweep",)
    assert "Within the 50-point margin" in wenbench(*sweep, "margin=50").succeeded().out
    assert "50-point margin" in wenbench("report", "sweep").succeeded().out
    assert "40-point margin" in wenbench("report", "sweep", "--margin", "40").succeeded().out
    resumed = wenbench(*sweep, "margin=30").succeeded().out
    assert "30-point margin" in resumed and resumed.count("Already finished") == 2
    wenbench("report", "sweep", "--margin", "-1").refused("--margin", "points")
    wenbench(*sweep, "margin=-1").refused("margin", "points")
