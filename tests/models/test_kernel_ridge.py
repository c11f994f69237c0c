import numpy as np
import pytest
from sklearn import kernel_ridge
from sklearn.datasets import make_blobs
from sklearn.utils.class_weight import compute_sample_weight

from wenbench.models.estimators.kernel_ridge import KernelRidge


@pytest.mark.parametrize(("landmarks", "tolerance"), [(None, 1e-4), (500, 1e-4), (150, 0.03)])
def test_it_agrees_with_scikit_learn(landmarks, tolerance):
    X, y = make_blobs([150, 60, 30], center_box=(-2, 2), random_state=0)
    weights = compute_sample_weight("balanced", y)
    reference = kernel_ridge.KernelRidge(alpha=0.5, kernel="rbf", gamma=0.2)
    expected = reference.fit(X, np.eye(3)[y] - 1 / 3, weights).predict(X) + 1 / 3
    ours = KernelRidge(alpha=0.5, gamma=0.2, class_weight="balanced", approximate=landmarks)
    np.testing.assert_allclose(ours.fit(X, y).head().scores(X), expected, atol=tolerance)
