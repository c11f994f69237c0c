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
    rows += [(number, "a", False) for number in range(100, 106)]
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
    ],
)
def test_too_little_data_is_refused(sizes, spec, words):
    with pytest.raises(UserError, match=words):
        make_splits(of_sizes(**sizes), spec)
