"""suspects.csv and `wenbench.suspects`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wenbench as api
from wenbench.results import read_predictions, read_suspects

PLANTED = [5, 90, 130, 170, 200, 239]


@pytest.fixture
def sheet(small_corpus, tmp_path):
    """With some labels changed, a mistyped one, a blank row, and a text like a formula."""
    rows = pd.read_table(small_corpus, names=["类别", "标题"])
    rows.insert(0, "编号", [f"{n:05}" for n in rows.index])
    rows.loc[PLANTED, "类别"] = rows["类别"].to_numpy()[(np.array(PLANTED) + 80) % 240]
    rows.loc[20, ["类别", "标题"]] = ["错字", "=" + rows.loc[20, "标题"]]
    rows.loc[2, "标题"] = ""
    rows.to_csv(tmp_path / "sheet.csv", index=False)
    return rows


def test_wrong_labels_come_first_with_their_ids_and_places(wenbench, sheet):
    wenbench("train", "data.path=sheet.csv", "split.folds=5", "hydra.run.dir=run").succeeded()
    suspects, predictions = read_suspects(Path("run")), read_predictions(Path("run"))
    rows = suspects["id"].astype(int)
    assert len({*PLANTED, 20} & set(rows[:10])) >= 6
    assert suspects["id"].tolist() == sheet["编号"][rows].tolist()
    assert suspects["label"].tolist() == sheet["类别"][rows].tolist()
    assert suspects["place"].tolist() == [f"sheet.csv:{row + 2}" for row in rows]
    assert suspects["label_score"].is_monotonic_increasing
    wrong = predictions[predictions["label"] != predictions["predicted"]]
    assert suspects.set_index("id")["predicted"].to_dict() == dict(
        wrong[["id", "predicted"]].values
    )
    assert pd.read_csv("run/suspects.csv", index_col="label")["text"]["错字"].startswith("'=")

    in_python = api.suspects(sheet, overrides=["split.folds=5"])
    assert in_python["place"].tolist() == [f"row {row}" for row in rows]


def test_scores_that_are_no_probabilities_will_do(sheet):
    found = api.suspects(sheet, overrides=["split.valid=0"])
    assert len(set(PLANTED) & set(found["id"].astype(int)[:10])) >= 5


def test_a_model_that_disputes_nothing_has_no_suspects():
    table = pd.DataFrame({"x": np.r_[0:30, 100:130] + 0.5, "label": ["low"] * 30 + ["high"] * 30})
    assert api.suspects(table).empty


def test_one_split_has_none(wenbench, sheet):
    wenbench("train", "model=nb", "data.path=sheet.csv", "hydra.run.dir=run").succeeded()
    assert not Path("run/suspects.csv").exists()
    with pytest.raises(api.UserError, match="needs folds"):
        api.suspects(sheet, model="nb", overrides=["split.folds=null"])
