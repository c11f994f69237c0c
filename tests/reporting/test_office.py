"""`--tables`, read back by python-docx and by openpyxl, and checked against scikit-learn."""

import statistics
import zipfile

import docx
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

from wenbench.results import read_predictions, read_result

HOSTILE = ("=1+1", "<r><t>x</t></r>", "a\x00\x1b\ufffeb", "_x0041_", "007", "http://a.b", "{=A1}")


@pytest.fixture
def report(wenbench, tmp_path):
    """Write both files for the runs so far, and open them."""

    def write(*more):
        folder = tmp_path / "sweep"
        wenbench("report", str(folder), "--tables", "docx,xlsx", *more).succeeded()
        book = openpyxl.load_workbook(folder / "leaderboard.xlsx")
        return docx.Document(str(folder / "leaderboard.docx")), book

    return write


def texts(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def bold(table, column):
    rows = (row.cells for row in table.rows)
    return [cells[0].text for cells in rows if cells[column].paragraphs[0].runs[0].bold]


def values(sheet):
    """The table's rows, from its header down to the blank line before the notes."""
    rows = [list(row) for row in sheet.iter_rows(min_row=2, values_only=True)]
    return rows[: next((n for n, row in enumerate(rows) if not any(row)), None)]


def prose(document):
    return "\n".join(paragraph.text for paragraph in document.paragraphs)


def test_results_have_mean_sd_bold_and_marks_and_excel_has_the_numbers(make_run, report, tmp_path):
    folders = [make_run("svm", 0.9, seed=seed) for seed in range(3)]
    make_run("logreg", 0.89)
    make_run("nb", 0.6)
    document, book = report()
    scores = [100 * read_result(each)["metrics"]["test"]["accuracy"] for each in folders]
    mean, sd = statistics.mean(scores), statistics.stdev(scores)
    frame = pd.read_csv(tmp_path / "sweep" / "leaderboard.csv")

    cells = {row[0]: row[1] for row in texts(document.tables[0])}
    assert cells["svm"].startswith(f"{mean:.2f} ± {sd:.2f}")
    marks = {"best": "", "tied": "†", "worse": "*"}
    assert set(frame["verdict"]) == set(marks)
    for name, verdict in zip(frame["name"], frame["verdict"], strict=True):
        assert cells[name].lstrip("0123456789. ±") == marks[verdict]
    assert bold(document.tables[0], 1) == [frame["name"][0]]
    for note in ("* Significantly worse", "† Not significantly", "over 3 seeds", "Holm, S."):
        assert note in prose(document)

    sheet = book["1 Results"]
    header, *rows = values(sheet)
    assert header[:4] == ["Model", "Accuracy (%)", "SD", "Sig."]
    assert next(row[1:3] for row in rows if row[0] == "svm") == pytest.approx([mean, sd])
    assert [row[-1] for row in rows[1:]] == pytest.approx(list(frame["p_value"][1:]))
    assert (sheet["B3"].font.b, sheet["B4"].font.b, sheet["B3"].number_format) == (1, 0, "0.00")
    assert "Models were evaluated" in book["Methods"]["A2"].value


def test_every_table_has_three_lines_and_no_others(make_run, report):
    make_run()
    for table in report()[0].tables:
        xml = table._tbl
        assert [rule.tag.split("}")[1] for rule in xml.xpath(".//w:tblBorders/*")] == [
            *("top", "bottom")
        ]
        assert len(xml.xpath("w:tr[1]//w:tcBorders/w:bottom")) == len(table.columns)
        assert len(xml.xpath(".//w:tcBorders/*")) == len(table.columns)
        assert not xml.xpath(".//w:tblStyle | .//w:b")


def test_scores_by_class_are_scikit_learns(make_run, report):
    rows = read_predictions(make_run("svm", 0.9))
    make_run("nb", 0.6)
    document, book = report()
    lines = values(book["4 By class"])[1:4]
    *rates, support = precision_recall_fscore_support(
        rows["label"], rows["predicted"], labels=[line[1] for line in lines]
    )
    for number, line in enumerate(lines):
        assert line[2:] == pytest.approx([*(100 * each[number] for each in rates), support[number]])
        assert texts(document.tables[3])[number + 1][2:5] == [f"{n:.2f}" for n in line[2:5]]


def test_a_setting_that_lost_on_validation_is_never_bold(make_run, report):
    make_run("svm", 0.8, valid=0.9, settings={"model.C": 1})
    make_run("svm", 0.95, valid=0.7, settings={"model.C": 10})
    make_run("nb", 0.6)
    document, book = report()
    assert bold(document.tables[0], 1) == ["svm model.C=1"]
    assert texts(document.tables[0])[2][1].endswith("‡")
    assert ["svm model.C=10", "C", 10] in values(book["6 Settings"])


def test_several_corpora_open_with_the_overall_table_in_chinese(make_run, report):
    for data, accuracies in {
        "news": (0.9, 0.6),
        "[评论]: a/b?" + "😀" * 20 + "'": (0.6, 0.8),
    }.items():
        for model, accuracy in zip(("svm", "nb"), accuracies, strict=True):
            make_run(model, accuracy, data=data)
    document, book = report("--lang", "zh", "--names", "svm=支持向量机", "--baseline", "nb")
    header = texts(document.tables[0])[0]
    assert header[0] == "模型" and bold(document.tables[0], header.index("news")) == ["支持向量机"]
    assert book.sheetnames[0] == "1 总体结果" and "显著低于最优模型" in prose(document)
    assert len(book.sheetnames) == len(document.tables) + 1
    for name in book.sheetnames:
        assert len(name.encode("utf-16-le")) <= 62 and not set(name) & set("[]:*?/\\'")


def test_users_text_stays_text(make_run, report, tmp_path):
    make_run("=cmd()", labels=(*HOSTILE, "长" * 40_000), rows=80, data="=A1")
    document, book = report()
    shown = [label.replace("\x00\x1b\ufffe", " ") for label in HOSTILE]
    assert [row[1] for row in texts(document.tables[3])[1:]] == [*shown, "长" * 40_000]
    assert [row[1] for row in values(book["4 By class"])[1:]] == [*shown, "长" * 32_767]
    with zipfile.ZipFile(tmp_path / "sweep" / "leaderboard.xlsx") as file:
        sheets = b"".join(file.read(name) for name in file.namelist() if "worksheets/" in name)
    assert b"<f" not in sheets.replace(b"<fit", b"") and b"hyperlink" not in sheets


def test_word_says_where_it_cuts_a_long_table(make_run, report, monkeypatch):
    monkeypatch.setattr("wenbench.reporting.office.word.MOST_ROWS", 2)
    make_run()
    document, book = report()
    assert (len(document.tables[3].rows), len(values(book["4 By class"]))) == (3, 4)
    assert "the first 2 of 3 rows" in prose(document)


def test_an_edited_document_is_not_replaced(make_run, report, wenbench, tmp_path):
    make_run()
    report()
    document, file = report()[0], tmp_path / "sweep" / "leaderboard.docx"
    document.add_paragraph("我的修改")
    document.save(str(file))
    refused = wenbench("report", str(file.parent), "--tables", "docx")
    assert "leaderboard.docx" in refused.err and "我的修改" in prose(docx.Document(str(file)))
    assert "我的修改" not in prose(report("--force")[0])


@pytest.mark.parametrize("asked", ["[docx,xlsx]", "docx,xlsx"])
def test_a_sweep_writes_them_with_its_corpus_and_settings(wenbench, small_corpus, tmp_path, asked):
    start = ("train", "-m", "model=nb", f"data.path={small_corpus}", "split.folds=2")
    wenbench(*start, f"tables={asked}", "hydra.sweep.dir=sweep").succeeded()
    (run,) = tmp_path.glob("sweep/*/result.json")
    rows = read_predictions(run.parent)
    book = openpyxl.load_workbook(tmp_path / "sweep" / "leaderboard.xlsx")
    corpus = dict(zip(*values(book["7 Corpus"]), strict=True))
    assert (corpus["Rows"], corpus["Classes"]) == (len(rows), rows["label"].nunique())
    assert corpus["Mean characters"] == pytest.approx(rows["text"].str.len().mean())
    sizes = {row[0]: row[1] for row in values(book["5 Class sizes"])[1:]}
    assert sizes == rows["label"].value_counts().to_dict()
    found = {row[1]: row[3] for row in values(book["6 Settings"])}
    assert found["alpha"] == read_result(run.parent)["chosen"]["alpha"]
    assert (tmp_path / "sweep" / "leaderboard.docx").exists()


def test_an_unknown_format_is_refused(wenbench):
    assert "docx,xlsx, not doc" in wenbench("report", ".", "--tables", "doc").err
    assert "tables takes docx" in wenbench("train", "-m", "tables=doc").err
