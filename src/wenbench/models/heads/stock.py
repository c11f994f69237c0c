"""Any other scikit-learn classifier as a head. skops saves it, without pickle."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias
from zipfile import ZIP_DEFLATED

import numpy as np

from wenbench.core.errors import UserError
from wenbench.core.own_code import require_trust
from wenbench.core.storage import State
from wenbench.models.heads.format_1 import plain_head
from wenbench.models.heads.kernels import KernelHead
from wenbench.models.heads.linear import LinearHead, one_per_class, put_on_top
from wenbench.models.heads.neighbours import DistanceHead, NeighbourHead, scores_from_shares
from wenbench.models.heads.trees import TreeHead

# Plain data that scikit-learn's estimators hold, and that skops asks about.
_PLAIN_DATA = {"numpy.dtype", "scipy.sparse._csr.csr_array", "sklearn.tree._tree.Tree"}


@dataclass
class StockHead:
    """With `ask_predict`, the winner is what the estimator's `predict` says, which may apply a
    threshold or a vote that its scores don't show.
    """

    estimator: Any
    classes: np.ndarray
    ask_predict: bool = False

    def scores(self, rows: Any) -> np.ndarray:
        """[row, class], from probabilities, or else a decision function, or else the answers."""
        if not (len(rows) if isinstance(rows, list) else rows.shape[0]):
            return np.empty((0, len(self.classes)))
        estimator, scores = self.estimator, None
        if hasattr(estimator, "predict_proba"):
            scores = scores_from_shares(np.asarray(estimator.predict_proba(rows)))
        elif hasattr(estimator, "decision_function"):
            margins = np.asarray(estimator.decision_function(rows), float)
            scores = one_per_class(margins.reshape(len(margins), -1))
        if scores is not None and not self.ask_predict:
            return scores
        said = np.reshape(estimator.predict(rows), (-1, 1)) == self.classes
        if not said.any(axis=1).all():
            raise UserError(f"{type(estimator).__name__}.predict gave a label that training lacks.")
        if scores is None or scores.shape != said.shape:
            return scores_from_shares(said)
        return put_on_top(scores.astype(float), said.argmax(axis=1))

    def state(self) -> State:
        packed = {"skops": np.frombuffer(to_skops(self.estimator), np.uint8)}
        return packed | {"classes": self.classes.tolist(), "ask_predict": self.ask_predict}

    @classmethod
    def from_state(cls, state: State) -> "Head":
        is_format_1 = "classes" not in state
        return (is_format_1 and plain_head(state["skops"].tobytes())) or cls.from_skops(state)

    @classmethod
    def from_skops(cls, state: State) -> Self:
        import skops.io

        packed = state["skops"].tobytes()
        types = skops.io.get_untrusted_types(data=packed)
        require_trust(set(types) - _PLAIN_DATA)
        estimator = skops.io.loads(packed, trusted=types)
        classes = np.array(state["classes"]) if "classes" in state else estimator.classes_
        return cls(estimator, classes, state.get("ask_predict", False))


Head: TypeAlias = LinearHead | KernelHead | NeighbourHead | DistanceHead | TreeHead | StockHead


def to_skops(estimator: Any) -> bytes:
    """An archive that is known to load again, given trust in the code that it names."""
    import skops.io

    try:
        packed = skops.io.dumps(estimator, compression=ZIP_DEFLATED, compresslevel=1)
        if set(types := skops.io.get_untrusted_types(data=packed)) - _PLAIN_DATA:
            skops.io.loads(packed, trusted=types)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise UserError(
            f"{type(estimator).__name__} can't be saved without pickle ({cause}).\n"
            "Keep only arrays, plain values and importable classes and functions in it, or use "
            "wenbench.compare(), which saves nothing."
        ) from error
    return packed
