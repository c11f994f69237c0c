"""`predict --select` and `Classifier.select`."""

from importlib import resources

import numpy as np
import pandas as pd
import pytest

import wenbench as api
from wenbench.data.near_copies import near_copy_groups
from wenbench.inference import selection

NEWS = pd.read_table(
    resources.files("wenbench.data") / "samples/headlines.tsv", names=["类别", "标题"]
)
NEWS = NEWS.sample(frac=1, random_state=0, ignore_index=True)
POOL = NEWS[300:900].reset_index(drop=True)


@pytest.fixture(scope="module")
def classifier():
    return api.train(NEWS[:300])


@pytest.fixture
def select(wenbench, classifier, tmp_path):
    classifier.save(tmp_path / "model")

    def run(pool, count, *options):
        pool.to_csv("pool.csv", index=False)
        options = ["--input", "pool.csv", "--output", "chosen.csv", "--select", count, *options]
        return wenbench("predict", "model", *options)

    return run


def chosen():
    return pd.read_csv("chosen.csv", dtype=str, keep_default_na=False)


def margins(classifier, texts):
    return np.diff(np.sort(classifier.predict_proba(texts))[:, -2:]).ravel()


def test_the_unsure_are_chosen_and_can_be_labelled_and_trained_on(wenbench, select, classifier):
    pool = pd.DataFrame({"编号": [f"{n:04}" for n in POOL.index], "标题": POOL["标题"]})
    select(pool, 60).succeeded()
    table = chosen()
    rows = table["编号"].astype(int).tolist()
    assert list(table)[:4] == ["编号", "标题", "类别", "predicted"]
    assert table[["编号", "标题"]].values.tolist() == pool.iloc[rows].values.tolist()
    assert set(table["类别"]) == {""}
    assert len(set(rows)) == 60
    assert rows == classifier.select(pool, 60) == classifier.select(POOL["标题"], 60)
    leads = margins(classifier, POOL["标题"])
    assert leads[rows].max() < np.quantile(leads, 0.52)

    table.assign(类别=POOL["类别"][rows].values).to_csv("done.csv", index=False)
    schema = api.train("done.csv", model="nb").schema
    assert (schema.text, schema.label) == (["标题"], "类别")
    select(table.assign(predicted="财经"), 5).succeeded()  # answers are no labels


@pytest.mark.parametrize(("column", "blank"), [("类别", ""), ("分类", "未标注"), ("label", "-1")])
def test_labelled_rows_their_copies_and_blank_texts_are_passed_over(
    select, classifier, column, blank
):
    texts = [*POOL["标题"][:40], "", " ", POOL["标题"][35]]
    labels = [blank] * 30 + [*POOL["类别"][30:40]] + [blank] * 3
    pool = pd.DataFrame({"标题": texts, column: labels})
    assert "Only 30" in select(pool, 1000).succeeded().err
    assert sorted(chosen()["标题"]) == sorted(texts[:30])
    assert sorted(classifier.select(pool, 1000)) == list(range(30))
    assert sorted(classifier.select(texts, 1000, labels)) == list(range(30))


def test_labels_that_first_appear_late_in_a_long_file_count(select):
    blank = pd.DataFrame({"标题": [POOL["标题"][0]] * 30_000, "类别": ""})
    select(pd.concat([blank, POOL[1:20]]), 10).succeeded()
    assert chosen()["标题"].tolist() == [POOL["标题"][0]]


@pytest.mark.parametrize("copies", [30, 3000])
def test_near_copies_do_not_crowd_out_the_rest(classifier, copies):
    unsure = POOL["标题"][margins(classifier, POOL["标题"]).argmin()]
    texts = [*POOL["标题"], *(f"{unsure}{chr(0x5000 + n)}{n}" for n in range(copies))]
    picked = [texts[row] for row in classifier.select(texts, 50)]
    assert len(set(near_copy_groups(picked))) == 50
    assert sum(unsure in text for text in picked) <= 2


def test_the_wording_of_a_form_makes_no_copies(classifier):
    texts = [f"尊敬的客户您好，您提交的工单我们已经收到，内容如下：{text}" for text in POOL["标题"]]
    assert len(classifier.select(texts, 5)) == 5


def test_a_pool_in_pieces_gives_what_it_would_whole(classifier, monkeypatch):
    whole = classifier.select(POOL["标题"], 20)
    monkeypatch.setattr("wenbench.inference.classifier._SCORED_AT_A_TIME", 70)
    monkeypatch.setattr(selection, "_SIFTED_AT_A_TIME", 250)
    assert classifier.select(POOL["标题"], 20) == whole
    monkeypatch.setattr(selection, "_CHOSEN_AT_A_TIME", 7)
    assert len(set(classifier.select(POOL["标题"], 20))) == 20


def test_ties_do_not_favour_the_top_of_the_file():
    rows = api.train(NEWS[:300], model="majority").select(POOL["标题"], 20)
    assert np.median(rows) > 150


def test_a_table_gets_no_columns_that_training_would_take_for_features(wenbench, tmp_path):
    x = np.random.default_rng(0).normal(size=(400, 2)).round(3)
    table = pd.DataFrame(x, columns=["a", "b"]).assign(结果=np.where(x[:, 0] > 0, "是", "否"))
    api.train(table[:100], overrides=["split.valid=0"]).save(tmp_path / "model")
    pd.concat([table[100:]] * 2)[["a", "b"]].to_csv("pool.csv", index=False)
    options = ["--input", "pool.csv", "--output", "chosen.csv", "--select", 10]
    wenbench("predict", "model", *options).succeeded()
    assert list(chosen()) == ["a", "b", "结果"]
    assert len(chosen().drop_duplicates()) == 10
    assert chosen()["a"].astype(float).abs().max() < 0.5
    wenbench("predict", "model", *options, "--threshold", 0.9).refused("distances")


def test_values_that_start_like_formulas_are_the_same_once_they_are_labelled(wenbench, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "血糖": rng.choice(["-", *map(str, range(-3, 12))], 200),
            "体重": rng.normal(60, 9, 200).round(2),
            "蛋白": rng.choice(["-", "+", "++", "-5~0"], 200),
            "结果": rng.choice(["是", "否"], 200),
        }
    )
    first = api.train(table[:100])
    first.save(tmp_path / "model")
    pool = table[100:].drop(columns="结果")
    pool.to_csv("pool.csv", index=False)
    options = ["--input", "pool.csv", "--output", "chosen.csv", "--select", 100]
    wenbench("predict", "model", *options).succeeded()
    assert "'-" in set(chosen()["血糖"]) and "'++" in set(chosen()["蛋白"])
    same = pool.iloc[first.select(pool, 100)]
    pd.testing.assert_frame_equal(first.schema.prepare(chosen()), first.schema.prepare(same))
    pd.concat([table[:100], chosen().assign(结果="是")]).to_csv("more.csv", index=False)
    assert api.train("more.csv").schema.features == first.schema.features


def test_mistakes_are_refused_and_no_work_is_lost(select, classifier):
    select(POOL, 5).refused("nothing to select")
    select(POOL[["标题"]], 0).refused("--select")
    assert classifier.select([], 5) == classifier.select(POOL, 5) == []
    with pytest.raises(api.UserError, match="labels"):
        classifier.select(POOL["标题"], 5, ["体育"])
    select(POOL[["标题"]], 5).succeeded()
    chosen().assign(类别="体育").to_csv("chosen.csv", index=False)
    select(POOL[["标题"]], 5).refused("--force")
    assert set(chosen()["类别"]) == {"体育"}
