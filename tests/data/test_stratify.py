import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold

from wenbench.data.stratify import carve, deal


def customers(seed, count=80):
    """Groups of 5 to 60 rows, each with its own mix of classes. Every first row is of class 0."""
    random = np.random.default_rng(seed)
    sizes = random.integers(5, 60, count)
    mixes = random.dirichlet([1.2, 0.6, 0.2], count)
    targets = [[0, *random.choice(3, n - 1, p=mix)] for n, mix in zip(sizes, mixes, strict=True)]
    return np.repeat(np.arange(count), sizes), np.concatenate(targets), random


def worst_share(folds, targets):
    """The furthest that any fold is from its tenth of any class."""
    held = np.array([np.bincount(targets[rows], minlength=3) for rows in folds])
    return abs(held / np.bincount(targets) - 0.1).max()


def test_folds_of_large_groups_are_as_even_as_scikit_learns():
    ours, theirs = [], []
    for seed in range(5):
        groups, targets, random = customers(seed)
        folds = deal(groups, targets, 10, random)
        assert sum(len(set(groups[rows])) for rows in folds) == 80
        assert np.ptp([len(rows) for rows in folds]) < 0.15 * len(groups) / 10
        reference = StratifiedGroupKFold(10).split(groups, targets, groups)
        ours.append(worst_share(folds, targets))
        theirs.append(worst_share([rows for _, rows in reference], targets))
    assert np.mean(ours) < np.mean(theirs) + 0.01


def test_groups_of_all_different_sizes_still_give_new_folds():
    groups = np.repeat(np.arange(30), np.arange(2, 32))
    first, second = (deal(groups, groups % 2, 5, np.random.default_rng(seed)) for seed in (0, 1))
    assert {*map(tuple, first)} != {*map(tuple, second)}


def test_a_group_is_stratified_by_all_its_labels():
    errors = []
    for groups, targets, random in map(customers, range(10)):
        goes = carve(groups, targets, len(groups) // 10, random, every_class=True)
        assert not set(groups[goes]) & set(groups[~goes])
        assert goes.mean() == pytest.approx(0.1, abs=0.01)
        errors.append(worst_share([goes], targets))
    assert np.mean(errors) < 0.02


def test_a_group_too_large_for_the_test_set_leaves_room_for_the_rest_of_its_class():
    groups = np.r_[np.zeros(300, int), 1:701]
    targets = np.arange(1000) // 500
    for seed in range(10):
        goes = carve(groups, targets, 100, np.random.default_rng(seed), every_class=True)
        assert np.bincount(targets[goes]).tolist() == [50, 50]


@given(
    rows=st.lists(st.tuples(st.integers(0, 25), st.integers(0, 2)), min_size=1, max_size=80),
    wanted=st.integers(1, 20),
)
def test_each_class_stays_in_train_and_one_of_three_groups_is_tested(rows, wanted):
    # One group has every class, so that no other is needed to keep a class in train.
    groups, targets = np.array([*rows, *((26, target) for target in range(3))]).T
    goes = carve(groups, targets, wanted, np.random.default_rng(0), every_class=True)
    assert set(targets[~goes]) == {0, 1, 2} and not set(groups[goes]) & set(groups[~goes])
    for target in range(3):
        assert target in targets[goes] or len(set(groups[targets == target])) < 3
