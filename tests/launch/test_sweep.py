import importlib.util
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from hydra._internal.core_plugins import basic_launcher

from wenbench.config.compose import compose
from wenbench.config.loader import Loader
from wenbench.core.parallel import thread_count
from wenbench.data import load
from wenbench.launch import job
from wenbench.training import run as training


@pytest.fixture
def sweep(wenbench, small_corpus):
    start = (
        "train",
        "-m",
        f"data.path={small_corpus}",
        "hydra.sweep.dir=sweep",
        "split.folds=null",
    )
    return lambda *more: wenbench(*start, *more)


def results(folder):
    files = sorted(folder.glob("*/result.json"))
    return {file.parent.name: json.loads(file.read_text("utf-8")) for file in files}


def statuses(folder):
    return sorted((result["model"], result["status"]) for result in results(folder).values())


def spy(monkeypatch, owner, name):
    """The list of what each call returned."""
    returned, real = [], getattr(owner, name)

    def recording(*arguments, **keywords):
        returned.append(real(*arguments, **keywords))
        return returned[-1]

    monkeypatch.setattr(owner, name, recording)
    return returned


@pytest.fixture
def no_report(monkeypatch):
    """Drawing takes longer than these jobs do."""
    monkeypatch.setattr("wenbench.reporting.report.write_report", lambda *_, **__: None)


def test_a_sweep_reads_once_returns_scores_and_reports(
    wenbench, small_corpus, tmp_path, monkeypatch
):
    reads = spy(monkeypatch, load, "load_dataset")
    Loader()  # Hydra reloads its launchers the first time, which would undo the next line
    returns = spy(monkeypatch, basic_launcher, "run_job")
    done = wenbench("train", "-m", "model=nb,svm", "seed=0,1", f"data.path={small_corpus}")
    (folder,) = (tmp_path / "outputs").iterdir()
    assert f"hydra.sweep.dir={folder.relative_to(tmp_path)}" in done.succeeded().out
    names = [name.rpartition("_")[0] for name in results(folder)]
    assert names == [f"{model}_small_seed={seed}" for model in ("nb", "svm") for seed in (0, 1)]
    assert {"leaderboard.csv", "leaderboard.md", "report.html"} <= {
        f.name for f in folder.iterdir()
    }
    assert len(reads) == 1
    scores = [result["metrics"]["valid"]["accuracy"] for result in results(folder).values()]
    assert [returned.return_value for returned in returns] == scores


def test_failures_are_isolated_listed_and_tried_again(sweep, tmp_path, small_corpus, monkeypatch):
    real = training.run

    def breaking(job, *rest):
        return 1 / 0 if job.name == "svm" else real(job, *rest)

    arguments = ("model=svm,nb", f"data.path=没有.tsv,{small_corpus}")
    with monkeypatch.context() as patch:
        patch.setattr(training, "run", breaking)
        done = sweep(*arguments)
    folder = tmp_path / "sweep"
    assert done.status == 1
    assert statuses(folder) == [("nb", "failed"), ("nb", "ok"), *[("svm", "failed")] * 2]
    assert "svm_small" in done.err
    for listing in (done.out, (folder / "report.html").read_text("utf-8")):
        assert "没有.tsv" in listing
        assert "ZeroDivisionError" in listing
    assert "Traceback" not in done.out + done.err
    assert "Traceback" in next(folder.glob("svm_small*/train.log")).read_text("utf-8")

    monkeypatch.setattr("wenbench.reporting.report.write_report", lambda *_, **__: None)
    sweep("model=nb").succeeded()  # failures of other jobs are not this command's
    (tmp_path / "没有.tsv").write_bytes(small_corpus.read_bytes())
    sweep(*arguments).succeeded()
    assert statuses(folder) == [*[("nb", "ok")] * 2, *[("svm", "ok")] * 2]


