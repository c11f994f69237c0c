import numpy as np
import pytest
from sklearn.datasets import make_classification

from wenbench import TextVectorizer
from wenbench.models.base import Labelled


@pytest.fixture(scope="session")
def texts(small_corpus):
    """Training and held-out headlines, with their class numbers."""
    lines = small_corpus.read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    targets = np.unique(labels, return_inverse=True)[1]
    return tuple(Labelled(list(texts[start::2]), targets[start::2]) for start in (0, 1))


@pytest.fixture(scope="session", params=["sparse", "dense"])
def problem(request, texts):
    """A training matrix, its targets, a held-out matrix and its targets."""
    if request.param == "dense":
        X, y = make_classification(
            400, 8, n_informative=5, n_classes=4, weights=[0.5, 0.3, 0.1], random_state=0
        )
        return X[:250], y[:250], X[250:], y[250:]
    train, new = texts
    vectorizer = TextVectorizer()
    X = vectorizer.fit_transform(train.inputs)
    return X, train.targets, vectorizer.transform(new.inputs), new.targets
