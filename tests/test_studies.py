import json

import pandas as pd
import pytest


def study(wenbench, tmp_path, name, *overrides):
    done = wenbench("train", f"experiment={name}", *overrides, "hydra.sweep.dir=out").succeeded()
    paths = sorted(tmp_path.glob("out/*/result.json"))
    return done, {path.parent: json.loads(path.read_bytes()) for path in paths}


def test_tif_ng_joins_two_columns_scores_the_labels_and_sweeps_only_its_own_ngram(
    wenbench, tmp_path
):
    done, runs = study(wenbench, tmp_path, "tif_ng", "model=nb", "ngram=1,3")
    assert "model-written" in done.out
    assert len(runs) == 3
    assert len({result["chosen"]["n_features"] for result in runs.values()}) == 3
    for folder, result in runs.items():
        assert [result["data"][f"n_{part}"] for part in ("train", "valid", "test")] == [294, 84, 42]
        rows = pd.read_csv(folder / "predictions.csv")
        true = rows["label"].map({"符合": 1, "部分符合": 0.5, "不符合": 0})
        error = (rows["predicted_score"] - true).abs().mean()
        assert result["metrics"]["test"]["score_mae"] == pytest.approx(error)


def test_tif_ng_takes_a_corpus_of_another_shape(wenbench, tmp_path, small_corpus):
    overrides = ["model=svm", "ngram=2", f"data.path={small_corpus}"]
    done, runs = study(wenbench, tmp_path, "tif_ng", *overrides)
    assert "model-written" not in done.out
    assert [result["data"]["n_test"] for result in runs.values()] == [24, 24]


def test_grant_review_ranks_each_proposal_once_and_marks_what_to_review(wenbench, tmp_path):
    done, runs = study(wenbench, tmp_path, "grant_review")
    assert "synthetic" in done.out
    folders = {result["model"]: folder for folder, result in runs.items()}
    assert set(folders) == {"svm", "weighted_sum"}
    ranking = pd.read_csv(folders["svm"] / "ranking.csv")
    assert ranking["place"].nunique() == len(ranking) == 131
    assert (ranking["part"] == "train").sum() == 81
    assert ranking["margin"].is_monotonic_decreasing
    assert ((ranking["margin"] > 0) == (ranking["predicted"] == "资助")).all()
    assert ranking.loc[ranking["borderline"], "margin"].abs().max() < 1
    learnt_from = ranking[ranking["part"] == "train"]
    assert learnt_from.loc[learnt_from["borderline"], "support_vector"].all()
    assert 0 < ranking["support_vector"].sum() == learnt_from["support_vector"].sum() < 81
    weights = pd.read_csv(folders["svm"] / "weights.csv")
    assert len(weights) == 12
    assert weights["feature"][0] == "创新性"  # the heaviest in scripts/make_grant_sample.py


def test_patents_compares_its_features_with_the_majority(wenbench, tmp_path):
    pytest.importorskip("spacy")
    pytest.importorskip("gensim")
    done, runs = study(wenbench, tmp_path, "patents", "split.folds=2", "features.epochs=20")
    assert len(runs) == 7
    assert "majority features" not in done.out
    for result in runs.values():
        assert bool(result["flags"]) == (result["model"] == "majority")


@pytest.mark.corpora
def test_abalone_shows_what_imbalance_does(wenbench, tmp_path, corpora):
    overrides = ["data.draw=0", "split.folds=5", "search.grid=false"]
    path = corpora / "abalone" / "abalone.data"
    _, runs = study(wenbench, tmp_path, "abalone", f"data.path={path}", *overrides)
    scores = {r["provenance"]["choices"]["setting"]: r["metrics"]["test"] for r in runs.values()}
    assert scores["balanced"]["accuracy"] > 0.75
    assert scores["skewed"]["specificity"] < 0.35 < 0.6 < scores["skewed_weighted"]["specificity"]
    assert scores["one_class"]["sensitivity"] == pytest.approx(0.9, abs=0.05)


@pytest.mark.corpora
def test_news_on_a_slice_of_the_real_titles(wenbench, tmp_path, corpora):
    data = [f"data.path={corpora / 'thucnews_titles'}", "data.per_class=800", "split.folds=2"]
    _, runs = study(wenbench, tmp_path, "news", *data, "seed=0", "model=svm,nb,weighted_nb,cnn")
    accuracy = {r["model"]: r["metrics"]["test"]["accuracy"] for r in runs.values()}
    assert accuracy["svm"] > 0.8
    assert accuracy["weighted_nb"] > accuracy["nb"] > 0.75
    assert accuracy["cnn"] > 0.72
