"""Fitted decision trees as plain arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from wenbench.core.parallel import map_threads
from wenbench.core.storage import State
from wenbench.features.stage import Matrix
from wenbench.models.heads.neighbours import scores_from_shares

# scikit-learn's classes that answer with the mean of their trees' leaves.
TREE_CLASSES = (
    "DecisionTreeClassifier",
    "ExtraTreeClassifier",
    "RandomForestClassifier",
    "ExtraTreesClassifier",
)
_FIELDS = {"left_child": np.int32, "right_child": np.int32, "feature": np.int32, "threshold": float}
_LEAF = -1


@dataclass(eq=False)
class Tree:
    """A row goes left where its feature is at most the threshold."""

    nodes: dict[str, np.ndarray]  # an array for each of _FIELDS
    shares: sparse.csr_array  # [node, class], empty but for the leaves

    def __post_init__(self) -> None:
        # The compiled walk checks no bounds, and these arrays may come from a file.
        inner = np.flatnonzero(self.nodes["left_child"] != _LEAF)
        left, right, feature, _ = (self.nodes[name][inner] for name in _FIELDS)
        children = np.array([left, right])
        count = len(self.nodes["left_child"])
        if not (count and np.all((inner < children) & (children < count) & (feature >= 0))):
            raise ValueError("nodes that form no tree")
        self.width = int(feature.max(initial=0)) + 1

    @classmethod
    def of(cls, nodes: Mapping[str, np.ndarray] | np.ndarray, values: np.ndarray) -> Self:
        """From scikit-learn's arrays. `values` is [node, 1, class]."""
        plain = {name: nodes[name].astype(kind) for name, kind in _FIELDS.items()}
        return cls(plain, sparse.csr_array(values[:, 0] * (plain["left_child"] == _LEAF)[:, None]))

    @cached_property
    def leaves(self) -> Callable[[Matrix], np.ndarray]:
        """From float32 [row, feature] to each row's leaf.

        scikit-learn's compiled walk is many times faster than ours, but is not public, so a
        model doesn't depend on it.
        """
        try:
            from sklearn.tree import _tree

            count = len(self.nodes["left_child"])
            records = np.zeros(count, _tree.NODE_DTYPE)
            for name, values in self.nodes.items():
                records[name] = values
            compiled = _tree.Tree(self.width, np.ones(1, np.intp), 1)
            arrays = {"nodes": records, "values": np.zeros((count, 1, 1))}
            compiled.__setstate__({"max_depth": count, "node_count": count, **arrays})
            return compiled.apply
        except (ImportError, AttributeError, KeyError, TypeError, ValueError):
            return self._walk

    def _walk(self, matrix: Matrix) -> np.ndarray:
        left, right, feature, threshold = map(self.nodes.__getitem__, _FIELDS)
        rows, at = np.arange(matrix.shape[0]), np.zeros(matrix.shape[0], np.intp)
        while len(rows := rows[left[at[rows]] != _LEAF]):
            here = at[rows]
            goes_left = matrix[rows, feature[here]] <= threshold[here]
            at[rows] = np.where(goes_left, left[here], right[here])
        return at


@dataclass(eq=False)
class TreeHead:
    """One tree, or a forest."""

    trees: list[Tree]

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """From one of TREE_CLASSES, fitted."""
        members = getattr(estimator, "estimators_", [estimator])
        states = (member.tree_.__getstate__() for member in members)
        return cls([Tree.of(state["nodes"], state["values"]) for state in states])

    def scores(self, matrix: Matrix) -> np.ndarray:
        """[row, class], from [row, feature]."""
        if any(tree.width > matrix.shape[1] for tree in self.trees):
            raise ValueError("a tree reads more features than there are")
        single = matrix.astype(np.float32, copy=False)
        total = np.zeros((matrix.shape[0], self.trees[0].shares.shape[1]))
        for shares in map_threads(lambda tree: tree.shares[tree.leaves(single)], self.trees):
            total += shares.toarray()
        return scores_from_shares(total / len(self.trees))

    def state(self) -> State:
        return {"trees": [{"nodes": tree.nodes, "shares": tree.shares} for tree in self.trees]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls([Tree(**tree) for tree in state["trees"]])
