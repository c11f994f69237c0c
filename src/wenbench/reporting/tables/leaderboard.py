"""The leaderboard as numbers for programs, and as tables of strings for people."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any, TypeAlias

import pandas as pd

from wenbench.comparison.findings import Findings, LearningCurve
from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.runs import Problem
from wenbench.comparison.verdict import Verdict
from wenbench.core.translation import N_, _, retold, semicolons
from wenbench.reporting.tables.summary import HEADLINE_METRICS, Table
from wenbench.reporting.wording.text import bound, duration, file_size, metric_value, p_value, title
from wenbench.reporting.wording.verdict import interval, standing
from wenbench.results import STAGES

_Columns: TypeAlias = dict[str, Callable[[Row], str]]

_WORDS = (
    *(N_("model"), N_("test set"), N_("runs"), N_("verdict"), N_("flags"), N_("run")),
    *(N_("status"), N_("reason"), N_("text"), N_("label"), N_("predicted"), N_("place")),
    *(N_("class"), N_("id")),
)
_SECONDS = {"features": N_("features s"), "fit": N_("fit s"), "predict": N_("predict s")}
_BRIEF = ("accuracy", "macro_f1", "kappa")
_BRIEF_BINARY = ("accuracy", "macro_f1", "sensitivity", "specificity", "mcc", "roc_auc")


def words() -> dict[str, str]:
    """The headings of the columns that hold words and not numbers, each with its English."""
    return {_(heading): heading for heading in _WORDS}


def leaderboard_frame(findings: Findings) -> pd.DataFrame:
    """One line for each entry, and then one for each job without a score."""
    comparisons = findings.comparisons
    metrics = _metrics([row for each in comparisons for row in each.rows], HEADLINE_METRICS)
    lines = [_numbers(row, each, metrics) for each in comparisons for row in each.rows]
    lines += [
        {"rank": None, "name": each.name or each.model, "model": each.model}
        | {"status": each.status, "reason": each.reason}
        for each in findings.problems
    ]
    frame = pd.DataFrame(lines)
    counts = frame.columns.intersection(["rank", "runs", "model_bytes"])
    return frame.astype(dict.fromkeys(counts, "Int64"))


def pairs_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    lines = [
        (each.title, each.metric, first.name, second.name, first.score - second.score, *p_values)
        for each in comparisons
        for (a, first), (b, second) in combinations(enumerate(each.rows), 2)
        for p_values in [(each.tests.p_values[a, b], each.tests.raw_p_values[a, b])]
    ]
    columns = ["test_set", "metric", "first", "second", "difference", "p_value", "raw_p_value"]
    return pd.DataFrame(lines, columns=columns)


def baseline_frame(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "test_set": verdict.comparison.title,
            "metric": verdict.comparison.metric,
            "name": test.row.name,
            "baseline": test.baseline.name,
            "difference": test.row.score - test.baseline.score,
            "raw_p_value": test.raw_p_value,
            "p_value": test.p_value,
        }
        for verdict in verdicts
        for test in verdict.against_baseline
    )


def baseline_table(verdict: Verdict) -> Table:
    lines = [
        [
            test.row.name,
            f"{100 * (test.row.score - test.baseline.score):+.2f}",
            p_value(test.raw_p_value),
            p_value(test.p_value),
        ]
        for test in verdict.against_baseline
    ]
    return [_("model"), _("difference"), _("raw p"), _("corrected p")], lines


def leaderboard_table(comparison: Comparison, without: Sequence[str] = ()) -> Table:
    """The main metrics, the verdict and the cost. `without` names columns in English."""
    rows, metric = comparison.rows, comparison.metric
    columns: _Columns = {
        "#": lambda row: str(row.rank or ""),
        _("model"): lambda row: row.name,
        title(metric): partial(_cell, metric),
        _("95% interval"): interval,
        "p": lambda row: p_value(row.p_value),
        _("verdict"): lambda row: standing(row, comparison),
        _("behind at most"): lambda row: bound(row.behind_at_most) if len(rows) > 1 else "",
    }
    if len(comparison.ranked) < len(rows):
        columns[_("valid")] = lambda row: metric_value(metric, row.entry.valid(metric))
    columns |= {title(name): partial(_cell, name) for name in _brief_metrics(rows)}
    columns |= {_(_SECONDS[stage]): partial(_seconds, stage) for stage in STAGES}
    if any(row.entry.is_repeated for row in rows):
        columns[_("runs")] = lambda row: row.entry.repeats
    columns[_("flags")] = lambda row: semicolons(row.entry.flags)
    for heading in without:
        columns.pop(_(heading), None)
    return _table(columns, rows)


def other_metrics_table(comparison: Comparison) -> Table:
    """What the leaderboard has no room for."""
    rows, metric = comparison.rows, comparison.metric
    others = [name for name in HEADLINE_METRICS if name not in _brief_metrics(rows)]
    columns: _Columns = {
        _("model"): lambda row: row.name,
        _("valid {metric}", metric=title(metric)): lambda row: metric_value(
            metric, row.entry.valid(metric)
        ),
        **{title(name): partial(_cell, name) for name in others},
        _("size"): lambda row: "" if row.entry.outside else file_size(_model_bytes(row)),
    }
    return _table(columns, rows)


def overview_table(comparisons: Sequence[Comparison]) -> Table:
    """Every entry's mean and spread, side by side but not ranked."""
    metrics = _brief_metrics([row for each in comparisons for row in each.rows])
    lines = [
        [each.title, row.name, *(_cell(metric, row) for metric in metrics), row.entry.repeats]
        for each in comparisons
        for row in each.rows
    ]
    return [_("test set"), _("model"), *map(title, metrics), _("runs")], sorted(lines)


