"""Accuracy against coverage: what `predict --threshold` would do to the held-out rows."""

from dataclasses import dataclass
from typing import Any

from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.runs import Run
from wenbench.core.errors import UserError
from wenbench.core.translation import _
from wenbench.evaluation.coverage import FEWEST_ANSWERS, Coverage
from wenbench.evaluation.significance import wilson_interval
from wenbench.reporting.tables.summary import Table
from wenbench.reporting.wording.coverage import coverage_sentence
from wenbench.reporting.wording.text import points, sentences
from wenbench.results import read_predictions

_THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# Fixed, since the threshold that looks best on these rows would owe something to luck.
_HEADLINE = 0.9


@dataclass(frozen=True)
class Automation:
    """A line for each ranked model, and the table of the best that has probabilities."""

    lines: list[str]
    note: str = ""
    table: Table | None = None


def automation(comparison: Comparison) -> Automation:
    curves = _curves(comparison)
    lines = [_line(row, curve) for row, curve in curves]
    for row, curve in curves:
        if curve:
            return Automation(lines, _note(row), _table(curve))
    return Automation(lines)


def coverage_records(comparison: Comparison) -> list[dict[str, Any]]:
    """For programs: every ranked model at every threshold."""
    return [
        {"test_set": comparison.title, "name": row.name, "threshold": each.threshold}
        | {"answered": each.answered, "coverage": each.share, "accuracy": each.accuracy}
        for row, curve in _curves(comparison)
        for each in curve
    ]


def _curves(comparison: Comparison) -> list[tuple[Row, list[Coverage]]]:
    """Of each model's run with the lowest seed, which is the one that `predict` takes."""
    curves = ((row, _curve(row.entry.runs[0])) for row in comparison.ranked)
    return [(row, curve) for row, curve in curves if curve is not None]


def _curve(run: Run) -> list[Coverage] | None:
    """Empty for a model without probabilities, and None where they can't be read."""
    if run.outside:
        return None
    if "calibration_error" not in run.result["metrics"]["test"]:
        return []
    try:
        answers = run.predictions
        if run.folder:
            answers = answers.join(read_predictions(run.folder, ["confidence"]).astype(float))
    except (UserError, ValueError):
        return None
    return [Coverage.at(threshold, answers) for threshold in _THRESHOLDS]


def _line(row: Row, curve: list[Coverage]) -> str:
    if not curve:
        return _("{name} has no probabilities, so it can't take a threshold.", name=row.name)
    sentence = coverage_sentence(curve[_THRESHOLDS.index(_HEADLINE)])
    return _("{name}: {sentence}", name=row.name, sentence=sentence)


def _note(row: Row) -> str:
    lines = [
        _(
            "The table is for {name}, from the held-out answers of its run with the lowest seed. "
            "It holds for new texts only if they are like these.",
            name=row.name,
        )
    ]
    if row.entry.folds > 1:
        lines.append(_("Each fold's model answered for the saved one, which has seen every row."))
    lines.append(_("No accuracy is given for under {n} different texts.", n=FEWEST_ANSWERS))
    return sentences(lines)


def _table(curve: list[Coverage]) -> Table:
    header = [_("threshold"), _("answered"), _("coverage"), _("accuracy"), _("95% interval")]
    return header, [
        [
            *(f"{each.threshold:g}", f"{each.answered:,}"),
            *(points(each.share), points(each.accuracy), _interval(each)),
        ]
        for each in curve
    ]


def _interval(coverage: Coverage) -> str:
    if coverage.accuracy is None:
        return ""
    low, high = wilson_interval(coverage.accuracy, coverage.distinct)
    return _("{low} to {high}", low=points(low), high=points(high))
