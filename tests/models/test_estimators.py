import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from wenbench.models.estimators import base
from wenbench.models.estimators.logistic import Logistic
from wenbench.models.estimators.neighbours import Neighbours
from wenbench.models.heads import kernels
from wenbench.models.heads.neighbours import highest, scores_from_shares


@pytest.mark.parametrize("weights", ["distance", "uniform"])
@pytest.mark.parametrize("count", [1, 5])
def test_cosine_neighbours_vote_as_scikit_learns_do(problem, weights, count, monkeypatch):
    monkeypatch.setattr(kernels, "_CELLS_AT_ONCE", 5000)
    X, y, new, _ = problem
    reference = KNeighborsClassifier(count, weights=weights, metric="cosine").fit(X, y)
    distances = reference.kneighbors(new, count + 1)[0]
    untied = distances[:, -1] - distances[:, -2] > 1e-5
    assert untied.mean() > 0.9

    head = Neighbours(n_neighbors=count, weights=weights, metric="cosine").fit(X, y).head()
    wanted = scores_from_shares(reference.predict_proba(new))
    np.testing.assert_allclose(head.scores(new)[untied], wanted[untied], atol=1e-3)
    assert head.scores(new[:0]).shape == (0, wanted.shape[1])


@given(st.integers(0, 99), st.integers(6, 3000), st.integers(1, 6), st.sampled_from([2, 10**6]))
def test_the_highest_values_are_found_in_rows_of_any_width(seed, width, count, levels):
    values = np.random.default_rng(seed).integers(levels, size=(3, width))
    values[0, -1] = levels
    places = highest(values, count)
    assert all(len(set(row)) == count for row in places)
    found = np.sort(np.take_along_axis(values, places, 1))
    np.testing.assert_array_equal(found, np.sort(values)[:, -count:])


def test_a_copy_of_the_text_outvotes_all_other_neighbours(problem):
    X, y, _, _ = problem
    head = Neighbours(n_neighbors=50, metric="cosine").fit(X, y).head()
    np.testing.assert_array_equal(head.scores(X).argmax(axis=1), y)


@pytest.mark.parametrize("large_from", [0, 10**9])
def test_logistic_regression_nears_the_optimum_at_any_size(problem, large_from, monkeypatch):
    monkeypatch.setattr(base, "_LARGE_PROBLEM", large_from)
    X, y, new, _ = problem
    wanted = LogisticRegression(C=10, tol=1e-8, max_iter=5000).fit(X, y).predict_proba(new)
    got = softmax(Logistic().fit(X, y).head().scores(new), axis=1)
    np.testing.assert_allclose(got, wanted, atol=0.06)
