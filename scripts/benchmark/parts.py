"""Single parts beside the library code that they replace."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

from wenbench import TextVectorizer
from wenbench.data.dataset import take
from wenbench.data.near_copies import near_copy_groups
from wenbench.models.estimators.kernel_svm import KernelSVM

from .harness import Row, corpus, median_seconds, train


def tfidf() -> Iterator[Row]:
    """Character 1-2-gram TF-IDF, with every term kept, so that the matrices are the same."""
    for data, repeats in (("data=thucnews_titles", 7), ("data=fudan", 1)):
        dataset, _ = corpus(data)
        ours = TextVectorizer(words=0, chars=2, min_count=1, max_terms=None)
        theirs = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True)
        fits = [partial(each.fit_transform, dataset.inputs) for each in (ours, theirs)]
        # They take turns, so that a slow minute of the machine's falls on both alike.
        turns = [[median_seconds(fit, 1) for fit in fits] for _ in range(repeats)]
        our_seconds, their_seconds = np.median(turns, axis=0).tolist()
        sample = dataset.inputs[::50]
        columns = [theirs.vocabulary_[term] for term in ours.get_feature_names_out()]
        difference = abs(ours.transform(sample) - theirs.transform(sample)[:, columns]).max()
        yield {
            "corpus": dataset.name,
            "TfidfVectorizer s": their_seconds,
            "ours s": our_seconds,
            "times": their_seconds / our_seconds,
            "largest difference": f"{difference:.0e}",
        }


def near_copies() -> Iterator[Row]:
    """What finding them adds to a whole `svm` run, and how it grows from a quarter of the texts."""
    for data in ("data=thucnews_titles", "data=fudan"):
        dataset, _ = corpus(data)
        texts = list(dict.fromkeys(dataset.inputs))
        seconds = median_seconds(partial(near_copy_groups, texts))
        without = train("model=svm", data, "split.near_copies=false")[0].seconds
        yield {
            "corpus": dataset.name,
            "near-copies": int(dataset.twins.max() - dataset.groups.max()),
            "a quarter s": median_seconds(partial(near_copy_groups, texts[::4])),
            "all s": seconds,
            "svm run without s": without,
            "percent more": 100 * seconds / without,
        }


def kernel() -> Iterator[Row]:
    """Fitting on 10,000 titles and predicting 2,000 more."""
    dataset, [split] = corpus("data=thucnews_titles")
    rows = split.train[:10_000]
    targets = np.unique(dataset.labels[rows], return_inverse=True)[1]
    vectorizer = TextVectorizer()
    matrix = vectorizer.fit_transform(take(dataset.inputs, rows))
    new = vectorizer.transform(take(dataset.inputs, split.valid[::5]))
    for name in ("rbf", "poly"):
        start = time.perf_counter()
        theirs = SVC(kernel=name, coef0=1).fit(matrix, targets).predict(new)
        middle = time.perf_counter()
        ours = KernelSVM(kernel=name).fit(matrix, targets).head().scores(new).argmax(axis=1)
        end = time.perf_counter()
        yield {
            "kernel": name,
            "SVC s": middle - start,
            "ours s": end - middle,
            "times": (middle - start) / (end - middle),
            "predictions that differ": int((ours != theirs).sum()),
        }


def convolution(device: str = "cpu") -> Iterator[Row]:
    from .convolution import rows

    titles, articles = (corpus(f"data={name}")[0].inputs for name in ("thucnews_titles", "cnews"))
    yield from rows(titles, articles, device)
