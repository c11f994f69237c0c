import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from wenbench.features.averaged import AveragedVectors
from wenbench.features.scaling import Standardizer
from wenbench.features.tables import TableEncoder


def test_pretrained_vectors_are_averaged_over_the_known_words(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("2 2\n北京 1 0\n上海 0 3\n", "utf-8")
    encoder, _ = AveragedVectors(method="pretrained", vectors=str(path)).stages(0)
    means = encoder.fit_transform(["北京北京上海天气", "上海", "天气"])
    np.testing.assert_allclose(means, [[2 / 3, 1], [0, 3], [np.nan, np.nan]], rtol=1e-6)


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_word2vec_repeats_and_puts_words_of_one_topic_together(method):
    pytest.importorskip("gensim")
    random = np.random.default_rng(0)
    topics = [[f"{topic}{n}" for n in range(30)] for topic in "ab"]
    texts = [" ".join(random.choice(topics[n % 2], 12)) for n in range(300)]
    runs = []
    for _ in range(2):
        encoder, _ = AveragedVectors(method=method, size=8, epochs=30).stages(seed=1)
        encoder.fit_transform(texts)
        runs.append(encoder.transform(["a1", "a2", "b1"]))
    np.testing.assert_array_equal(*runs)
    a1, a2, b1 = runs[0]
    assert np.linalg.norm(a1 - a2) < np.linalg.norm(a1 - b1)


def test_a_table_is_encoded_with_the_training_rows_categories():
    encoder = TableEncoder()
    encoder.fit_transform(pd.DataFrame({"size": [1.0, 2.0], "colour": ["red", "blue"]}))
    new = encoder.transform(pd.DataFrame({"colour": ["green", "red"], "size": [np.nan, 5.0]}))
    np.testing.assert_array_equal(new, [[np.nan, 0, 0], [5, 0, 1]])
    assert encoder.names(np.arange(3)) == ["size", "colour=blue", "colour=red"]


def test_scaling_is_scikit_learns_with_the_mean_for_what_is_missing():
    train, new = np.random.default_rng(0).normal(3, 2, (2, 20, 4))
    train[:, 0], train[::3, 1], new[::4, 2] = 0.1, np.nan, np.nan
    scaler = Standardizer()
    scaler.fit_transform(train, np.zeros(20))
    wanted = np.nan_to_num(StandardScaler().fit(train).transform(new))
    np.testing.assert_allclose(scaler.transform(new), wanted)
