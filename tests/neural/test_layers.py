from copy import deepcopy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional

from wenbench.neural.bag import Bag
from wenbench.neural.loop.optimizer import Optimizer
from wenbench.neural.loop.recipe import Recipe
from wenbench.neural.modules import convolution, encoder
from wenbench.neural.modules.embedding import Embedding
from wenbench.neural.modules.encoder import Encoder
from wenbench.neural.modules.layers import Dropout, Linear, speed_up
from wenbench.neural.modules.recurrent import Lstm, NestedLstm


def pooled_by_conv1d(layer, texts, segments):
    """One text at a time, so that there is no padding to get wrong."""
    rows = []
    for ids in texts:
        embedded = layer.embedding.weight[ids].T
        maps = torch.cat(
            [
                functional.conv1d(
                    functional.pad(embedded, (0, len(each) - 1)), each.permute(1, 2, 0)
                )
                for each in layer.weights
            ]
        )
        maps = (maps + layer.bias[:, None]).relu()
        edges = [part * len(ids) // segments for part in range(segments + 1)]
        parts = [maps[:, edges[n] : max(edges[n + 1], edges[n] + 1)] for n in range(segments)]
        rows.append(torch.stack([part.max(1).values for part in parts]))
    return torch.stack(rows)


def assert_like_conv1d(layer, lengths, segments):
    texts = [torch.randint(1, layer.embedding.num_embeddings, [length]) for length in lengths]
    ids = nn.utils.rnn.pad_sequence(texts, batch_first=True)
    ours, reference = layer(ids, segments), pooled_by_conv1d(layer, texts, segments)
    torch.testing.assert_close(ours, reference)
    upstream = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(out, list(layer.parameters()), upstream) for out in (ours, reference)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(layer.eval()(ids, segments), reference)


@pytest.mark.parametrize("path", ["fast", "conv1d"])
@given(
    lengths=st.lists(st.integers(1, 20), min_size=1, max_size=5),
    widths=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    segments=st.integers(1, 4),
)
def test_outputs_and_gradients_match_conv1d(path, lengths, widths, segments):
    torch.manual_seed(0)
    layer = Encoder(Embedding(30, 6), widths, 5, path)
    nn.init.normal_(layer.bias, std=0.05)
    assert_like_conv1d(layer, lengths, segments)


def test_chunks_and_a_vocabulary_too_large_for_a_table_match_conv1d(monkeypatch):
    monkeypatch.setattr(convolution, "_SUMS_AT_A_TIME", 100)
    monkeypatch.setattr(encoder, "_LARGEST_TABLES", 0)
    torch.manual_seed(0)
    assert_like_conv1d(Encoder(Embedding(900, 64), [2, 3], 32), [200, 3, 150, 77, 199], 3)


def test_the_prediction_table_follows_further_training():
    layer, ids = Encoder(Embedding(9, 4), [2], 3), torch.tensor([[2, 3, 4]])
    with torch.no_grad():
        layer.eval()(ids)
        layer.train().embedding.weight.mul_(-2)
        torch.testing.assert_close(layer.eval()(ids), pooled_by_conv1d(layer, ids, 1))


def test_the_plain_lstm_matches_pytorchs():
    ours, theirs, steps = Lstm(5, 3), nn.LSTM(5, 3, batch_first=True), torch.randn(4, 6, 5)
    order = torch.arange(12).view(4, 3)[[0, 1, 3, 2]].flatten()  # theirs is i, f, g, o
    theirs.load_state_dict(
        {
            "weight_ih_l0": ours.from_input.weight[order],
            "weight_hh_l0": ours.from_hidden.weight[order],
            "bias_ih_l0": ours.from_input.bias[order],
            "bias_hh_l0": torch.zeros(12),
        }
    )
    torch.testing.assert_close(ours(steps), theirs(steps)[0][:, -1])


def test_the_nested_cell_follows_its_equations():
    torch.manual_seed(0)
    cell, steps = NestedLstm(5, 3), 3 * torch.randn(1, 6, 5)
    weights = {name: each.numpy() for name, each in cell.state_dict().items()}
    inner_input, inner_hidden = np.split(weights["inner.weight"], 2, axis=1)

    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    h = c = d = np.zeros(3)
    for x in steps[0].numpy():
        outer = weights["from_input.weight"] @ x + weights["from_hidden.weight"] @ h
        i, f, o, g = np.split(outer + weights["from_input.bias"], 4)
        inner = inner_input @ (sigmoid(i) * g) + inner_hidden @ (sigmoid(f) * c)
        i2, f2, o2, g2 = np.split(inner + weights["inner.bias"], 4)
        d = sigmoid(f2) * d + sigmoid(i2) * np.tanh(g2)
        c = sigmoid(o2) * np.tanh(d)
        h = sigmoid(o) * np.tanh(c)
    np.testing.assert_allclose(cell(steps)[0].detach(), h, atol=1e-6)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropped = Dropout(share)(torch.ones(1001, 333))
    assert (dropped == 0).float().mean() == pytest.approx(share, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert Dropout(share).eval()(torch.ones(5)).tolist() == [1] * 5


@given(shape=st.lists(st.integers(1, 70), max_size=2), bias=st.booleans())
def test_a_network_that_is_sped_up_keeps_its_outputs_and_gradients(shape, bias):
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Linear(5, 7, bias), nn.Dropout(), nn.Tanh(), nn.Linear(7, 1)).eval()
    fast = deepcopy(plain)
    speed_up(fast)
    assert [type(layer) for layer in fast] == [Linear, Dropout, nn.Tanh, Linear]
    inputs = torch.randn(*shape, 5)
    torch.testing.assert_close(fast(inputs), plain(inputs))
    gradients = [
        torch.autograd.grad(each(inputs).square().mean(), list(each.parameters()))
        for each in (fast, plain)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.filterwarnings("ignore:TF32")
def test_without_onednn_a_linear_layer_is_no_convolution(monkeypatch):
    monkeypatch.setattr(functional, "conv2d", None)
    layer, rows = Linear(5, 7), torch.randn(128, 5)
    with torch.backends.mkldnn.flags(enabled=False):
        assert torch.equal(layer(rows), functional.linear(rows, layer.weight, layer.bias))


def test_the_optimizer_steps_like_pytorchs_adamw():
    ours, theirs = nn.Linear(4, 3), nn.Linear(4, 3)
    theirs.load_state_dict(ours.state_dict())
    optimizer = Optimizer(ours, Recipe(learning_rate=0.2, weight_decay=0.1))
    reference = torch.optim.AdamW(theirs.parameters(), 0.1, weight_decay=0.1)
    for batch in torch.randn(5, 2, 4):
        for layer, each in [(ours, optimizer), (theirs, reference)]:
            each.zero_grad()
            layer(batch).square().sum().backward()
        optimizer.step(lr_scale=0.5)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_bag_moves_the_known_rows_that_it_read_against_their_gradient():
    bag, direction = Bag(6, 2, rate=1.0), torch.tensor([3.0, -4.0])
    (bag(torch.tensor([[2, 1, 4, 0]])) @ direction).sum().backward()
    bag.learn(lr_scale=1.0)
    assert not bag.table[[0, 1, 3, 5]].any()
    # Adagrad's first step is the gradient over its root mean square.
    expected = -direction / direction.square().mean().sqrt()
    torch.testing.assert_close(bag.table[[2, 4]], expected.expand(2, 2), atol=0.01, rtol=0)
