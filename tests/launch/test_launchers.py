"""Processes that die, and processes that must not be left running."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from wenbench.results import read_result

# With alpha 1 it kills its process; with alpha 2 it leaves its process's id, and hangs.
ESTIMATOR = """
import os, pathlib, time, psutil
from sklearn.naive_bayes import MultinomialNB

class Frail(MultinomialNB):
    def fit(self, X, y):
        is_job = len(y) > 100  # and not the trial that comes before a sweep
        if is_job and self.alpha == 1:
            psutil.Process().kill()
        if is_job and self.alpha == 2:
            pathlib.Path(f"{os.getpid()}.pid").touch()
            time.sleep(300)
        return super().fit(X, y)
"""
CONFIG = """\
# @package _global_
model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator: {_target_: frail.Frail}
  features: ${features}
  alpha: 0.5
"""
JOBLIB = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
SLURM = ["hydra/launcher=slurm_local", "hydra.launcher.cpus_per_task=1"]
POSIX = pytest.mark.skipif(os.name == "nt", reason="Windows lacks the signals that this needs")


@pytest.fixture
def arguments(tmp_path, small_corpus, monkeypatch):
    (tmp_path / "frail.py").write_text(ESTIMATOR)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "frail.yaml").write_text(CONFIG)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "frail", raising=False)
    data = [f"data.path={small_corpus}", "split.folds=null"]
    return ["train", "-m", "-cd", ".", "model=frail", *data, "hydra.sweep.dir=sweep"]


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("launcher", [JOBLIB, pytest.param(SLURM, marks=POSIX)])
def test_a_process_that_dies_fails_only_its_own_job(
    wenbench, arguments, tmp_path, monkeypatch, launcher
):
    if launcher is SLURM:
        pytest.importorskip("submitit")
        monkeypatch.setattr("submitit.core.core.Job._results_timeout_s", 0)
    done = wenbench(*arguments, "model.alpha=1,0.5", *launcher)
    assert done.status == 1 and "stopped early" not in done.err
    (dead,), (alive,) = (tmp_path.glob(f"sweep/*alpha={alpha}_*") for alpha in (1, 0.5))
    assert [read_result(folder)["status"] for folder in (dead, alive)] == ["failed", "ok"]
    assert dead.name in done.err
    assert read_result(dead)["reason"] in done.out
    assert (tmp_path / "sweep" / "report.html").exists()


def test_no_worker_outlives_its_sweep(arguments, tmp_path):
    command = [sys.executable, "-m", "wenbench", *arguments, "model.alpha=2", *JOBLIB]
    with subprocess.Popen(command, cwd=tmp_path) as sweep:
        wait_until(lambda: sweep.poll() is not None or list(tmp_path.glob("*.pid")))
        job = psutil.Process(int(next(tmp_path.glob("*.pid")).stem))
        sweep.kill()
    wait_until(lambda: has_ended(job))


@POSIX
def test_ctrl_c_cancels_what_slurm_has_not_finished(wenbench, arguments, tmp_path, monkeypatch):
    submitit = pytest.importorskip("submitit")
    (tmp_path / "bin").mkdir()
    for name, script in {
        "sbatch": "echo Submitted batch job 77",
        "srun": "",
        "scancel": 'echo "$@" >> cancelled',
    }.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(submitit.Job, "wait", lambda _: signal.raise_signal(signal.SIGINT))
    assert wenbench(*arguments, "seed=0,1,2", "hydra/launcher=slurm").status == 130
    assert (tmp_path / "cancelled").read_text().split() == ["77_2", "77_1", "77_0"]


def test_a_worker_logs_any_text_in_a_legacy_code_page(wenbench_process, small_corpus, tmp_path):
    (tmp_path / "新闻.tsv").write_bytes(small_corpus.read_bytes())
    jobs = ("model=majority", "data.path=新闻.tsv", "split.folds=null")
    done = wenbench_process("train", "-m", *jobs, *JOBLIB, env={"PYTHONIOENCODING": "cp1252"})
    assert done.succeeded().err == ""
    assert "[1/1] majority_\\u65b0" in done.out
