import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from wenbench import load


def train(wenbench, folder, *overrides):
    wenbench("train", *overrides, f"hydra.run.dir={folder}").succeeded()
    result = json.loads(Path(folder, "result.json").read_text("utf-8"))
    return result, pd.read_csv(Path(folder, "predictions.csv"))


def write_split(folder, small_corpus, change_test=list):
    lines = small_corpus.read_text("utf-8").splitlines(keepends=True)
    folder.mkdir()
    parts = {"train": lines[::2], "dev": lines[1::4], "test": change_test(lines[3::4])}
    for name, part in parts.items():
        (folder / f"{name}.txt").write_text("".join(part), "utf-8")
    return folder


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    sick = random.random(300) < 0.3
    rows = pd.DataFrame(
        {
            "fever": (37 + 2 * sick + random.normal(0, 0.6, 300)).round(2),
            "income": random.normal(5e4, 1e4, 300).round(),
            "ward": random.choice(["east", "west"], 300),
            "label": np.where(sick, "sick", "healthy"),
        }
    )
    rows.loc[::17, "income"] = np.nan
    rows.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_the_default_run_scores_its_own_predictions(wenbench):
    result, predictions = train(wenbench, "run", "model=svm")
    true, predicted = predictions["label"], predictions["predicted"]
    assert [result["data"][f"n_{part}"] for part in ("train", "valid", "test")] == [1760, 220, 220]
    scored = result["metrics"]["test"]
    assert scored["accuracy"] == pytest.approx(metrics.accuracy_score(true, predicted))
    assert scored["macro_f1"] == pytest.approx(metrics.f1_score(true, predicted, average="macro"))
    assert scored["accuracy"] > 0.8
    assert predictions["confidence"].mean() == pytest.approx(scored["accuracy"], abs=0.1)
    assert result["flags"] == []
    assert "model-written" in result["data"]["notes"][0]
    assert any("基金" in term or "银行" in term for term, _ in result["top_terms"]["财经"])


@pytest.mark.parametrize("model", ["svm", "weighted_nb", "cnn"])
def test_the_test_set_has_no_part_in_the_saved_model(wenbench, tmp_path, small_corpus, model):
    def other(lines):
        return [line.replace("\t", "\t全新的词语") for line in lines[::2]]

    manifests = []
    for name, change in (("a", list), ("b", other)):
        corpus = write_split(tmp_path / name, small_corpus, change)
        train(wenbench, f"run_{name}", f"model={model}", f"data.path={corpus}")
        manifests.append((tmp_path / f"run_{name}" / "model" / "manifest.json").read_text())
    assert manifests[0] == manifests[1]


def test_a_label_that_train_lacks_counts_as_an_error(wenbench, tmp_path, small_corpus):
    corpus = write_split(tmp_path / "c", small_corpus, lambda lines: [*lines, "天气\t明天有雨\n"])
    result, predictions = train(wenbench, "run", "model=nb", f"data.path={corpus}")
    assert "天气" not in result["data"]["labels"]
    hits = (predictions["label"] == predictions["predicted"]).sum()
    assert result["metrics"]["test"]["accuracy"] == hits / 61


def test_folds_pool_every_row_once_and_save_a_model_of_all_the_data(wenbench, small_corpus):
    result, predictions = train(wenbench, "run", f"data.path={small_corpus}", "split.folds=4")
    assert predictions["row"].tolist() == list(range(240))
    right = predictions["label"] == predictions["predicted"]
    assert result["metrics"]["test"]["accuracy"] == right.mean() < 1
    by_fold = right.groupby(predictions["fold"]).mean().tolist()
    assert [fold["accuracy"] for fold in result["folds"]] == by_fold
    assert (load("run").predict(predictions["text"]) == predictions["label"]).mean() > right.mean()


@pytest.mark.parametrize(
    "model",
    [
        "svm",
        "svm_rbf",
        "svm_poly",
        "svm_weighted",
        "one_class_svm",
        "logreg",
        "knn",
        "random_forest",
        "decision_tree",
    ],
)
def test_defaults_beat_the_majority_on_a_table(wenbench, table, model):
    result, predictions = train(
        wenbench, "run", f"model={model}", f"data.path={table}", "split.test=100"
    )
    scored = result["metrics"]["test"]
    assert result["flags"] == []
    assert scored["sensitivity"] > 0.6 < scored["specificity"]
    auc = metrics.roc_auc_score(predictions["label"] == "sick", predictions["margin"])
    assert scored["roc_auc"] == pytest.approx(auc)
    rows = pd.read_csv(table).iloc[predictions["row"]].drop(columns="label")
    assert load("run").predict(rows) == predictions["predicted"].tolist()


