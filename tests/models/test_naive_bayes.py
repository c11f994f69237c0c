import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import check_estimator

from wenbench.models.estimators.naive_bayes import NaiveBayes, WeightedNaiveBayes


def counts(seed):
    random = np.random.default_rng(seed)
    y = np.arange(30) % 3
    X = random.poisson(random.gamma(1, 0.7, (3, 12))[y])
    X[0], X[1] = X[0] + 1, 0
    return X, np.array(["甲", "乙", "丙"])[y]


@given(st.integers(0, 1000), st.sampled_from([1e-4, 0.1, 2]), st.booleans())
def test_plain_naive_bayes_is_scikit_learns(seed, alpha, fit_prior):
    X, y = (part[:-2] for part in counts(seed))
    wanted = MultinomialNB(alpha=alpha, fit_prior=fit_prior).fit(X, y).predict_proba(X)
    ours = NaiveBayes(fit_prior=fit_prior).fit(X, y).refitted({"alpha": alpha}, X, y)
    np.testing.assert_allclose(ours.predict_proba(X), wanted, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_weighted_naive_bayes_follows_its_formula(seed):
    X, y = counts(seed)
    share = np.array([mutual_info_score(p, y) / mutual_info_score(p, p) for p in X.T > 0])
    tfidf = TfidfTransformer(sublinear_tf=True, norm=None).fit_transform(X).toarray()
    weighted = normalize(tfidf * share**1.5)
    wanted = MultinomialNB(alpha=0.05).fit(weighted, y).predict_proba(weighted)
    ours = WeightedNaiveBayes(alpha=0.05, relevance=1.5).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), wanted, atol=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [NaiveBayes(), WeightedNaiveBayes()], ids=repr)
def test_scikit_learn_accepts_it_as_an_estimator(estimator):
    outcomes = check_estimator(estimator, on_fail=None)
    assert len(outcomes) > 30
    assert [(o["check_name"], o["exception"]) for o in outcomes if o["status"] == "failed"] == []
