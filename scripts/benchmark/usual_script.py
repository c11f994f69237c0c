"""The usual script: jieba, a default TfidfVectorizer and a default LinearSVC.

Takes a folder with train.txt and test.txt of `label<TAB>text`, and prints its answers as JSON.
"""

import json
import sys
from pathlib import Path

import jieba
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC


def segmented(text: str) -> str:
    return " ".join(jieba.cut(text))


def read(path: Path) -> tuple[list[str], list[str]]:
    with path.open(encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t", 1) for line in lines]
    return [segmented(text) for _, text in rows], [label for label, _ in rows]


def fit(train: list[str], labels: list[str]) -> Pipeline:
    return make_pipeline(TfidfVectorizer(), LinearSVC()).fit(train, labels)


def classify(train: list[str], labels: list[str], test: list[str]) -> list[str]:
    return fit(train, labels).predict(test).tolist()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(json.dumps(classify(*read(folder / "train.txt"), read(folder / "test.txt")[0])))