def test_useless_models_are_flagged_and_unsuited_ones_skipped(wenbench, table):
    done = wenbench("train", "model=majority", f"data.path={table}").succeeded()
    assert "one class only" in done.out
    assert "no better than majority" in done.out
    for model in ("nb", "weighted_nb", "cnn"):
        assert (
            "Skipped" in wenbench("train", f"model={model}", f"data.path={table}").succeeded().out
        )


def test_a_one_class_svm_learns_the_same_with_or_without_other_classes_in_train(
    wenbench, tmp_path, small_corpus
):
    mixed = write_split(tmp_path / "mixed", small_corpus)
    pure = write_split(tmp_path / "pure", small_corpus)
    lines = (pure / "train.txt").read_text("utf-8").splitlines(keepends=True)
    target = lines[0].split("\t")[0]
    (pure / "train.txt").write_text("".join(x for x in lines if x.startswith(target)), "utf-8")
    common = ["model=one_class_svm", "model.nu=0.3"]
    named, first = train(wenbench, "a", *common, f"data.path={mixed}", f"model.target={target}")
    _, second = train(wenbench, "b", *common, f"data.path={pure}")
    assert first["confidence"].tolist() == second["confidence"].tolist()
    assert set(first["label"]) == {target, "other"}
    scored = named["metrics"]["test"]
    assert scored["sensitivity"] + scored["specificity"] > 1.1
    wenbench("predict", "a", "新闻", "--output", "out.csv").succeeded()
    assert "distance" in pd.read_csv("out.csv")
    wenbench("train", "model=svm", f"data.path={pure / 'train.txt'}").refused("one class")


def test_an_approximate_kernel_is_labelled(wenbench, table):
    overrides = ["model=svm_rbf", "model.approximate=50", f"data.path={table}"]
    assert "approximate" in wenbench("train", *overrides).succeeded().out


@pytest.mark.parametrize(
    ("overrides", "word"),
    [
        (["model.C=-1"], "model.C"),
        (["model.C=[1,0]"], "model.C"),
        (["model=nb", "model.alpha=0"], "model.alpha"),
        (["model=knn", "model.weights=heavy"], "weights"),
        (["features.chars=99"], "features.chars"),
        (["features.select=best"], "features.select"),
        (["features=pretrained"], "features.vectors"),
        (["search.metric=speed"], "search.metric"),
        (["model=one_class_svm", "model.target=天气"], "天气"),
    ],
)
def test_a_bad_setting_is_refused(wenbench, overrides, word):
    wenbench("train", *overrides).refused(word)


@pytest.mark.parametrize(
    ("overrides", "word"),
    [
        (["model=one_class_svm", "model.target=体育", "model.nu=[0.1,0.5]"], "Sweep"),
        (["model=one_class_svm", "model.target=体育", "features.select=chi2"], "features.select"),
        (["model=ensemble", "model.members=[nb,one_class_svm]", "data.positive=体育"], "ensemble"),
        (["model=ensemble", "features.chars=1"], "features"),
        (["features.keep=10"], "features.select"),
        (["tokenizer.pos=[noun]"], "tokenizer.pos"),
        (["features.vocabulary=[new york]"], "new york"),
    ],
)
def test_a_setting_that_could_not_take_effect_is_refused(wenbench, overrides, word):
    wenbench("train", *overrides).refused(word)


def test_typed_candidates_beat_the_grid_and_neighbours_fit_any_size(wenbench, table):
    overrides = ["search.grid=true", "model.n_neighbors=[4,5000]", "model.metric=manhattan"]
    result, _ = train(wenbench, "run", "model=knn", f"data.path={table}", *overrides)
    assert result["chosen"]["n_neighbors"] == 4
    assert load("run").model.head.settings["metric"] == "manhattan"


def test_class_weights_go_by_label(wenbench, table):
    overrides = ["model=logreg", f"data.path={table}", "model.class_weight={sick:100000}"]
    result, _ = train(wenbench, "run", *overrides)
    assert result["metrics"]["test"]["sensitivity"] == 1 > result["metrics"]["test"]["specificity"]


def test_a_review_of_folds_shows_each_rows_held_out_margin(wenbench, table):
    _, predictions = train(wenbench, "run", f"data.path={table}", "split.folds=3", "review=true")
    ranking = pd.read_csv("run/ranking.csv").set_index("place")
    assert set(ranking["part"]) == {"test"}
    assert ranking["margin"][predictions["place"]].tolist() == predictions["margin"].tolist()
