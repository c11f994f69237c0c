"""The `fasttext` package, on characters for short texts and on words for long ones.

Takes a folder with train.txt and test.txt of `label<TAB>text`, and "chars" or "words". Prints its
answers as JSON. Its words come from rjieba, so that segmenting doesn't hold it back.
"""

import json
import os
import random
import sys
from pathlib import Path

import fasttext

RECIPES = {
    "chars": {"wordNgrams": 3, "epoch": 5, "lr": 0.5},
    "words": {"epoch": 25, "lr": 1.0},
}


def read(path: Path, unit: str) -> list[tuple[str, str]]:
    cut = list
    if unit == "words":
        from rjieba import cut
    with path.open(encoding="utf-8") as lines:
        rows = (line.rstrip("\n").split("\t", 1) for line in lines)
        return [(label, " ".join(cut(text))) for label, text in rows]


if __name__ == "__main__":
    folder, unit = Path(sys.argv[1]), sys.argv[2]
    prepared = folder / "fasttext.txt"
    # fastText reads its file in order, and does badly on one that is sorted by class.
    rows = read(folder / "train.txt", unit)
    random.Random(0).shuffle(rows)
    with prepared.open("w", encoding="utf-8") as file:
        file.writelines(f"__label__{a} {b}\n" for a, b in rows)
    model = fasttext.train_supervised(
        str(prepared), thread=os.cpu_count(), verbose=0, **RECIPES[unit]
    )
    answers, _ = model.predict([text for _, text in read(folder / "test.txt", unit)])
    print(json.dumps([labels[0].removeprefix("__label__") for labels in answers]))
