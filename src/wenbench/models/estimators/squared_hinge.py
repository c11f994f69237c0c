"""A linear SVM on wide, dense rows, solved for all the classes at once."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.utils.class_weight import compute_class_weight

from wenbench.models.heads.linear import LinearHead

# As scikit-learn's logistic regression, on the same scale: the largest slope of the mean loss.
_STOPPING = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxiter": 1000}
# A longer memory of past steps costs more time than it saves.
_STEPS_REMEMBERED = 3


def solve_by_lbfgs(X: np.ndarray, y: np.ndarray, C: float, class_weight: str | None) -> LinearHead:
    """Minimise liblinear's objective by L-BFGS (Liu and Nocedal 1989), which needs only two matrix
    products a step. `X` is [row, feature].
    """
    classes, targets = np.unique(y, return_inverse=True)
    own_weights = compute_class_weight(class_weight, classes=classes, y=y)[targets, None]
    # As in liblinear, "the rest" is weighted only where it is a single class.
    if len(classes) == 2:
        sides, costs = targets[:, None] == 1, C * own_weights
    else:
        sides = y[:, None] == classes
        costs = C * np.where(sides, own_weights, 1)
    rows = np.hstack([X, np.ones((len(X), 1))], dtype=np.float32)
    signs = np.where(sides, 1.0, -1.0)
    scale = C * len(y)

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(rows.shape[1], -1)
        shortfalls = np.maximum(1 - signs * (rows @ weights.astype(np.float32)), 0)
        pulls = costs * shortfalls
        slope = weights - 2 * (rows.T @ (signs * pulls).astype(np.float32))
        return (flat @ flat / 2 + np.vdot(pulls, shortfalls)) / scale, slope.ravel() / scale

    start = np.zeros(rows.shape[1] * sides.shape[1])
    options: Any = _STOPPING | {"maxcor": _STEPS_REMEMBERED}
    found = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=options).x
    weights = found.reshape(rows.shape[1], -1)
    return LinearHead(weights[:-1].astype(np.float32), weights[-1])
