"""The usual script: jieba, a default TfidfVectorizer and a default LinearSVC.

Takes a folder with train.txt and test.txt of `label<TAB>text`, and prints its answers as JSON.
"""

import json
import sys
from pathlib import Path

import jieba
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def read(path: Path) -> tuple[list[str], list[str]]:
    with path.open(encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t", 1) for line in lines]
    return [" ".join(jieba.cut(text)) for _, text in rows], [label for label, _ in rows]


def classify(train: list[str], labels: list[str], test: list[str]) -> list[str]:
    return make_pipeline(TfidfVectorizer(), LinearSVC()).fit(train, labels).predict(test).tolist()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(json.dumps(classify(*read(folder / "train.txt"), read(folder / "test.txt")[0])))
