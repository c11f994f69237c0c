"""What only looks like a class, and text that would be left out."""

import pytest

from wenbench.core.errors import UserError
from wenbench.data.cells.spelling import respelled


@pytest.fixture
def labelled(write, many):
    """A file whose labels are these, over and over."""

    def labelled(labels, name="a.tsv"):
        lines = (f"{labels[n % len(labels)]}\t{text}\n" for n, (_, text) in enumerate(many))
        return write(name, "label\ttext\n" + "".join(lines))

    return labelled


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("0.0 1.0 nan", "0 1"),
        ("0 1 NA ?", "0 1"),
        ("体育 财经 NULL None #N/A 未标注", "体育 财经"),
        ("体育 财经 #REF! #VALUE! - -1", "体育 财经"),
        ("spam ham ?", "ham spam"),
        ("+ - 0", "+ - 0"),
        ("父母 夫妻 NA", "NA 夫妻 父母"),
        ("FAVOR AGAINST NONE NAT", "AGAINST FAVOR NAT NONE"),
        ("TRUE True FALSE false", "FALSE TRUE"),
        ("+1 1 1.0 -1", "+1 -1"),
        ("1.1 1.10 01 1", "01 1 1.1 1.10"),
        ("体育 体育/足球 体育/其他 其他", "体育 体育/其他 体育/足球 其他"),
        ("体育|足球 体育|篮球 财经|股票", "体育|篮球 体育|足球 财经|股票"),
        ("C C++ C#", "C C# C++"),
    ],
)
def test_which_cells_are_classes(labelled, load, cells, classes):
    assert load(labelled(cells.split())).schema.labels == classes.split()


def test_a_stated_class_is_a_class_in_any_spelling(labelled, load):
    dataset = load(labelled(["+1", "nan", "-1"]), classes=[1, "nan"], positive=1)
    assert (dataset.schema.labels, dataset.spec.positive) == (["+1", "nan"], "+1")


def test_dates_and_codes_are_matched_to_the_known_spelling():
    cells = ["2024-06-01 00:00:00", "2024年6月1日", "2024-06-01 08:00", "7", "1/7/2024"]
    assert respelled(cells, ["2024/6/1", "007"]) == ["2024/6/1"] * 2 + [cells[2], "007", cells[4]]
    known = ["2024-01-06", "2024-06-01", "2024-06-15"]
    assert respelled(["01/06/2024", "15/06/2024"], known) == known[1:]
    assert respelled(["01/06/2024"], known) == ["01/06/2024"]


@pytest.mark.parametrize(
    "both",
    [
        "体育##娱乐",
        "体育|娱乐",
        "体育，娱乐",
        "体育 娱乐",
        "['体育', '娱乐']",
        "体育/娱乐",
        '["体育", "冷门"]',
    ],
)
def test_several_labels_stop_the_run(labelled, load, both):
    path = labelled(["体育", "娱乐", both])
    with pytest.raises(UserError, match=r"a\.tsv:4 .*one label a text"):
        load(path)
    assert len(load(path, classes=["体育", "娱乐"])) == 16


def test_a_header_of_unusual_names_is_not_a_class(write, load, read, many):
    path = write("a.tsv", "\n".join(map("\t".join, [("归口", "网民发表的原始言论全文"), *many])))
    with pytest.raises(UserError, match=r"data\.header=true"):
        load(path)
    assert read(path, header=True) == many
    assert len(load(path, header=False)) == len(many) + 1


def test_a_long_first_text_is_no_heading(write, read, many):
    rows = [("天气", "明天有雨" * 30), *many]
    assert read(write("a.tsv", "\n".join(map("\t".join, rows)))) == rows


def test_a_second_row_of_headings_is_not_a_class(write, load, many):
    rows = [("label", "text"), ("所属类别", "文本内容"), *many]
    with pytest.raises(UserError, match=r"a\.tsv:2 is another header"):
        load(write("a.tsv", "\n".join(map("\t".join, rows))))


@pytest.mark.parametrize("hidden", [["-1"], ["0"], ["?"], [str(n) for n in range(100, 124)]])
def test_a_test_file_with_hidden_labels_is_left_out(labelled, load, tmp_path, hidden):
    labelled(["0", "1"], "train.tsv"), labelled(hidden, "test.tsv")
    dataset = load(tmp_path)
    assert (len(dataset), dataset.given, dataset.schema.labels) == (24, None, ["0", "1"])
    assert any(note.startswith("Left out test.tsv") for note in dataset.notes)


def test_a_test_file_with_other_labels_stops_the_run(labelled, load, tmp_path):
    labelled(["0", "1"], "train.tsv"), labelled(["好", "差"], "test.tsv")
    with pytest.raises(UserError, match="same labels"):
        load(tmp_path)


def test_labels_count_from_one_only_where_that_is_certain(labelled, load, write):
    write("class.txt", "甲\n乙\n丙\n")
    assert list(load(labelled(["1", "3"], "train.tsv")).labels[:2]) == ["甲", "丙"]
    assert list(load(labelled(["0", "2"], "train.tsv")).labels[:2]) == ["甲", "丙"]
    with pytest.raises(UserError, match=r"class\.txt .* from 0 or from 1"):
        load(labelled(["1", "2"], "train.tsv"))


@pytest.mark.parametrize("second", ["text_b", "hypothesis", "答复", "备注"])
def test_a_second_text_is_never_dropped_in_silence(write, load, many, second):
    lines = [f"text\t{second}\tlabel", *(f"{t}\t{t[::-1]}\t{c}" for c, t in many)]
    path = write("a.tsv", "\n".join(lines))
    if second == "备注":
        assert any("holds text" in note and second in note for note in load(path).notes)
        return
    with pytest.raises(UserError, match=rf"data\.text=\[text,{second}\]"):
        load(path)
    assert load(path, text="text").inputs[0] == many[0][1]


def test_a_premise_that_repeats_is_a_second_text(write, load, many):
    pairs = (f"第{n // 3}个前提说的是另外一件事\t{t}{n}\t{c}" for n, (c, t) in enumerate(many * 4))
    with pytest.raises(UserError, match="premise holds text"):
        load(write("a.tsv", "premise\thypothesis\tlabel\n" + "\n".join(pairs)))
