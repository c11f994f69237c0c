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
    wenbench(
        "train", f"data.path={small_corpus}", "split.folds=10", "hydra.run.dir=run"
    ).succeeded()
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


@pytest.fixture(scope="module")
def trained(news):
    return api.train(news)


def test_labels_in_any_container_give_the_plain_lists_model(news):
    import torch

    texts, numbers = news["标题"].tolist(), news["类别"].factorize()[0]
    wanted = api.train(texts, numbers.tolist(), model="nb").predict(texts)
    assert set(wanted) == {"0", "1", "2"}
    tensor = torch.tensor(numbers)
    for labels in (
        numbers[:, None],
        tensor,
        list(tensor),
        pd.DataFrame({"y": numbers}),
        iter(numbers),
    ):
        assert api.train(texts, labels, model="nb").predict(texts) == wanted
    for labels in (np.eye(3)[numbers], np.eye(3)[numbers].tolist(), pd.get_dummies(numbers)):
        with pytest.raises(api.UserError, match="argmax"):
            api.train(texts, labels)
    with pytest.raises(api.UserError, match="Join"):
        api.train([list(text) for text in texts], numbers)


def test_texts_in_any_container_give_the_plain_lists_answers(news, trained):
    import pyarrow as pa

    rows = news.iloc[[0, 100, 200]]
    texts = rows["标题"].tolist()
    wanted = trained.predict(texts)
    assert len(set(wanted)) == 3
    for given in (
        {"text": texts},
        rows.to_dict("list"),
        rows.to_dict("records"),
        rows[["标题"]],
        np.array(texts),
        np.array(texts)[:, None],
        [[text] for text in texts],
        pd.Series(texts, index=["a1", "a2", "a3"]),
        pa.array(texts),
        pa.table(rows),
        iter(texts),
    ):
        assert trained.predict(given) == wanted
    for one in (rows.iloc[0], rows.iloc[0].to_dict(), {"text": texts[0]}):
        assert trained.predict(one) == wanted[:1]


@pytest.mark.parametrize(
    "given",
    [
        "新闻".encode(),
        ["新闻".encode()],
        pd.DataFrame({"标题": ["新闻".encode()]}),
        [["央行", "降息"], ["国足", "迎战"]],
        [["央行", "降息"], ["国足"]],
        pd.Series([["央行", "降息"]]),
        pd.DataFrame({"标题": [["央行", "降息"]]}),
        {"央行", "国足"},
        Path("news.csv"),
    ],
)
def test_what_is_no_text_is_refused(trained, given):
    with pytest.raises(api.UserError):
        trained.predict(given)
    with pytest.raises(api.UserError):
        api.TextVectorizer().fit(given)


def test_the_vectorizer_reads_numbers_and_gaps_as_a_file_would_give_them():
    vectorizer = api.TextVectorizer().fit(["央行 2024", 2024, np.nan])
    got, wanted = (vectorizer.transform(x) for x in ([2024, np.nan, None], ["2024", "", ""]))
    assert (got != wanted).nnz == 0 < got.nnz


def test_an_empty_text_gets_no_label_and_keeps_its_row(wenbench, news, trained):
    texts = ["", news["标题"][0], None, " \u3000", np.nan]
    assert trained.predict(texts) == [None, news["类别"][0], None, None, None]
    assert np.isnan(trained.predict_proba(texts)).all(axis=1).tolist() == [1, 0, 1, 1, 1]
    assert list(map(bool, trained.explain(texts))) == [0, 1, 0, 0, 0]
    trained.save("model")
    pd.DataFrame({"标题": texts, "类别": news["类别"][0]}).to_csv("new.csv", index=False)
    done = wenbench("predict", "model", "--input", "new.csv", "--output", "out.csv").succeeded()
    assert re.search(r"accuracy +100.00", done.out)
    answers = pd.read_csv("out.csv")[["predicted", "probability", "predicted_2"]]
    assert answers.notna().any(axis=1).tolist() == [0, 1, 0, 0, 0]
    assert wenbench("predict", "model", "", "--top", "1").succeeded().out == "\t\t\n"
    assert api.Classifier.load("model").labels == trained.labels
    with pytest.raises(api.UserError, match="no model's folder"):
        api.Classifier.load("nowhere")


def test_a_failed_model_costs_only_its_own_row(news):
    from sklearn.svm import SVC

    table = api.compare(news, models=[{"numbers only": SVC()}, "nb"]).set_index("model")
    assert table["status"].to_dict() == {"nb": "ok", "numbers only": "failed"}
    assert "ValueError" in table["reason"]["numbers only"]
    with pytest.raises(api.UserError, match="one class"):
        api.compare(news["标题"], ["体育"] * len(news))


def test_a_callers_own_hydra_is_left_as_it_was(news):
    import hydra
    from hydra.core.hydra_config import HydraConfig
    from hydra.core.utils import JobRuntime

    with hydra.initialize(config_path=None, job_name="theirs", version_base="1.2"):
        HydraConfig.instance().set_config(
            hydra.compose(overrides=["+a=1"], return_hydra_config=True)
        )
        api.train(news, model="nb")
        assert HydraConfig.get().job.name == JobRuntime().get("name") == "theirs"
        assert HydraConfig.get().overrides.task == ["+a=1"]
        assert str(hydra.version.getbase()) == "1.2"
        assert hydra.compose(overrides=["+b=2"]).b == 2
