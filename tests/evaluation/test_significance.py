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
from wenbench.evaluation.significance import Record, compare, holm
from wenbench.evaluation.variance import SeedSpread, moderated


def held(rows, groups=None, folds=None, true=None, **more):
    groups = np.arange(rows) if groups is None else groups
    folds = np.zeros(rows, int) if folds is None else folds
    true = np.ones(rows, int) if true is None else true
    return HeldOut(true, groups, folds, max(true.max() + 1, 2), 1 / 9, **more)


def record(held_outs, repeats, metric="accuracy"):
    """Each repeat is the model's answers, for one seed or for several. 1 is right by default."""
    answers = (
        Answers(held_out, np.atleast_2d(each).astype(int), metric)
        for held_out, each in zip(held_outs, repeats, strict=False)
    )
    return Record(dict(enumerate(answers)))


def judge(*models, metric="accuracy", **design):
    held_out = held(np.shape(models[0])[-1], **design)
    return compare([record([held_out], [model], metric) for model in models])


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
    alone, among = judge(models[0], models[4]), judge(*models)
    assert among.raw_p_values[0, 4] == alone.p_values[0, 1]
    assert among.p_values[0, 4] / alone.p_values[0, 1] == pytest.approx(10)


def test_identical_seeds_and_copied_texts_are_no_more_evidence():
    rng = np.random.default_rng(0)
    a, b = right(rng, 0.85, 300), right(rng, 0.8, 300)
    once = judge(a, b)
    seeds = judge([a] * 5, [b] * 5)
    copies = judge(a.repeat(4), b.repeat(4), groups=np.arange(300).repeat(4))
    for again in (seeds, copies):
        np.testing.assert_allclose(again.p_values, once.p_values)
        np.testing.assert_allclose(again.intervals, once.intervals)


def test_seeds_get_clarks_min_f():
    rng = np.random.default_rng(0)
    steady = right(rng, 0.85, 20_000)
    lucky = np.array([right(rng, accuracy, 20_000) for accuracy in (0.84, 0.86, 0.92)])
    by_seeds = stats.ttest_1samp(lucky.mean(axis=1), steady.mean()).statistic ** 2
    by_rows = stats.ttest_rel(lucky.mean(axis=0), steady.astype(float)).statistic ** 2
    min_f = by_seeds * by_rows / (by_seeds + by_rows)
    freedom = (by_seeds + by_rows) ** 2 / (by_seeds**2 / 19_999 + by_rows**2 / 2)
    expected = stats.f.sf(min_f, 1, freedom)
    assert judge(steady, lucky).p_values[0, 1] == pytest.approx(expected, rel=1e-3)
    assert expected > 0.2 > 0.01 > judge(steady, right(rng, 0.87, 3, 20_000)).p_values[0, 1]


def test_moderation_recovers_the_prior_that_variances_were_drawn_from():
    rng = np.random.default_rng(0)
    observed = 50 * 8 / rng.chisquare(8, 5000) * rng.chisquare(4, 5000) / 4
    variances = moderated([SeedSpread(each, 1e-3, 4) for each in observed])
    lowest, highest = variances[observed.argmin()], variances[observed.argmax()]
    assert lowest.freedom == pytest.approx(4 + 8, rel=0.15)
    assert lowest.value == pytest.approx(50 * 8 / 12, rel=0.1)
    assert highest.value == pytest.approx(observed.max())


def test_a_wild_model_does_not_blur_the_others():
    rng = np.random.default_rng(0)
    base = right(rng, 0.9, 10_000)
    good, worse = (base ^ right(rng, flips, 3, 10_000) for flips in (0.01, 0.03))
    wild = [right(rng, accuracy, 10_000) for accuracy in (0.9, 0.9, 0.1)]
    assert judge(good, worse, wild).p_values[0, 1] < 0.01


def test_draws_of_the_training_set_are_paired_and_one_draw_proves_less():
    rng = np.random.default_rng(0)
    hardness = rng.random(5000)
    draws = [held(5000, drawn=True)] * 3
    a, b = ([hardness < luck - gap for luck in (0.6, 0.7, 0.8)] for gap in (0, 0.02))
    assert compare([record(draws, a), record(draws, b)]).p_values[0, 1] < 0.001
    assert judge(a, b).p_values[0, 1] > 0.5
    assert judge(a[0], b[0], drawn=True).p_values[0, 1] > judge(a[0], b[0]).p_values[0, 1]


@pytest.mark.parametrize("repeats", [1, 3])
def test_folds_get_nadeau_and_bengios_test_and_hsus_bound(repeats):
    rng = np.random.default_rng(0)
    folds = np.arange(10).repeat(200)
    a, b, c = (right(rng, accuracy, repeats, 2000) for accuracy in (0.82, 0.8, 0.5))
    result = compare([record([held(2000, folds=folds)] * repeats, each) for each in (a, b, c)])
    by_fold = (a.astype(int) - b).reshape(-1, 200).mean(axis=1)
    parts, gap = len(by_fold), by_fold.mean()
    error = np.sqrt((1 / parts + 1 / 9) * by_fold.var(ddof=1))
    assert result.raw_p_values[0, 1] == pytest.approx(2 * stats.t.sf(gap / error, parts - 1))
    reach = stats.t.ppf(1 - 0.05 / 2, parts - 1) * error
    assert result.behind_at_most[:2] == pytest.approx([reach - gap, reach + gap])


