from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wenbench.core.errors import UserError
from wenbench.data.dataset import Split
from wenbench.data.load import from_memory
from wenbench.data.spec import DataSpec, SplitSpec
from wenbench.data.splits import make_splits


def of_sizes(**sizes):
    labels = [label for label, size in sizes.items() for _ in range(size)]
    return from_memory([f"文本{row}" for row in range(len(labels))], labels, DataSpec())


def parts(split):
    return [split.train.tolist(), split.valid.tolist(), split.test.tolist()]


def test_the_default_split_is_stratified_and_seeded():
    dataset = of_sizes(a=700, b=200, c=100)
    [split] = make_splits(dataset, SplitSpec()).folds
    assert Counter(dataset.labels[split.train]) == {"a": 560, "b": 160, "c": 80}
    assert Counter(dataset.labels[split.test]) == {"a": 70, "b": 20, "c": 10}
    assert parts(make_splits(dataset, SplitSpec()).folds[0]) == parts(split)
    assert parts(make_splits(dataset, SplitSpec(seed=1)).folds[0]) != parts(split)


@pytest.mark.parametrize(
    ("sizes", "valid", "test", "expected"),
    [
        ({"a": 60, "b": 40}, 0.2, 0.1, [70, 20, 10]),
        ({"a": 88, "b": 43}, 0, 50, [81, 0, 50]),
        ({"a": 30}, 0.1, 0.1, [24, 3, 3]),
        ({"a": 2, "b": 1}, 0.1, 0.1, [2, 0, 1]),
    ],
)
def test_sizes_are_fractions_or_row_counts(sizes, valid, test, expected):
    [split] = make_splits(of_sizes(**sizes), SplitSpec(valid=valid, test=test)).folds
    assert list(map(len, parts(split))) == expected


@given(
    rows=st.lists(
        st.tuples(st.integers(0, 40), st.sampled_from("abc"), st.booleans()), max_size=80
    ),
    folds=st.sampled_from([None, 2, 5]),
    seed=st.integers(0, 9),
)
def test_twins_never_straddle_and_no_row_is_lost(rows, folds, seed):
    rows += [(number, "ab"[number % 2], False) for number in range(100, 106)]
    texts = [f"ＮＥＷＳ  {number}" if wide else f"news {number}" for number, _, wide in rows]
    dataset = from_memory(texts, [label for _, label, _ in rows], DataSpec())
    splits = make_splits(dataset, SplitSpec(seed=seed, folds=folds))
    assert splits.audit["duplicates"] == len(rows) - len({number for number, _, _ in rows})
    for split in [*splits.folds, *filter(None, [splits.final])]:
        assert sorted(row for part in parts(split) for row in part) == list(range(len(rows)))
        sides = [{rows[row][0] for row in part} for part in parts(split)]
        assert sum(map(len, sides)) == len(set.union(*sides))
    if folds:
        assert sorted(np.concatenate([fold.test for fold in splits.folds])) == list(
            range(len(rows))
        )
        assert len(splits.final.test) == 0


def test_folds_are_stratified_and_carve_their_own_validation():
    dataset = of_sizes(a=300, b=40)
    for fold in make_splits(dataset, SplitSpec(folds=20)).folds:
        assert Counter(dataset.labels[fold.test]) == {"a": 15, "b": 2}
        assert len(fold.valid) == 32


def test_a_jobs_seed_draws_new_folds_but_not_a_new_single_split():
    def tested(seed, **spec):
        splits = make_splits(of_sizes(a=60, b=40), SplitSpec(**spec), seed)
        return {frozenset(fold.test.tolist()) for fold in splits.folds}

    assert tested(1) == tested(2)
    assert tested(1, folds=5) == tested(1, folds=5)
    assert not tested(1, folds=5) & tested(2, folds=5)


@pytest.mark.parametrize(("rare", "tested"), [(1, 0), (2, 2), (4, 4)])
def test_a_class_may_have_fewer_rows_than_folds(rare, tested):
    dataset = of_sizes(a=50, b=rare)
    folds = make_splits(dataset, SplitSpec(folds=10)).folds
    assert all(set(dataset.labels[fold.train]) == {"a", "b"} for fold in folds)
    held_out = Counter(dataset.labels[np.concatenate([fold.test for fold in folds])])
    assert (len(folds), held_out["a"], held_out["b"]) == (10, 50, tested)


