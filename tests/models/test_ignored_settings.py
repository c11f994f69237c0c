"""What a model declares that it ignores must change none of its scores."""

import warnings

import numpy as np
import pandas as pd
import pytest

from wenbench.config.compose import build_model, compose
from wenbench.models.base import FitContext, Labelled
from wenbench.models.estimators import base


def fitted(overrides, train, valid):
    model, labels = build_model(compose(overrides)), list(map(str, np.unique(train.targets)))
    model.fit(train, valid, FitContext(labels, device="cpu"))
    return model.scores(valid.inputs), model.ignored_settings(train.inputs, labels)


@pytest.mark.parametrize(
    ("overrides", "change", "key", "is_ignored"),
    [
        ("model=svm", "model.epochs=1", "model.epochs", True),
        ("model=svm model.solver=sgd", "model.epochs=1", "model.epochs", False),
        ("model=svm model.solver=[sgd]", "model.epochs=1", "model.epochs", False),
        ("model=svm", "search.folds=2", "model.search.folds", True),
        ("model=svm", "model.grid.C=[5]", "model.grid", True),
        ("model=svm search.grid=true model.grid.C=[2]", "model.C=5", "model.C", True),
        ("model=svm", "model.multiclass=ovo", "model.multiclass", False),
        ("model=nb", "search.grid=true", "model.search.grid", True),
        ("model=nb", "features.sublinear=false", "model.features.sublinear", True),
        ("model=svm_poly", "model.degree=2", "model.degree", False),
        ("model=svm_poly model.kernel=rbf", "model.degree=2", "model.degree", True),
        ("model=svm_rbf model.kernel=linear", "model.gamma=3", "model.gamma", True),
        (
            "features.words=0",
            "tokenizer.user_dict=[的新]",
            "model.features.tokenizer.user_dict",
            True,
        ),
        ("model=fasttext model.epochs=1", "model.epoch_scale=1", "model.epoch_scale", True),
        (
            "model=ensemble model.members=[svm,majority]",
            "rank_by=macro_f1",
            "model.members.svm.search.metric",
            True,
        ),
    ],
)
def test_a_setting_is_declared_as_ignored_where_it_is(texts, overrides, change, key, is_ignored):
    scores, ignored = fitted(overrides.split(), *texts)
    changed, _ = fitted([*overrides.split(), change], *texts)
    assert (key in ignored) == np.array_equal(scores, changed) == is_ignored


def test_what_is_ignored_follows_the_data(texts, monkeypatch):
    numbers = np.random.default_rng(0).normal(size=(40, 2))
    table = Labelled(pd.DataFrame(numbers, columns=["a", "b"]), (numbers[:, 0] > 0).astype(int))
    assert {"model.features", "model.multiclass", "device"} <= fitted([], table, table)[1]
    monkeypatch.setattr(base, "_LARGE_PROBLEM", 0)
    assert not {"model.features", "model.multiclass", "model.epochs"} & fitted([], *texts)[1]


@pytest.mark.parametrize(
    ("stated", "metric", "stop_metric", "class_weight"),
    [
        ("rank_by=accuracy", "accuracy", "accuracy", None),
        ("rank_by=macro_f1", "macro_f1", "macro_f1", "balanced"),
        ("rank_by=macro_f1 search.metric=kappa", "kappa", "macro_f1", "balanced"),
    ],
)
def test_members_follow_rank_by(stated, metric, stop_metric, class_weight):
    flat = compose(["model=ensemble", "model.members=[nb,cnn,fasttext,bert]", *stated.split()]).flat
    assert flat["model.members.nb.search.metric"] == metric
    for network in ("cnn", "fasttext", "bert"):
        assert flat[f"model.members.{network}.stop_metric"] == stop_metric
        assert flat[f"model.members.{network}.class_weight"] == class_weight


def test_a_stated_value_wins_over_rank_by():
    stated = ["model.class_weight=null", "model.stop_metric=accuracy"]
    recipe = build_model(compose(["model=cnn", "rank_by=macro_f1", *stated])).recipe
    assert (recipe.class_weight, recipe.stop_metric) == (None, "accuracy")


@pytest.mark.parametrize("folds", ["null", 3])
def test_a_solver_that_stops_early_says_so_in_one_line(wenbench, small_corpus, folds):
    overrides = ["model=logreg", "model.max_iter=1", f"split.folds={folds}"]
    with warnings.catch_warnings(record=True, action="always") as raw:
        done = wenbench("train", *overrides, f"data.path={small_corpus}").succeeded()
    assert (done.out + done.err).count("before it converged") == 1
    assert not [each for each in raw if "Convergence" in each.category.__name__]
