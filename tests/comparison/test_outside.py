import pandas as pd
import pytest
from sklearn.metrics import f1_score

from wenbench.results import read_predictions, write_predictions


@pytest.fixture
def answers(make_run):
    """The test rows of a sweep, with an outside model's answers: all right but for the first 30."""
    folder = make_run("svm", 0.8, text="第{}条新闻,很长" + "长" * 290)
    rows = read_predictions(folder)
    rows = rows.assign(id=[f"{row:05}" for row in rows["row"]])
    write_predictions(folder, rows.assign(text=rows["text"].str[:300]))
    return rows.assign(gpt=rows["label"].mask(rows["row"] < 30, "不知道"))


def add(wenbench, rows, file="answers.csv"):
    write = {"csv": rows.to_csv, "xlsx": rows.to_excel}[file.partition(".")[2]]
    write(file, index=False)
    return wenbench("report", "sweep", "--predictions", f"gpt={file}")


@pytest.mark.parametrize(
    ("columns", "file"),
    [
        ({"id": "编号", "gpt": "label"}, "answers.xlsx"),
        ({"row": "row", "label": "label", "gpt": "predicted"}, "answers.csv"),
        ({"text": "标题", "label": "label", "gpt": "GPT"}, "answers.csv"),
    ],
)
def test_answers_are_matched_by_id_row_or_text(wenbench, answers, columns, file):
    rows = answers.sample(frac=1, random_state=0)[list(columns)].rename(columns=columns)
    out = add(wenbench, rows, file).succeeded().out
    table = pd.read_csv("sweep/leaderboard.csv", index_col="name")
    assert table["verdict"].to_dict() == {"gpt": "best", "svm": "worse"}
    assert table.loc["gpt", "accuracy"] == pytest.approx(0.95)
    assert pd.isna(table.loc["gpt", "fit_seconds"]) and "count as wrong (不知道)" in out


def test_missing_surplus_and_repeated_rows_are_named(wenbench, answers):
    rows = answers[["row", "gpt"]]
    add(wenbench, rows.drop([7, 412])).refused("no answer for 2 test rows", "7, 412")
    add(wenbench, rows.assign(gpt=rows["gpt"].mask(rows["row"] == 9, ""))).refused("row: 9")
    add(wenbench, rows.assign(row=rows["row"] + 1)).refused("row: 0", "surplus", "row: 600")
    add(wenbench, pd.concat([rows, rows[55:56]])).refused("surplus", "row: 55")


def test_a_file_that_is_unclear_is_refused(wenbench, answers):
    add(wenbench, answers[["gpt"]]).refused("which test row")
    add(wenbench, answers[["row"]].assign(a="体育", b="财经")).refused("holds the answers")
    add(wenbench, answers[["row"]].assign(gpt="sport")).refused("sport", "体育")
    answers[["row", "gpt"]].to_csv("answers.csv", index=False)
    wenbench("report", "sweep", "--predictions", "svm=answers.csv").refused("svm already")
    wenbench("report", "sweep", "--predictions", "answers.csv").refused("NAME=FILE")


def test_outside_answers_join_every_repeat_of_the_folds(wenbench, small_corpus):
    sweep = ("model=nb", f"data.path={small_corpus}", "split.folds=3", "seed=0,1")
    wenbench("train", "-m", *sweep, "hydra.sweep.dir=sweep").succeeded()
    add(wenbench, pd.read_table(small_corpus, names=["label", "text"])).succeeded()
    table = pd.read_csv("sweep/leaderboard.csv", index_col="name")
    assert table.loc["gpt", "accuracy"] == 1 and table.loc["nb", "compared_with"] == "gpt"


def test_answers_that_are_no_label_add_no_classes_to_macro_f1(wenbench, answers):
    rows = answers.assign(gpt=answers["gpt"].mask(answers["row"] < 30, answers["place"]))
    rows[["row", "gpt"]].to_csv("a.csv", index=False)
    expected = f1_score(rows["label"], rows["gpt"], labels=rows["label"].unique(), average="macro")
    out = wenbench("report", "sweep", "--predictions", "gpt=a.csv", "--metric", "macro_f1").out
    assert f"Best: gpt, with macro-F1 {expected:.2%}" in out
    assert pd.read_csv("sweep/leaderboard.csv")["macro_f1"][0] == pytest.approx(expected)


def test_several_files_are_several_rows(wenbench, answers):
    answers[["row", "gpt"]].to_csv("a.csv", index=False)
    answers[["row", "label"]].to_csv("b.csv", index=False)
    wenbench(
        "report", "sweep", "--predictions", "gpt=a.csv", "--predictions", "旧=b.csv"
    ).succeeded()
    assert pd.read_csv("sweep/leaderboard.csv")["name"].tolist() == ["旧", "gpt", "svm"]
