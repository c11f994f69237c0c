"""Each network on a padded batch, against its formulas on PyTorch's own layers, text by text."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import rnn

from wenbench.config.compose import build_model, compose
from wenbench.core.errors import Unsuited
from wenbench.features.ragged import FIRST_TERM, UNKNOWN
from wenbench.neural import network as base
from wenbench.neural.modules.bidirectional import BiLstm
from wenbench.neural.networks import find_network
from wenbench.neural.settings import SEQUENCE_NETWORKS

LENGTHS = [5, 1, 21, 2, 8, 3, 12, 4]
WIDTH = 6


def stock_lstm(reader):
    first = reader.forwards[0]
    stock = nn.LSTM(first.input_size, first.hidden_size, len(reader.forwards), bidirectional=True)
    for suffix, layers in (("", reader.forwards), ("_reverse", reader.backwards)):
        for depth, layer in enumerate(layers):
            for name, weight in layer.named_parameters():
                setattr(stock, name.replace("l0", f"l{depth}") + suffix, weight)
    return stock


def bilstm(network, vectors):
    states, (last, _) = stock_lstm(network.reader)(vectors)
    return states.amax(0) if network.pooling == "max" else last[-2:].flatten()


def bilstm_attention(network, vectors):
    states, _ = stock_lstm(network.reader)(vectors)
    return ((states.tanh() @ network.query.weight[0]).softmax(0) @ states).tanh()


def rcnn(network, vectors):
    contexts, _ = stock_lstm(network.reader)(vectors)
    return network.project(torch.cat([contexts, vectors], 1)).tanh().amax(0)


def dpcnn(network, vectors):
    def convolve(layer, states):
        return functional.conv1d(states, layer.weight[:, :, 0], layer.bias, padding=1)

    states = convolve(network.regions, vectors.T)
    for block in network.blocks:
        whole = states + convolve(block.second, convolve(block.first, states.relu()).relu())
        states = functional.max_pool1d(whole, 3, 2, 1)
    return whole.amax(1)


def transformer(network, vectors):
    places = range(len(vectors))
    distances = [[np.clip(key - query, -8, 8) + 8 for key in places] for query in places]
    for layer in network.layers:
        stock = nn.TransformerEncoderLayer(WIDTH, layer.heads, dropout=0, norm_first=True)
        stock.norm1, project = layer.project
        stock.self_attn.in_proj_weight, stock.self_attn.in_proj_bias = project.parameters()
        stock.self_attn.out_proj = layer.merge
        stock.norm2, stock.linear1, _, stock.linear2 = layer.feed_forward
        vectors = stock(vectors, layer.distance_bias[:, torch.tensor(distances)])
    return network.norm(vectors.amax(0))


def random_network(name, **settings):
    torch.manual_seed(0)
    network = find_network(name)(30, 3, embedding=WIDTH, dropout=0.0, **settings)
    for weight in network.parameters():
        nn.init.normal_(weight, std=0.4)
    return network


@pytest.mark.parametrize(
    ("reference", "settings"),
    [
        (bilstm, {"hidden": 5, "layers": 1, "pooling": "max"}),
        (bilstm, {"hidden": 5, "layers": 2, "pooling": "last"}),
        (bilstm_attention, {"hidden": 5, "layers": 1}),
        (rcnn, {"hidden": 5, "layers": 1, "filters": 7}),
        (dpcnn, {"filters": 7, "blocks": 4}),
        (transformer, {"hidden": 5, "layers": 2, "heads": 3}),
    ],
)
def test_outputs_and_gradients_match_the_formulas(monkeypatch, reference, settings):
    monkeypatch.setattr(base, "_TEXTS_AT_A_TIME", 3)
    network = random_network(reference.__name__, **settings)
    texts = [torch.randint(FIRST_TERM, 30, [length]) for length in LENGTHS]
    got = network(functional.pad(rnn.pad_sequence(texts, batch_first=True), (0, 2)))
    wanted = network.output(torch.stack([reference(network, network.embedding(t)) for t in texts]))
    pull = torch.randn_like(got)
    gradients = [torch.autograd.grad(each, [*network.parameters()], pull) for each in (got, wanted)]
    torch.testing.assert_close(got, wanted, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_the_bidirectional_lstm_matches_a_packed_one_whatever_the_padding_holds():
    torch.manual_seed(0)
    reader, batch = BiLstm(WIDTH, 4, 2, 0.0), torch.randn(len(LENGTHS), max(LENGTHS), WIDTH)
    mask = torch.arange(max(LENGTHS)) < torch.tensor(LENGTHS)[:, None]
    packed = rnn.pack_padded_sequence(batch, LENGTHS, batch_first=True, enforce_sorted=False)
    wanted, _ = rnn.pad_packed_sequence(stock_lstm(reader)(packed)[0], batch_first=True)
    torch.testing.assert_close(reader(batch, mask)[mask], wanted[mask])


def test_both_additions_are_those_of_the_two_networks_that_have_one_each():
    shape = {"widths": [1, 2], "filters": 4, "hidden": 5}
    both = random_network("cnn_attention_nlstm", segments=3, **shape)
    attention = random_network("cnn_attention", **shape)
    nested = random_network("cnn_nlstm", segments=3, **shape)
    attention.gate, nested.reader = both.gate, both.reader
    pooled = torch.rand(4, 3, 8)
    halves = [attention.summarise(pooled.amax(1, keepdim=True)), nested.summarise(pooled)[:, 8:]]
    torch.testing.assert_close(both.summarise(pooled), torch.cat(halves, 1))


def test_the_reasons_add_up_to_the_lead_over_a_text_of_unknown_tokens():
    network = random_network("bilstm_attention", hidden=5, layers=1).eval()
    ids = torch.tensor([[4, 9, 7, 4], [UNKNOWN] * 4])
    logits = network(ids).detach()
    known, unknown = logits[:, 1] - logits.mean(1)
    effects = [effect for _, effect in network.reasons(None, list("甲乙丙甲"), ids[:1], 1)]
    assert sum(effects) == pytest.approx(float(known - unknown), rel=0.02)


@pytest.mark.parametrize("name", SEQUENCE_NETWORKS)
def test_pretrained_vectors_of_any_width_start_the_embedding(build, fit, toy, tmp_path, name):
    file = tmp_path / "vectors.txt"
    file.write_text("1 3\n球 1 2 -3\n", "utf-8")
    model = build(name, vectors=str(file), epochs=1, learning_rate=1e-9)
    fit(model, toy(30), toy(3))
    row = model.branches_.networks[0].embedding.weight[model.features[0].transform(["球"]).ids[0]]
    assert (row / row[0]).tolist() == pytest.approx([1, 2, -3], abs=1e-3)


@pytest.mark.parametrize("name", ["rcnn", "dpcnn", "transformer"])
@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
def test_each_precision_lowers_the_loss(build, fit, toy, name, precision):
    context = fit(build(name, precision=precision, epochs=2), toy(64), toy(3))
    first, second = (value for curve, _, value in context.curves if curve == "loss/train")
    assert second < first


@pytest.mark.parametrize("name", SEQUENCE_NETWORKS)
def test_interleaved_ngrams_are_no_sequence_to_read(name):
    with pytest.raises(Unsuited, match="features=chars"):
        build_model(compose([f"model={name}", "features=ngram_ids"]))


@pytest.mark.parametrize(
    "setting",
    ["bilstm layers=0", "bilstm pooling=mean", "dpcnn blocks=1000", "transformer heads=1.5"],
)
def test_a_bad_setting_is_refused_by_name(wenbench, setting):
    name, override = setting.split()
    wenbench("train", f"model={name}", f"model.{override}").refused(override.split("=")[0])