@pytest.mark.parametrize(("rare", "tested"), [(2, 0), (3, 1), (4, 1)])
def test_a_class_of_three_groups_is_tested(rare, tested):
    dataset = of_sizes(a=1000, b=rare)
    [split] = make_splits(dataset, SplitSpec()).folds
    assert Counter(dataset.labels[split.test]) == Counter(a=100 - tested, b=tested)
    assert "b" in dataset.labels[split.train]


def test_training_sets_are_nested_and_stratified_against_one_test_set():
    dataset = of_sizes(a=700, b=290, c=10)
    [whole] = make_splits(dataset, SplitSpec()).folds
    sizes = (3, 20, 100, 899, 900)
    drawn = [make_splits(dataset, SplitSpec(train_size=n), 1).folds[0] for n in sizes]
    for size, split, larger in zip(sizes, drawn, [*drawn[1:], drawn[-1]], strict=True):
        assert split.test.tolist() == whole.test.tolist()
        assert len({*split.train, *split.valid} - {*split.test}) == size
        assert {*split.train} <= {*larger.train} and {*split.valid} <= {*larger.valid}
        assert set(dataset.labels[split.train]) == {"a", "b", "c"}
    assert Counter(dataset.labels[drawn[2].train]) == {"a": 63, "b": 26, "c": 1}
    [again] = make_splits(dataset, SplitSpec(train_size=100), 2).folds
    assert again.test.tolist() == whole.test.tolist()
    assert len({*again.train} & {*drawn[2].train}) < 30


def test_a_training_size_leaves_the_given_validation_set_unused():
    given = Split(np.arange(0, 100, 2), np.arange(1, 50, 2), np.arange(51, 100, 2))
    dataset = replace(of_sizes(a=50, b=50), given=given)
    [split] = make_splits(dataset, SplitSpec(train_size=50)).folds
    assert sorted([*split.train, *split.valid]) == given.train.tolist()
    assert (len(split.valid), split.test.tolist()) == (5, given.test.tolist())


def test_a_given_test_set_stays_whole_and_its_twins_leave():
    dataset = from_memory(
        list("甲乙丙丁" + "乙戊己" + "甲甲戊庚"), list("abab" + "bab" + "abac"), DataSpec()
    )
    split = Split(np.arange(4), np.arange(4, 7), np.arange(7, 11))
    splits = make_splits(replace(dataset, given=split), SplitSpec())
    assert parts(splits.folds[0]) == [[2, 3], [4, 6], [7, 8, 9, 10]]
    expected = {"twins_removed_from_train": 2, "twins_removed_from_valid": 1, "conflicts": 1}
    assert splits.audit.items() >= expected.items()
    assert splits.audit["test_rows_with_unseen_label"] == 1
    assert "train lacks (c)" in "".join(splits.notes)


def test_a_missing_validation_set_is_carved_from_train():
    split = Split(np.arange(50), np.arange(0), np.arange(50, 60))
    [made] = make_splits(replace(of_sizes(a=25, b=35), given=split), SplitSpec()).folds
    assert (len(made.train), len(made.valid), made.test.tolist()) == (45, 5, list(range(50, 60)))


def test_equal_rows_of_a_table_are_not_duplicates():
    dataset = from_memory(pd.DataFrame({"x": [0.5] * 20}), list("ab" * 10), DataSpec())
    splits = make_splits(dataset, SplitSpec())
    assert (splits.audit["duplicates"], len(splits.folds[0].test)) == (0, 2)


@pytest.mark.parametrize(
    ("sizes", "spec", "words"),
    [
        ({"a": 1, "b": 1}, SplitSpec(), "none can be held out"),
        ({"a": 2, "b": 2}, SplitSpec(folds=5), "fewer folds"),
        ({"a": 5, "b": 5}, SplitSpec(test=10), "nothing to train on"),
        ({"a": 5, "b": 5}, SplitSpec(train_size=9), "more than the 8 rows"),
        ({"a": 5, "b": 5}, SplitSpec(train_size=1), "too few for 2 classes"),
    ],
)
def test_too_little_data_is_refused(sizes, spec, words):
    with pytest.raises(UserError, match=words):
        make_splits(of_sizes(**sizes), spec)
