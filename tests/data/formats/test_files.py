"""Files as people save them, and the mistakes that must stop a run."""

import gzip
import json
import warnings
import zipfile

import openpyxl
import pandas as pd
import pytest

from wenbench.core.errors import UserError
from wenbench.data import limits
from wenbench.data.spec import DataSpec, SplitSpec

UNTIDY = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\t\n \n"),
    "header": lambda text: "LABEL\tText\n" + text,
    "unknown header": lambda text: "甲\t乙\n" + text,
    "title": lambda text: "新闻语料\n\n类别\t正文\n" + text,
    "padded title": lambda text: "新闻语料\t\n类别\t正文\n" + text,
    "wide title": lambda text: "导出时间\t2020年\n类别\t正文\t\n" + text,
    "header again": lambda text: "label\ttext\n" + text.replace("\n", "\nlabel\ttext\n", 1),
    "spaces": lambda text: text.replace("体育\t", " 体育\u3000\t", 2),
    "full width": lambda text: text.replace(",", "，").replace("5.2%", "５．２％"),
    "trailing tab": lambda text: text.replace("\n", "\t\n", 2),
    "code fence": lambda text: f"```tsv\n{text}```\n",
    "total": lambda text: text + "合计\t8\n",
}


@pytest.mark.parametrize("change", UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(write, read, rows, tsv, change):
    assert read(write("a.txt", UNTIDY[change](tsv))) == rows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_encodings_are_found_or_stated(write, read, rows, tsv, encoding):
    path = write("a.txt", tsv, encoding)
    assert read(path) == read(path, encoding=encoding.removesuffix("-sig")) == rows


@pytest.mark.parametrize("encoding", ["cp950", "gbk"])
def test_traditional_characters_are_read_in_either_encoding(write, read, encoding):
    rows = [("財經", "央行宣布調降利率 股市應聲大漲"), ("體育", "中華隊在亞洲盃擊敗對手晉級決賽")]
    rows += [("財經", "新臺幣匯率連續三天升值"), ("體育", "職棒總冠軍賽今晚開打")]
    lines = "".join(f"{label}\t{text}\n" for label, text in rows)
    assert read(write("a.txt", lines, encoding)) == rows


def test_the_encoding_is_found_after_a_long_run_of_ascii(write, read, rows, tsv):
    english = "".join(f"en\theadline number {number}\n" for number in range(12_000))
    assert read(write("a.txt", english + tsv, "gbk"))[-8:] == rows


@pytest.mark.parametrize("text_first", [False, True])
def test_stray_quotes_and_tabs_are_text(write, read, rows, text_first):
    rows[1] = ("财经", '"央行宣布下调存款准备金率')
    rows[2] = ("体育", '马拉松新秀刷新赛会纪录"')
    rows[3] = ("财经", '"沪指午后拉升"')
    rows[5] = ("财经", "三季度出口\t同比增长")
    lines = ["\t".join(row[::-1] if text_first else row) for row in rows]
    assert read(write("a.tsv", "\n".join(lines))) == [(c, t.replace("\t", " ")) for c, t in rows]


def test_labels_keep_their_spelling_but_for_a_spreadsheets_decimals(write, load, rows):
    labels = ["1", "1.0", "NA", "001", "NA", "001", "1.5", "None"]
    lines = [f"{label}\t{text}\n" for label, (_, text) in zip(labels, rows, strict=True)]
    assert list(load(write("a.tsv", "".join(lines))).labels) == ["1", "1", *labels[2:]]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_few_damaged_bytes_are_counted(write, load, tsv, encoding):
    dataset = load(write("a.txt", (tsv * 3).encode(encoding)[:-1] + b"\xff\n"))
    assert dataset.inputs[-1] == "多家银行调整大额存单利率"
    assert dataset.audit["damaged_rows"] == 1
    assert any("Damaged" in note and "a.txt:24" in note for note in dataset.notes)


@pytest.mark.parametrize(("actual", "stated"), [("gbk", "utf-8"), ("utf-8", "gb18030")])
def test_the_wrong_encoding_is_refused(write, load, tsv, actual, stated):
    with pytest.raises(UserError, match=r"data\.encoding"):
        load(write("a.txt", tsv, actual), encoding=stated)


def test_rows_without_text_or_label_are_reported_with_their_place(write, load, tsv):
    dataset = load(write("a.tsv", "\t这一条没有标签\n" + tsv + "体育\t \n"))
    assert len(dataset) == 8
    assert dataset.audit["rows_without_text"] == dataset.audit["rows_without_label"] == 1
    assert "without text: a.tsv:10" in "".join(dataset.notes)
    assert "without a label: a.tsv:1" in "".join(dataset.notes)
    assert dataset.places[0] == "a.tsv:2"


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.csv", "体育,主队晋级四强", "体育,体育,两个标签"),
        ("a.csv", "体育,主队晋级四强", '体育,"引号没有关上'),
        ("a.tsv", "体育\t主队晋级四强", "只有一列"),
        ("a.jsonl", '{"label": "a", "text": "主队晋级"}', '{"label": "a", "text": '),
        ("a.txt", "__label__a 主队晋级", "__label__a __label__b 两个标签"),
    ],
)
def test_a_malformed_row_is_an_error_with_its_line(write, load, name, good, bad):
    with pytest.raises(UserError, match=f"{name}:6 "):
        load(write(name, "\n".join([good] * 5 + [bad] + [good] * 4)))


