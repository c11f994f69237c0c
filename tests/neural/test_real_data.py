import numpy as np
import pytest

from wenbench.models.base import Labelled

pytestmark = pytest.mark.corpora


@pytest.fixture(scope="module")
def titles(corpora):
    def read(name, count):
        lines = (corpora / "thucnews_titles" / name).read_text("utf-8").strip().split("\n")
        rows = np.random.default_rng(0).choice(len(lines), count, replace=False)
        texts, targets = zip(*(lines[row].rsplit("\t", 1) for row in rows), strict=True)
        return Labelled(list(texts), np.array(targets, int))

    return read("train.txt", 2000), read("dev.txt", 1000)


@pytest.mark.parametrize("name", ["cnn", "fasttext"])
def test_the_default_recipe_learns_from_a_few_real_titles(build, fit, titles, name):
    train, held_out = titles
    model = build(name, small=False)
    fit(model, train, Labelled([], np.empty(0, int)))
    assert np.mean(model.scores(held_out.inputs).argmax(1) == held_out.targets) > 0.7


def test_real_character_vectors_cover_the_titles(build, fit, titles, corpora):
    model = build("cnn", vectors=str(corpora / "vectors" / "tencent_chars_200d.txt.gz"), epochs=1)
    covered = fit(model, *titles).chosen["pretrained_tokens"]
    assert covered > 0.95 * len(model.features[0].index.tokens)
