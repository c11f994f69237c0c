"""Very many classes, and very many columns."""

from importlib.resources import files

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from wenbench import TextVectorizer
from wenbench.models.estimators import base, linear_svm
from wenbench.models.estimators.forest import Forest
from wenbench.models.estimators.linear_svm import LinearSVM
from wenbench.models.estimators.logistic import Logistic
from wenbench.models.estimators.naive_bayes import NaiveBayes, WeightedNaiveBayes
from wenbench.models.heads.linear import SparseLinearHead
from wenbench.models.kinds import pack, unpack

on_terms = pytest.mark.parametrize("problem", ["sparse"], indirect=True)


@pytest.fixture
def as_if_many(monkeypatch):
    def switch():
        monkeypatch.setattr(base, "_MANY_CLASSES", 2)
        monkeypatch.setattr(base, "_MANY_WEIGHTS", 0)

    return switch


@on_terms
@pytest.mark.parametrize(
    ("estimator", "tolerance"),
    [
        (NaiveBayes(0.01), 1e-4),
        (WeightedNaiveBayes(), 1e-4),
        (LinearSVM(), 0.01),
        (LinearSVM(multiclass="ovo"), 1e-4),
    ],
    ids=["nb", "weighted_nb", "ovr", "ovo"],
)
def test_sparse_weights_score_and_explain_as_dense_ones(problem, estimator, tolerance, as_if_many):
    X, y, new, _ = problem
    X, y = X[25:], y[25:]  # so that the classes differ in size, and some terms are never seen
    dense = estimator.fit(X, y).head()
    as_if_many()
    kept = unpack(pack(estimator.fit(X, y).head()))
    assert isinstance(kept, SparseLinearHead)
    np.testing.assert_allclose(kept.scores(new), dense.scores(new), atol=tolerance)
    columns = np.arange(X.shape[1])
    np.testing.assert_allclose(kept.contrasts(columns), dense.contrasts(columns), atol=tolerance)
    assert kept.scores(new[:0]).shape == (0, 3)


@on_terms
def test_the_svm_keeps_each_classs_largest_weights(problem, as_if_many, monkeypatch):
    X, y, _, _ = problem
    as_if_many()
    every = abs(LinearSVM().fit(X, y).head().cells.toarray())
    monkeypatch.setattr(linear_svm, "_WEIGHTS_KEPT", 300)
    kept = LinearSVM().fit(X, y).head().cells
    assert kept.nnz == 300
    np.testing.assert_array_equal(np.sort(abs(kept.toarray()), 0)[-100:], np.sort(every, 0)[-100:])


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_on_wide_tables_the_svm_reaches_liblinears_optimum(classes, class_weight, monkeypatch):
    X = np.random.default_rng(0).normal(size=(300, 120))
    y = (X[:, :classes] + np.arange(classes) / 2).argmax(axis=1)
    wanted = LinearSVC(C=0.05, class_weight=class_weight, tol=1e-6, dual=False).fit(X, y)
    monkeypatch.setattr("sklearn.svm.LinearSVC", None)
    head = LinearSVM(C=0.05, class_weight=class_weight).fit(X, y).head()
    np.testing.assert_allclose(head.weights, wanted.coef_.T, atol=2e-3)
    np.testing.assert_allclose(head.bias, wanted.intercept_, atol=2e-3)


@pytest.mark.parametrize(
    ("terms", "stated", "used"), [(20, "auto", "log2"), (90, "auto", "sqrt"), (20, 3, 3)]
)
def test_a_forest_tries_fewer_terms_at_a_split_for_short_texts(terms, stated, used):
    X = sparse.random_array((60, 400), density=terms / 400, format="csr", rng=0, dtype=np.float32)
    y, shared = np.arange(60) % 3, {"n_estimators": 5, "random_state": 0}
    ours = Forest().set_params(max_features=stated, **shared).fit(X, y).head()
    theirs = RandomForestClassifier(max_features=used, **shared).fit(X, y)
    nodes = [tree.nodes["feature"].tolist() for tree in ours.trees]
    assert nodes == [tree.tree_.feature.tolist() for tree in theirs.estimators_]


def test_from_a_thousand_texts_logreg_answers_as_the_exact_solver_does():
    lines = (files("wenbench.data") / "samples" / "headlines.tsv").read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    X, y = TextVectorizer(min_count=3).fit_transform(texts), np.array(labels)
    ours = Logistic().fit(X[::2], y[::2]).head().scores(X[1::2]).argmax(axis=1)
    exact = LogisticRegression(C=10, max_iter=1000).fit(X[::2], y[::2])
    assert np.mean(exact.classes_[ours] == exact.predict(X[1::2])) > 0.98
