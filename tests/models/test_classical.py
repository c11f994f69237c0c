import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from wenbench import TextVectorizer
from wenbench.data.duplicates import twin_groups
from wenbench.data.splits import stratified_folds
from wenbench.features.counting.counts import TermCounter
from wenbench.models.base import FitContext, Labelled, validation_scores
from wenbench.models.baselines import Majority, WeightedSum
from wenbench.models.classical import ClassicalModel
from wenbench.models.ensemble import Ensemble
from wenbench.models.estimators.linear_svm import LinearSVM
from wenbench.models.estimators.naive_bayes import WeightedNaiveBayes
from wenbench.models.search import Search


def fit(model, train, valid):
    curve = []
    labels = [str(n) for n in np.unique(train.targets)]
    context = FitContext(labels, record=lambda name, step, value: curve.append(value))
    model.fit(train, valid, context)
    return context.chosen, curve


def test_a_search_counts_once_and_scores_as_if_each_fold_were_featurised_alone(texts, monkeypatch):
    train, valid = texts
    fold_of = np.empty(len(train.targets), int)
    for number, rows in enumerate(stratified_folds(twin_groups(train.inputs), train.targets, 3, 0)):
        fold_of[rows] = number
    wanted = []
    for keep in (5, 300):
        for strength in (1.0, 100.0):
            features = TextVectorizer(select="chi2", keep=keep)
            pipeline = make_pipeline(features, LogisticRegression(C=strength))
            guesses = cross_val_predict(
                pipeline, train.inputs, train.targets, cv=PredefinedSplit(fold_of)
            )
            wanted.append((guesses == train.targets).mean())

    countings, count = [], TermCounter._count
    monkeypatch.setattr(TermCounter, "_count", lambda *a: countings.append(1) or count(*a))
    features = TextVectorizer(select="chi2", keep=[5, 300])
    model = ClassicalModel(LogisticRegression(), features, Search(folds=3), C=[1.0, 100.0])
    chosen, curve = fit(model, train, valid)
    assert curve == pytest.approx(wanted)
    assert chosen["keep"] == chosen["n_features"] == 300
    assert len(countings) == 1


def test_smoothing_is_chosen_on_the_validation_set(texts):
    train, valid = texts
    alphas = [1e-9, 0.1, 1e-7]
    model = ClassicalModel(WeightedNaiveBayes(), TextVectorizer(weighting="counts"), alpha=alphas)
    chosen, curve = fit(model, train, valid)
    assert chosen["alpha"] == alphas[np.argmax(curve)]
    assert (model.scores(valid.inputs).argmax(axis=1) == valid.targets).mean() == max(curve)


@pytest.mark.parametrize("estimator", [LinearSVM(), WeightedNaiveBayes(), LogisticRegression()])
def test_contributions_add_up_to_what_the_terms_add_to_the_lead(estimator):
    train = Labelled(["球", "球赛", "股", "股价"], np.array([0, 0, 1, 1]))
    model = ClassicalModel(estimator, TextVectorizer(words=0, chars=1))
    fit(model, train, train)
    [reasons] = model.explain(["球赛球"], np.array([0]), 10)
    with_terms, without = model.scores(["球赛球", ""]) @ [1, -1]
    assert [term for term, _ in reasons] == ["球", "赛"]
    assert sum(amount for _, amount in reasons) == pytest.approx(with_terms - without, rel=1e-4)
    assert [terms[0][0] for terms in model.top_terms(1)] == ["球", "股"]


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(200, 2))
    return Labelled(pd.DataFrame(values, columns=["noise", "merit"]), (values[:, 1] > 0.5) * 1)


def test_a_tables_columns_explain_a_linear_model(table):
    model = ClassicalModel(LinearSVM(), TextVectorizer())
    fit(model, table, table)
    row = pd.DataFrame({"noise": [1.0], "merit": [2.0]})
    assert model.explain(row, np.array([1]), 1)[0][0][0] == "merit"
    assert [name for name, _ in model.top_terms(5)[1]] == ["merit", "noise"]


@pytest.mark.parametrize("flipped", [False, True])
def test_a_weighted_sum_accepts_the_same_share_as_in_training(table, flipped):
    table = Labelled(table.inputs, table.targets ^ flipped)
    exact, equal = WeightedSum({"merit": 2}), WeightedSum()
    for model in (exact, equal):
        fit(model, table, table)
        assert model.scores(table.inputs).argmax(axis=1).sum() == table.targets.sum()
    assert (exact.scores(table.inputs).argmax(axis=1) == table.targets).all()
    assert (equal.scores(table.inputs).argmax(axis=1) != table.targets).any()


def test_an_ensemble_gives_no_weight_to_a_member_that_misleads(texts):
    class Contrary(ClassicalModel):
        def scores(self, inputs):
            return -super().scores(inputs)

    train, valid = texts
    members = {
        "svm": ClassicalModel(LinearSVM(), TextVectorizer()),
        "contrary": Contrary(LinearSVM(), TextVectorizer()),
        "majority": Majority(),
    }
    ensemble = Ensemble(members)
    chosen, _ = fit(ensemble, train, valid)
    assert chosen["svm.weight"] > 0.5
    together, alone = (m.scores(valid.inputs).argmax(axis=1) for m in (ensemble, members["svm"]))
    assert (together == alone).mean() > 0.98


def test_an_ensemble_scores_the_validation_rows_once(texts, monkeypatch):
    train, valid = texts
    ensemble = Ensemble({"svm": ClassicalModel(LinearSVM(), TextVectorizer()), "a": Majority()})
    context = FitContext([str(n) for n in np.unique(train.targets)])
    ensemble.fit(train, valid, context)
    wanted = ensemble.scores(valid.inputs)
    monkeypatch.delattr(ClassicalModel, "scores")
    np.testing.assert_allclose(validation_scores(ensemble, valid, context), wanted)
