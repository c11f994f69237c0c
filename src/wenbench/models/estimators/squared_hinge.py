"""The linear SVM's loss, and its solver for wide, dense rows."""

from typing import Any

import numpy as np

from wenbench.models.heads.linear import LinearHead

# As scikit-learn's logistic regression, on the same scale: the largest slope of the mean loss.
_STOPPING = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxiter": 1000}
# A longer memory of past steps costs more time than it saves.
_STEPS_REMEMBERED = 3


def class_weights(y: np.ndarray, class_weight: str | None) -> np.ndarray:
    """[class]: what each of its rows counts for."""
    sizes = np.unique(y, return_counts=True)[1]
    return len(y) / (len(sizes) * sizes) if class_weight else np.ones(len(sizes))


def signs_and_costs(
    y: np.ndarray, C: float, class_weight: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """[row, class]: the side that each row belongs on, and the factor on its loss. Two classes
    share one column.
    """
    classes, targets = np.unique(y, return_inverse=True)
    own_weights = class_weights(y, class_weight)[targets, None]
    # As in liblinear, "the rest" is weighted only where it is a single class.
    if len(classes) == 2:
        return np.where(targets[:, None] == 1, 1.0, -1.0), C * own_weights
    sides = y[:, None] == classes
    return np.where(sides, 1.0, -1.0), C * np.where(sides, own_weights, 1)


def solve_by_lbfgs(X: np.ndarray, y: np.ndarray, C: float, class_weight: str | None) -> LinearHead:
    """Minimise liblinear's objective by L-BFGS (Liu and Nocedal 1989), which needs only two matrix
    products a step. `X` is [row, feature].
    """
    from scipy.optimize import minimize

    signs, costs = signs_and_costs(y, C, class_weight)
    rows = np.hstack([X, np.ones((len(X), 1))], dtype=np.float32)
    scale = C * len(y)

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(rows.shape[1], -1)
        shortfalls = np.maximum(1 - signs * (rows @ weights.astype(np.float32)), 0)
        pulls = costs * shortfalls
        slope = weights - 2 * (rows.T @ (signs * pulls).astype(np.float32))
        return (flat @ flat / 2 + np.vdot(pulls, shortfalls)) / scale, slope.ravel() / scale

    start = np.zeros(rows.shape[1] * signs.shape[1])
    options: Any = _STOPPING | {"maxcor": _STEPS_REMEMBERED}
    found = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=options).x
    weights = found.reshape(rows.shape[1], -1)
    return LinearHead(weights[:-1].astype(np.float32), weights[-1])
