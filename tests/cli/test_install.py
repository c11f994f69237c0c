"""The package as it is shipped, and the instructions that come with it."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from wenbench.core.files import CONF

ROOT = Path(__file__).parents[2]


def test_a_wheel_holds_its_config_and_runs_from_any_folder(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed = tmp_path / "site packages 库"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    shipped = installed / "wenbench" / "conf"
    configs = {file.relative_to(CONF) for file in CONF.rglob("*.yaml")}
    assert {file.relative_to(shipped) for file in shipped.rglob("*.yaml")} == configs
    assert (installed / "wenbench" / "locales" / "zh" / "report.po").is_file()

    command = [sys.executable, "-m", "wenbench", "train", "model=svm", "hydra.run.dir=run"]
    env = {**os.environ, "PYTHONPATH": str(installed)}
    subprocess.run(command, cwd=tmp_path, env=env, check=True, capture_output=True)
    used = yaml.safe_load((tmp_path / "run" / ".hydra" / "hydra.yaml").read_bytes())["hydra"]
    assert str(shipped) in [source["path"] for source in used["runtime"]["config_sources"]]


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = re.findall(r"^(.+)==(.+)$", (ROOT / "constraints.txt").read_text("utf-8"), re.MULTILINE)
    pinned = {name.lower().replace("_", "-"): version for name, version in pins}
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert needed.name == "wenbench" or pinned[needed.name.lower()] in needed.specifier


def test_train_py_names_itself_in_its_help():
    done = subprocess.run([sys.executable, ROOT / "train.py", "--help"], capture_output=True)
    assert b"python train.py model=svm" in done.stdout


def test_the_model_that_contributing_shows_runs(wenbench, tmp_path, small_corpus):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.S)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "ridge.yaml").write_text(example[1], encoding="utf-8")
    done = wenbench("train", "-cd", tmp_path, "model=ridge", f"data.path={small_corpus}")
    assert "ridge on small" in done.succeeded().out
