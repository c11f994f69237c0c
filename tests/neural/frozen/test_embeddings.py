import json
import shutil

import numpy as np
import pytest
import torch

from wenbench.core import clock
from wenbench.core.errors import UserError
from wenbench.neural.frozen import embeddings as module
from wenbench.neural.frozen.embeddings import Embeddings
from wenbench.neural.frozen.encoder import FrozenEncoder

transformers = pytest.importorskip("transformers")

TEXTS = ["股市大涨", "球队赢了比赛", "新", "电影今天上映", "", "股市大涨"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WENBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def deep(tiny_encoder, tmp_path_factory):
    """Three layers, wide enough for int8, that read 38 tokens at a time."""
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("deep") / "encoder")
    sizes = {"hidden_size": 128, "intermediate_size": 128, "num_hidden_layers": 3}
    transformers.set_seed(0)
    config = transformers.BertConfig.from_pretrained(folder, initializer_range=0.06, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def encoded(monkeypatch):
    """Every text that an encoder has finished."""
    seen, batches = [], FrozenEncoder.batches

    def watched(self, texts):
        for rows, vectors in batches(self, texts):
            seen.extend(texts[row] for row in rows)
            yield rows, vectors

    monkeypatch.setattr(FrozenEncoder, "batches", watched)
    return seen


def vectors(folder, texts=TEXTS, precision="float32", **settings):
    features = Embeddings(pretrained=str(folder), precision=precision, device="cpu", **settings)
    return features.stages(0)[0].fit_transform(texts)


def states(folder, texts, layer):
    """By transformers alone, a text at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder).requires_grad_(False)
    outputs = (
        model(**tokenizer([t], return_tensors="pt"), output_hidden_states=True) for t in texts
    )
    return [output.hidden_states[layer][0].numpy() for output in outputs]


def sentence_model(plain, folder, pooling, *more):
    shutil.copytree(plain, folder)
    kinds = {"": "Transformer", "1": "Pooling"} | {kind: kind for kind in more}
    modules = [{"path": p, "type": f"sentence_transformers.models.{k}"} for p, k in kinds.items()]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1").mkdir()
    (folder / "1" / "config.json").write_text(json.dumps(pooling))
    return folder


@pytest.mark.parametrize(("layers", "layer"), [("auto", 2), (1, 1), (3, 3)])
def test_a_plain_encoder_gives_the_mean_of_a_layer(deep, layers, layer):
    expected = [each.mean(0) for each in states(deep, TEXTS, layer)]
    np.testing.assert_allclose(vectors(deep, layers=layers), expected, atol=3e-3)


def test_a_long_text_is_read_in_pieces_up_to_the_limit(deep):
    text = "股市大涨球队赢了比赛电影今天上映" * 6
    pieces = states(deep, [text[:36], text[36:50]], 2)
    found = vectors(deep, [text, text[:50] + "新闻"], max_length=50)
    np.testing.assert_allclose(found, [np.vstack(pieces).mean(0)] * 2, atol=3e-3)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda s: s.max(0)),
        ({"pooling_mode": ["lasttoken", "mean"]}, lambda s: np.r_[s[-1], s.mean(0)]),
    ],
)
def test_a_sentence_model_keeps_its_pooling_and_its_last_layer(deep, tmp_path, pooling, pool):
    folder = sentence_model(deep, tmp_path / "model", pooling)
    expected = list(map(pool, states(deep, TEXTS, 3)))
    np.testing.assert_allclose(vectors(folder), expected, atol=3e-3)


def test_a_sentence_model_keeps_its_dense_layer_and_its_normalising(deep, tmp_path):
    folder = sentence_model(deep, tmp_path / "m", {"pooling_mode": "mean"}, "Dense", "Normalize")
    (folder / "Dense").mkdir()
    (folder / "Dense" / "config.json").write_text('{"activation_function": "torch.nn.Tanh"}')
    weight = np.random.default_rng(0).normal(0, 0.1, (5, 128)).astype(np.float32)
    torch.save({"linear.weight": torch.tensor(weight)}, folder / "Dense" / "pytorch_model.bin")
    dense = np.tanh([weight @ each.mean(0) for each in states(deep, TEXTS, 3)])
    expected = dense / np.linalg.norm(dense, axis=1, keepdims=True)
    np.testing.assert_allclose(vectors(folder), expected, atol=3e-3)


def test_a_module_that_would_be_left_out_is_refused(deep, tmp_path):
    folder = sentence_model(deep, tmp_path / "model", {"pooling_mode": "mean"}, "LSTM")
    with pytest.raises(UserError, match="LSTM"):
        vectors(folder)


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_lower_precisions_stay_close_whatever_else_is_in_the_batch(deep, precision):
    if precision == "int8" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("needs AVX2")
    exact, rough = vectors(deep), vectors(deep, precision=precision)
    assert 0 < np.linalg.norm(rough - exact) < 0.05 * np.linalg.norm(exact - exact.mean(0))
    alone = vectors(deep, TEXTS[1:2], precision, cache=False)
    np.testing.assert_allclose(alone[0], rough[1], atol=0.02)


def test_each_text_is_encoded_once_and_still_costs_its_time(deep, encoded, monkeypatch):
    encode = FrozenEncoder._vectors

    def slow(self, ids):
        clock.charge(1000 * len(ids))
        return encode(self, ids)

    monkeypatch.setattr(FrozenEncoder, "_vectors", slow)
    first = vectors(deep, TEXTS[:3])
    start = clock.now()
    second = vectors(deep)
    assert round(clock.now() - start, -3) == 5000
    assert sorted(encoded) == sorted(set(TEXTS))
    np.testing.assert_array_equal(second[:3], first)


def test_an_interrupted_encoding_goes_on_where_it_stopped(deep, encoded, monkeypatch):
    encode = FrozenEncoder._vectors

    def interrupted(self, ids):
        if encoded:
            raise KeyboardInterrupt
        return encode(self, ids)

    with monkeypatch.context() as patch:
        patch.setattr(FrozenEncoder, "_vectors", interrupted)
        with pytest.raises(KeyboardInterrupt):
            vectors(deep)
    assert encoded
    vectors(deep)
    assert sorted(encoded) == sorted(set(TEXTS))


def test_new_weights_in_the_same_folder_give_new_vectors(deep, tmp_path):
    folder = shutil.copytree(deep, tmp_path / "encoder")
    before = vectors(folder)
    transformers.BertModel(transformers.BertConfig.from_pretrained(folder)).save_pretrained(folder)
    assert np.abs(vectors(folder) - before).max() > 0.5


def test_a_damaged_cache_changes_no_vector(deep, tmp_path):
    before = vectors(deep)
    for file in [*tmp_path.rglob("*.sqlite"), *tmp_path.rglob("*.npz")]:
        file.write_bytes(b"damaged" * 100)
    module._load.cache_clear()
    np.testing.assert_array_equal(vectors(deep), before)


@pytest.mark.parametrize(
    ("texts", "name"), [(TEXTS, "bert-base-chinese"), (["Shares rose today"], "all-MiniLM-L6-v2")]
)
def test_the_default_follows_the_language_and_offline_says_what_to_do(
    texts, name, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match=rf"(?s){name}.*features.pretrained.*folder.*HF_ENDPOINT"):
        vectors("auto", texts)
