"""No score that a leak has raised. Labels are drawn at random, so about half is right."""

import html
import random
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from wenbench.data.dataset import Split
from wenbench.data.load import from_memory
from wenbench.data.spec import DataSpec, SplitSpec
from wenbench.data.splits import make_splits
from wenbench.results import read_predictions, read_result


def phrase(rng, length=24):
    return "".join(chr(rng.randrange(0x4E00, 0x5000)) for _ in range(length))


def templated(templates=100, copies=4):
    rng = random.Random(0)
    kinds = [(phrase(rng), rng.choice("甲乙")) for _ in range(templates)]
    rows = [
        (f"{phrase(rng, 2)}{text}订单{rng.randrange(10**6)}", label)
        for _ in range(copies)
        for text, label in kinds
    ]
    return pd.DataFrame(rows, columns=["text", "label"])


def tickets(rows=300):
    rng = random.Random(0)
    days = pd.date_range("2024-01-01", periods=rows // 3).repeat(3)
    columns = {
        "客户编号": [f"K{rng.randrange(100)}" for _ in range(rows)],
        "工单号": [f"{row:05}" for row in range(rows)],
        "日期": [f"{day.year}/{day.month}/{day.day}" for day in days],
        "text": [phrase(rng) for _ in range(rows)],
        "label": [rng.choice("甲乙") for _ in range(rows)],
    }
    return pd.DataFrame(columns)


def measurements(rows=150):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(50, 9, (rows, 2)).round(2), columns=["length", "weight"])
    return table.assign(label=rng.integers(2, size=rows))


def split(frame, data=None, **keys):
    spec = SplitSpec(**keys)
    dataset = from_memory(frame, None, data or DataSpec(), spec)
    return dataset, make_splits(dataset, spec)


def straddling(values, fold):
    sides = [set(np.asarray(values)[rows]) for rows in (fold.train, fold.valid, fold.test)]
    return sum(map(len, sides)) - len(set.union(*sides))


@pytest.fixture
def train(wenbench, tmp_path):
    def train(frame, *settings):
        frame.to_csv(tmp_path / "a.csv", index=False)
        folder = tmp_path / f"run{len(list(tmp_path.iterdir()))}"
        wenbench("train", "data.path=a.csv", f"hydra.run.dir={folder}", *settings).succeeded()
        return read_result(folder), read_predictions(folder)

    return train


@pytest.mark.parametrize(
    ("frame", "model"), [(templated(), "nb"), (pd.concat([measurements()] * 4), "decision_tree")]
)
def test_copies_dont_raise_the_score(train, frame, model):
    honest, answers = train(frame, f"model={model}", "split.test=0.3")
    leaky, _ = train(frame, f"model={model}", "split.test=0.3", "split.near_copies=false")
    assert honest["metrics"]["test"]["accuracy"] < 0.7 < 0.9 < leaky["metrics"]["test"]["accuracy"]
    assert set(answers["group"].value_counts()) == {4}


@pytest.mark.parametrize("design", [{}, {"folds": 5}, {"train_size": 100}, {"time": "日期"}])
def test_groups_and_near_copies_govern_every_design(design):
    frame = tickets()
    frame.loc[290:, "text"] = [f"{text}了" for text in frame["text"][:10]]
    _, splits = split(frame, group="客户编号", **design)
    for fold in splits.folds:
        assert len(fold.valid) and len(fold.test)
        assert not straddling(frame["客户编号"], fold) + straddling(frame["text"].str[:24], fold)


def test_a_common_reply_doesnt_tie_all_customers_into_one_group():
    frame = tickets()
    frame.loc[::4, "text"] = "好的"
    _, splits = split(frame, group="客户编号", folds=5)
    for fold in splits.folds:
        assert 55 <= len(fold.test) <= 65
        assert not straddling(frame["客户编号"], fold) + straddling(frame["text"], fold)


def test_a_few_forms_are_no_templates():
    rng, frame = random.Random(1), tickets(600)
    forms = [phrase(rng, 80) for _ in range(3)]
    frame["text"] = [forms[row % 3] + text for row, text in enumerate(frame["text"])]
    dataset, _ = split(frame)
    assert np.bincount(dataset.groups).max() < 5


def test_a_template_for_each_class_still_splits_and_says_so():
    dataset, splits = split(templated(3, 30).assign(label=list("甲乙丙") * 30))
    assert len(splits.folds[0].test) == 9
    assert "split like other rows" in "".join(dataset.notes)


@pytest.mark.parametrize("columns", [1, 2, 3, 4])
def test_a_table_of_a_few_grades_splits_row_by_row(columns):
    grades = np.random.default_rng(0).integers(4, size=(1000, columns))
    frame = pd.DataFrame(np.array(list("ABCD"))[grades]).add_prefix("grade")
    dataset, splits = split(frame.assign(label=np.arange(1000) % 2), DataSpec(kind="table"))
    assert len(splits.folds[0].test) == 100 and dataset.groups.max() > 950


@pytest.mark.parametrize("levels", [[10**6], [10**6, 2], [4] * 5, [40, 10]])
def test_copied_rows_of_a_coarse_table_stay_together(levels):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(levels, size=(150, len(levels))) + 0.5).add_prefix("x")
    frame = pd.concat([frame.assign(label=rng.integers(2, size=150))] * 4)
    together = split(frame)[0].groups.reshape(4, 150)
    assert (together == together[0]).all(axis=0).mean() > 0.85


