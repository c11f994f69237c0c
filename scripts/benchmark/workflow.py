"""Each step from a file to a model in use, as a whole process, on a small and a large corpus."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .harness import Row, python, scratch

SIZES = (300, 20_000)
TRAIN = "train data.path={file} data.text=text data.label=label"
STEPS = {
    "inspect": "inspect {file}",
    "one split": f"{TRAIN} hydra.run.dir={{out}}/one",
    "split.group": f"{TRAIN} split.group=customer hydra.run.dir={{out}}/group",
    "split.time": f"{TRAIN} split.time=date hydra.run.dir={{out}}/time",
    "sweep": f"{TRAIN} -m model=svm,nb,weighted_nb hydra.sweep.dir={{out}}/sweep",
    "sizes": f"{TRAIN} -m split.train_size=100,150,200 hydra.sweep.dir={{out}}/sizes",
    "distilled": (
        f"{TRAIN} model=distilled model.teacher=svm data.unlabelled={{pool}} "
        "hydra.run.dir={out}/distilled"
    ),
    "report": "report {out}/sweep --lang zh --baseline nb",
    "report for Word": "report {out}/sweep --tables docx,xlsx",
    "report with figures": "report {out}/sweep --figures png",
    "threshold": "predict {out}/sweep --input {pool} --output {out}/sure.csv --threshold 0.9",
    "select": "predict {out}/sweep --input {pool} --output {out}/next.csv --select 100",
}


def workflow() -> Iterator[Row]:
    """Product reviews, with made-up customers and dates. The pool is as large as the corpus."""
    corpora = Path(os.environ["WENBENCH_CORPORA"])
    reviews = pd.read_csv(next(corpora.glob("shopping/*.csv")))
    titles = (corpora / "thucnews_titles" / "train.txt").read_text("utf-8").splitlines()
    seconds: dict[str, Row] = {step: {"step": step} for step in STEPS}
    for size in SIZES:
        with scratch() as out:
            file, pool = out / "reviews.xlsx", out / "pool.txt"
            reviews.head(size).assign(
                customer=[f"c{row // 3}" for row in range(size)],
                date=pd.date_range("2024-01-01", periods=size, freq="h"),
            ).to_excel(file, index=False)
            pool.write_text("\n".join(line.split("\t")[0] for line in titles[:size]), "utf-8")
            for step, command in STEPS.items():
                words = [word.format(file=file, pool=pool, out=out) for word in command.split()]
                seconds[step][f"{size:,} rows"] = python("-m", "wenbench", *words).seconds
    yield from seconds.values()
