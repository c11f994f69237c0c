import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from wenbench.core.errors import UserError
from wenbench.data.columns.schema import Schema
from wenbench.data.load import from_memory
from wenbench.data.spec import DataSpec
from wenbench.data.unlabelled import read_for_prediction

REVIEWS = """项目编号,专家,创新性,可行性,领域,结论
P1,1,A,B,材料,资助
P2,1,D,C,信息,不资助
P1,2,B,,材料,
P2,2,c,C,信息,不资助
P1,3,A,A,,资助
"""


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "serial": random.permutation(40) + 1000,
            "code": [f"X{number * 37}" for number in range(40)],
            "weight": random.uniform(0, 3000, 40).round(2),
            "city": random.choice(["北京", "上海", "广州"], 40),
            "quality": random.choice(list("优良中差"), 40),
            "label": ["yes"] * 30 + ["no"] * 10,
        }
    )


def test_column_kinds_are_found_and_ids_are_never_features(write, load, frame):
    frame.loc[3, ["weight", "city"]] = None
    dataset = load(write("a.csv", frame.to_csv(na_rep="NA")))
    kinds = {feature.name: feature.kind for feature in dataset.schema.features}
    assert kinds == {"weight": "numeric", "city": "categorical", "quality": "graded"}
    np.testing.assert_array_equal(dataset.inputs["weight"], frame["weight"])
    assert dataset.inputs["city"].tolist() == frame["city"].fillna("").tolist()
    assert dataset.inputs["quality"].tolist() == [4 - "优良中差".index(q) for q in frame["quality"]]
    assert from_memory(frame, None, DataSpec()).fingerprint == dataset.fingerprint


def test_features_can_be_named_or_ignored(frame):
    assert list(from_memory(frame, None, DataSpec(columns=["serial", 2])).inputs) == [
        "serial",
        "weight",
    ]
    assert list(from_memory(frame, None, DataSpec(ignore="city")).inputs) == ["weight", "quality"]


def test_labels_given_apart_do_not_stay_among_the_features(frame):
    frame = frame.rename(columns={"label": "answer"})
    assert "answer" not in from_memory(frame, frame["answer"], DataSpec()).inputs


def test_numbers_in_other_spellings(write, load, frame):
    plain = load(write("a.csv", frame.to_csv())).fingerprint
    assert load(write("b.csv", frame.to_csv(sep=";", decimal=","))).fingerprint == plain
    assert load(write("c.csv", frame.to_csv(float_format="¥{:,.2f}".format))).fingerprint == plain


def test_an_ambiguous_comma_must_be_settled(write, load):
    path = write("a.csv", "x;y;label\n" + "1,234;1;a\n2,500;2;b\n" * 3)
    with pytest.raises(UserError, match=r"data\.decimal"):
        load(path)
    assert load(path, decimal="comma").inputs["x"][0] == 1.234
    assert load(path, decimal="point").inputs["x"][0] == 1234


def test_a_slip_in_a_numeric_column_is_an_error_with_its_place(write, load, frame):
    frame = frame.astype(object)
    frame.loc[5, "weight"] = "12..5"
    with pytest.raises(UserError, match=r"a\.csv:7: '12\.\.5' in weight"):
        load(write("a.csv", frame.to_csv()))


def test_a_headerless_table_with_two_possible_labels_stops(write, load):
    path = write("a.data", "".join(f"{'MF'[n % 2]},{n / 7:.3f},{n // 10}\n" for n in range(20)))
    with pytest.raises(UserError, match=r"data\.label"):
        load(path)
    assert list(load(path, names=["sex", "size", "ill"], label="ill").inputs) == ["sex", "size"]


def test_rows_of_one_id_merge_into_mean_grades(write, load):
    dataset = load(write("a.csv", REVIEWS), merge_by="项目编号")
    assert dataset.inputs.to_dict("list") == {
        "创新性": [pytest.approx(11 / 3), 1.5],
        "可行性": [3.5, 2.0],
        "领域": ["材料", "信息"],
    }
    assert (list(dataset.places), list(dataset.labels)) == (["P1", "P2"], ["资助", "不资助"])
    scale = {"A": 10, "B": 7, "C": 4, "D": 0}
    assert load(write("a.csv", REVIEWS), merge_by=0, grades=scale).inputs["创新性"].tolist() == [
        9,
        2,
    ]


def test_prediction_merges_alike_and_answers_every_row(write, load):
    dataset = load(path := write("a.csv", REVIEWS), merge_by=0)
    schema = Schema.from_state(json.loads(json.dumps(dataset.schema.state())))
    [batch] = read_for_prediction(path, schema)
    assert batch.inputs.equals(dataset.inputs.iloc[[0, 1, 0, 1, 0]].reset_index(drop=True))
    assert list(batch.labels) == ["资助", "不资助", "", "", ""]
    assert schema.prepare(pd.read_csv(path).iloc[:, ::-1]).equals(batch.inputs)


def test_rows_of_one_id_need_one_label(write, load):
    with pytest.raises(UserError, match=r"a\.csv:7: P1 is labelled both"):
        load(write("a.csv", REVIEWS + "P1,4,D,D,材料,不资助\n"), merge_by=0)


def test_classes_are_kept_and_drawn(frame):
    def drawn(**keys):
        return from_memory(frame, None, DataSpec(**keys))

    assert Counter(drawn(classes=["no"]).labels) == {"no": 10}
    assert Counter(drawn(per_class=8).labels) == {"yes": 8, "no": 8}
    assert Counter(drawn(per_class={"yes": 20, "no": 2}).labels) == {"yes": 20, "no": 2}
    assert "kept whole: no (10)" in "".join(drawn(per_class=12).notes)
    first, again, other = (list(drawn(per_class=5, draw=draw).places) for draw in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("classes", ["yes", "maybe"]),
        ("per_class", {"maybe": 3}),
        ("positive", "maybe"),
        ("scores", {"yes": 1}),
    ],
)
def test_settings_that_name_labels_are_checked(frame, key, value):
    with pytest.raises(UserError, match=rf"data\.{key}"):
        from_memory(frame, None, DataSpec(**{key: value}))


def test_labels_typed_as_numbers_are_labels():
    spec = DataSpec(positive=1, classes=[0, 1.0], scores={0: 0, 1: 0.5})
    assert (spec.positive, spec.classes, spec.scores) == ("1", ["0", "1"], {"0": 0, "1": 0.5})


def test_a_list_of_sizes_follows_the_order_of_the_classes(frame):
    dataset = from_memory(frame, None, DataSpec(classes=["no", "yes"], per_class=[9, 3]))
    assert Counter(dataset.labels) == {"no": 9, "yes": 3}
    with pytest.raises(UserError, match=r"data\.classes"):
        from_memory(frame, None, DataSpec(per_class=[9, 3]))


def test_a_studys_settings_apply_only_where_they_fit(frame, rows):
    presets = {"columns": ["weight"], "positive": "no", "scores": {"yes": 1, "no": 0}}
    fitted = from_memory(frame, None, DataSpec(where_they_fit=presets, positive="yes"))
    assert list(fitted.inputs) == ["weight"]
    assert (fitted.spec.positive, fitted.spec.scores) == ("yes", presets["scores"])
    other = from_memory(pd.DataFrame(rows), None, DataSpec(where_they_fit=presets)).spec
    assert (other.columns, other.positive, other.scores) == (None, None, None)
