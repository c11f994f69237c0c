import json
import shutil
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pytest

from wenbench.core.errors import UserError
from wenbench.neural.bert import BertModel
from wenbench.neural.pretrained import Pretrained

transformers = pytest.importorskip("transformers")

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
UNCASED = [*SPECIAL, *"足球比赛股票", "足球", "nba", "cafe", "<S>", *ascii_lowercase]
CASED = [*UNCASED, "NBA", *ascii_uppercase]


@pytest.fixture
def encoder(tmp_path):
    """A folder as Chinese encoders come: a config, weights and vocab.txt."""

    def make(kind="bert", tokens=UNCASED, **tokenizer_config):
        sizes = {"hidden_size": 8, "embedding_size": 8, "intermediate_size": 8}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=2, **sizes
        )
        transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
        (tmp_path / "vocab.txt").write_text("\n".join(tokens), "utf-8")
        if tokenizer_config:
            (tmp_path / "tokenizer_config.json").write_text(json.dumps(tokenizer_config), "utf-8")
        return tmp_path

    return make


@pytest.mark.parametrize(
    ("kind", "tokens", "config", "expected"),
    [
        ("bert", UNCASED, {"do_lower_case": False}, "nba 足 球 cafe"),
        ("bert", CASED, {"do_lower_case": False}, "NBA 足 球 [UNK]"),
        ("albert", UNCASED, {}, "nba 足 球 cafe"),
        ("roberta", UNCASED, {}, "nba 足 球 cafe"),
        ("roformer", UNCASED, {}, "nba 足球 cafe"),
        ("roformer", UNCASED, {"do_lower_case": False}, "nba 足球 cafe"),
    ],
)
def test_an_encoder_reads_what_its_vocabulary_knows(
    build, fit, toy, encoder, kind, tokens, config, expected
):
    model = build("bert", pretrained=str(encoder(kind, tokens, **config)), epochs=1)
    fit(model, toy(12), toy(3))
    loaded = BertModel.from_state(model.state())
    text = "NBA足球 Café"
    assert loaded.features[0].tokens(text) == ["[CLS]", *expected.split(), "[SEP]"]
    ids = loaded.features[0].transform([text]).ids
    assert [tokens[n] for n in ids - ids[0] + 2][1:-1] == expected.split()
    assert np.array_equal(loaded.scores([text]), model.scores([text]))


def test_a_saved_model_keeps_the_tokenising_that_it_learnt_with(build, fit, toy, encoder):
    folder = encoder(do_lower_case=False)
    model = build("bert", pretrained=str(folder), epochs=1)
    fit(model, toy(12), toy(3))
    state = model.state()
    as_shipped = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer.to_str()
    state["features"] = [{"definition": as_shipped, "max_length": 9}]
    assert BertModel.from_state(state).features[0].tokens("NBA")[1] == "[UNK]"


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), "utf-8")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: edit_config(folder, num_hidden_layers=2), "16 of its 37 weights are miss"),
        (lambda folder: edit_config(folder, intermediate_size=4), "other shapes"),
        (lambda folder: edit_config(folder, vocab_size=9), "9 embeddings"),
        (lambda folder: (folder / "vocab.txt").unlink(), "no vocabulary"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "Could not load"),
        (shutil.rmtree, "Could not load"),
    ],
)
def test_an_incomplete_encoder_is_refused_with_the_cause(encoder, damage, cause):
    damage(folder := encoder())
    with pytest.raises(UserError, match=rf"{cause}.*\nSet features\.pretrained"):
        Pretrained(str(folder), "features.pretrained").encoder()
