"""Nearest neighbours with the distance that suits the features."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from wenbench.core.errors import need_choice, need_whole
from wenbench.features.stage import Matrix
from wenbench.models.estimators.base import Estimator
from wenbench.models.heads.neighbours import DistanceHead, NeighbourHead


@dataclass(eq=False, repr=False, kw_only=True)
class Neighbours(Estimator):
    """`metric="auto"` is cosine for terms, by which an empty text is nobody's neighbour."""

    n_neighbors: int | Literal["auto"] = "auto"
    weights: str = "distance"
    metric: str = "auto"

    def check(self) -> None:
        need_whole("model.n_neighbors", self.n_neighbors, 1, "auto")
        need_choice("model.weights", self.weights, "distance", "uniform")
        need_choice("model.metric", self.metric, "auto", "cosine", "euclidean", "manhattan")

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.classes_, targets = np.unique(y, return_inverse=True)
        wanted = round(len(y) ** 0.3) if self.n_neighbors == "auto" else self.n_neighbors
        count, by_distance = min(wanted, len(y)), self.weights == "distance"
        suited = "cosine" if sparse.issparse(X) else "euclidean"
        metric = suited if self.metric == "auto" else self.metric
        if metric == "cosine":
            self.head_ = NeighbourHead(normalize(X), targets, count, by_distance)
        else:
            settings = {"n_neighbors": count, "weights": self.weights, "metric": metric}
            self.head_ = DistanceHead(X, targets, settings | {"algorithm": "brute"})
        return self
