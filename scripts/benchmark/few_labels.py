"""svm_bert and distilled: their accuracy from few labels, and their speed beside the peers.

The benchmarks of accuracy use the ordinary cache, so that they encode each text once between them.
"""

import os
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

import wenbench
from wenbench.config.compose import Config, compose
from wenbench.data.dataset import Dataset, Split, take
from wenbench.data.load import from_memory
from wenbench.launch.job import attempt
from wenbench.training.run import Outcome

from . import encoding as encoders
from .harness import Row, corpus, median_seconds, peer, scratch, train, write_split

TITLES = "data=thucnews_titles"
SIZES, DRAWS = (300, 1000, 4000), range(3)
# How many rows of each corpus are used. Fewer of the long ones, to keep their encoding short.
CORPORA = {
    "shopping": 5000,
    "medical_queries": 5000,
    "patents/converter": 5000,
    "patents/cwe": 5000,
    "daguan": 800,
    "hotels": 1500,
    "cnews": 800,
    "fudan": 800,
}
# These hold oneDNN, PyTorch and MKL to the instructions of an older laptop.
_ONLY_AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def curves() -> Iterator[Row]:
    """The mean over three draws of the training titles, on all the test titles."""
    with scratch() as folder:
        entrants = {
            "usual script": partial(_peer_accuracy, "usual_script.py"),
            "svm": partial(_titles_accuracy, "model=svm"),
            "svm features=embeddings": partial(_titles_accuracy, "features=embeddings"),
            "svm_bert": partial(_titles_accuracy, "model=svm_bert"),
            "distilled": partial(_titles_accuracy, "model=distilled", _unlabelled(folder)),
        }
        for name, accuracy in entrants.items():
            yield {"model": name} | {
                f"{size:,}": statistics.fmean(accuracy(size=size, draw=draw) for draw in DRAWS)
                for size in SIZES
            }


def corpora() -> Iterator[Row]:
    """Five draws of 300 rows, tested on the rest; and five folds of all the rows that are used."""
    for name, rows in CORPORA.items():
        path = Path(os.environ["WENBENCH_CORPORA"], name)
        whole = corpus(f"data={name}" if name == "fudan" else f"data.path={path}")[0]
        drawn = np.sort(np.random.default_rng(0).permutation(len(whole))[:rows])
        config = compose(["data=custom"])
        dataset = from_memory(take(whole.inputs, drawn), whole.labels[drawn], config.data)
        few = [f"split.test={len(drawn) - 300}", "split.valid=30"]
        designs = {
            "300": [[*few, f"split.seed={draw}"] for draw in range(5)],
            "folds": [["split.folds=5"]],
        }
        row: Row = {"corpus": name, "rows": len(drawn)}
        for design, repeats in designs.items():
            for model in ("svm", "svm_bert"):
                runs = [_run(dataset, compose([f"model={model}", *each])) for each in repeats]
                row[f"{design}: {model}"] = " / ".join(
                    f"{statistics.fmean(_test_score(run, metric) for run in runs):.1f}"
                    for metric in ("accuracy", "macro_f1")
                )
        yield row


def pretrained_ensemble() -> Iterator[Row]:
    members = "model.members=[svm_bert,weighted_nb,cnn_bigrams,cnn_words,cnn_lstm]"
    for run in (["model=svm_bert"], ["model=ensemble", members]):
        outcome = _run(corpus(TITLES)[0], compose([TITLES, *run]))
        yield {"run": " ".join(run), "accuracy": _test_score(outcome)}


def encoding() -> Iterator[Row]:
    dataset, [split] = corpus(TITLES)
    with scratch() as folder:
        titles = folder / "titles.txt"
        titles.write_text("\n".join(take(dataset.inputs, split.valid[::16])), encoding="utf-8")
        for processor, precision, limits in (
            ("as it is", "auto", {}),
            ("as it is, in int8", "int8", {}),
            ("held to AVX2", "auto", _ONLY_AVX2),
        ):
            with patch.dict(os.environ, limits):
                theirs, ours = peer("encoding.py", titles, precision)[1]
            yield {
                "processor": processor,
                "theirs/s": theirs,
                "ours/s": ours,
                "times": ours / theirs,
            }


