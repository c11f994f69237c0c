"""A user's files are never replaced, and a save that fails costs nothing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import wenbench as api
from wenbench.core.outputs import RECORD

TESTS = Path(__file__).parents[1]
MODEL = TESTS / "saved_models" / "format_1" / "svm"
REPORT = ["report.html", "leaderboard.md", "leaderboard.tex", "leaderboard.csv", "pairs.csv"]
TEXTS = "text\n国足今晚迎战日本队\n央行宣布降息\n"


@pytest.fixture
def predict(wenbench):
    return lambda *more: wenbench("predict", MODEL, *more)


def link(kind, target, name):
    try:
        kind(target, name)
    except OSError:
        pytest.skip("this account can't make such a link")
    if not os.path.lexists(name):
        pytest.skip("this system can't make such a link")


def test_predict_replaces_only_its_own_unchanged_file(predict, tmp_path):
    out = tmp_path / "out.csv"
    for text in ("国足", "央行"):
        predict(text, "--output", out).succeeded()
    assert "央行" in out.read_text("utf-8")
    assert list(tmp_path.iterdir()) == [out]

    shutil.copy(out, tmp_path / "kept.csv")
    predict("股市", "--output", "kept.csv").refused("kept.csv", "--force")
    out.write_bytes(corrected := out.read_bytes() + b"mine\r\n")
    predict("股市", "--output", out).refused("out.csv", "--force")
    assert out.read_bytes() == corrected
    predict("股市", "--output", out, "--force").succeeded()
    predict("基金", "--output", out).succeeded()


def test_the_refusal_comes_before_the_work(wenbench, tmp_path):
    (tmp_path / "out.csv").write_text("mine")
    wenbench("predict", "no such run", "国足", "--output", "out.csv").refused("--force")


@pytest.mark.parametrize("kind", [os.link, os.symlink])
def test_an_input_is_not_replaced_under_another_name(predict, tmp_path, kind):
    (tmp_path / "in.csv").write_text(TEXTS, "utf-8")
    link(kind, tmp_path / "in.csv", tmp_path / "other.csv")
    for read, written in (("in.csv", "other.csv"), ("other.csv", "in.csv")):
        predict("--input", read, "--output", written, "--force").refused("the input")


def test_a_file_in_the_input_folder_is_not_replaced(predict, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "train.csv").write_text(TEXTS, "utf-8")
    predict("--input", "new", "--output", "new/train.csv", "--force").refused("the input")


def test_the_file_on_standard_input_is_not_replaced(predict, tmp_path, monkeypatch):
    predict("国足", "--output", "out.csv").succeeded()
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        monkeypatch.setattr(sys, "stdin", file)
        predict("--output", "out.csv", "--force").refused("the input")


def test_a_runs_own_predictions_are_not_replaced(predict, make_run):
    run = make_run()
    predict("国足", "--output", run / "predictions.csv", "--force").refused("the input")


@pytest.mark.parametrize("name", [*REPORT, "figures/news_classes.svg"])
def test_a_report_replaces_nothing_if_one_file_is_the_users(
    wenbench, make_run, tmp_path, snapshot, name
):
    make_run()
    mine = tmp_path / "thesis" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    before = snapshot(tmp_path)
    wenbench("report", "sweep", "-o", "thesis", "--figures", "svg").refused(mine.name, "--force")
    assert snapshot(tmp_path) == before


def test_a_report_knows_its_own_files(wenbench, make_run, tmp_path, monkeypatch):
    make_run()
    (tmp_path / "thesis").mkdir()
    for where in (["-o", "thesis"], ["-o", "thesis"], []):
        wenbench("report", "sweep", *where).succeeded()
    assert not list((tmp_path / "thesis").glob(".*"))

    monkeypatch.setenv("WENBENCH_CACHE", str(tmp_path / "another machine's"))
    wenbench("report", "sweep", "-o", "thesis").refused("--force")
    moved = (tmp_path / "sweep").rename(tmp_path / "moved")
    wenbench("report", moved).succeeded()
    (moved / "leaderboard.md").write_bytes((moved / "leaderboard.md").read_bytes() + b"mine")
    assert "report.html" not in wenbench("report", moved).refused("leaderboard.md").err
    wenbench("report", moved, "--force").succeeded()


def test_a_report_of_version_0_1_counts_as_ours(wenbench, make_run, tmp_path):
    make_run()
    old = shutil.copytree(TESTS / "saved_reports" / "0.1.0", tmp_path / "old")
    wenbench("report", "sweep", "-o", old).succeeded()
    wenbench("report", "sweep", "-o", old, "--figures", "svg").succeeded()
    assert "news" in (old / "report.html").read_text("utf-8")

    mixed = shutil.copytree(TESTS / "saved_reports" / "0.1.0", tmp_path / "mixed")
    (mixed / "pairs.csv").write_text("question,answer\n")
    wenbench("report", "sweep", "-o", mixed).refused("pairs.csv", "--force")


def test_a_sweep_refuses_before_its_first_job(wenbench, small_corpus, tmp_path):
    (tmp_path / "sweep").mkdir()
    (tmp_path / "sweep" / "report.html").write_text("mine")
    start = ("train", "-m", "model=majority", "hydra.sweep.dir=sweep")
    wenbench(*start, f"data.path={small_corpus}").refused("report.html", "--force")
    assert [file.name for file in (tmp_path / "sweep").iterdir()] == ["report.html"]
    wenbench(*start, f"data.path={small_corpus}", "--force").succeeded()
    assert (tmp_path / "sweep" / RECORD).exists()

    shutil.copy(small_corpus, tmp_path / "sweep" / "pairs.csv")
    wenbench(*start, "data.path=sweep/pairs.csv", "--force").refused("the input")


def test_a_sweep_outlives_the_reader_of_its_output(small_corpus, tmp_path):
    command = [sys.executable, "-m", "wenbench", "train", "-m", "model=majority,nb"]
    command += [f"data.path={small_corpus}", "hydra.sweep.dir=sweep"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0
    assert len(list(tmp_path.glob("sweep/*/result.json"))) == 2
    assert all((tmp_path / "sweep" / name).exists() for name in REPORT)


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(MODEL, tmp_path / "saved")


@pytest.fixture(scope="module")
def other():
    return api.load(MODEL.with_name("weighted_nb"))


@pytest.mark.parametrize("name", ["manifest.json", "model.json", "arrays.npz"])
def test_saving_replaces_only_an_unchanged_model(saved, other, snapshot, name):
    (saved / "notes.txt").write_text("mine")
    for _ in range(2):
        other.save(saved)
    (saved / name).write_text('{"mine": 1}')
    before = snapshot(saved)
    with pytest.raises(api.UserError, match="force=True"):
        other.save(saved)
    assert snapshot(saved) == before
    other.save(saved, force=True)
    assert api.load(saved).labels == other.labels
    assert not list(saved.glob(".*")) and (saved / "notes.txt").exists()


@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [(np, "savez", 0), *[(Path, name, n) for name in ("rename", "replace") for n in range(3)]],
)
def test_a_save_that_fails_leaves_the_good_model(
    saved, other, snapshot, monkeypatch, owner, name, call
):
    real, calls = getattr(owner, name), iter(range(100))

    def failing(*arguments, **keywords):
        if next(calls) == call:
            raise OSError("No space left on device")
        return real(*arguments, **keywords)

    before = snapshot(saved)
    monkeypatch.setattr(owner, name, failing)
    with pytest.raises(OSError, match="No space"):
        other.save(saved)
    assert snapshot(saved) == before


def test_a_later_report_renews_the_earlier_extras_and_leaves_edited_ones(make_run, wenbench):
    sweep = make_run("svm").parent
    make_run("nb")
    wenbench("report", sweep, "--tables=docx,xlsx", "--figures=svg", "--baseline=nb").succeeded()
    (intervals,), (cost,) = (sweep.glob(f"figures/*{name}.svg") for name in ("intervals", "cost"))
    edited = [cost, sweep / "leaderboard.docx"]
    for file in edited:
        file.write_bytes(b"mine")
    make_run("knn")

    for more in ([], ["--force"]):
        done = wenbench("report", sweep, *more).succeeded()
        assert "knn" in intervals.read_text("utf-8")
        book = openpyxl.load_workbook(sweep / "leaderboard.xlsx")
        assert any("knn" in row for row in book.worksheets[0].values)
        assert [file.read_bytes() for file in edited] == [b"mine", b"mine"]
        assert "no part of this one: baseline.csv" in done.out + done.err


def test_a_file_is_no_place_for_a_report(make_run, wenbench, tmp_path):
    (tmp_path / "report.html").write_bytes(b"mine")
    wenbench("report", make_run(), "-o", "report.html", "--force").refused("Name a folder")
    assert (tmp_path / "report.html").read_bytes() == b"mine"
