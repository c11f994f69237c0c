"""Multinomial naive Bayes, plain and with terms weighted by TF-IDF and mutual information."""

import copy
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from wenbench.core.errors import need_positive
from wenbench.features.counting.term_scores import class_totals
from wenbench.features.counting.weights import TermWeighter, check_relevance
from wenbench.models.estimators.base import Estimator, has_many_weights, stacked_sparsely
from wenbench.models.heads.linear import LinearHead, SparseLinearHead


class NaiveBayes(ClassifierMixin, BaseEstimator, Estimator):
    """Takes term counts. `alpha` is added to each term's total in each class."""

    needs_counts = True
    head_: LinearHead

    def __init__(self, alpha: float = 1.0, fit_prior: bool = True) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior

    def check(self) -> None:
        need_positive("model.alpha", self.alpha)

    def fit(self, X: Any, y: Any) -> Self:
        self.check()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32)
        check_non_negative(X, "naive Bayes")
        check_classification_targets(y)
        self.classes_, targets, sizes = np.unique(y, return_inverse=True, return_counts=True)
        counts = sparse.csr_array(X)
        self.weighter_ = self._fit_weighter(counts, targets)
        weigh = self.weighter_.transform if self.weighter_ else None
        totals = (each.astype(np.float32) for each in class_totals(counts, targets, weigh=weigh))
        self.feature_count_: Any = (
            stacked_sparsely(totals) if has_many_weights(X, y) else np.array(list(totals))
        )
        prior = sizes if self.fit_prior else np.ones(len(sizes))
        self.class_log_prior_ = np.log(prior / prior.sum())
        return self._smooth()

    def refitted(self, settings: dict[str, Any], X: Any, y: Any) -> Self:
        """Another `alpha` needs no counting again."""
        if set(settings) == {"alpha"} and "feature_count_" in vars(self):
            return copy.copy(self).set_params(**settings)._smooth()
        return super().refitted(settings, X, y)

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False)
        return log_softmax(self.head_.scores(sparse.csr_array(X)), axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on the checks' Gaussian blobs, which are no counts
        return tags

    def _fit_weighter(self, counts: sparse.csr_array, targets: np.ndarray) -> TermWeighter | None:
        return None

    def _smooth(self) -> Self:
        # A term that no training text has must not favour the classes with few words.
        seen = self.feature_count_.sum(axis=0) > 0
        totals = self.feature_count_.sum(axis=1, dtype=float) + self.alpha * max(seen.sum(), 1)
        if isinstance(self.feature_count_, sparse.csr_array):
            # log((count + alpha) / total) is log(1 + count / alpha) + log(alpha / total).
            cells = self.feature_count_.T.tocsr()
            np.log1p(cells.data / self.alpha, out=cells.data)
            floor = np.log(self.alpha / totals)
            self.head_ = SparseLinearHead(cells, self.class_log_prior_, self.weighter_, floor)
            return self
        # Column-major, which is how the head reads it.
        log_prob = np.add(self.feature_count_, np.float32(self.alpha), order="F")
        np.log(log_prob, out=log_prob)
        log_prob -= np.log(totals).astype(np.float32)[:, None]
        log_prob[:, ~seen] = 0
        self.feature_log_prob_ = log_prob
        self.head_ = LinearHead(log_prob.T, self.class_log_prior_, self.weighter_)
        return self


class WeightedNaiveBayes(NaiveBayes):
    """Takes term counts, and weights them by TF-IDF times each term's relevance to the class.

    Relevance is the mutual information between a term's presence and the class, as a share of the
    presence's entropy, to the power `relevance`. docs/models.md has the formulas.
    """

    def __init__(self, alpha: float = 0.01, fit_prior: bool = True, relevance: float = 1.5) -> None:
        super().__init__(alpha, fit_prior)
        self.relevance = relevance

    def check(self) -> None:
        super().check()
        check_relevance("model.relevance", self.relevance)

    def _fit_weighter(self, counts: sparse.csr_array, targets: np.ndarray) -> TermWeighter:
        return TermWeighter(relevance=self.relevance).fit(counts, targets)
