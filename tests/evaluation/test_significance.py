import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from wenbench.evaluation.answers import Answers, HeldOut
from wenbench.evaluation.significance import compare, holm

SIMULATION = runpy.run_path(Path(__file__).parents[2] / "scripts/benchmark/false_differences.py")
Simulated, Trained, rates = (SIMULATION[name] for name in ("Simulated", "Trained", "rates"))


def judge(*models, groups=None, folds=None, test_to_train=0.25, finalists=()):
    """Each model is whether it was right on each row, for one seed or for several."""
    rows = np.shape(models[0])[-1]
    groups = np.arange(rows) if groups is None else groups
    folds = np.zeros(rows, int) if folds is None else folds
    held_out = HeldOut(np.ones(rows, int), groups, folds, 2, test_to_train)
    records = [[Answers(held_out, np.atleast_2d(m).astype(int), "accuracy")] for m in models]
    return compare(records, finalists)


def right(rng, accuracy, *shape):
    return rng.random(shape) < accuracy


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=60))
def test_one_test_set_gets_mcnemars_exact_test_and_wilsons_interval(rows):
    a, b = np.array(rows).T
    result = judge(a, b)
    table = [[sum(a & b), sum(a & ~b)], [sum(~a & b), sum(~a & ~b)]]
    assert result.p_values[0, 1] == pytest.approx(mcnemar(table, exact=True).pvalue)
    wilson = proportion_confint(a.sum(), len(a), method="wilson")
    assert result.intervals[0] == pytest.approx(wilson, abs=1e-9)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_agrees_with_statsmodels(p_values):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gc.collect", lambda: None)  # statsmodels collects garbage on every call
        assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_correction_is_over_all_pairs():
    rng = np.random.default_rng(0)
    models = [right(rng, accuracy, 500) for accuracy in (0.9, 0.85, 0.85, 0.85, 0.7)]
    alone = judge(models[0], models[4]).p_values[0, 1]
    assert judge(*models).p_values[0, 4] / alone == pytest.approx(10)
    assert judge(*models, finalists=[4, 0]).p_values[0, 4] == alone


def test_identical_seeds_and_copied_texts_are_no_more_evidence():
    rng = np.random.default_rng(0)
    a, b = right(rng, 0.85, 300), right(rng, 0.8, 300)
    once = judge(a, b)
    seeds = judge([a] * 5, [b] * 5)
    copies = judge(a.repeat(4), b.repeat(4), groups=np.arange(300).repeat(4))
    for again in (seeds, copies):
        np.testing.assert_allclose(again.p_values, once.p_values)
        np.testing.assert_allclose(again.intervals, once.intervals)


def test_a_lead_that_rests_on_one_lucky_seed_is_not_real():
    rng = np.random.default_rng(0)
    steady = right(rng, 0.85, 20_000)
    lucky = [right(rng, accuracy, 20_000) for accuracy in (0.84, 0.85, 0.92)]
    reliable = right(rng, 0.87, 3, 20_000)
    assert judge(steady, lucky).p_values[0, 1] > 0.2
    assert judge(steady, reliable).p_values[0, 1] < 0.01


def test_a_wild_model_does_not_blur_the_others():
    rng = np.random.default_rng(0)
    base = right(rng, 0.9, 10_000)
    good, worse = (base ^ right(rng, flips, 3, 10_000) for flips in (0.01, 0.03))
    wild = [right(rng, accuracy, 10_000) for accuracy in (0.9, 0.9, 0.1)]
    assert judge(good, worse, wild).p_values[0, 1] < 0.001


def test_folds_get_nadeau_and_bengios_statistic():
    rng = np.random.default_rng(0)
    folds = np.arange(10).repeat(20_000)
    a = right(rng, rng.uniform(0.7, 0.95, 10)[folds], len(folds))
    b = right(rng, 0.78, len(folds))
    by_fold = (a.astype(int) - b).reshape(10, -1).mean(axis=1)
    corrected = stats.ttest_1samp(by_fold, 0).statistic / np.sqrt(1 + 10 / 9)
    p_value = judge(a, b, folds=folds, test_to_train=1 / 9).p_values[0, 1]
    assert p_value == pytest.approx(2 * stats.t.sf(abs(corrected), 9), rel=0.01)


def test_folds_that_agree_by_chance_prove_nothing():
    a, b = np.ones((2, 5, 20), bool)
    b[:, 0] = False
    assert judge(a.ravel(), b.ravel(), folds=np.arange(5).repeat(20)).p_values[0, 1] > 0.05


def test_macro_f1_agrees_with_a_permutation_test_and_a_bootstrap():
    rng = np.random.default_rng(1)
    true = rng.choice(4, 400, p=[0.6, 0.25, 0.1, 0.05])
    a, b = (np.where(right(rng, p, 400), true, rng.integers(0, 4, 400)) for p in (0.8, 0.66))
    held_out = HeldOut(true, np.arange(400), np.zeros(400, int), 4, 0.1)
    result = compare([[Answers(held_out, each[None], "macro_f1")] for each in (a, b)])
    assert result.scores[0] == pytest.approx(f1_score(true, a, average="macro"))

    def macro_f1(true, predicted, axis=-1):
        is_class, called = (
            np.stack([each == c for c in range(4)], -2) for each in (true, predicted)
        )
        return (2 * (is_class & called).sum(-1) / (is_class.sum(-1) + called.sum(-1))).mean(-1)

    swapped = stats.permutation_test(
        (a, b),
        lambda a, b, axis: macro_f1(true, a) - macro_f1(true, b),
        permutation_type="samples",
        n_resamples=3000,
        random_state=0,
    )
    assert 0.01 < swapped.pvalue < 0.3
    # The sign test allows for a few rows carrying most of the lead, so it errs on the safe side.
    assert swapped.pvalue <= result.p_values[0, 1] <= 1.6 * swapped.pvalue
    resampled = stats.bootstrap(
        (true, a), macro_f1, paired=True, n_resamples=2000, method="percentile", random_state=0
    )
    assert result.intervals[0] == pytest.approx(resampled.confidence_interval, abs=0.012)


def test_two_rows_of_a_tiny_class_do_not_decide_macro_f1():
    true = np.array([0] * 500 + [1] * 500 + [2] * 2)
    held_out = HeldOut(true, np.arange(1002), np.zeros(1002, int), 3, 0.1)
    result = compare([[Answers(held_out, each[None], "macro_f1")] for each in (true, true % 2)])
    assert result.scores[0] - result.scores[1] > 0.3
    assert result.p_values[0, 1] > 0.2


@pytest.mark.parametrize(
    "design",
    [
        Simulated(models=15, rows=1000),
        Simulated(models=6, rows=1000, copies=9),
        Simulated(models=8, random_models=5, seeds=3, seed_points=3, rows=1000),
        Trained(models=4, rows=100, columns=5, gap=0.3),
    ],
)
def test_the_winner_among_equal_models_is_rarely_called_better(design):
    assert rates(design, trials=200)["any pair"] <= 0.06


def test_folds_that_agree_by_chance_among_unsteady_models_prove_little():
    design = Simulated(models=15, random_models=15, seed_points=6, rows=1000, folds=5)
    assert rates(design, trials=200)["any pair"] <= 0.02


def test_a_real_lead_is_found():
    design = Simulated(models=6, random_models=3, seeds=3, seed_points=0.2, lead=1.5)
    assert rates(design, trials=40)["first wins"] >= 0.85
