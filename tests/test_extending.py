"""A user's own model, by the examples in docs/extending.md."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline

import wenbench as api

DOCS = Path(__file__).parents[1] / "docs"
BLOCKS = re.findall(r"```(\w*)\n(.*?)```", (DOCS / "extending.md").read_text("utf-8"), re.DOTALL)
*MODULE, SCRIPT = (text for kind, text in BLOCKS if kind == "python")
(CONFIG,) = (text for kind, text in BLOCKS if kind == "yaml")
GRU, SWEEP, ROCCHIO, *PREDICT = (
    shlex.split(line)[1:] for kind, text in BLOCKS if not kind for line in text.splitlines()
)
FAULTS = """
class NoNetwork: pass
class NoSummary(ConvNetwork): pass
class Flat(GRU):
    def forward(self, ids): return super().forward(ids).sum(1)
class Noted(GRU):
    def get_extra_state(self): return {"a": 1}
class NoPredict(BaseEstimator):
    def fit(self, X, y): pass
class Lambda(Rocchio):
    def fit(self, X, y):
        self.rule_ = lambda x: x
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def thesis(tmp_path, monkeypatch, small_corpus):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("my_thesis.py").write_text("".join([*MODULE, FAULTS]), "utf-8")
    Path("my_conf/model").mkdir(parents=True)
    Path("my_conf/model/rocchio.yaml").write_text(CONFIG, "utf-8")
    shutil.copy(small_corpus, "新闻.tsv")
    yield
    sys.modules.pop("my_thesis", None)


@pytest.mark.parametrize(("train", "predict"), list(zip([GRU, ROCCHIO], PREDICT, strict=True)))
def test_a_saved_model_imports_its_code_only_if_trusted(wenbench, train, predict):
    wenbench(*train, "data.path=新闻.tsv").succeeded()
    del sys.modules["my_thesis"]
    run = predict[1]
    wenbench("predict", run, "新闻").refused("--trust my_thesis")
    with pytest.raises(api.UserError, match=r"trust=\['my_thesis'\]"):
        api.load(run, trust=["my"])
    assert "my_thesis" not in sys.modules
    wenbench(*predict).succeeded()
    tested = pd.read_csv(Path(run, "predictions.csv"))
    assert api.load(run, trust=["my_thesis"]).predict(tested["text"]) == list(tested["predicted"])
    assert (tested["predicted"] == tested["label"]).mean() > 0.5


def test_a_network_is_swept_in_parallel_resumed_and_ranked_under_its_name(wenbench):
    quick = ["data.path=新闻.tsv", "model.epochs=1", "split.folds=null", "hydra.sweep.dir=sweep"]
    sweep = [*SWEEP[:-1], *quick]
    wenbench(*sweep, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2").succeeded()
    assert set(pd.read_csv("sweep/leaderboard.csv")["name"]) == {"svm", "cnn", "GatedCNN"}
    assert wenbench(*sweep).succeeded().out.count("Already finished") == 3


def test_the_network_of_the_networks_page_trains(wenbench):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "networks.md").read_text("utf-8"), re.S)
    Path("my_thesis.py").write_text(example, "utf-8")
    own = ["model=cnn", "model.network=my_thesis.MeanOfSegments", "+model.segments=3"]
    done = wenbench("train", *own, "model.epochs=1", "data.path=新闻.tsv").succeeded()
    assert "MeanOfSegments on" in done.out


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("model.network=my_tesis.GRU", "my_tesis.py"),
        ("model.network=my_thesis.Gru", "no Gru"),
        ("model.network=broken.GRU", "SyntaxError"),
        ("model.network=my_thesis.NoNetwork", "subclass"),
        ("model.network=my_thesis.NoSummary", "summarise"),
        ("model.network=my_thesis.Flat", "[text, class]"),
        ("model.network=my_thesis.Noted", "can't be saved"),
        ("model.network=my_thesis.GRU +model.hiden=3", "hiden"),
        ("model.estimator._target_=my_thesis.NoPredict", "predict"),
        ("model.estimator._target_=my_thesis.Lambda", "can't be saved"),
    ],
)
def test_a_faulty_class_is_refused_before_training(wenbench, override, cause):
    Path("broken.py").write_text("class GRU(\n")
    model = "model=cnn" if "network" in override else "model=rocchio"
    wenbench("train", "-cd", "my_conf", model, *override.split()).refused(cause)
    assert not Path("outputs").exists()


def test_what_cannot_be_saved_can_still_be_compared():
    own = ["model.network=my_thesis.Noted", "model.epochs=1", "split.folds=null"]
    assert api.compare("新闻.tsv", models=["cnn"], overrides=own)["status"].tolist() == ["ok"]


def test_a_pipeline_is_cloned_and_scored_on_the_same_rows():
    names = {}
    exec(SCRIPT, names)
    table = names["table"].set_index("model")
    assert table["accuracy"]["mine"] > 0.6
    assert table["test_set"].nunique() == 1
    assert not hasattr(names["pipeline"][-1], "coef_")


def test_a_pipelines_answers_are_those_of_its_predict(tmp_path):
    news = pd.read_table("新闻.tsv", names=["label", "text"])
    labels = np.where(news["label"] == news["label"][0], "是", "否")
    eager = FixedThresholdClassifier(LogisticRegression(), threshold=0.3)
    pipeline = make_pipeline(api.TextVectorizer(), eager)
    classifier = api.train(news["text"], labels, model={"mine": pipeline})
    fitted = classifier.model.head.estimator
    assert classifier.predict(news["text"]) == fitted.predict(news["text"]).tolist()
    by_chance = fitted.classes_[fitted.predict_proba(news["text"]).argmax(axis=1)]
    assert classifier.predict(news["text"]) != by_chance.tolist()


@pytest.mark.parametrize(
    ("models", "cause"),
    [
        ([LogisticRegression()], "by name"),
        ([{"mine": LogisticRegression}], "not its class"),
        ([{"mine": LinearRegression()}], "regressor"),
        ([{"mine": BaseEstimator()}], "fit"),
        (["svm", {"svm": LogisticRegression()}], "same name"),
    ],
)
def test_what_is_no_classifier_is_refused(models, cause):
    with pytest.raises(api.UserError, match=cause):
        api.compare("新闻.tsv", models=models)


def test_folds_in_workers_run_the_network_as_it_is_now(monkeypatch):
    source = """
import torch
from wenbench.neural.network import Network
class Always(Network):
    def __init__(self, vocabulary, classes):
        super().__init__()
        self.unused = torch.nn.Parameter(torch.zeros(classes))
    def forward(self, ids):
        return (0 * self.unused + torch.eye(len(self.unused))[{}]).expand(len(ids), -1)
"""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    texts = pd.read_table("新闻.tsv", header=None)[1][:40]

    def accuracy(module, answer):
        Path(f"{module}.py").write_text(source.format(answer), "utf-8")
        sys.modules.pop(module, None)
        overrides = [f"model.network={module}.Always", "model.epochs=1", "split.folds=2"]
        table = api.compare(texts, ["a"] * 30 + ["b"] * 10, models=["cnn"], overrides=overrides)
        return table["accuracy"][0]

    assert accuracy("edited", 0) == 0.75
    assert accuracy("edited", -1) == 0.25
    monkeypatch.chdir("my_conf")
    assert accuracy("moved", 0) == 0.75
