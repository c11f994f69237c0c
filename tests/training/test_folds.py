"""Cross-validation: what the folds share, what they don't, and the model that follows them."""

import json
import signal
from pathlib import Path
from statistics import median_high

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wenbench as api
from wenbench.config.compose import build_model, compose
from wenbench.data.dataset import take
from wenbench.data.splits import make_splits
from wenbench.features import tokenizer
from wenbench.launch.job import read_corpus
from wenbench.models.base import FitContext, Labelled
from wenbench.training import folds


@pytest.fixture
def train(wenbench, small_corpus):
    def run(*overrides, folder="run"):
        common = [f"data.path={small_corpus}", "split.folds=3", f"hydra.run.dir={folder}"]
        wenbench("train", *common, *overrides).succeeded()
        result = json.loads(Path(folder, "result.json").read_text("utf-8"))
        return result, pd.read_csv(Path(folder, "predictions.csv"))

    return run


@pytest.fixture
def fits(monkeypatch):
    """What each fold's fit gave."""
    made, real = [], folds.fit
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(folds, "fit", lambda *a: made.append(real(*a)) or made[-1])
    return made


@pytest.mark.parametrize(
    "overrides",
    [
        ["model=svm", "features.min_count=2", "features.select=chi2", "features.keep=200"],
        ["model=weighted_nb", "tokenizer.stop_words=default"],
        ["model=cnn_words", "model.epochs=1"],
    ],
)
def test_a_fold_equals_a_single_fit_on_the_same_rows(train, fits, small_corpus, overrides):
    result, _ = train(*overrides)
    config = compose([f"data.path={small_corpus}", "split.folds=3", *overrides])
    dataset, seeds = read_corpus(config), result["split"]["fit_seeds"]
    labels, targets = np.unique(dataset.labels, return_inverse=True)
    rows = Labelled(dataset.inputs, targets, dataset.groups)
    for split, seed, fold in zip(
        make_splits(dataset, config.split).folds, seeds, fits, strict=True
    ):
        alone = build_model(config)
        alone.fit(rows.take(split.train), rows.take(split.valid), FitContext(list(labels), seed))
        np.testing.assert_array_equal(alone.scores(rows.take(split.test).inputs), fold.test_scores)
    assert len({0, *seeds}) == 4


@given(
    st.lists(st.text("央行降息 aB1，", max_size=8), min_size=1, max_size=12),
    st.lists(st.integers(0, 99), max_size=12),
    st.sampled_from(["word", "char"]),
)
def test_shared_tokens_are_each_texts_own(texts, picks, unit):
    rows, cutter = np.array(picks, int) % len(texts), api.Tokenizer(stop_words=["降息"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenizer, "BLOCK_CHARACTERS", 10)
        got, wanted = (
            [tokens for block in cutter.blocks(take(each, rows), unit) for tokens in block.lists()]
            for each in (folds.shared(texts), texts)
        )
    assert got == wanted


def test_each_text_is_segmented_once(train, tmp_path, monkeypatch):
    monkeypatch.setenv("WENBENCH_CACHE", str(tmp_path / "cache"))
    engine, seen = api.Tokenizer().engine(), []
    counting = engine._replace(
        cut=lambda text: seen.extend(text.strip("\t").split("\t")) or engine.cut(text)
    )
    monkeypatch.setattr(tokenizer, "load_segmenter", lambda *_: counting)
    train("model=svm")
    assert len(seen) == len(set(seen)) == 240


def test_the_saved_model_has_all_the_rows_and_the_folds_choices(train, fits):
    train("model=knn", folder="knn")
    assert api.load("knn").model.head.rows.shape[0] == 240
    fits.clear()
    result, tested = train("model=ensemble", "model.members=[nb,fasttext]")
    for key, taken in {
        "nb.alpha": None,
        "nb.weight": None,
        "fasttext.best_epoch": "fasttext.epochs",
    }.items():
        assert result["chosen"][taken or key] == median_high(fit.chosen[key] for fit in fits)
    assert len(result["curves"]["fasttext/accuracy/valid"]) > 1
    right = (tested["label"] == tested["predicted"]).mean()
    classifier = api.load("run")
    out_of_fold = np.concatenate([fit.test_scores for fit in fits])
    assert classifier.confidences(out_of_fold).max(axis=1).mean() == pytest.approx(right, abs=0.05)


@pytest.mark.parametrize("model", [["model=svm"], ["model=fasttext", "model.epochs=2"]])
def test_folds_side_by_side_give_what_they_give_in_turn(train, monkeypatch, model):
    answers = []
    for cores in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        answers.append(train(*model, folder=cores)[1])
    pd.testing.assert_frame_equal(*answers)


def test_an_interrupted_run_resumes_at_its_fold(wenbench, train, fits, small_corpus, monkeypatch):
    real = folds.fit
    with monkeypatch.context() as patch:
        patch.setattr(
            folds,
            "fit",
            lambda *a: signal.raise_signal(signal.SIGINT) if len(fits) == 2 else real(*a),
        )
        same = [f"data.path={small_corpus}", "split.folds=3", "model=nb", "hydra.run.dir=run"]
        assert wenbench("train", *same).status == 130
    resumed, resumed_answers = train("model=nb")
    assert len(fits) == 3
    unbroken, answers = train("model=nb", folder="unbroken")
    pd.testing.assert_frame_equal(resumed_answers, answers)
    assert (resumed["chosen"], resumed["curves"]) == (unbroken["chosen"], unbroken["curves"])
    assert api.load("run").temperature == api.load("unbroken").temperature


def test_a_class_with_fewer_rows_than_folds_is_no_error(train, small_corpus, tmp_path):
    corpus = tmp_path / "rare.tsv"
    corpus.write_text(small_corpus.read_text("utf-8") + "天气\t明天有雨\n", "utf-8")
    _, tested = train(f"data.path={corpus}")
    assert len(tested) == 241
    assert api.load("run").predict("明天有雨") == ["天气"]


def test_no_two_fits_of_a_sweep_share_a_seed(train):
    repeats = ["seed=0", "seed=1", "split.seed=1", "data.draw=1"]
    results = [train("model=majority", each, folder=each.replace("=", ""))[0] for each in repeats]
    assert len({seed for result in results for seed in result["split"]["fit_seeds"]}) == 12
