"""The tables of scores, with the best in bold and the marks of significance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isclose

from wenbench.comparison.entries import Entry
from wenbench.comparison.findings import LearningCurve
from wenbench.comparison.overall import Overall
from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.verdict import Verdict
from wenbench.core.translation import N_, _
from wenbench.evaluation.significance import ALPHA
from wenbench.reporting.office.cells import Cell, Number, Table, unit
from wenbench.reporting.tables.overall import overall_heading
from wenbench.reporting.wording import methods
from wenbench.reporting.wording.across import curve_heading
from wenbench.reporting.wording.text import duration, title
from wenbench.reporting.wording.verdict import design
from wenbench.results import STAGES

_MAIN = ("accuracy", "macro_precision", "macro_recall", "macro_f1")
_OTHERS = ("weighted_f1", "kappa", "mcc", "score_mae")
_OTHERS_BINARY = ("sensitivity", "specificity", "mcc", "roc_auc", "score_mae")
_RATES = ("precision", "recall", "f1")
_MARKS = {
    "*": N_("* Significantly worse than the best model (p < 0.05)."),
    "†": N_("† Not significantly different from the best model."),
    "‡": N_("‡ Significantly different from the model's chosen setting (p < 0.05)."),
}


def results_table(comparison: Comparison) -> Table:
    rows = [
        [row.name, *(_score(comparison, row, metric) for metric in _MAIN), Number.p(row.p_value)]
        for row in comparison.rows
    ]
    marks = {_mark(comparison, row) for row in comparison.rows}
    notes = [*_score_notes([comparison]), *_mark_notes(marks)]
    if len(comparison.ranked) < len(comparison.rows):
        notes.append(
            _(
                "A model's first setting is the chosen one, and only that is ranked. "
                "Its other settings are tested against it."
            )
        )
    if len(comparison.rows) > 1:
        notes.append(_("The tests are of {metric}.", metric=title(comparison.metric)))
        notes += methods.test_sentences(comparison)
    for row in comparison.rows:
        notes += [_("{model}: {flag}.", model=row.name, flag=flag) for flag in row.entry.flags]
    caption = _(
        "Results on {corpus} ({design})", corpus=comparison.title, design=design(comparison)
    )
    return Table(_("Results"), caption, [_("Model"), *map(_heading, _MAIN), "p"], rows, notes)


def other_metrics_table(comparison: Comparison) -> Table:
    is_binary = any(entry.test("sensitivity") is not None for entry in comparison.entries)
    metrics = _OTHERS_BINARY if is_binary else _OTHERS
    return Table(
        _("Other metrics"),
        _("Other metrics on {corpus}", corpus=comparison.title),
        [_("Model"), *map(_heading, metrics)],
        [[row.name, *(_score(comparison, row, m) for m in metrics)] for row in comparison.rows],
        list(_score_notes([comparison])),
    )


def cost_table(comparison: Comparison) -> Table:
    metric, several = comparison.metric, len(comparison.rows) > 1
    rows = [
        [
            row.name,
            Number.score(metric, row.low),
            Number.score(metric, row.high),
            _bound(metric, row.behind_at_most) if several else None,
            *(_seconds(row.entry.seconds(stage)) for stage in STAGES),
        ]
        for row in comparison.rows
    ]
    header = [_("Model"), _("Lower limit (%)"), _("Upper limit (%)"), _("Behind at most")]
    header += [_("Features (s)"), _("Training (s)"), _("Prediction (s)")]
    notes = [
        _("The limits are those of the 95% interval of {metric}.", metric=title(metric)),
        _("Times are means for one fit."),
    ]
    if several:
        notes.insert(1, _("Behind at most: points behind the truly best, with 95% confidence."))
    caption = _("Confidence intervals and times on {corpus}", corpus=comparison.title)
    return Table(_("Intervals, times"), caption, header, rows, notes)


def class_table(comparison: Comparison) -> Table:
    tests = [run.result["metrics"]["test"] for entry in comparison.entries for run in entry.runs]
    labels = dict.fromkeys(label for test in tests for label in test["per_class"])
    lines: dict[str, list[list[Cell]]] = {row.key: [] for row in comparison.rows}
    for label in labels:
        columns = [_class_scores(comparison, label, rate) for rate in _RATES]
        for row, *cells in zip(comparison.rows, *columns, strict=True):
            support = Number.of(row.entry.of_class(label, "support"), ",.0f")
            lines[row.key].append([row.name, label, *cells, support])
    notes = [_("Scores are means over a model's runs, with the predictions of folds pooled.")]
    if len(comparison.ranked) > 1:
        notes.append(_("Bold: the best of the ranked models for that class."))
    return Table(
        _("By class"),
        _("Precision, recall and F1 by class on {corpus}", corpus=comparison.title),
        [_("Model"), _("Class"), *map(_heading, _RATES), _("Test rows")],
        [line for own in lines.values() for line in own],
        notes,
        grouped=True,
    )


def baseline_table(verdict: Verdict) -> Table:
    rows: list[list[Cell]] = []
    for test in verdict.against_baseline:
        lead, mark = 100 * (test.row.score - test.baseline.score), "*" * (test.p_value < ALPHA)
        p_values = Number.p(test.raw_p_value), Number.p(test.p_value)
        rows.append([test.row.name, Number(lead, f"{lead:+.2f}", mark=mark), *p_values])
    comparison = verdict.comparison
    caption = _(
        "Differences in {metric} from the baseline on {corpus}",
        metric=title(comparison.metric),
        corpus=comparison.title,
    )
    notes = [methods.baseline_note(verdict), _("* Significant after correction (p < 0.05).")]
    header = [_("Model"), _("Difference"), _("Raw p"), _("Corrected p")]
    return Table(_("Baseline"), caption, header, rows, notes)


def overall_table(overall: Overall) -> Table:
    comparisons, metric = overall.comparisons, overall.comparisons[0].metric
    rows: list[list[Cell]] = [
        [
            each.model,
            *(
                _score(c, row, metric) if row else None
                for c, row in zip(comparisons, each.rows, strict=True)
            ),
            Number.score(metric, each.mean_gap),
            Number.of(each.mean_rank, ".2f"),
            _bound(metric, each.behind_at_most),
            Number.p(each.p_value),
        ]
        for each in overall.standings
    ]
    header = [_("Model"), *(each.title for each in comparisons), _("Mean gap"), _("Mean rank")]
    header += [_("Behind at most"), "p"]
    return Table(_("Overall"), overall_heading(overall), header, rows, _ranked_notes(comparisons))


def curve_table(curve: LearningCurve) -> Table:
    cells = [{row.model: _score(c, row, c.metric) for row in c.ranked} for c in curve.comparisons]
    return Table(
        _("Learning curve"),
        curve_heading(curve),
        [_("Model"), *(f"{each.entries[0].train_size:,}" for each in curve.comparisons)],
        [[model, *(each.get(model) for each in cells)] for model in curve.by_model],
        _ranked_notes(curve.comparisons),
    )


def _heading(metric: str) -> str:
    name = title(metric)[0].upper() + title(metric)[1:]
    return _("{metric} (%)", metric=name) if unit(metric) == 100 else name


def _score(comparison: Comparison, row: Row, metric: str) -> Number | None:
    value = row.entry.test(metric)
    bold = _is_best(row, value, [each.entry.test(metric) for each in comparison.ranked], metric)
    number = Number.score(metric, value, row.entry.spread(metric), bold)
    if number and metric == comparison.metric:
        return replace(number, mark=_mark(comparison, row))
    return number


def _class_scores(comparison: Comparison, label: str, rate: str) -> Iterator[Number | None]:
    ranked = [row.entry.of_class(label, rate) for row in comparison.ranked]
    for row in comparison.rows:
        value = row.entry.of_class(label, rate)
        yield Number.score(rate, value, bold=_is_best(row, value, ranked, rate))


def _is_best(row: Row, value: float | None, ranked: Sequence[float | None], metric: str) -> bool:
    """A setting that lost on validation is never bold: that would be to choose on the test set."""
    values = [each for each in ranked if each is not None]
    if not row.rank or value is None or len(values) < 2:
        return False
    return isclose(value, min(values) if metric == "score_mae" else max(values))


def _mark(comparison: Comparison, row: Row) -> str:
    if not row.rank:
        return "‡" if row.differs else ""
    if row.differs:
        return "*"
    untested = row.entry.untestable or comparison.entries[0].untestable
    return "" if row.rank == 1 or untested else "†"


def _score_notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    entries = [entry for each in comparisons for entry in each.entries]
    spread = (entry for entry in entries if entry.spread(comparisons[0].metric) is not None)
    yield from dict.fromkeys(map(_spread_note, spread))
    if any(len(each.ranked) > 1 for each in comparisons):
        yield _("Bold: the best of the ranked models.")


def _spread_note(entry: Entry) -> str:
    if (count := len(entry.by_repeat)) > 1 and entry.repartitioned:
        return _("Mean ± standard deviation over {n} repeats of cross-validation.", n=count)
    if count > 1:
        return _("Mean ± standard deviation over {n} draws of the data.", n=count)
    if entry.folds > 1:
        return _("Mean (of pooled predictions) ± standard deviation over {n} folds.", n=entry.folds)
    return _("Mean ± standard deviation over {n} seeds.", n=len(entry.runs))


def _ranked_notes(comparisons: Sequence[Comparison]) -> list[str]:
    """For a table with one column for each comparison."""
    marks = {_mark(each, row) for each in comparisons for row in each.ranked}
    return [_("Scores are in percent."), *_score_notes(comparisons), *_mark_notes(marks)]


def _mark_notes(marks: set[str]) -> list[str]:
    return [_(note) for mark, note in _MARKS.items() if mark in marks]


def _bound(metric: str, fraction: float | None) -> Number | None:
    return None if fraction == 1 else Number.score(metric, fraction)  # 1 stands for unknown


def _seconds(seconds: float | None) -> Number | None:
    return None if seconds is None else Number(seconds, duration(seconds))