def test_columns_are_found_by_their_contents(write, load, rows):
    codes = {"体育": 103, "财经": 104}
    lines = [
        f"655{n}271_!_{codes[label]}_!_{label}_!_{text}" for n, (label, text) in enumerate(rows)
    ]
    dataset = load(write("a.txt", "\n".join(lines)))
    assert list(zip(dataset.labels, dataset.inputs, strict=True)) == rows
    assert "text = column 3; label = column 2" in "".join(dataset.notes)


def test_ambiguous_columns_stop_the_run_until_they_are_named(tmp_path, load, read, rows):
    frame = pd.DataFrame(rows, columns=["p", "q"]).assign(r=list("xxxxyyyy"))
    frame.assign(s=frame["q"].str[::-1]).to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.raises(UserError, match=r"(?s)data\.label.*0 p \(体育\)"):
        load(path)
    with pytest.raises(UserError, match=r"data\.text"):
        load(path, label="p")
    assert read(path, label="P", text=1) == rows
    assert read(path, label=0, text=["q", "s"]) == [(c, f"{t} {t[::-1]}") for c, t in rows]
    with pytest.raises(UserError, match="no column 'z'"):
        load(path, label="z")
    with pytest.raises(UserError, match="gives the answer away"):
        load(path, label="p", text=["p", "q"])


def test_json_records_may_be_nested_and_uneven(write, read, rows):
    records = [{"data": {"text": text}, "label": [label]} for label, text in rows]
    records[-1]["extra"] = 1
    assert read(write("a.json", json.dumps({"count": 8, "items": records}))) == rows


def test_a_workbooks_title_margin_and_other_sheets(tmp_path, load, read, rows):
    frame = pd.DataFrame([(float(c == "体育"), t) for c, t in rows], columns=["标签", "文本"])
    with pd.ExcelWriter(path := tmp_path / "a.xlsx", engine="openpyxl") as book:
        frame.to_excel(book, sheet_name="一", index=False, startrow=2, startcol=1)
        book.sheets["一"]["B1"] = "新闻语料"
        frame.head(4).to_excel(book, sheet_name="二", index=False)
    with pytest.raises(UserError, match=r"data\.sheet"):
        load(path)
    assert read(path, sheet="一") == [(str(int(c == "体育")), t) for c, t in rows]
    assert load(path, sheet=0).places[0] == "a.xlsx:4"


def test_strip_patterns_match_either_width(write, load, tsv):
    dataset = load(write("a.tsv", tsv.replace("\t", "\t（本报讯）")), strip=["^（.*?）", "央行"])
    assert dataset.inputs[:2] == ["主队加时赛绝杀晋级四强", "宣布下调存款准备金率"]
    assert dataset.schema.prepare(["(快讯)央行 降息"]) == ["降息"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "label,text\n", "empty"),
        ("a.json", "[]", "empty"),
        ("a.txt", "只有文本的一行\n还是只有文本\n", "one column"),
        ("a.zip", "PK", "Unpack"),
        ("a.xlsx", "not a workbook", "as a workbook"),
        ("a.parquet", "not Parquet", "as Parquet"),
        ("a.csv.gz", gzip.compress(b"a,b\n" * 50)[:-12], "Can't read"),
        ("a.csv", "text,label\n" + "".join(f"第{n}条新闻,{n}\n" for n in range(50)), "an id"),
    ],
    ids=lambda value: (
        value if isinstance(value, str) and value.isascii() and len(value) < 20 else ""
    ),
)
def test_unusable_files_are_refused_in_two_lines(write, load, name, content, words):
    with pytest.raises(UserError, match=words) as refusal:
        load(write(name, content))
    assert str(refusal.value).count("\n") <= 1


