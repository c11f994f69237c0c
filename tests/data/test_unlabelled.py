import io
import tracemalloc

import pandas as pd
import pytest

from wenbench.core.errors import UserError
from wenbench.data.columns.schema import Schema
from wenbench.data.formats import reading
from wenbench.data.spec import DataSpec
from wenbench.data.unlabelled import read_for_prediction

SCHEMA = Schema(labels=["体育", "财经"])


def only_batch(source, schema=SCHEMA, **keys):
    [batch] = read_for_prediction(source, schema, DataSpec(**keys))
    return batch


@pytest.mark.parametrize(
    "lines",
    [
        ["text", "你好,世界", "", '"没关上的引号', "Ａ；Ｂ"],
        ["主队晋级,球迷庆祝", "央行降息,股市上涨", "出口增长,进口回落"],
        ["标题,内容都很好", "新闻,不看也罢"],
        ["好,真不错", "差,太慢了", "好,会回购"],
        ["一行里有\t制表符"],
        ["[图]主队晋级"],
        ["体育,让生活更美好"],
    ],
)
def test_a_plain_file_has_one_text_a_line(write, lines):
    content = "\r\n".join(lines).encode("gbk") + b"\r\n"
    for source in (write("a.txt", content), io.BytesIO(content)):
        batch = only_batch(source)
        assert batch.records.to_dict("list") == {"text": lines}
        assert (batch.inputs, batch.labels) == (SCHEMA.prepare(lines), None)


def test_a_labelled_file_is_known_by_its_labels(write, load, rows, tsv, tmp_path):
    write("c/class.txt", "体育\n财经\n")
    coded = write("c/train.txt", "".join(f"{t}\t{int(c == '财经')}\n" for c, t in rows))
    fasttext = write("f.txt", "".join(f"__label__{c} {t}\n" for c, t in rows))
    schema = load(tmp_path / "c").schema
    for source in (coded, fasttext, io.BytesIO(tsv.encode()), tmp_path / "c"):
        batch = only_batch(source, schema)
        assert list(zip(batch.labels, batch.inputs, strict=True)) == rows


def test_other_columns_and_blank_texts_are_kept(write):
    batch = only_batch(write("a.csv", 'id,正文,来源\n007,"Ａ, 主队晋级",甲\n008,,乙\n,,\n'))
    assert batch.records.to_numpy().tolist() == [
        ["007", "Ａ, 主队晋级", "甲"],
        ["008", "", "乙"],
        [""] * 3,
    ]
    assert (batch.inputs, batch.labels) == (["A, 主队晋级", "", ""], None)


@pytest.mark.parametrize("top", ["text\n", ""])
def test_a_csv_file_of_one_column(write, top):
    batch = only_batch(write("a.csv", top + '"主队晋级,球迷庆祝"\n\n央行降息,股市上涨\n出口增长\n'))
    assert batch.inputs == ["主队晋级,球迷庆祝", "", "央行降息,股市上涨", "出口增长"]


def test_joined_columns_are_joined_again(write):
    schema = Schema(["a", "b", "label"], "label", ["a", "b"])
    path = write("a.csv", "B,A\n乙,甲\n")
    assert only_batch(path, schema).inputs == schema.prepare(pd.read_csv(path)) == ["甲 乙"]
    assert only_batch(path, schema, text="B").inputs == ["乙"]


def test_a_table_with_or_without_its_label_column(write, load):
    lines = [f"{'MI'[n % 2]},{n / 7:.3f},{n / 3:.2f}\n" for n in range(12)]
    dataset = load(write("a.data", "".join(lines)))
    labelled = only_batch(io.BytesIO("".join(lines).encode()), dataset.schema)
    bare = only_batch(write("b.txt", "".join(line[2:] for line in lines)), dataset.schema)
    assert labelled.inputs.equals(dataset.inputs) and bare.inputs.equals(dataset.inputs)
    assert (list(labelled.labels), bare.labels) == (list(dataset.labels), None)
    with pytest.raises(UserError, match="needs the columns"):
        only_batch(write("c.txt", "0.5\n0.7\n"), dataset.schema)
    with pytest.raises(UserError, match="rows of a table"):
        dataset.schema.prepare(["一条新闻"])


def test_a_malformed_row_does_not_turn_a_table_into_plain_text(write, tsv):
    with pytest.raises(UserError, match=r"a\.txt:9 "):
        only_batch(write("a.txt", tsv + "只有一列\n"))


def test_large_files_stream_in_bounded_memory(write, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH_ROWS", 500)

    def peak(count):
        path = write("a.txt", "".join(f"第{n}条新闻\n" for n in range(count)))
        tracemalloc.start()
        batches = read_for_prediction(path, SCHEMA, DataSpec(encoding="utf-8"))
        assert sum(len(batch.inputs) for batch in batches) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(30_000) < 1.5 * peak(3_000)