@pytest.mark.usefixtures("no_report")
def test_an_unsuited_model_is_skipped_with_the_reason(sweep, tmp_path):
    rows = "".join(f"{n},{n % 7}.5,{'ab'[n > 30]}\n" for n in range(60))
    (tmp_path / "table.csv").write_text(f"width,height,label\n{rows}", encoding="utf-8")
    done = sweep("model=cnn,svm", "data.path=table.csv").succeeded()
    assert statuses(tmp_path / "sweep") == [("cnn", "skipped"), ("svm", "ok")]
    assert next(iter(results(tmp_path / "sweep").values()))["reason"].split("\n")[0] in done.out


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("naming", [[], ["hydra.sweep.subdir=${hydra.job.num}"]])
def test_a_second_sweep_runs_only_what_changed(sweep, tmp_path, small_corpus, snapshot, naming):
    corpus, folder = tmp_path / "corpus.tsv", tmp_path / "sweep"
    corpus.write_bytes(small_corpus.read_bytes())
    arguments = ["model=nb", "data.path=corpus.tsv", *naming]
    sweep(*arguments).succeeded()
    (first,) = results(folder)
    before = snapshot(folder / first)

    sweep(*arguments, "seed=0,1").succeeded()
    assert len(results(folder)) == 2
    corpus.rename(tmp_path / "away.tsv")
    assert sweep(*arguments, f"data.path=corpus.tsv,{small_corpus}").status == 1
    (tmp_path / "away.tsv").rename(corpus)
    sweep(*arguments).succeeded()
    assert statuses(folder) == [("nb", "ok")] * 3
    corpus.write_bytes(b"".join(corpus.read_bytes().splitlines(keepends=True)[1:]))
    for _ in range(2):
        sweep(*arguments).succeeded()
        assert len(results(folder)) == 4
    assert snapshot(folder / first) == before


def test_a_file_that_changes_between_jobs_is_read_again(tmp_path, small_corpus):
    corpus = tmp_path / "corpus.tsv"
    corpus.write_bytes(small_corpus.read_bytes())
    config = compose([f"data.path={corpus}"])
    assert job.read_corpus(config) is job.read_corpus(config)
    corpus.write_bytes(b"".join(corpus.read_bytes().splitlines(keepends=True)[1:]))
    assert len(job.read_corpus(config).labels) == 239


@pytest.mark.usefixtures("no_report")
def test_a_key_applies_to_the_models_that_have_it(sweep, tmp_path):
    sweep("model=cnn,nb", "model.epochs=1,2").succeeded()
    runs = results(tmp_path / "sweep").values()
    assert [run["provenance"]["settings"].get("model.epochs") for run in runs] == [1, 2, None]


@pytest.mark.usefixtures("no_report")
def test_settings_that_no_model_uses_make_no_new_job(sweep, tmp_path):
    sweep("model=svm").succeeded()
    assert "Already finished" in sweep("model=svm", "rank_by=macro_f1", "+note=1,2").succeeded().out
    assert len(results(tmp_path / "sweep")) == 1


def test_a_slurm_job_keeps_to_its_cores(sweep, tmp_path, monkeypatch):
    pytest.importorskip("submitit")
    seen = []
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    monkeypatch.setattr("submitit.AutoExecutor", lambda **_: seen.append(thread_count()))
    done = sweep("model=nb", "hydra/launcher=slurm", "hydra.launcher.cpus_per_task=3")
    assert seen == [3]
    assert (done.status, done.err.count("stopped early")) == (1, 1)  # nothing was submitted


PRESET = """\
# @package _global_
data:
  path: 预设.tsv
hydra:
  sweeper:
    params:
      setting: few,many
      data.draw: range(2)
      data.name: 新闻 (预设)
"""
SETTING = """\
# @package _global_
defaults:
  - override /model: {}
data:
  per_class: {}
"""


