"""What Windows makes hard: its shells, its locks on open files, its pipes and its short paths."""

import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from wenbench.launch import console

WINDOWS_ONLY = pytest.mark.skipif(os.name != "nt", reason="only Windows has this limit")


@pytest.fixture
def sweep(wenbench, small_corpus):
    start = ("train", "-m", f"data.path={small_corpus}", "split.folds=null")
    return lambda *more: wenbench(*start, *more).succeeded()


def test_this_systems_shell_reads_a_printed_command_back():
    words = [
        "seed=range(5)",
        "a=R&D|x",
        "p=C:\\我的 语料\\",
        "s=^【.*?】",
        "l='a,b'",
        'q="<x>"',
        "",
    ]
    echo = [sys.executable, "-c", "import json,sys;print(json.dumps(sys.argv[1:]))"]
    assert (
        json.loads(subprocess.check_output(console.shell_words(echo + words), shell=True)) == words
    )


def test_a_closed_pipe_is_known_by_windows_error_too(monkeypatch, tmp_path):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed((tmp_path / "out").open("wb")) as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        with pytest.raises(console.ReaderLeft), console.tolerant_streams(stop_with_reader=True):
            print("label")


def test_a_leaderboard_that_is_open_in_excel_does_not_fail_a_sweep(sweep, tmp_path, monkeypatch):
    sweep("model=majority", "hydra.sweep.dir=sweep")
    real = Path.replace

    def as_on_windows(new, path):
        if Path(path) == Path("sweep", "leaderboard.csv"):
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(new, path)

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", as_on_windows)
    with (tmp_path / "sweep" / "leaderboard.csv").open("rb") as excel:
        done = sweep("model=nb", "hydra.sweep.dir=sweep")
        assert b"nb" not in excel.read()
    assert "leaderboard.csv. Close it" in done.out and "Best: nb" in done.out
    assert "| nb |" in (tmp_path / "sweep" / "leaderboard.md").read_text("utf-8")


@WINDOWS_ONLY
def test_events_that_are_open_in_tensorboard_do_not_fail_a_sweep(sweep, tmp_path):
    sweep("model=majority", "hydra.sweep.dir=sweep")
    (events,) = tmp_path.glob("sweep/*/events/**/tfevents.*")
    next(tmp_path.glob("sweep/*/result.json")).unlink()
    with events.open("rb"):
        sweep("model=majority", "hydra.sweep.dir=sweep")
    assert list(tmp_path.glob("sweep/*/result.json"))


def test_paths_leave_room_for_the_users_own_folder(sweep, small_corpus, tmp_path):
    corpus = tmp_path / f"{'a_long_name_' * 5}.tsv"
    corpus.write_bytes(small_corpus.read_bytes())
    sweep("model=weighted_nb", f"data.path={corpus}", "model.fit_prior=true,false")
    assert max(len(str(file.relative_to(tmp_path))) for file in tmp_path.rglob("*")) <= 150


@WINDOWS_ONLY
def test_a_jobs_name_gives_way_in_a_deep_folder(sweep, tmp_path):
    deep = tmp_path / ("d" * (184 - len(str(tmp_path))))
    sweep("model=weighted_nb", f"hydra.sweep.dir={deep}")
    (result,) = deep.glob("*/result.json")
    assert result.parent.name.startswith("weig_")
    assert max(len(str(file)) for file in deep.rglob("*")) < 260
