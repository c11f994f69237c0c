import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import f1_score

from wenbench.core.errors import UserError
from wenbench.features.ragged import Ragged
from wenbench.models.base import Labelled
from wenbench.neural.batches import prediction_batches, training_batches
from wenbench.neural.branches import Branches
from wenbench.neural.loop.device import resolve_device, resolve_precision
from wenbench.neural.loop.recipe import Recipe

LENGTHS = st.lists(st.integers(0, 300), min_size=1, max_size=200).map(np.array)


class Killed(BaseException):
    pass


def kill_in(epoch):
    def record(name, step, value):
        if step == epoch:
            raise Killed

    return record


def curve(context, wanted):
    return [value for name, _, value in context.curves if name == wanted]


@given(LENGTHS, st.integers(1, 40))
def test_an_epoch_holds_every_example_once_in_even_batches(lengths, size):
    batches = training_batches(lengths, size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    sizes = list(map(len, batches))
    assert max(sizes) <= min(size, min(sizes) + 1)


@given(LENGTHS, st.integers(1, 2000))
def test_prediction_holds_every_text_once_within_its_budget(lengths, tokens):
    batches = list(prediction_batches(lengths, tokens))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= tokens for rows in batches)


def test_batches_mix_classes_that_are_sorted_in_the_data():
    targets = np.repeat(np.arange(4), 500)
    batches = training_batches(np.full(2000, 20), 64, np.random.default_rng(0))
    assert all(len(set(targets[rows])) == 4 for rows in batches)


def test_the_recipe_follows_the_data_unless_it_is_set():
    small, large, long = (
        Ragged.end_to_end(np.empty(0), np.full(texts, length), piece_length=512)
        for texts, length in [(2000, 20), (90_000, 20), (90_000, 9000)]
    )
    follow = Recipe().plan
    assert min(follow(small).epochs, follow(long).epochs) > follow(large).epochs
    assert max(follow(small).batch_size, follow(long).batch_size) < follow(large).batch_size
    plan = Recipe(epochs=2, batch_size=7, patience=1).plan(small)
    assert (plan.epochs, plan.batch_size, plan.patience) == (2, 7, 1)
    dropped = [Recipe(token_dropout=None).plan(each).token_dropout for each in (small, large)]
    assert dropped == pytest.approx([0.25, 0.1], abs=0.01)
    assert Recipe(token_dropout=0).plan(small).token_dropout == 0


def test_a_seed_decides_the_result_and_the_callers_randomness_is_left_alone(build, fit, toy):
    scores = []
    for seed in (0, 0, 1):
        model = build("cnn_nlstm", bigrams=True, epochs=1)
        torch.rand(3)
        before = torch.get_rng_state()
        fit(model, seed=seed)
        assert torch.equal(before, torch.get_rng_state())
        scores.append(model.scores(toy(9).inputs))
    assert np.array_equal(scores[0], scores[1])
    assert not np.allclose(scores[0], scores[2])


def test_early_stopping_restores_the_best_weights(build, fit, toy):
    # With wrong validation labels, learning makes the validation score worse.
    valid = toy(90, seed=1)
    valid = Labelled(valid.inputs, (valid.targets + 1) % 3)
    model = build("cnn", epochs=40, patience=2, learning_rate=0.005)
    context = fit(model, valid=valid)
    accuracies = curve(context, "accuracy/valid")
    assert len(accuracies) == context.chosen["best_epoch"] + 2 < 40
    restored = np.mean(model.scores(valid.inputs).argmax(1) == valid.targets)
    assert restored == max(accuracies) > accuracies[-1]
    np.testing.assert_array_equal(context.valid_scores, model.scores(valid.inputs))


@pytest.mark.parametrize("strangers", [9, 45])
def test_a_validation_label_that_training_lacks_is_an_error(build, fit, toy, strangers):
    valid = toy(45, seed=1)
    valid.targets[:strangers] = -1
    context = fit(build("cnn"), valid=valid)
    assert np.isfinite([value for *_, value in context.curves]).all()
    assert max(curve(context, "accuracy/valid"), default=0) == pytest.approx(1 - strangers / 45)


@pytest.mark.parametrize("size", [0, 1, 5])
def test_a_tiny_validation_set_chooses_nothing(build, fit, toy, size):
    context = fit(build("cnn", patience=1), valid=toy(size, seed=1))
    assert context.chosen["best_epoch"] == 3


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("cnn_nlstm", {"bigrams": True}),
        ("fasttext", {"precision": "float16"}),
        ("bert", {}),
        ("bilstm", {"layers": 2}),
        ("dpcnn", {}),
        ("transformer", {}),
    ],
)
def test_a_killed_fit_goes_on_to_the_same_result(build, fit, toy, tmp_path, name, settings):
    unbroken, resumed = build(name, **settings), build(name, **settings)
    whole = fit(unbroken)
    with pytest.raises(Killed):
        fit(build(name, **settings), checkpoints=tmp_path, record=kill_in(3))
    (file,) = tmp_path.iterdir()
    progress, tensors = torch.load(file, weights_only=True)
    assert progress["epoch"] == 2
    torch.save([progress | {"seconds": 1000.0}, tensors], file)

    context = fit(resumed, checkpoints=tmp_path)
    assert np.array_equal(resumed.scores(toy(30).inputs), unbroken.scores(toy(30).inputs))
    assert (context.curves, context.chosen) == (whole.curves, whole.chosen)
    assert context.seconds["fit"] > 1000


