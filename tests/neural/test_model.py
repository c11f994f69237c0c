import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from wenbench.core.errors import Unsuited, UserError
from wenbench.models.base import Labelled
from wenbench.neural.bert import BertModel
from wenbench.neural.model import NetworkModel

VARIANTS = {
    "cnn": ("cnn", {}),
    "cnn_attention": ("cnn_attention", {}),
    "cnn_lstm": ("cnn_lstm", {}),
    "cnn_nlstm": ("cnn_nlstm", {}),
    "cnn_attention_nlstm": ("cnn_attention_nlstm", {}),
    "bilstm": ("bilstm", {}),
    "bilstm_attention": ("bilstm_attention", {"epochs": 6}),
    "rcnn": ("rcnn", {}),
    "dpcnn": ("dpcnn", {}),
    "transformer": ("transformer", {"epochs": 6}),
    "fasttext": ("fasttext", {}),
    "words_and_bigrams": ("cnn", {"features": "words", "bigrams": True}),
    "bert": ("bert", {}),
    "bert_and_bigrams": ("bert", {"bigrams": True}),
}
AWKWARD = ["", " ", "龘", "🙂🙂", "球", "足球" + "今天" * 50_000]


@pytest.fixture(scope="module")
def trained(build, fit):
    models = {}

    def get(variant):
        if variant not in models:
            name, settings = VARIANTS[variant]
            models[variant] = build(name, **settings)
            fit(models[variant])
        return models[variant]

    return get


def as_saved(state):
    """The state after a trip through JSON and plain arrays, which is all that is ever stored."""
    arrays = []

    def put(array):
        assert array.dtype.kind in "iuf"
        arrays.append(array.copy())
        return {"array": len(arrays) - 1}

    text = json.dumps(state, default=put)
    return json.loads(text, object_hook=lambda x: arrays[x["array"]] if "array" in x else x)


@pytest.mark.parametrize("variant", VARIANTS)
class TestEveryNetwork:
    def test_learns_from_data_sorted_by_class(self, trained, toy, variant):
        test = toy(90, seed=5)
        assert np.mean(trained(variant).scores(test.inputs).argmax(1) == test.targets) > 0.9

    def test_a_score_does_not_depend_on_padding_or_batch(self, trained, toy, variant):
        model, texts = trained(variant), toy(9, seed=5).inputs + AWKWARD
        together = model.scores(texts)
        assert np.isfinite(together).all()
        alone = np.concatenate([model.scores([text]) for text in texts])
        np.testing.assert_allclose(together, alone, atol=1e-4, rtol=1e-5)
        assert model.scores([]).shape == (0, 3)

    def test_the_saved_state_gives_the_same_answers(self, trained, toy, variant):
        model, texts = trained(variant), toy(9, seed=5).inputs + AWKWARD
        loaded = type(model).from_state(as_saved(model.state()))
        assert np.array_equal(loaded.scores(texts), model.scores(texts))
        texts, targets = [text[:600] for text in texts], np.zeros(len(texts), int)
        assert loaded.explain(texts, targets, 3) == model.explain(texts, targets, 3)

    def test_a_table_is_unsuited(self, build, variant):
        name, settings = VARIANTS[variant]
        model = build(name, **settings)
        assert "table" in model.skip_reason(pd.DataFrame({"x": [0.0, 1.0]}), ["a", "b"])
        assert model.skip_reason(["足球", "股票"], ["a", "b"]) is None


@pytest.mark.parametrize("variant", [each for each in VARIANTS if each != "bert"])
def test_the_explanation_points_at_the_cue(trained, variant):
    (reasons,) = trained(variant).explain(["今天的新闻说了股票大家都在看"], np.array([1]), 3)
    assert set(reasons[0][0]) & set("股票")
    assert ("attention" in reasons[0][0]) == variant.startswith("cnn_attention")
    assert [share for _, share in reasons] == sorted((share for _, share in reasons), reverse=True)


@pytest.mark.parametrize("variant", ["cnn", "fasttext"])
def test_the_shares_and_the_bias_add_up_to_the_score(trained, variant):
    model, text = trained(variant), "今天的电影说了股票"
    network, features = model.branches_.networks[0], model.features[0]
    ids = torch.tensor(features.transform([text]).ids[None].tolist())
    shares = sum(share for _, share in network.reasons(features, list(text), ids, 2))
    without_bias = model.scores([text])[0] - network.output.bias.detach().numpy()
    assert shares == pytest.approx(without_bias[2] - without_bias.mean(), abs=1e-4)


@pytest.mark.parametrize("variant", ["cnn", "cnn_nlstm", "bilstm", "fasttext"])
def test_the_end_of_a_long_text_is_read_and_explained(trained, variant):
    model, opening = trained(variant), "龘" * 5000
    cued, plain = model.scores([opening + "股票", opening + "龘龘"])
    assert (cued - plain).argmax() == 1
    (reasons,) = model.explain([opening + "股票"], np.array([1]), 50)
    assert any("股" in name for name, _ in reasons)


