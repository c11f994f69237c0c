from pathlib import Path

import hydra
import numpy as np
import pytest

from wenbench.models.base import FitContext, Labelled

CONF = Path(__file__).parents[2] / "conf"
CUES = ["足球比赛", "股票基金", "电影明星"]
FILLER = "今天的新闻说了一些关于大家都在看什么事情"
SMALL = {"embedding": 16, "filters": 12, "hidden": 8, "learning_rate": 0.02}


@pytest.fixture(scope="session")
def toy():
    """Texts of three classes, sorted by class, each with two cue characters among filler."""

    def make(count, seed=0):
        rng = np.random.default_rng(seed)
        targets = np.sort(np.arange(count) % len(CUES))
        texts = []
        for target in targets:
            parts = list(rng.choice(list(FILLER), rng.integers(0, 12)))
            start = 2 * rng.integers(2)
            parts.insert(rng.integers(len(parts) + 1), CUES[target][start : start + 2])
            texts.append("".join(parts))
        return Labelled(texts, targets)

    return make


@pytest.fixture(scope="session")
def build(request):
    """A model from the shipped config, made small unless `small` is false."""
    configs = {}

    def make(name, features=None, small=True, **settings):
        if (name, features) not in configs:
            overrides = [f"model={name}"] + [f"features={features}"] * bool(features)
            with hydra.initialize_config_dir(str(CONF), version_base=None):
                configs[name, features] = hydra.compose("config", overrides).model
        config = configs[name, features]
        if name == "bert" and "pretrained" not in settings:
            settings["pretrained"] = str(request.getfixturevalue("tiny_encoder"))
        if small:
            shrunk = {key: value for key, value in SMALL.items() if key in config}
            settings = shrunk | {"epochs": 3, "batch_size": 16} | settings
        return hydra.utils.instantiate(config, _convert_="all", **settings)

    return make


@pytest.fixture(scope="session")
def fit(toy):
    """Fit a model, on toy data unless told otherwise, and return the context with its curves."""

    def run(model, train=None, valid=None, **options):
        train, valid = train or toy(150), valid or toy(45, seed=1)
        curves = []
        options = {"device": "cpu", "record": lambda *point: curves.append(point)} | options
        context = FitContext([str(n) for n in range(train.targets.max() + 1)], **options)
        context.curves = curves
        model.fit(train, valid, context)
        return context

    return run
