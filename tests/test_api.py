import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wenbench as api


@pytest.fixture(scope="module")
def news(small_corpus):
    return pd.read_table(small_corpus, names=["类别", "标题"])


def test_lists_a_frame_a_path_and_the_command_line_agree(wenbench, tmp_path, news, small_corpus):
    tables = [
        api.compare(*data, models=["majority", "svm"])
        for data in ([news["标题"].tolist(), news["类别"].tolist()], [news], [small_corpus])
    ]
    assert list(tmp_path.iterdir()) == []
    wenbench("train", f"data.path={small_corpus}", "hydra.run.dir=run").succeeded()
    result = json.loads((tmp_path / "run" / "result.json").read_bytes())
    for table in tables:
        assert table["model"].tolist() == ["svm", "majority"]
        assert table["accuracy"][0] == pytest.approx(result["metrics"]["test"]["accuracy"])


def test_overrides_reach_the_models_that_have_them(news):
    table = api.compare(news, models=["svm", "nb"], overrides=["model.C=0.1,1", "split.folds=2"])
    assert sorted(table["model"]) == ["nb", "svm", "svm"]
    with pytest.raises(api.UserError, match="Did you mean svm"):
        api.compare(news, models=["svn"])


def test_a_trained_model_predicts_explains_and_saves(news, tmp_path):
    classifier = api.train(news["标题"], news["类别"], model="weighted_nb")
    texts = news["标题"][:20]
    chances = pd.DataFrame(classifier.predict_proba(texts), columns=classifier.labels)
    assert chances.sum(axis=1).tolist() == pytest.approx([1] * 20)
    assert chances.idxmax(axis=1).tolist() == classifier.predict(texts)
    assert classifier.predict(texts[0]) == classifier.predict(texts)[:1]
    assert (classifier.predict(texts) == news["类别"][:20]).mean() > 0.8
    assert classifier.predict([]) == []
    assert classifier.explain(texts[0])[0][0][0] in texts[0].lower()
    classifier.save(tmp_path / "model")
    assert api.load(tmp_path / "model").explain(texts) == classifier.explain(texts)


def test_without_validation_data_there_are_only_distances(news):
    classifier = api.train(news, overrides=["split.valid=0"])
    assert classifier.decision_function(["新闻"]).shape == (1, 3)
    with pytest.raises(api.UserError, match="distances"):
        classifier.predict_proba(["新闻"])


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch, capsys):
    root = Path(__file__).parents[1]
    page = (root / "docs" / "python.md").read_text("utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    exec(code.replace('"src/', f'"{root.as_posix()}/src/'), {})
    assert "['财经']" in capsys.readouterr().out


def test_an_array_is_a_table():
    values = np.random.default_rng(0).normal(size=(300, 3))
    classifier = api.train(values, np.where(values[:, 0] > 0, "up", "down"))
    assert classifier.predict(np.array([[2.0, 0, 0], [-2, 0, 0]])) == ["up", "down"]


def test_an_unsuited_model_is_listed_with_its_reason():
    values = np.random.default_rng(0).normal(size=(60, 2))
    table = api.compare(values, values[:, 0] > 0, models=["svm", "nb"]).set_index("model")
    assert table["status"].to_dict() == {"svm": "ok", "nb": "skipped"}
    assert "table" in table["reason"]["nb"]
    assert api.compare(values, values[:, 0] > 0, models=["nb"])["status"].tolist() == ["skipped"]