def test_another_fits_checkpoint_is_not_used(build, fit, toy, tmp_path):
    fit(build("cnn", epochs=1), checkpoints=tmp_path)
    fit(build("cnn", epochs=1), checkpoints=tmp_path, seed=1)
    fit(build("cnn", epochs=1), checkpoints=tmp_path, train=toy(150, seed=2))
    fit(build("cnn", epochs=1, dropout=0.45), checkpoints=tmp_path)
    fit(build("cnn", epochs=1, learning_rate=0.001), checkpoints=tmp_path)
    fit(build("cnn", epochs=1), checkpoints=tmp_path)
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize("damage", ["empty", "cut", "pickle"])
def test_a_damaged_checkpoint_is_not_run_and_training_starts_again(build, fit, tmp_path, damage):
    marker = tmp_path / "ran"

    class Payload:
        def __reduce__(self):
            return open, (str(marker), "w")

    first = fit(build("cnn", epochs=1), checkpoints=tmp_path)
    (file,) = tmp_path.iterdir()
    contents = {"empty": b"", "cut": file.read_bytes()[:999], "pickle": pickle.dumps(Payload(), 2)}
    file.write_bytes(contents[damage])
    assert fit(build("cnn", epochs=1), checkpoints=tmp_path).curves == first.curves
    assert not marker.exists()


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
@pytest.mark.parametrize("convolution", ["fast", "conv1d"])
def test_each_precision_and_convolution_learns(build, fit, precision, convolution):
    context = fit(build("cnn_nlstm", precision=precision, convolution=convolution))
    assert context.chosen["precision"] == precision
    assert max(curve(context, "accuracy/valid")) > 0.9


def test_divergence_names_its_fix(build, fit):
    with pytest.raises(UserError, match=r"Lower model\.learning_rate"):
        fit(build("cnn", learning_rate=1e30))


def test_bfloat16_needs_a_processor_that_has_it_and_onednn(monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    for present, expected in [(False, "float32"), (True, "bfloat16")]:
        monkeypatch.setattr(torch.cpu, "get_capabilities", {"avx512_bf16": present}.copy)
        assert resolve_precision("auto", "cpu") == expected
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    assert resolve_precision("auto", "cpu") == "float32"


def test_an_absent_device_is_refused_and_auto_finds_a_present_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert resolve_device("auto") == "cpu"
    for name in ("cuda", "mps", "gpu"):
        with pytest.raises(UserError, match=name):
            resolve_device(name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", list)  # a CUDA build would ask the driver
    assert resolve_device("auto") == "cuda"


@pytest.mark.parametrize(
    ("built_for", "gpu", "runs"),
    [
        ("sm_75 sm_86 compute_120", (6, 1), False),
        ("sm_75 sm_86 sm_90", (12, 0), False),
        ("sm_86", (8, 0), False),
        ("sm_100a compute_100a", (10, 3), False),
        ("sm_75 sm_86", (8, 9), True),
        ("sm_90 compute_90", (12, 0), True),
        ("sm_90a", (9, 0), True),
        ("gfx90a gfx1100", (11, 0), True),
    ],
)
def test_a_gpu_without_kernels_is_passed_over_or_refused(monkeypatch, built_for, gpu, runs):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", built_for.split)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: gpu)
    said = []
    assert resolve_device("auto", said.append) == ("cuda" if runs else "cpu")
    cause = f"no kernels for the GPU's compute capability {gpu[0]}.{gpu[1]}"
    assert [cause in line for line in said] == ([] if runs else [True])
    if not runs:
        with pytest.raises(UserError, match=cause):
            resolve_device("cuda")


def test_the_best_epoch_is_chosen_by_the_stop_metric(build, fit, monkeypatch):
    targets = np.repeat([0, 1, 2], [36, 2, 2])
    valid = Labelled(["足球"] * len(targets), targets)
    # First the commonest label for all; then every rare text right, at the cost of five others.
    answers = [np.zeros_like(targets), np.where(np.arange(len(targets)) < 5, 1, targets)]
    for metric, best in [("accuracy", 1), ("macro_f1", 2)]:
        epochs = iter(np.eye(3, dtype=np.float32)[answers])
        monkeypatch.setattr(Branches, "scores", lambda *_, epochs=epochs: next(epochs))
        context = fit(build("fasttext", epochs=2, stop_metric=metric), valid=valid)
        assert context.chosen["best_epoch"] == best
    wanted = [f1_score(targets, each, average="macro") for each in answers]
    assert curve(context, "macro_f1/valid") == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("class_weight", "share"), [(None, 0.2), ("balanced", 0.5), ({1: 12}, 0.75)], ids=str
)
def test_class_weights_set_what_a_text_that_says_nothing_gets(build, fit, class_weight, share):
    train = Labelled(["新闻"] * 50, np.repeat([0, 1], [40, 10]))
    recipe = {"epochs": 60, "batch_size": 50, "label_smoothing": 0, "token_dropout": 0}
    model = build("fasttext", class_weight=class_weight, **recipe)
    fit(model, train, train.take(np.arange(0)))
    assert softmax(model.scores(["新闻"])[0])[1] == pytest.approx(share, abs=0.03)
