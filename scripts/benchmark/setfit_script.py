"""SetFit on bert-base-chinese, with 5 rounds of pairs where its paper has 20.

Takes a folder with train.txt and test.txt of `label<TAB>text`, and prints its answers as JSON.
"""

import contextlib
import json
import sys
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments


def read(path: Path) -> dict[str, list[str]]:
    rows = [line.split("\t", 1) for line in path.read_text("utf-8").splitlines()]
    # Its vocabulary has no capitals, and its tokenizer is not set to lower them.
    return {"text": [text.lower() for _, text in rows], "label": [label for label, _ in rows]}


folder = Path(sys.argv[1])
with contextlib.redirect_stdout(sys.stderr):
    model = SetFitModel.from_pretrained("google-bert/bert-base-chinese")
    settings = TrainingArguments(
        str(folder / "setfit"), num_iterations=5, save_strategy="no", report_to="none"
    )
    Trainer(model, settings, train_dataset=Dataset.from_dict(read(folder / "train.txt"))).train()
    answers = model.predict(read(folder / "test.txt")["text"])
print(json.dumps(list(map(str, answers))))
