"""Counting and weighting together, as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wenbench.core.errors import UserError
from wenbench.data.cells.cleaning import cell_text, clean_texts
from wenbench.data.containers import as_column
from wenbench.features.terms import Terms


class TextVectorizer(Terms, TransformerMixin, BaseEstimator):
    """Texts to a sparse matrix of word and character n-grams, by default TF-IDF."""

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sparse.csr_array:
        if y is None and (self.relevance or self.select):
            raise UserError("`relevance` and `select` need the labels. Pass y to fit.")
        counter, weighter = self.stages()
        weighter.check()
        counts = counter.fit_transform(_cleaned(X))
        targets = np.unique(np.zeros(counts.shape[0]) if y is None else y, return_inverse=True)[1]
        self.counter_, self.weighter_ = counter, weighter
        return weighter.fit_transform(counts, targets, in_place=True)

    def transform(self, X: Iterable[str]) -> sparse.csr_array:
        check_is_fitted(self)
        return self.weighter_.transform(self.counter_.transform(_cleaned(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Words, then character n-grams. A term can stand among both."""
        check_is_fitted(self)
        return np.array(self.counter_.names(self.weighter_.sources), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _cleaned(texts: Iterable[str]) -> list[str]:
    return clean_texts(map(cell_text, as_column(texts, "texts")))