def test_a_given_split_only_counts_near_copies_and_groups():
    frame = templated(50, 2).assign(owner=np.arange(100) % 70)
    dataset, _ = split(frame, group="owner")
    given = Split(np.arange(60), np.arange(60, 80), np.arange(80, 100))
    splits = make_splits(replace(dataset, given=given), SplitSpec(group="owner"))
    assert len(splits.folds[0].train) == 60
    assert splits.audit["test_rows_with_near_copies_in_train"] == 20
    assert splits.audit["validation_rows_with_groups_in_train"] == 10
    assert "20 of 20 test rows have near-copies in train" in "".join(splits.notes)


def test_time_tests_on_the_newest_rows_and_keeps_a_day_whole():
    frame = tickets().sample(frac=1, random_state=0)
    frame.loc[299, "日期"] = ""
    _, splits = split(frame, time="日期", test=30)
    [fold] = splits.folds
    assert sorted(frame.index[fold.test]) == list(range(270, 299))
    assert sorted(frame.index[fold.valid]) == list(range(240, 270))
    assert sorted(frame.index[fold.train]) == list(range(240))
    assert "1 row without a date" in "".join(splits.notes)


def test_group_time_and_id_are_never_features():
    frame = measurements().assign(shop=np.arange(150) % 30, day=45000 + np.arange(150) % 40)
    dataset, _ = split(frame.assign(编号=np.arange(150)), group="shop", time="day")
    assert list(dataset.inputs) == ["length", "weight"]
    assert "group = shop; time = day; id = 编号" in "".join(dataset.notes)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["split.time=日期", "split.folds=5"], ["split.time", "split.folds"]),
        (["split.train_size=50", "split.folds=5"], ["split.train_size", "split.folds"]),
        (["split.group=顾客"], ["split.group", "no column", "客户编号"]),
        (["split.group=label"], ["split.group", "label"]),
        (["split.time=客户编号"], ["a.csv:2", "not a date"]),
    ],
)
def test_a_design_that_cant_work_is_refused(wenbench, tmp_path, settings, words):
    tickets(30).to_csv(tmp_path / "a.csv", index=False)
    wenbench("train", "model=nb", "data.path=a.csv", *settings).refused(*words)


def test_predictions_carry_the_sources_id_as_it_is_written(train):
    frame = tickets()
    _, answers = train(frame, "model=nb")
    assert answers["id"].tolist() == frame["工单号"][answers["row"]].tolist()
    assert "id" not in train(frame[["text", "label"]], "model=nb")[1]


@pytest.mark.parametrize(
    "restate",
    [
        lambda labels: labels.map({0: "否", 1: "是"}),
        lambda labels: 10 - labels,
        lambda labels: labels.map({0: "", 1: "超重"}),
        lambda labels: labels.map({0: "否", 1: "是"}).mask(labels.index % 10 == 0, ""),
        lambda labels: labels.map({0: "甲", 1: "乙"}) + np.where(labels.index % 2, "一", "二"),
    ],
)
def test_a_column_that_restates_the_label_is_left_out_unless_named(restate):
    frame = measurements()
    frame["extra"] = restate(frame["label"])
    dataset, _ = split(frame)
    assert list(dataset.inputs) == ["length", "weight"]
    assert "gives the label away: extra" in "".join(dataset.notes)
    assert "extra" in split(frame, DataSpec(columns=["length", "extra"]))[0].inputs


def test_a_strong_feature_and_a_measurement_that_decides_are_kept():
    frame = measurements()
    frame["stars"] = 1 + 3 * frame["label"] + frame.index % 2
    frame["colour"] = np.where(frame["label"] ^ (frame.index % 15 == 0), "红", "绿")
    assert list(split(frame)[0].inputs) == ["length", "weight", "stars", "colour"]


def test_a_subject_that_restates_the_label_is_not_joined_to_the_text():
    frame = tickets()[["text", "label"]]
    frame["subject"] = frame["label"].map({"甲": "politics", "乙": "world news"})
    assert split(frame)[0].inputs == frame["text"].tolist()
    named = split(frame, DataSpec(text=["subject", "text"]))[0]
    assert named.inputs[0].startswith(frame["subject"][0])


def test_a_sweep_names_giveaways_with_the_setting_that_cuts_them(wenbench, tmp_path):
    frame = tickets(60)[["text", "label"]]
    frame["text"] = "导语" + frame["label"].map({"甲": "[某$'网]讯", "乙": ""}) + frame["text"]
    frame.to_csv(tmp_path / "a.csv", index=False)

    def sweep(name, setting):
        settings = "model=nb", "data.path=a.csv", "split.folds=null", f"hydra.sweep.dir={name}"
        wenbench("train", "-m", *settings, setting).succeeded()
        return html.unescape((tmp_path / name / "report.html").read_text("utf-8"))

    report = sweep("first", "data.strip=导语")
    advice = re.search(r'"(data\.strip=\[.*?\])"', report)[1]
    assert "[某$'网]讯 in" in report and "'导语'" in advice and "$" not in advice
    assert "give a class away" not in sweep("second", advice)
