"""A mistake gets a line or two that name the cause and the fix, and leaves nothing behind."""

import subprocess
import sys

import pytest

MISTAKES = [
    ("model=svn", ["svn", "Did you mean svm?", "cnn_attention"]),
    ("model=支持向量机", ["支持向量机", "svm"]),
    ("modle=svm", ["modle", "Did you mean model?"]),
    ("data.pth=x.csv", ["data.pth", "Did you mean data.path?"]),
    ("model=cnn epochs=3", ["Did you mean model.epochs?"]),
    ("model=nb model.epochs=3", ["model.epochs", "model=nb has"]),
    ("+data.pth=x.csv", ["data.pth"]),
    ("data=news.csv", ["data.path=news.csv"]),
    ("experiment=nope", ["experiment", "nope"]),
    ("seed=abc", ["seed", "abc"]),
    ("seed=1.5", ["seed", "whole number"]),
    ("seed=-1", ["seed", "whole number"]),
    ("seed=${nope}", ["nope"]),
    ("split.folds=1", ["split.folds"]),
    ("split=3", ["split"]),
    ("rank_by=f1", ["rank_by", "macro_f1"]),
    ("split=null", ["split"]),
    ("device=gpu", ["gpu", "cuda"]),
    ("model=cnn model.dropout=much", ["model.dropout", "number"]),
    ("model=cnn model.bigrams=yes", ["model.bigrams", "true or false"]),
    ("data.strip=(", ["("]),
    ("data.scores={a}", ["mapping"]),
    ("data.path=没有.csv", ["没有.csv", "data.path"]),
    ("tokenizer.user_dict=词典.txt", ["tokenizer.user_dict", "词典.txt"]),
    ("data.path=my corpus.csv", ["corpus.csv", "Quote"]),
    ("model=svm,nb", ["-m"]),
    ("~seed", ["seed"]),
    ("hydra.job.chdir=true", ["chdir"]),
    ("--nope", ["--nope", "--help"]),
    ("--config-dir nowhere", ["nowhere"]),
    ("-m model=nb,svn", ["Did you mean svm?"]),
    ("-m model=nb seed=0,x", ["seed", "x"]),
    ("-m model=nb,cnn model.epoch=1", ["model.epoch", "Did you mean model.epochs?"]),
    ("-m model=nb,svm data.path=没有.csv", ["没有.csv"]),
    ("-m seed=range(1000000000)", ["10,000 jobs"]),
    ("-m split.valid=interval(0.1,0.2)", ["interval"]),
    ("-m hydra/launcher=basic,joblib", ["hydra/launcher"]),
    ("-m hydra/launcher=joblb", ["Did you mean joblib?"]),
    ("-m hydra/launcher=joblib hydra.launcher.n_job=2", ["n_job"]),
]
FOUND_BY_BUILDING_THE_MODEL = [
    ("tokenizer.segmenter=nope", ["nope"]),
    ("model=nb +model.nope=1", ["nope"]),
    ("-m model=nb,cnn model.epochs=many", ["epochs"]),
]


@pytest.mark.parametrize(("command", "words"), MISTAKES + FOUND_BY_BUILDING_THE_MODEL)
def test_a_mistake_is_refused_before_any_work(wenbench, tmp_path, command, words):
    wenbench("train", *command.split()).refused(*words)
    assert not list(tmp_path.iterdir())


def test_help_and_mistakes_import_nothing_heavy(tmp_path):
    commands = [["--help"], *([name, "--help"] for name in ("train", "inspect"))]
    commands += [["train", *command.split()] for command, _ in MISTAKES[::4]]
    script = f"""
import contextlib, sys
from wenbench.cli.main import main
for command in {commands!a}:
    with contextlib.suppress(SystemExit):
        main(command)
sys.exit(" ".join({{"pandas", "sklearn", "scipy", "torch"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_an_absent_device_is_refused_for_any_model(wenbench, tmp_path):
    import torch

    absent = "mps" if torch.cuda.is_available() else "cuda"
    wenbench("train", "-m", "model=nb,cnn", f"device={absent}").refused(absent, "device=cpu")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("content", ["", "".join(f"体育\t第{n}场比赛\n" for n in range(30))])
def test_empty_data_and_one_class(wenbench, tmp_path, content):
    (tmp_path / "corpus.tsv").write_text(content, encoding="utf-8")
    wenbench("train", "model=nb", "data.path=corpus.tsv").refused()


def test_a_broken_config_file(wenbench, tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "mine.yaml").write_text("a: [1", encoding="utf-8")
    wenbench("train", "-cd", tmp_path, "experiment=mine").refused("mine.yaml")


def test_an_unknown_command(wenbench):
    wenbench("trian").refused("trian", "train")


def test_a_folder_that_cannot_be_made(wenbench, tmp_path, small_corpus):
    (tmp_path / "file").touch()
    wenbench("train", "model=nb", f"data.path={small_corpus}", "hydra.run.dir=file").refused("file")