def test_a_missing_file_names_its_near_namesake(write, load, tsv):
    with pytest.raises(UserError, match=r"does not exist.*news\.tsv"):
        load(write("news.tsv", tsv).with_name("new.tsv"))


def test_documents_and_classes_past_the_limits_are_refused(write, load, tsv):
    with pytest.raises(UserError, match=r"a\.tsv:9 is longer than"):
        load(write("a.tsv", f"{tsv}体育\t{'x' * limits.MAX_CHARACTERS}\n"))
    many = "".join(f"c{n // 2}\t第{n}条新闻\n" for n in range(2 * limits.MAX_CLASSES + 2))
    with pytest.raises(UserError, match="limit of 2,000 classes"):
        load(write("b.tsv", "label\ttext\n" + many))


def test_files_that_unpack_past_the_limit_are_refused(write, load, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BELOW_BYTES", 1000)
    with zipfile.ZipFile(book := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 10**6)
    for path in (book, write("a.csv.gz", gzip.compress(b"\n" * 10**6))):
        with pytest.raises(UserError, match="unpacks to more"):
            load(path)


@pytest.mark.parametrize(
    ("spec", "key", "value"),
    [
        (DataSpec, "encoding", "klingon"),
        (DataSpec, "strip", "(记者"),
        (DataSpec, "per_class", 0),
        (DataSpec, "scores", {"a": "high"}),
        (SplitSpec, "folds", 1),
        (SplitSpec, "test", 0),
        (SplitSpec, "valid", 0.95),
        (SplitSpec, "valid", 1.5),
    ],
)
def test_a_bad_setting_is_named(spec, key, value):
    with pytest.raises(UserError, match=rf"\.{key}"):
        spec(**{key: value})


def test_a_stray_cell_in_a_sheets_far_corner_is_refused(tmp_path, load):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ200000"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="ZZ200000"):
        load(tmp_path / "a.xlsx")


def test_a_label_merged_downwards_belongs_to_each_row(tmp_path, read, rows):
    frame = pd.DataFrame(sorted(rows), columns=["label", "text"]).rename_axis("id")
    frame.reset_index().set_index(["label", "id"]).to_excel(tmp_path / "a.xlsx", merge_cells=True)
    assert read(tmp_path / "a.xlsx") == sorted(rows)


def test_spaces_can_be_the_delimiter_and_stand_in_the_text(write, read, rows):
    rows = [(label, text.replace("赛", " ")) for label, text in rows]
    assert read(write("a.txt", "\n".join(map(" ".join, rows))), delimiter="space") == rows


def test_no_file_is_left_open(read, write, rows):
    path = write("news.tsv", "".join(f"{label}\t{text}\n" for label, text in rows))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(read(path)) == len(rows)
    assert not [each for each in caught if each.category is ResourceWarning]


def test_a_stray_cell_is_refused_in_ods_too(tmp_path, load):
    cell = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            f'<table:table table:name="S"><table:table-row>{cell}</table:table-row>'
            '<table:table-row table:number-rows-repeated="10998"><table:table-cell/>'
            "</table:table-row><table:table-row>"
            f'<table:table-cell table:number-columns-repeated="99"/>{cell}'
            "</table:table-row></table:table>",
        )
    with pytest.raises(UserError, match=r"2 cells filled.* row 11,000 and column 100"):
        load(tmp_path / "a.ods")


@pytest.mark.parametrize("mark", ["|", ";"])
def test_a_mark_in_every_text_is_not_the_delimiter(write, read, rows, mark):
    wanted = [(label, f"快讯{mark}{text[:3]}{n}") for n, (label, text) in enumerate(rows * 9)]
    lines = [f"{label},{text},a{n}\n" for n, (label, text) in enumerate(wanted)]
    assert read(write("a.csv", "".join(["label,text,id\n", *lines]))) == wanted
