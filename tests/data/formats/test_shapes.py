"""Shapes that real files have: each is read rightly, or stops with its cause."""

import json
import re
import zipfile

import openpyxl
import pytest

from wenbench.core.errors import UserError
from wenbench.features.counting.counts import is_chinese
from wenbench.features.vectors import read_vectors

ENGLISH = "text,label\nthe café’s crème brûlée was fine,good\nit’s a naïve décor,bad\n"


def test_a_western_file_stops_until_its_encoding_is_stated(write, read):
    path = write("a.csv", ENGLISH, "cp1252")
    with pytest.raises(UserError, match=r"(?s)data\.encoding.*cp1252"):
        read(path)
    assert read(path, encoding="cp1252")[1] == ("bad", "it’s a naïve décor")


def test_a_few_chinese_words_among_numbers_are_enough_to_judge(write, load):
    lines = "".join(f"{n / 7:.2f},{n / 3:.2f},{'男女'[n % 2]}\n" for n in range(400))
    assert load(write("a.csv", lines, "gbk")).schema.labels == ["女", "男"]


def test_one_damaged_character_spoils_only_itself(write, load, tsv):
    data = (tsv * 4).encode()
    dataset = load(write("a.tsv", data[:8] + data[9:]))
    assert (dataset.inputs[0], dataset.audit["damaged_rows"]) == ("队加时赛绝杀晋级四强", 1)


@pytest.mark.parametrize("encodings", [["gbk"], ["utf-16"], ["gbk", "utf-8", "utf-8-sig"]])
def test_short_documents_are_judged_together(write, read, many, tmp_path, encodings):
    # In GBK, 谢谢 is valid UTF-8 too.
    documents = [("体育", "谢谢"), *many]
    for number, (label, text) in enumerate(documents):
        write(f"{label}/{number}.txt", text, encodings[number % len(encodings)])
    assert sorted(read(tmp_path)) == sorted(documents)


def test_a_damaged_document_is_of_one_encoding_with_the_rest(write, load, rows, tmp_path):
    for number, (label, text) in enumerate(rows):
        write(f"{label}/{number}.txt", text.encode()[number == 0 :])
    assert load(tmp_path).inputs[0] == "队加时赛绝杀晋级四强"


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_word_vectors_are_decoded_like_any_text(write, encoding):
    words, vectors = read_vectors(write("v.txt", "2 2\r\n中国 1 2\r\n体育 3 4\r\n", encoding))
    assert (words, vectors.tolist()) == (["中国", "体育"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.tsv.gz"])
def test_a_git_lfs_pointer_is_named(write, load, name):
    with pytest.raises(UserError, match="git lfs pull"):
        load(write(name, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"))


def test_a_dollar_and_brace_in_a_path_are_named(wenbench, write, tsv):
    path = str(write("a_${date}.tsv", tsv))
    assert "\\${" in wenbench("train", f"data.path={path}").err
    assert wenbench("inspect", "data.path=" + path.replace("${", "\\${")).status == 0


@pytest.mark.parametrize("indent", [None, 2])
def test_json_in_a_text_file(write, read, rows, indent):
    records = [{"content": text, "label": label} for label, text in rows]
    assert read(write("a.txt", json.dumps(records, indent=indent))) == rows


def test_label_studios_export(write, read, rows):
    def answer(*choices, **more):
        return {"result": [{"from_name": "q", "value": {"choices": choices}}], **more}

    tasks = [
        {"annotations": [answer("x", was_cancelled=True), answer(c)], "data": {"text": t}, "by": n}
        for n, (c, t) in enumerate(rows)
    ]
    unanswered = {"annotations": [], "data": {"text": "还没有人标注的一条"}}
    assert read(write("a.json", json.dumps([unanswered, *tasks]))) == rows
    tasks[0]["annotations"].append(answer("财经"))
    with pytest.raises(UserError, match="one label a text"):
        read(write("b.json", json.dumps(tasks)))


@pytest.mark.parametrize("form", ["{0} {1}", "{1} {0}"])
@pytest.mark.parametrize("inside", [" ", ",", " 甲 "])
def test_a_space_between_label_and_text(write, read, many, form, inside):
    many = [(label, text[:3] + inside + text[3:]) for label, text in many]
    assert read(write("a.txt", "\n".join(form.format(*row) for row in many))) == many


def test_numbers_parted_by_spaces_are_a_table_or_words(write, load):
    table = "".join(f"{n % 2} {n / 7:.2f} {n / 3:.2f}\n" for n in range(20))
    assert load(write("a.txt", table)).inputs.shape == (20, 2)
    words = [" ".join(str(n * 97 + k) for k in range(5 + n % 4)) + " ， 12" for n in range(20)]
    texts = load(write("b.txt", "".join(f"{n % 2} {t}\n" for n, t in enumerate(words)))).inputs
    assert len(texts) == 20 and not is_chinese(texts)


@pytest.mark.parametrize("header", ["label,text\n", ""])
def test_unquoted_commas_in_the_last_of_two_columns(write, read, many, header):
    many = [(c, t.replace('"', "") + ', 他说 "好"' * (n % 4)) for n, (c, t) in enumerate(many)]
    assert read(write("a.csv", header + "\n".join(map(",".join, many)))) == many


@pytest.mark.parametrize("form", ["{0},{1}", "{1},{0}"])
@pytest.mark.parametrize("last", [5, 20])
def test_two_stray_quotes_stop_the_run(write, load, many, form, last):
    many = [[label, re.sub('[,"]', "", text)] for label, text in many]
    many[4][1], many[last][1] = '"' + many[4][1], many[last][1] + '"'
    with pytest.raises(UserError, match=rf"a\.csv:5 .* line {last + 1}"):
        load(write("a.csv", "\n".join(form.format(*row) for row in many)))


def test_malformed_first_rows_are_not_a_title(write, read, rows, tsv):
    assert read(write("c.txt", "新闻语料\t\n" + tsv * 3)) == rows * 3
    with pytest.raises(UserError, match=r"a\.txt:1 has 1 field"):
        read(write("a.txt", tsv.replace("\t", " ", 2)))
    assert read(write("b.txt", "新闻语料\n\n" + tsv)) == rows


@pytest.mark.parametrize(("stray", "declared"), [("CV90000", "A1:B2"), (None, "A1:XFD1048576")])
def test_a_sheet_is_judged_by_its_cells_not_its_declared_size(
    tmp_path, read, rows, stray, declared
):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active[stray or "CV90000"].number_format = "0.0"
    if stray:
        book.active[stray] = "x"
    book.save(tmp_path / "true.xlsx")
    path = tmp_path / "a.xlsx"
    with zipfile.ZipFile(tmp_path / "true.xlsx") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:CV90000", declared.encode()))
    if stray:
        with pytest.raises(UserError, match=stray):
            read(path)
    else:
        assert read(path) == rows


def test_the_first_words_of_sentences_are_not_labels(write, load):
    lines = (f"{word} is train {n} leaving?\n" for n, word in enumerate(["When", "Why"] * 10))
    path = write("a.txt", "".join(lines))
    with pytest.raises(UserError, match="one column"):
        load(path)
    assert set(load(path, delimiter="space").labels) == {"When", "Why"}
