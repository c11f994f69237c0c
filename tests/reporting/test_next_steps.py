"""The report's accuracy against coverage, and its labels to check."""

from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import binomtest

import wenbench as api
from wenbench.evaluation.coverage import Coverage
from wenbench.reporting.wording.coverage import coverage_sentence
from wenbench.results import read_predictions, read_suspects


def reports(folder):
    return [Path(folder, name).read_text("utf-8") for name in ("leaderboard.md", "report.html")]


def test_both_documents_say_what_the_first_runs_files_hold(wenbench, small_corpus):
    rows = pd.read_table(small_corpus, names=["label", "text"])
    rows["text"] = "<b>" + rows["text"]
    rows.assign(id=[f"T{n:03}" for n in rows.index]).to_csv("in.csv", index=False)
    settings = ["seed=0,1", "split.folds=3"]
    wenbench("train", "-m", "data.path=in.csv", *settings, "hydra.sweep.dir=s").succeeded()
    [run] = Path("s").glob("*seed?0*")
    answers = read_predictions(run).query("confidence >= 0.89995")
    right, given = (answers["label"] == answers["predicted"]).sum(), len(answers)
    low, high = binomtest(right, given).proportion_ci(method="wilson")
    suspects = read_suspects(run)
    for report in reports("s"):
        assert f"At 0.9 and above, {given / 240:.0%} of texts are answered" in report
        assert f"({right} of {given})" in report
        assert f"{100 * low:.2f} to {100 * high:.2f}" in report
        shown = report.rpartition("Labels to check")[2]
        places = [shown.index(each) for each in suspects["id"][:10]]
        assert places == sorted(places)
        assert "&lt;b&gt;" in shown and "<b>" not in shown

    records = api.compare("in.csv", models=["svm"], overrides=settings).attrs["coverage"]
    [record] = [each for each in records if each["threshold"] == 0.9]
    assert (record["answered"], record["accuracy"]) == (given, right / given)

    suspects[2:].to_csv(run / "suspects.csv", index=False)  # two are checked
    wenbench("report", "s").succeeded()
    assert all(f"label of {len(suspects)} of the 240 rows" in each for each in reports("s"))

    (run / "suspects.csv").write_bytes("编号,已改\n1,是\n".encode("gbk"))
    wenbench("report", "s", "--lang", "zh").succeeded()
    for report in reports("s"):
        assert f"{given} 条中的 {right} 条" in report
        assert "需要复核的标签" not in report


def test_one_split_has_coverage_unless_there_are_no_probabilities(wenbench, small_corpus):
    for valid, said in ((0.1, "too few different ones"), (0, "has no probabilities")):
        folder = f"run{valid}"
        settings = [f"data.path={small_corpus}", f"split.valid={valid}", f"hydra.run.dir={folder}"]
        wenbench("train", *settings).succeeded()
        wenbench("report", folder, "--out", f"{folder}_report").succeeded()
        for report in reports(f"{folder}_report"):
            assert said in report
            assert "Labels to check" not in report


def test_runs_of_version_0_1_have_coverage(wenbench):
    wenbench("report", Path(__file__).parents[1] / "saved_runs/0.1.0", "--out", "out").succeeded()
    assert all("nb: At 0.9 and above" in report for report in reports("out"))


@pytest.mark.parametrize(
    ("right", "groups", "said"),
    [
        (9999, 10_000, "and 99.9% of those"),
        (10_000, 30, "and 100% of those"),
        (9999, 29, "too few"),
    ],
)
def test_the_sentence_claims_no_more_than_the_rows_show(right, groups, said):
    answers = pd.DataFrame({"group": [n % groups for n in range(10_000)], "confidence": 0.9})
    answers = answers.assign(label="a", predicted=["a"] * right + ["b"] * (10_000 - right))
    assert said in coverage_sentence(Coverage.at(0.9, answers))