def test_top_terms_are_the_cues(trained):
    assert [
        terms[0][0][0] in cue
        for terms, cue in zip(
            trained("fasttext").top_terms(2), ["足球比赛", "股票基金", "电影明星"], strict=True
        )
    ] == [True] * 3
    assert trained("cnn").top_terms(2) == []


def test_the_five_cnns_differ_only_in_their_heads_and_learning_rates(build):
    plain, *others = (build(name, small=False) for name in list(VARIANTS)[:5])
    for model in others:
        assert replace(model.recipe, learning_rate=plain.recipe.learning_rate) == plain.recipe
        assert plain.shape.items() <= model.shape.items()


def test_the_vocabulary_comes_from_the_training_texts_alone(build, fit):
    model = build("cnn", epochs=1)
    fit(model, valid=Labelled(["龘"], np.array([0])))
    assert "龘" not in model.features[0].index.tokens


@pytest.mark.parametrize("name", ["cnn_nlstm", "rcnn", "dpcnn", "transformer", "fasttext"])
@pytest.mark.parametrize("texts", [["好", "坏"], ["", ""]])
def test_the_smallest_corpora_train(build, fit, name, texts):
    model, data = build(name, bigrams=True, batch_size=None), Labelled(texts, np.array([0, 1]))
    fit(model, data, data)
    assert np.isfinite(model.scores(["好", "没见过"])).all()
    assert len(model.top_terms(5)) == 2


def test_pretrained_vectors_start_the_embeddings(build, fit, tmp_path):
    file = tmp_path / "向量.txt"
    file.write_text("3 2\n球 3 4\n龘 1 1\n股 -4 3\n", "utf-8")
    model = build("cnn", vectors=str(file), epochs=1, learning_rate=1e-9)
    assert fit(model).chosen["pretrained_tokens"] == 2
    file.unlink()
    loaded = NetworkModel.from_state(as_saved(model.state()))
    ids = loaded.features[0].transform(["球股"]).ids.tolist()
    rows = loaded.branches_.networks[0].encoder.embedding.weight[ids].detach().numpy()
    np.testing.assert_allclose(rows / rows[0, 0] * 3, [[3, 4], [-4, 3]], atol=1e-4)


def test_vectors_that_cover_nothing_are_refused(build, fit, tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text("1 2\nword 3 4\n", "utf-8")
    with pytest.raises(UserError, match="no vector for any"):
        fit(build("cnn", vectors=str(file)))


@pytest.mark.parametrize(
    "settings",
    [
        {"epochs": 0},
        {"batch_size": "big"},
        {"dropout": 1},
        {"widths": []},
        {"widths": 3},
        {"learning_rate": float("nan")},
        {"precision": "half"},
        {"bigrams": "yes"},
        {"vectors": "missing.txt"},
    ],
)
def test_a_bad_setting_is_refused_by_name_before_any_work(build, settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        NetworkModel("cnn", build("cnn").features[0], **settings)


def test_features_that_a_network_cannot_read_are_unsuited(build):
    for features in (object(), build("fasttext").features[0]):
        with pytest.raises(Unsuited, match="features=chars"):
            NetworkModel("cnn", features, widths=[2])


@pytest.mark.parametrize("name", ["os", "..model", "wenbench.neural.networks.cnn", "__init__"])
def test_a_saved_model_cannot_choose_what_is_imported(trained, name):
    with pytest.raises(UserError, match="Unknown network"):
        NetworkModel.from_state(trained("cnn").state() | {"network": name})


def test_weights_of_another_network_are_refused(trained):
    state = trained("cnn_lstm").state() | {"network": "cnn_nlstm"}
    with pytest.raises(UserError, match="don't fit"):
        NetworkModel.from_state(state)


def test_bert_starts_from_its_encoder_and_then_needs_it_no_more(build, fit, tiny_encoder, tmp_path):
    from transformers import AutoModel, AutoTokenizer

    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    model = build("bert", pretrained=str(folder), epochs=1, learning_rate=1e-12)
    fit(model)
    shutil.rmtree(folder)
    loaded = BertModel.from_state(as_saved(model.state()))
    pieces = AutoTokenizer.from_pretrained(tiny_encoder)(["足球龘新闻"], return_tensors="pt")
    mean = AutoModel.from_pretrained(tiny_encoder)(**pieces).last_hidden_state.mean(1)
    expected = loaded.branches_.networks[0].output(mean).detach()
    np.testing.assert_allclose(loaded.scores(["足球龘新闻"]), expected, atol=1e-5)


def test_a_saved_bert_cannot_name_code(trained):
    state = as_saved(trained("bert").state())
    state["shape"]["config"] |= {"attn_implementation": "made_up", "auto_map": {"AutoModel": "a.B"}}
    loaded = BertModel.from_state(state)
    assert np.array_equal(loaded.scores(["足球"]), trained("bert").scores(["足球"]))
    state["shape"]["config"]["model_type"] = "os"
    with pytest.raises(UserError, match="os"):
        BertModel.from_state(state)


def test_a_folder_without_an_encoder_names_the_fix(build, fit, tiny_encoder, tmp_path):
    with pytest.raises(UserError, match=r"model\.pretrained"):
        fit(build("bert", pretrained=str(tmp_path)))
