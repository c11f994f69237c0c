"""The one set of metrics that scores every model, all from one confusion matrix."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from wenbench.core.translation import N_

Labels: TypeAlias = Sequence[str] | np.ndarray | pd.Series
# Fractions by name, with the nested `per_class` and `confusion`. An undefined one is None.
Metrics: TypeAlias = dict[str, Any]

# Stands for any answer that is none of the labels. It is a mistake, but not a class.
NO_LABEL = "(no label)"
ONE_CLASS = N_("predicts one class only")
NO_BETTER_THAN_MAJORITY = N_("no better than majority")


def score(
    true: Labels,
    predicted: Labels,
    labels: Sequence[str],
    positive: str | None = None,
    positive_scores: np.ndarray | None = None,
) -> Metrics:
    """Score predictions. A true label that is not among the training `labels` is an error.

    A task with two labels, or with `positive` named, adds the binary metrics; `positive` is by
    default the second label. Without any rows there are no metrics.
    """
    if len(true) == 0:
        return {}
    codes, seen = pd.factorize(np.concatenate([np.asarray(true, object), np.asarray(predicted)]))
    names = [*labels, *sorted(set(seen) - set(labels))]
    true_ids, predicted_ids = np.split(pd.Index(names).get_indexer(pd.Index(seen))[codes], 2)
    cells = np.bincount(true_ids * len(names) + predicted_ids, minlength=len(names) ** 2)
    confusion = cells.reshape(len(names), len(names))

    metrics = _from_confusion(confusion, names)
    if positive is None and len(labels) == 2:
        positive = labels[1]
    if positive is not None:
        number = names.index(positive)
        metrics |= _binary(true_ids == number, predicted_ids == number, positive_scores)
        metrics["positive"] = positive
    return metrics


def scalars(metrics: Metrics) -> dict[str, float]:
    """Only the metrics that are one number."""
    return {name: value for name, value in metrics.items() if isinstance(value, float)}


def warning_flags(metrics: Metrics, majority_accuracy: float) -> list[str]:
    """Signs of a useless model. `majority_accuracy` is what always answering the commonest
    training label scores on the same rows."""
    confusion = np.array(metrics["confusion"]["matrix"])
    flags = []
    if np.count_nonzero(confusion.sum(axis=0)) == 1 < np.count_nonzero(confusion.sum(axis=1)):
        flags.append(ONE_CLASS)
    if metrics["accuracy"] <= majority_accuracy + 1e-12:
        flags.append(NO_BETTER_THAN_MAJORITY)
    return flags


def ratio(numerator: Any, denominator: Any) -> np.ndarray:
    """Divide, with 0 where the denominator is 0, as scikit-learn does."""
    return np.divide(
        numerator, denominator, out=np.zeros(np.shape(numerator)), where=denominator != 0
    )


def _from_confusion(confusion: np.ndarray, names: list[str]) -> Metrics:
    hits = confusion.diagonal().astype(float)
    support = confusion.sum(axis=1).astype(float)
    answers = confusion.sum(axis=0).astype(float)
    total = support.sum()
    by_class = {
        "precision": ratio(hits, answers),
        "recall": ratio(hits, support),
        "f1": ratio(2 * hits, support + answers),
    }
    # A class that is neither in the rows nor ever predicted has no score to average.
    present = np.flatnonzero(support + answers * [name != NO_LABEL for name in names])
    chance = support @ answers
    above_chance = hits.sum() * total - chance
    spread = np.sqrt((total**2 - answers @ answers) * (total**2 - support @ support))
    return {
        "accuracy": float(hits.sum() / total),
        **{f"macro_{name}": float(each[present].mean()) for name, each in by_class.items()},
        **{f"weighted_{name}": float(each @ support / total) for name, each in by_class.items()},
        "kappa": float(ratio(above_chance, total**2 - chance)),
        "mcc": float(ratio(above_chance, spread)),
        "per_class": {
            names[number]: {name: float(each[number]) for name, each in by_class.items()}
            | {"support": int(support[number])}
            for number in present
        },
        "confusion": {"labels": names, "matrix": confusion.tolist()},
    }


def _binary(is_positive: np.ndarray, called: np.ndarray, scores: np.ndarray | None) -> Metrics:
    sensitivity = float(called[is_positive].mean()) if is_positive.any() else None
    specificity = float(1 - called[~is_positive].mean()) if not is_positive.all() else None
    metrics = {"sensitivity": sensitivity, "specificity": specificity, "gap": None, "roc_auc": None}
    if sensitivity is not None and specificity is not None:
        metrics["gap"] = abs(sensitivity - specificity)
        if scores is not None:
            metrics["roc_auc"] = _roc_auc(is_positive, scores)
    return metrics


def _roc_auc(is_positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one, a tie counting half."""
    ranks = pd.Series(scores).rank().to_numpy()
    positives, negatives = float(is_positive.sum()), float((~is_positive).sum())
    wins = ranks[is_positive].sum() - positives * (positives + 1) / 2
    return float(wins / (positives * negatives))