@pytest.mark.usefixtures("no_report")
def test_a_preset_sweeps_over_settings_and_the_user_wins(wenbench, tmp_path, small_corpus):
    files = {
        "experiment/study": PRESET,
        "setting/few": SETTING.format("nb", 20),
        "setting/many": SETTING.format("svm", 40),
    }
    for name, content in files.items():
        (tmp_path / "conf" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "conf" / f"{name}.yaml").write_text(content, encoding="utf-8")

    def study(folder, *more):
        start = ("train", "-cd", "conf", "experiment=study", f"data.path={small_corpus}")
        wenbench(*start, f"hydra.sweep.dir={folder}", *more).succeeded()
        return [
            (run["model"], *map(run["provenance"]["settings"].get, ("data.per_class", "data.draw")))
            for run in results(tmp_path / folder).values()
        ]

    assert study("a") == [("nb", 20, 0), ("nb", 20, 1), ("svm", 40, 0), ("svm", 40, 1)]
    assert study("b", "-m", "model=nb", "data.draw=5") == [("nb", 20, 5), ("nb", 40, 5)]


@pytest.mark.usefixtures("no_report")
def test_ctrl_c_says_how_to_resume(wenbench, small_corpus, tmp_path, monkeypatch):
    real = training.run

    def interrupted(job, *rest):
        return signal.raise_signal(signal.SIGINT) if job.name == "svm" else real(job, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(training, "run", interrupted)
        done = wenbench("train", "-m", "model=nb,svm", f"data.path={small_corpus}")
    assert done.status == 130
    _, *arguments = shlex.split(done.err.partition("To resume: ")[2], posix=os.name != "nt")
    assert wenbench(*arguments).succeeded().out.count("Already finished") == 1
    (folder,) = (tmp_path / "outputs").iterdir()
    assert statuses(folder) == [("nb", "ok"), ("svm", "ok")]


@pytest.mark.usefixtures("no_report")
def test_a_killed_network_resumes_to_the_same_result(sweep, tmp_path, small_corpus, monkeypatch):
    network = ["model=cnn", "model.epochs=30", "model.patience=30", "model.filters=8", "device=cpu"]
    command = [
        sys.executable,
        "-m",
        "wenbench",
        "train",
        "-m",
        f"data.path={small_corpus}",
        "split.folds=null",
    ]
    with subprocess.Popen([*command, *network, "hydra.sweep.dir=sweep"], cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("sweep/*/checkpoints/**/[!.]*.*")):
            time.sleep(0.005)
        process.kill()
    assert not results(tmp_path / "sweep")

    sweep(*network).succeeded()
    sweep(*network, "hydra.sweep.dir=unbroken").succeeded()
    resumed, unbroken = (next(tmp_path.glob(f"{name}/cnn*")) for name in ("sweep", "unbroken"))
    assert "Going on from epoch" in (resumed / "train.log").read_text("utf-8")
    assert (resumed / "predictions.csv").read_bytes() == (unbroken / "predictions.csv").read_bytes()


def test_every_launcher_gives_the_same_leaderboard(sweep, tmp_path):
    launchers = {"basic": [], "joblib": ["hydra.launcher.n_jobs=2"]}
    if os.name != "nt" and importlib.util.find_spec("submitit"):
        launchers["slurm_local"] = ["hydra.launcher.cpus_per_task=1"]
    boards = []
    for name, options in launchers.items():
        where = (f"hydra/launcher={name}", f"hydra.sweep.dir={name}")
        sweep("model=nb,svm", *where, *options).succeeded()
        board = pd.read_csv(tmp_path / name / "leaderboard.csv")
        boards.append(board.drop(columns=board.filter(regex="second|cheapest|folder").columns))
        assert results(tmp_path / name).keys() == results(tmp_path / "basic").keys()
    for board in boards[1:]:
        pd.testing.assert_frame_equal(board, boards[0])


def test_the_slurm_config_asks_for_what_the_local_one_does():
    pytest.importorskip("submitit")
    loader = Loader()
    slurm, local = (loader.compose([f"hydra/launcher={n}"]).hydra for n in ("slurm", "slurm_local"))
    assert slurm.launcher._target_.endswith("SlurmLauncher")
    assert str(slurm.launcher.cpus_per_task) == slurm.job.env_set.OMP_NUM_THREADS
    for key in ("cpus_per_task", "mem_gb", "timeout_min", "gpus_per_node"):
        assert slurm.launcher[key] == local.launcher[key]
