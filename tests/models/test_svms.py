from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from wenbench import UserError
from wenbench.models.estimators import sdca
from wenbench.models.estimators.kernel_svm import KernelSVM
from wenbench.models.estimators.linear_svm import LinearSVM
from wenbench.models.estimators.one_class_svm import OneClassDetectors
from wenbench.models.heads import kernels


def predict(estimator, X):
    return estimator.head().scores(X).argmax(axis=1)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("shape", ["ovo", "ovr", "binary"])
def test_kernel_svms_predict_what_libsvm_does(problem, kernel, class_weight, shape, monkeypatch):
    monkeypatch.setattr(kernels, "_CELLS_AT_ONCE", 5000)
    X, y, new, _ = problem
    y = (y > 0).astype(int) if shape == "binary" else y
    settings = {"kernel": kernel, "C": 2.0, "class_weight": class_weight, "coef0": 1.0}
    reference = OneVsRestClassifier(SVC(**settings)) if shape == "ovr" else SVC(**settings)
    ours = KernelSVM(multiclass="ovr" if shape == "ovr" else "ovo", **settings).fit(X, y)
    np.testing.assert_array_equal(predict(ours, new), reference.fit(X, y).predict(new))


def test_the_approximate_kernel_comes_close_to_the_exact_one(problem):
    X, y, new, truth = problem
    exact = (predict(KernelSVM().fit(X, y), new) == truth).mean()
    approximate = KernelSVM(approximate=100).fit(X, y)
    assert approximate.head().kernel.rows.shape[0] <= 100
    assert (predict(approximate, new) == truth).mean() > exact - 0.08


def test_a_kernel_too_large_for_memory_names_the_approximate_option(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8 * 2**30))
    with pytest.raises(UserError, match=r"74.5 GB(.|\n)*model.approximate"):
        KernelSVM().check_memory(np.arange(100_000) % 10)
    KernelSVM(approximate=2000).check_memory(np.arange(100_000) % 10)


def test_detectors_need_memory_for_only_one_class_at_a_time(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8 * 2**30))
    OneClassDetectors().check_memory(np.arange(100_000) % 10)
    with pytest.raises(UserError, match=r"37\.3 GB"):
        OneClassDetectors().check_memory(np.arange(100_000) % 2)


def test_copies_dont_make_a_detector_turn_away_new_rows():
    seen, new = np.random.default_rng(0).normal(size=(2, 80, 10))
    groups, y = np.arange(80).repeat(4), np.zeros(320, int)

    def accepted(groups):
        detector = OneClassDetectors(kernel="rbf", gamma=1.0).with_groups(groups)
        return predict(detector.fit(seen.repeat(4, axis=0), y), new).mean()

    assert accepted(None) < 0.3 < 0.75 < accepted(groups)


@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
def test_the_linear_svm_agrees_with_liblinear(problem, multiclass):
    X, y, new, _ = problem
    reference = LinearSVC(class_weight="balanced", random_state=0)
    reference = OneVsOneClassifier(reference) if multiclass == "ovo" else reference
    ours = LinearSVM(multiclass=multiclass).fit(X, y)
    assert (predict(ours, new) == reference.fit(X, y).predict(new)).mean() > 0.96


@pytest.mark.parametrize("problem", ["sparse"], indirect=True)
def test_sgd_converges_to_liblinears_weights_on_any_number_of_threads(problem, monkeypatch):
    X, y, _, _ = problem
    weights = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        weights.append(LinearSVM(solver="sgd", epochs=200).fit(X, y).head().weights)
    np.testing.assert_array_equal(*weights)
    exact = LinearSVM(solver="liblinear").fit(X, y).head().weights
    assert np.corrcoef(exact.ravel(), weights[0].ravel())[0, 1] > 0.97


@pytest.mark.parametrize("problem", ["sparse"], indirect=True)
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("binary", [False, True])
def test_sdca_converges_to_liblinears_weights(problem, class_weight, binary, monkeypatch):
    monkeypatch.setattr(sdca, "_BATCH", 50)
    monkeypatch.setattr(sdca, "_TOLERANCE", 0)
    X, y, _, _ = problem
    y = y > 0 if binary else y
    ours = sdca.solve_by_sdca(X, y, 2.0, class_weight, epochs=150, seed=0)
    bias_feature = sdca._BIAS_FEATURE_SQUARED**0.5
    exact = LinearSVC(C=2.0, class_weight=class_weight, intercept_scaling=bias_feature, dual=True)
    exact.fit(X, y)
    np.testing.assert_allclose(ours.weights, exact.coef_.T, atol=2e-3)
    np.testing.assert_allclose(ours.bias, exact.intercept_, atol=2e-3)


@pytest.mark.parametrize("nu", [0.05, 0.3])
def test_a_detector_turns_away_the_share_nu_of_its_class_and_all_that_is_far(nu):
    train, new = np.random.default_rng(0).normal(size=(2, 500, 20))
    detector = OneClassDetectors(nu=nu).fit(train, np.ones(500, int))
    assert predict(detector, new).mean() == pytest.approx(1 - nu, abs=0.05)
    assert not predict(detector, new + 3).any()


def test_a_detector_for_each_class_classifies(problem):
    X, y, new, truth = problem
    accuracy = (predict(OneClassDetectors().fit(X, y), new) == truth).mean()
    assert accuracy > np.bincount(truth).max() / len(truth)
