"""The report in Chinese, and under the user's own names."""

import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest

# Names of models, files, methods and settings, and the citations.
LATIN = re.compile(r"[A-Z][\w ]+, \d{4}|[\w.]+=[^\s<>]+|<(style|pre|code|ul)>.*?</\1>", re.DOTALL)


def read(folder, name):
    return Path(folder, name).read_text("utf-8")


def test_lang_zh_retrains_nothing_and_leaves_no_english_but_in_csv_files(wenbench, small_corpus):
    lines = small_corpus.read_text("utf-8").splitlines()
    Path("新闻.tsv").write_text("\n".join([*lines, lines[0], "体育\t"]), "utf-8")
    sweep = ["train", "-m", "model=nb,majority,weighted_sum", "data.path=新闻.tsv", "split.folds=2"]
    sweep += ["hydra.sweep.dir=sweep"]
    wenbench(*sweep).succeeded()
    results = {file: file.read_bytes() for file in Path("sweep").glob("nb*/result.json")}
    tables = {file: file.read_bytes() for file in Path("sweep").glob("*.csv")}
    printed = wenbench(*sweep, "lang=zh").succeeded().out
    assert {file: file.read_bytes() for file in Path("sweep").glob("nb*/result.json")} == results
    assert {file: file.read_bytes() for file in tables} == tables
    assert "最优模型为 nb，准确率为" in printed
    assert "宏平均 F1" in read("sweep", "leaderboard.tex")

    page = read("sweep", "report.html")
    assert '<html lang="zh-Hans">' in page and "Nadeau, C." in page
    for words in ("不优于多数类基线", "有 1 条重复文本", "缺少文本的样本", "真实类别", "已跳过"):
        assert words in page
    assert not re.search(r"<li>(?![A-Z]\S+, [A-Z]\.)[^<]*[a-z]{2} [a-z]{2}", page)
    shown = html.unescape(re.sub("<[^>]*>", "|", LATIN.sub("|", page)))
    assert re.findall("[A-Za-z]{2,} [a-z]{2,}", shown) == []

    (result,) = map(json.loads, results.values())
    assert result["provenance"]["settings"]["data.name"] == "新闻"
    wenbench(*sweep, "lang=fr").refused("en, zh")


def test_display_names_stand_wherever_a_row_is_named(wenbench, make_run):
    for data in ("news", "mail"):
        make_run("cnn", 0.9, data=data)
        for c in (1, 2):
            make_run("svm", 0.6, data=data, settings={"model.C": c})
    names = ["--names", "cnn=Text, v2,svm=向量机", "--names", "svm model.C=2=SVM(C=2,k=1)"]
    printed = wenbench("report", "sweep", *names, "--baseline", "cnn").succeeded().out
    table = pd.read_csv("sweep/leaderboard.csv")
    assert set(table["name"]) == {"Text, v2", "向量机 model.C=1", "SVM(C=2,k=1)"}
    assert set(table["model"]) == {"cnn", "svm"}
    assert set(table["compared_with"].dropna()) < set(table["name"])
    page = re.sub(
        "<(pre|code)>.*?</\\1>|base64,[^>]*", "", read("sweep", "report.html"), flags=re.S
    )
    files = ("leaderboard.md", "leaderboard.tex", "pairs.csv", "overall.csv", "baseline.csv")
    for text in (printed, page, *(read("sweep", name) for name in files)):
        assert "Text, v2" in text and not re.search(r"\b(cnn|svm)\b", text)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("cnm=A", ["cnm=A", "cnn"]),
        ("cnn=A,svn=B", ["svn=B"]),
        ("cnn=", ["cnn=TextCNN"]),
        ("cnn=svm", ["two rows", "svm"]),
    ],
)
def test_a_wrong_display_name_is_refused(wenbench, make_run, typed, words):
    make_run("cnn"), make_run("svm")
    wenbench("report", "sweep", "--names", typed).refused(*words)