def curve_table(curve: LearningCurve) -> Table:
    sizes = [each.entries[0].train_size for each in curve.comparisons]
    lines = []
    for model, rows in curve.by_model.items():
        cells = {row.entry.train_size: _cell(curve.comparisons[0].metric, row) for row in rows}
        lines.append([model, *(cells.get(size, "") for size in sizes)])
    return [_("model"), *(f"{size:,}" for size in sizes)], lines


def problem_table(problems: Sequence[Problem]) -> Table:
    lines = [[each.name, each.model, retold(each.status), retold(each.reason)] for each in problems]
    return [_("run"), _("model"), _("status"), _("reason")], lines


def _table(columns: _Columns, rows: Sequence[Row]) -> Table:
    """A column with nothing in it is left out."""
    cells = {name: list(map(column, rows)) for name, column in columns.items()}
    cells = {name: column for name, column in cells.items() if any(column)}
    return list(cells), [list(line) for line in zip(*cells.values(), strict=True)]


def _numbers(row: Row, comparison: Comparison, metrics: Sequence[str]) -> dict[str, Any]:
    entry, ranked_by = row.entry, comparison.metric
    return {
        "rank": row.rank,
        "name": row.name,
        "model": entry.model,
        ranked_by: row.score,
        f"{ranked_by}_low": row.low,
        f"{ranked_by}_high": row.high,
        "verdict": standing(row, comparison),
        "p_value": row.p_value,
        "compared_with": row.rival,
        "behind_at_most": row.behind_at_most,
        **{metric: entry.test(metric) for metric in metrics},
        **{f"{metric}_sd": entry.spread(metric) for metric in metrics},
        f"valid_{ranked_by}": entry.valid(ranked_by),
        **{f"{stage}_seconds": entry.seconds(stage) for stage in STAGES},
        "model_bytes": None if entry.outside else _model_bytes(row),
        "runs": len(entry.runs),
        "repeats": entry.repeats,
        "test_set": comparison.title,
        "approximate": entry.approximate,
        "flags": "; ".join(entry.flags),
        "best_run": entry.runs[0].name,
        "status": "ok",
        "reason": "",
    }


def _metrics(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    return [name for name in names if any(row.entry.test(name) is not None for row in rows)]


def _brief_metrics(rows: Sequence[Row]) -> list[str]:
    binary = _metrics(rows, ["sensitivity", "specificity"])
    return _metrics(rows, [*(_BRIEF_BINARY if binary else _BRIEF), "score_mae"])


def _cell(metric: str, row: Row) -> str:
    return metric_value(metric, row.entry.test(metric), row.entry.spread(metric))


def _seconds(stage: str, row: Row) -> str:
    return duration(row.entry.seconds(stage))


def _model_bytes(row: Row) -> int:
    return round(row.entry.mean(lambda run: run.result.get("model_bytes")) or 0)
