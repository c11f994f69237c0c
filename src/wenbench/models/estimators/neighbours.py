"""Nearest neighbours with the distance that suits the features."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

from wenbench.errors import need_choice, need_whole
from wenbench.features.stage import Matrix
from wenbench.models.heads import StockHead
from wenbench.parallel import thread_count


@dataclass(eq=False, repr=False, kw_only=True)
class Neighbours(BaseEstimator):
    """`metric="auto"` is cosine for terms, by which an empty text is nobody's neighbour."""

    n_neighbors: int | Literal["auto"] = "auto"
    weights: str = "distance"
    metric: str = "auto"

    def check(self) -> None:
        need_whole("model.n_neighbors", self.n_neighbors, 1, "auto")
        need_choice("model.weights", self.weights, "distance", "uniform")
        need_choice("model.metric", self.metric, "auto", "cosine", "euclidean", "manhattan")

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        count = round(len(y) ** 0.3) if self.n_neighbors == "auto" else self.n_neighbors
        suited = "cosine" if sparse.issparse(X) else "euclidean"
        self.search_ = KNeighborsClassifier(
            min(count, len(y)),
            weights=self.weights,
            metric=suited if self.metric == "auto" else self.metric,
            algorithm="brute",
            n_jobs=thread_count(),
        ).fit(X, y)
        self.classes_ = self.search_.classes_
        return self

    def head(self) -> StockHead:
        return StockHead(self.search_)
