"""A vote among the training rows that are nearest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from wenbench.core.parallel import thread_count
from wenbench.core.storage import State
from wenbench.features.stage import Matrix
from wenbench.models.heads.kernels import Kernel, KernelSettings

# Keeps a class with no vote at all from being infinitely unlikely.
_LEAST_SHARE = 1e-2
# Below what single precision can tell, so that a copy of the text outvotes all else.
_LEAST_DISTANCE = 1e-9
_GROUP = 16


def scores_from_shares(shares: np.ndarray) -> np.ndarray:
    return np.log(shares + _LEAST_SHARE)


@dataclass
class NeighbourHead:
    """By cosine."""

    rows: Matrix  # of length 1
    targets: np.ndarray
    count: int
    by_distance: bool

    def scores(self, matrix: Matrix) -> np.ndarray:
        from sklearn.preprocessing import normalize

        return self._cosines.reduce(normalize(matrix) if matrix.shape[0] else matrix, self._vote)

    def state(self) -> State:
        return {key: getattr(self, key) for key in ("rows", "targets", "count", "by_distance")}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)

    @cached_property
    def _cosines(self) -> Kernel:
        return Kernel(self.rows, KernelSettings(kernel="linear", gamma=1.0), np.float32)

    def _vote(self, cosines: np.ndarray) -> np.ndarray:
        nearest = highest(cosines, self.count)
        distances = np.maximum(1 - np.take_along_axis(cosines, nearest, 1), _LEAST_DISTANCE)
        votes = np.zeros((len(cosines), self.targets.max() + 1))
        voters = np.arange(len(cosines))[:, None], self.targets[nearest]
        np.add.at(votes, voters, 1 / distances if self.by_distance else 1)
        return scores_from_shares(votes / votes.sum(axis=1, keepdims=True))


@dataclass
class DistanceHead:
    """By any other distance. scikit-learn searches, with `settings`, but only the rows are kept."""

    rows: Matrix
    targets: np.ndarray
    settings: dict[str, Any]

    def scores(self, matrix: Matrix) -> np.ndarray:
        if not matrix.shape[0]:
            return np.empty((0, self.targets.max() + 1))
        return scores_from_shares(self._search.predict_proba(matrix))

    def state(self) -> State:
        return {"rows": self.rows, "targets": self.targets, "settings": self.settings}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)

    @cached_property
    def _search(self) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        search = KNeighborsClassifier(**self.settings, n_jobs=thread_count())
        return search.fit(self.rows, self.targets)


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of each row's `count` highest values, in no order.

    They lie in the groups with the highest maxima, and a maximum is far quicker than a partition.
    """
    rows, width = values.shape
    groups = width // _GROUP
    if groups < 4 * count:
        return np.argpartition(values, -count, axis=1)[:, -count:]
    grouped = groups * _GROUP
    best = highest(values[:, :grouped].reshape(rows, _GROUP, groups).max(axis=1), count)
    members = (best[..., None] + np.arange(0, grouped, groups)).reshape(rows, count * _GROUP)
    places = np.hstack([members, np.tile(np.arange(grouped, width), (rows, 1))])
    return np.take_along_axis(places, highest(np.take_along_axis(values, places, 1), count), 1)
