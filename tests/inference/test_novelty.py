"""A saved model meets cells in other spellings, and input that is new to it."""

import logging

import numpy as np
import pandas as pd
import pytest

import wenbench as api
from wenbench.data.columns.schema import Schema
from wenbench.evaluation.task import default_positive
from wenbench.features.tables import TableEncoder

# Model-written headlines.
TRADITIONAL = [
    "國家隊在亞洲盃決賽中戰勝對手",
    "銀行調整貸款利率後樓價開始鬆動",
    "電影節開幕式眾星雲集",
]
SIMPLIFIED = [
    "国家队在亚洲杯决赛中战胜对手",
    "银行调整贷款利率后楼价开始松动",
    "电影节开幕式众星云集",
]


def train(wenbench, folder, *keys):
    done = wenbench("train", "split.folds=null", f"hydra.run.dir={folder}", *keys)
    assert done.status == 0, done.err
    return api.load(folder)


def test_another_script_is_said_to_be_new_once(wenbench, tmp_path, caplog):
    classifier = train(wenbench, tmp_path / "run", "model=nb", "data.per_class=60")
    assert "new to the model" not in wenbench("predict", tmp_path / "run", *SIMPLIFIED).err
    assert "new to the model" in wenbench("predict", tmp_path / "run", *TRADITIONAL).err
    logging.getLogger("wenbench.inference.novelty").addHandler(caplog.handler)
    caplog.clear()
    classifier.predict(SIMPLIFIED)
    assert not caplog.messages
    classifier.predict(TRADITIONAL)
    said = len(caplog.messages)
    classifier.predict(TRADITIONAL)
    assert "國" in caplog.text and len(caplog.messages) == said


def test_a_cell_means_the_same_from_every_format(wenbench, tmp_path):
    rows = np.arange(120)
    flag, up, late = (rows // step % 2 == 1 for step in (1, 2, 4))
    typed = pd.DataFrame(
        {"flag": flag, "day": pd.to_datetime(np.where(late, "2024-07-01", "2024-06-01"))}
    )
    typed = typed.assign(size=rows / 7 + up, label=flag & late)
    spelled = typed.assign(day=np.where(late, "2024/7/1", "2024/6/1"))
    spelled[["flag", "label"]] = np.where(typed[["flag", "label"]], "TRUE", "FALSE")
    spelled.to_csv(tmp_path / "a.csv", index=False)
    typed.to_excel(tmp_path / "a.xlsx", index=False)
    run, keys = tmp_path / "run", (f"data.path={tmp_path / 'a.csv'}", "data.positive=FALSE")
    classifier = train(wenbench, run, "model=decision_tree", *keys)
    assert classifier.task.positive == "FALSE"
    assert classifier.predict(typed) == list(spelled["label"])
    done = wenbench("predict", run, "--input", tmp_path / "a.xlsx")
    assert "new to the model" not in done.err
    assert any("accuracy" in line and "100" in line for line in done.err.splitlines())
    typed.assign(flag="是").to_csv(tmp_path / "b.csv", index=False)
    assert "column flag are new" in wenbench("predict", run, "--input", tmp_path / "b.csv").err


def test_a_model_that_learnt_two_spellings_keeps_them_apart():
    encoder = TableEncoder.from_state({"columns": {"a": ["TRUE", "True"]}})
    assert encoder.transform(pd.DataFrame({"a": ["True", "TRUE"]})).tolist() == [[0, 1], [1, 0]]
    cells = ["1", "+1", "nan", "-1", "NA", "7"]
    assert list(Schema(labels=["+1", "1", "nan"]).read_labels(cells)) == [*cells[:3], "", "", "7"]


@pytest.mark.parametrize(
    "labels",
    [
        "-1 +1",
        "-1 1",
        "0 1",
        "负面 正面",
        "差评 好评",
        "阴性 阳性",
        "not_spam junk",
        "ham spam",
        "I M",
    ],
)
def test_the_default_positive_class_is_not_the_one_that_says_no(labels):
    assert default_positive(sorted(labels.split())) == labels.split()[1]
