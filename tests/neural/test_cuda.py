import numpy as np
import pytest
import torch

from wenbench.neural.settings import SEQUENCE_NETWORKS

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU"),
]
CONVOLUTIONAL = ["cnn", "cnn_attention", "cnn_lstm", "cnn_nlstm", "cnn_attention_nlstm"]


@pytest.mark.parametrize("precision", ["auto", "float16"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [(name, {"convolution": path}) for name in CONVOLUTIONAL for path in ("conv1d", "fast")]
    + [(name, {}) for name in SEQUENCE_NETWORKS]
    + [("cnn", {"bigrams": True}), ("fasttext", {}), ("bert", {})],
)
def test_trains_on_cuda_and_agrees_with_the_cpu(build, fit, toy, name, settings, precision):
    model, test = build(name, precision=precision, **settings), toy(90, seed=5)
    context = fit(model, device="auto")
    assert context.device == "cuda"
    assert context.chosen["precision"] in ("bfloat16", "float16")
    scores = model.scores(test.inputs)
    assert np.mean(scores.argmax(1) == test.targets) > 0.9
    assert len(model.explain(test.inputs[:2], test.targets[:2], 3)) == 2
    on_cpu = type(model).from_state(model.state())
    assert on_cpu.branches_.device.type == "cpu"
    # cuDNN convolves float32 with a 10-bit mantissa.
    np.testing.assert_allclose(on_cpu.scores(test.inputs), scores, atol=0.02)


def test_a_checkpoint_is_restored_onto_the_gpu(build, fit, toy, tmp_path):
    first, second = build("cnn", bigrams=True), build("cnn", bigrams=True)
    curves = fit(first, device="cuda", checkpoints=tmp_path).curves
    assert fit(second, device="cuda", checkpoints=tmp_path).curves == curves
    np.testing.assert_allclose(second.scores(toy(9).inputs), first.scores(toy(9).inputs), atol=1e-4)
