import numpy as np
import pytest
from scipy.special import softmax

from wenbench.evaluation.calibration import calibration_error, fit_temperature, probabilities


@pytest.mark.parametrize("scale", [0.01, 1, 300])
def test_finds_the_temperature_that_made_the_labels(scale):
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 6))
    targets = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    temperature = fit_temperature(logits * scale, targets)
    assert temperature == pytest.approx(scale, rel=0.05)
    fitted = probabilities(logits * scale, temperature)
    np.testing.assert_allclose(fitted, softmax(logits * scale / temperature, axis=1))
    assert calibration_error(fitted.max(axis=1), fitted.argmax(axis=1) == targets) < 0.03


def test_a_few_right_answers_do_not_make_a_model_certain():
    scores = np.tile([1.0, -1.0], (8, 1))
    temperature = fit_temperature(scores, np.zeros(8, int))
    assert probabilities(scores, temperature)[0, 0] == pytest.approx(0.9, abs=1e-3)


def test_scores_that_say_nothing_give_even_odds():
    scores = np.tile([1.0, -1.0], (8, 1))
    temperature = fit_temperature(scores, np.ones(8, int))
    assert probabilities(scores, temperature)[0, 0] == pytest.approx(0.5, abs=1e-3)
    assert fit_temperature(np.zeros((3, 2)), np.array([0, 1, -1])) == 1


def test_calibration_error_by_hand():
    confidence, correct = np.array([1.0, 1.0, 0.5, 0.5]), np.array([True, False, True, False])
    assert calibration_error(confidence, correct) == pytest.approx(0.25)
