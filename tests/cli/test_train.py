import json
import warnings
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from wenbench.config.compose import compose
from wenbench.core.files import CONF
from wenbench.launch import folders
from wenbench.training import run as training


@pytest.fixture
def train(wenbench, small_corpus):
    return lambda *more: wenbench("train", "model=nb", f"data.path={small_corpus}", *more)


def test_a_run_leaves_a_folder_named_after_its_model_and_data(train, tmp_path):
    done = train().succeeded()
    (folder,) = (tmp_path / "outputs").iterdir()
    assert folder.name.endswith("_nb_small")
    assert folder.name in done.out
    assert done.err == ""
    left = {path.name for path in folder.iterdir()}
    assert left >= {".hydra", "train.log", "model", "predictions.csv", "result.json"}
    result = json.loads((folder / "result.json").read_text("utf-8"))
    config = yaml.safe_load((folder / ".hydra" / "config.yaml").read_text("utf-8"))
    assert result["provenance"]["command"].startswith("wenbench train model=nb")
    assert result["provenance"]["settings"]["data.path"] == config["data"]["path"]


def test_runs_in_the_same_second_get_their_own_folders(train, tmp_path, monkeypatch):
    class Stopped(datetime):
        @classmethod
        def now(cls):
            return cls(2030, 1, 1)

    monkeypatch.setattr(folders, "datetime", Stopped)
    train().succeeded()
    train().succeeded()
    assert len(list(tmp_path.glob("outputs/2030-01-01_00-00-00_*/result.json"))) == 2


def test_a_finished_run_is_never_written_to(train, tmp_path, small_corpus, snapshot):
    corpus, words = tmp_path / "corpus.tsv", tmp_path / "words.txt"
    corpus.write_bytes(small_corpus.read_bytes())
    words.write_text("的\n", encoding="utf-8")
    same = ["data.path=corpus.tsv", "tokenizer.stop_words=words.txt", "hydra.run.dir=运行 (1)"]
    train(*same).succeeded()
    before = snapshot(tmp_path / "运行 (1)")

    assert "Already finished" in train(*same).succeeded().out
    train(*same, "seed=1").refused("finished run", "hydra.run.dir")
    words.write_text("了\n和\n", encoding="utf-8")
    train(*same).refused("finished run")
    words.write_text("的\n", encoding="utf-8")
    train(*same).succeeded()
    corpus.write_bytes(b"".join(corpus.read_bytes().splitlines(keepends=True)[1:]))
    train(*same).refused("finished run")
    assert snapshot(tmp_path / "运行 (1)") == before


def test_a_users_own_files_are_not_taken_for_leftovers(train, tmp_path):
    mine = tmp_path / "mine" / "model" / "weights.bin"
    mine.parent.mkdir(parents=True)
    mine.write_bytes(b"precious")
    train("hydra.run.dir=mine").refused("model", "another folder")
    assert mine.read_bytes() == b"precious"


def test_a_folder_in_use_is_refused(train, tmp_path):
    with folders.claim(tmp_path / "run", "another job"):
        train("hydra.run.dir=run").refused("Another run")


def test_a_checkpoint_outlives_a_try_whose_corpus_could_not_be_read(tmp_path):
    checkpoint = tmp_path / "checkpoints" / "last"
    with folders.claim(tmp_path, "first"):
        checkpoint.parent.mkdir()
        checkpoint.touch()
    with folders.claim(tmp_path, "settings only"):
        assert checkpoint.exists()


def test_a_damaged_result_is_not_a_finished_run(train, tmp_path):
    train("hydra.run.dir=run").succeeded()
    (tmp_path / "run" / "result.json").write_text('{"status": "ok", "mod', encoding="utf-8")
    train("hydra.run.dir=run").succeeded()
    assert json.loads((tmp_path / "run" / "result.json").read_text("utf-8"))["metrics"]


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_a_legacy_console(wenbench_process, tmp_path, small_corpus, encoding):
    (tmp_path / "新闻😀.tsv").write_bytes(small_corpus.read_bytes())
    done = wenbench_process(
        "train",
        "model=nb",
        "data.path=新闻😀.tsv",
        "hydra.run.dir=运行😀",
        env={"PYTHONIOENCODING": encoding},
    )
    assert done.succeeded().err == ""
    assert "新闻😀.tsv" in (tmp_path / "运行😀" / "train.log").read_text("utf-8")


@pytest.mark.filterwarnings("default")
def test_a_librarys_warning_is_one_line_of_the_log(train, tmp_path, monkeypatch):
    real = training.run

    def warning(*arguments):
        warnings.warn("This is\n  deprecated.", stacklevel=1)
        return real(*arguments)

    monkeypatch.setattr(training, "run", warning)
    done = train("hydra.run.dir=run").succeeded()
    assert "Warning: This is deprecated.\n" in done.out
    assert "This is deprecated." in (tmp_path / "run" / "train.log").read_text("utf-8")
    assert done.err == ""


def test_cfg_prints_the_config_and_runs_nothing(wenbench, tmp_path):
    shown = wenbench("train", "seed=4", "--cfg", "job", "--resolve", "split.seed=${seed}")
    assert yaml.safe_load(shown.succeeded().out)["split"]["seed"] == 4
    assert not list(tmp_path.iterdir())


def test_help_lists_every_model(wenbench):
    words = wenbench("train", "--help").succeeded().out.replace(",", " ").split()
    assert {file.stem for file in (CONF / "model").glob("*.yaml")} <= set(words)


def test_an_ensembles_members_are_the_models_of_those_names():
    shared = "tokenizer.segmenter=jieba"
    members = compose(["model=ensemble", "model.members=[nb,cnn]", shared]).settings["model"]
    alone = {name: compose([f"model={name}", shared]).settings["model"] for name in ("nb", "cnn")}
    assert members["members"] == alone


def test_inspect_takes_a_path_and_overrides(wenbench, tmp_path, small_corpus):
    path = Path("a=1, 新闻 (2).tsv")
    (tmp_path / path).write_bytes(small_corpus.read_bytes())
    assert "240" in wenbench("inspect", path, "data.encoding=utf-8").succeeded().out
    assert "model-written" in wenbench("inspect", "data=sample").succeeded().out
    wenbench("inspect", "没有.csv").refused("没有.csv")
    wenbench("inspect", path, "data.lable=0").refused("data.label")