def precision() -> Iterator[Row]:
    """One linear SVM on each kind of vector, in ten folds of 2,500 validation titles."""
    dataset, [split] = corpus(TITLES)
    texts, labels = take(dataset.inputs, split.valid[::4]), dataset.labels[split.valid[::4]]
    svm = make_pipeline(StandardScaler(), Normalizer(), LinearSVC(C=0.3, dual=True))
    for name, encode in {
        "sentence-transformers": encoders.theirs(),
        "bfloat16": encoders.ours("bfloat16", cache=True),
        "int8": encoders.ours("int8", cache=True),
    }.items():
        answers = cross_val_predict(svm, encode(texts), labels, cv=10)
        yield {"vectors": name, "accuracy": 100 * accuracy_score(labels, answers)}


def setfit() -> Iterator[Row]:
    """Whole processes that learn from the same 300 titles and answer 2,000 test titles."""
    dataset, [drawn] = corpus(TITLES, "split.train_size=300")
    split = _for_a_peer(Split(drawn.train, drawn.valid, drawn.test[::5]))
    with scratch() as folder:
        write_split(folder, dataset, split)
        ours, result = train("model=svm_bert", f"data.path={folder}")
        theirs, answers = peer("setfit_script.py", folder)
    for name, timed, accuracy in (
        ("SetFit", theirs, accuracy_score(dataset.labels[split.test], answers)),
        ("svm_bert", ours, result["metrics"]["test"]["accuracy"]),
    ):
        times = {"seconds": timed.seconds, "CPU seconds": timed.cpu_seconds}
        yield {"entrant": name, **times, "GB": timed.gigabytes, "accuracy": 100 * accuracy}


def distilled() -> Iterator[Row]:
    """The rate of the saved student, from raw titles."""
    dataset = corpus(TITLES)[0]
    with scratch() as folder:
        config = compose([TITLES, "model=distilled", "split.train_size=300", _unlabelled(folder)])
        _run(corpus(TITLES, _unlabelled(folder))[0], config).classifier.save(folder / "model")
        predict = partial(wenbench.load(folder / "model").predict, dataset.inputs)
        yield {"model": "distilled", "titles/s": round(len(dataset) / median_seconds(predict))}


def _unlabelled(folder: Path) -> str:
    """The override that names a file of 50,000 training titles."""
    dataset, [split] = corpus(TITLES)
    path = folder / "unlabelled.txt"
    path.write_text("\n".join(take(dataset.inputs, split.train[:50_000])), encoding="utf-8")
    return f"data.unlabelled={path}"


def _titles_accuracy(*overrides: str, size: int, draw: int) -> float:
    config = compose([TITLES, *overrides, f"split.train_size={size}", f"seed={draw}"])
    dataset = corpus(TITLES, *(each for each in overrides if each.startswith("data.")))[0]
    return _test_score(_run(dataset, config))


def _peer_accuracy(script: str, *arguments: str, size: int, draw: int) -> float:
    dataset, [split] = corpus(TITLES, f"split.train_size={size}", f"seed={draw}")
    with scratch() as folder:
        write_split(folder, dataset, _for_a_peer(split))
        return 100 * accuracy_score(dataset.labels[split.test], peer(script, folder, *arguments)[1])


def _for_a_peer(split: Split) -> Split:
    """It also trains on the rows that we keep for validation."""
    return Split(np.concatenate([split.train, split.valid]), split.valid[:0], split.test)


def _run(dataset: Dataset, config: Config) -> Outcome:
    outcome = attempt(config, dataset)
    if outcome.error:
        raise outcome.error
    return outcome


def _test_score(outcome: Outcome, metric: str = "accuracy") -> float:
    return 100 * outcome.result["metrics"]["test"][metric]
