"""One run's metrics as small tables of strings."""

from collections.abc import Mapping
from typing import TypeAlias

from wenbench.core.translation import _
from wenbench.evaluation.metrics import Metrics
from wenbench.reporting.wording.text import metric_value, title

Table: TypeAlias = tuple[list[str], list[list[str]]]

# Shown in this order, wherever a run has them.
HEADLINE_METRICS = (
    "accuracy",
    "macro_precision",
    "macro_recall",
    "macro_f1",
    "weighted_f1",
    "kappa",
    "mcc",
    "sensitivity",
    "specificity",
    "gap",
    "roc_auc",
    "score_mae",
    "calibration_error",
)
_RATES = ("precision", "recall", "f1")


def class_table(metrics: Metrics, most: int | None = None) -> Table:
    """Each class, or only the `most` weakest, and then the averages."""
    classes = metrics["per_class"]
    weakest = set(sorted(classes, key=lambda label: classes[label]["f1"])[:most])
    rows = [
        [label, *(metric_value(rate, each[rate]) for rate in _RATES), f"{each['support']:,}"]
        for label, each in classes.items()
        if label in weakest
    ]
    for average, name in (("macro", _("(macro)")), ("weighted", _("(weighted)"))):
        rates = (metric_value(rate, metrics[f"{average}_{rate}"]) for rate in _RATES)
        rows.append([name, *rates, ""])
    some = _("weakest {n} of {total}", n=most, total=len(classes))
    heading = _("class") if len(weakest) == len(classes) else some
    return [heading, *map(title, _RATES), _("rows")], rows


def metric_table(parts: Mapping[str, Metrics]) -> Table:
    """One row per metric that the class table lacks, and one column per part of the data."""
    parts = {name: metrics for name, metrics in parts.items() if metrics}
    rows = [
        [title(metric), *(metric_value(metric, part.get(metric)) for part in parts.values())]
        for metric in HEADLINE_METRICS
        if metric not in ("macro_precision", "macro_recall", "weighted_f1")
    ]
    return ["", *parts], [row for row in rows if any(row[1:])]
