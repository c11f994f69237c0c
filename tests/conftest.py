import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WENBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora; tests that use it are marked `corpora`."""
    folder = os.environ.get("WENBENCH_CORPORA")
    if not folder:
        pytest.skip("WENBENCH_CORPORA is not set")
    return Path(folder)


@dataclass
class Finished:
    """How a command ended."""

    status: int
    out: str
    err: str

    def succeeded(self):
        assert self.status == 0, self.out + self.err
        return self

    def refused(self, *words):
        """A user's mistake: a non-zero exit, and at most two lines that hold all of `words`."""
        assert self.status != 0, self.out
        assert 1 <= len(self.err.strip().splitlines()) <= 2, self.err
        assert all(word in self.err for word in words), self.err
        return self


@pytest.fixture
def wenbench(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in tmp_path: `wenbench("train", "model=nb").succeeded()`."""
    from wenbench.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def wenbench_process(tmp_path):
    """Run a command in a new process, in tmp_path. `env` adds variables; `stdin` is bytes."""

    def run(*arguments, stdin=b"", env=None):
        env = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
        command = [sys.executable, "-m", "wenbench", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, env=env)
        texts = (stream.decode(env["PYTHONIOENCODING"]) for stream in (done.stdout, done.stderr))
        return Finished(done.returncode, *(text.replace("\r\n", "\n") for text in texts))

    return run


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    """240 of the bundled headlines in three classes, as a `label<TAB>text` file."""
    sample = resources.files("wenbench") / "data" / "samples" / "headlines.tsv"
    by_label = defaultdict(list)
    for line in sample.read_text(encoding="utf-8").splitlines():
        by_label[line.split("\t")[0]].append(line)
    classes = sorted(by_label.values(), key=len)[-3:]
    path = tmp_path_factory.mktemp("corpus") / "small.tsv"
    path.write_text("".join(f"{line}\n" for lines in classes for line in lines[:80]), "utf-8")
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a small, untrained BERT that knows the characters of the bundled headlines."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    headlines = (
        resources.files("wenbench.data").joinpath("samples", "headlines.tsv").read_text("utf-8")
    )
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(headlines) - set(" \t\n"))]
    transformers.set_seed(0)
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=40,
    )
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder
