"""Encoding beside sentence-transformers, with the same model and threads.

As a script, it times both on the titles in a file, and prints their rates as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from wenbench.neural.frozen.embeddings import CHINESE, Embeddings

Encode = Callable[[list[str]], np.ndarray]


def theirs() -> Encode:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(CHINESE, device="cpu")
    # Its vocabulary has no capitals, and its tokenizer is not set to lower them.
    return lambda texts: model.encode([text.lower() for text in texts])


def ours(precision: str = "auto", cache: bool = False) -> Encode:
    embeddings = Embeddings(pretrained=CHINESE, precision=precision, device="cpu", cache=cache)
    embeddings.fit_transform(["开始"])
    return embeddings.transform


def _rate(encode: Encode, texts: list[str]) -> float:
    encode(texts[:8])
    start = time.perf_counter()
    encode(texts)
    return len(texts) / (time.perf_counter() - start)


if __name__ == "__main__":
    titles = Path(sys.argv[1]).read_text("utf-8").splitlines()
    print(json.dumps([_rate(theirs(), titles), _rate(ours(sys.argv[2]), titles)]))
