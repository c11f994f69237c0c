"""What remains of a fitted estimator: something that scores a matrix and can be saved."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias
from zipfile import ZIP_DEFLATED

import numpy as np

from wenbench.core.errors import UserError
from wenbench.core.storage import State
from wenbench.features.stage import Matrix
from wenbench.models.heads.kernels import KernelHead
from wenbench.models.heads.linear import LinearHead, one_per_class
from wenbench.models.heads.neighbours import NeighbourHead, scores_from_shares

# Plain data that scikit-learn's estimators hold, and that skops asks about.
_TRUSTED = {"numpy.dtype", "scipy.sparse._csr.csr_array", "sklearn.tree._tree.Tree"}


@dataclass
class StockHead:
    """Any other scikit-learn classifier. skops saves it, without pickle."""

    estimator: Any
    classes: np.ndarray

    def scores(self, matrix: Matrix) -> np.ndarray:
        """[row, class], from the estimator's probabilities or else its decision function."""
        if not matrix.shape[0]:
            return np.empty((0, len(self.classes)))
        if hasattr(self.estimator, "predict_proba"):
            return scores_from_shares(self.estimator.predict_proba(matrix))
        return one_per_class(self.estimator.decision_function(matrix).reshape(matrix.shape[0], -1))

    def state(self) -> State:
        import skops.io

        packed = skops.io.dumps(self.estimator, compression=ZIP_DEFLATED, compresslevel=1)
        if unknown := set(skops.io.get_untrusted_types(data=packed)) - _TRUSTED:
            raise UserError(
                f"This estimator holds {', '.join(sorted(unknown))}, which could not be loaded "
                "safely. If that is plain data, add it to _TRUSTED in wenbench/models/heads.py."
            )
        return {"skops": np.frombuffer(packed, np.uint8)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        import skops.io

        estimator = skops.io.loads(state["skops"].tobytes(), trusted=list(_TRUSTED))
        return cls(estimator, estimator.classes_)


Head: TypeAlias = LinearHead | KernelHead | NeighbourHead | StockHead