@pytest.mark.parametrize("repeats", [1, 3])
def test_folds_that_agree_by_chance_prove_nothing(repeats):
    a, b = np.ones((2, 10, 50), bool)
    a[:, :4], b[:, 4:9] = False, False
    held_outs = [held(500, folds=np.arange(10).repeat(50))] * repeats
    result = compare([record(held_outs, [each.ravel()] * repeats) for each in (a, b)])
    assert result.p_values[0, 1] == pytest.approx(stats.binomtest(50, 90).pvalue)
    assert result.behind_at_most[0] > 0.01


def test_identical_answers_on_few_rows_leave_room():
    a = right(np.random.default_rng(0), 0.8, 100)
    assert (judge(a, a).behind_at_most > 0.02).all()


def test_a_lucky_repeat_that_the_other_model_lacks_is_no_evidence():
    hardness = np.random.default_rng(0).random(5000)
    held_outs = [held(5000, folds=np.arange(5000) % 10)] * 2
    models = [hardness < 0.8, hardness < 0.9], [hardness < 0.8]
    result = compare([record(held_outs, each) for each in models])
    assert result.scores[0] - result.scores[1] > 0.04
    assert result.p_values[0, 1] > 0.3


def test_macro_f1_agrees_with_a_permutation_test_and_a_bootstrap():
    rng = np.random.default_rng(1)
    true = rng.choice(4, 400, p=[0.6, 0.25, 0.1, 0.05])
    a, b = (np.where(right(rng, p, 400), true, rng.integers(0, 4, 400)) for p in (0.8, 0.66))
    result = judge(a, b, true=true, metric="macro_f1")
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
    # The exact test allows for a few rows carrying most of the lead, so it errs on the safe side.
    assert swapped.pvalue <= result.p_values[0, 1] <= 1.6 * swapped.pvalue
    resampled = stats.bootstrap(
        (true, a), macro_f1, paired=True, n_resamples=2000, method="percentile", random_state=0
    )
    assert result.intervals[0] == pytest.approx(resampled.confidence_interval, abs=0.012)


def test_with_folds_the_tested_difference_is_that_of_pooled_macro_f1():
    rng = np.random.default_rng(2)
    true = rng.choice(5, 300, p=[0.6, 0.25, 0.1, 0.03, 0.02])
    a, b = (np.where(right(rng, p, 300), true, 0) for p in (0.8, 0.6))
    result = judge(a, b, true=true, folds=np.arange(300) % 10, metric="macro_f1")
    pooled = f1_score(true, a, average="macro") - f1_score(true, b, average="macro")
    assert result.differences[0, 1].size == pytest.approx(pooled)


@pytest.mark.parametrize("folds", [1, 10])
def test_two_rows_of_a_tiny_class_do_not_decide_macro_f1(folds):
    true = np.array([0] * 500 + [1] * 500 + [2] * 2)
    result = judge(true, true % 2, true=true, folds=np.arange(1002) % folds, metric="macro_f1")
    assert result.scores[0] - result.scores[1] > 0.3
    assert result.p_values[0, 1] > 0.2


def simulate(trials, models, rows, folds=1, seeds=1, luck=0.0, lead=0.0, metric="accuracy"):
    """Made-up answers of models that are 80% right, but for the first one's lead. Some rows are
    hard for all, and each fit has luck of its own, in standard deviations of a row's hardness."""
    rng = np.random.default_rng(0)
    true = rng.choice(4, rows, p=[0.6, 0.25, 0.1, 0.05])
    skills = stats.norm.ppf(0.8 + lead * (np.arange(models) == 0)) * np.hypot(1, luck)
    fold = np.arange(rows) % folds
    held_outs = [held(rows, folds=fold, true=true)] * seeds
    for _ in range(trials):
        trouble = rng.normal(0, 0.8**0.5, rows) + rng.normal(0, 0.12**0.5, (models, 1, rows))
        trouble = trouble + rng.normal(0, 0.08**0.5, (models, seeds, rows))
        trouble += rng.normal(0, luck, (models, seeds, folds))[..., fold]
        answers = np.where(trouble < skills[:, None, None], true, (true + 1) % 4)
        yield compare(
            [record(held_outs, each if folds > 1 else [each], metric) for each in answers]
        )


@pytest.mark.parametrize(
    "design",
    [
        {"models": 15, "rows": 500},
        {"models": 8, "rows": 500, "seeds": 3, "luck": 0.15},
        {"models": 8, "rows": 500, "seeds": 2, "luck": 0.15, "metric": "macro_f1"},
        {"models": 4, "rows": 500, "folds": 10, "luck": 0.3, "metric": "macro_f1"},
    ],
)
def test_equal_models_are_rarely_called_different(design):
    assert np.mean([(each.p_values < 0.05).any() for each in simulate(100, **design)]) <= 0.075


def test_a_real_lead_is_found_and_the_bounds_and_intervals_hold():
    results = list(simulate(100, models=4, rows=2000, folds=10, seeds=3, luck=0.05, lead=0.05))
    truth = np.array([0.85, 0.8, 0.8, 0.8])
    assert np.mean([each.p_values[0, 1] < 0.05 for each in results]) >= 0.85
    assert np.mean([(each.behind_at_most >= 0.85 - truth).all() for each in results]) >= 0.95
    low, high = np.array([each.intervals.T for each in results]).swapaxes(0, 1)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
