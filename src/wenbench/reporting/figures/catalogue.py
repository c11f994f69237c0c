"""Which figures a report has. Heatmaps draw themselves; charts.py draws the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wenbench.comparison.findings import Findings, LearningCurve
from wenbench.comparison.naming import describe, telling_keys
from wenbench.comparison.ranking import Comparison, Row
from wenbench.core.files import atomic, safe_name
from wenbench.core.translation import _, semicolons
from wenbench.evaluation.significance import ALPHA
from wenbench.reporting.figures import charts
from wenbench.reporting.figures.canvas import Chart
from wenbench.reporting.figures.heatmap import MOST_CLASSES, Heatmap, confusion_heatmap
from wenbench.reporting.figures.palette import Palette
from wenbench.reporting.wording.text import sentences, title

# These keep a report of hundreds of runs quick to write and possible to read.
MOST_ROWS = 20
MOST_COMPARISONS = 6
_MOST_SWEPT = 6


@dataclass(frozen=True)
class Figure:
    corpus: str
    name: str
    heading: str
    drawing: Heatmap | Chart
    note: str = ""

    @property
    def stem(self) -> str:
        """Of its file, in every language."""
        return f"{safe_name(self.corpus, 40)}_{safe_name(self.name, 48)}"

    def file(self, kind: str) -> bytes:
        drawing = self.drawing
        if kind == "svg":
            return drawing.svg().encode()
        return (charts.heatmap(drawing) if isinstance(drawing, Heatmap) else drawing).file(kind)


def featured(comparison: Comparison) -> list[Row]:
    """The rows that figures show. Where not all fit, each model's best on validation come first."""
    seen = Counter[str]()
    places = {}
    for row in comparison.rows:
        seen[row.entry.model] += 1
        places[row.name] = seen[row.entry.model]
    names = sorted(places, key=lambda name: places[name])[:MOST_ROWS]
    return [row for row in comparison.rows if row.name in names]


def comparison_figures(comparison: Comparison, palette: Palette) -> Iterator[Figure]:
    rows, metric = featured(comparison), comparison.metric
    total = len(comparison.rows)
    some = [_("{n} of the {total} rows are shown.", n=len(rows), total=total)] * (len(rows) < total)

    def figure(name: str, heading: str, drawing: Heatmap | Chart, *notes: str) -> Figure:
        return Figure(comparison.title, name, heading, drawing, sentences([*notes, *some]))

    if len(rows) > 1:
        yield figure(
            "intervals",
            _("Test {metric} with 95% intervals", metric=title(metric)),
            charts.intervals(rows, metric, palette),
            _("A dotted interval is of a row that is significantly worse."),
            _("Intervals may overlap where a paired test still finds a difference."),
        )
        yield figure(
            "cost",
            _("Test {metric} against time", metric=title(metric)),
            charts.cost([row for row in rows if not row.entry.outside], metric, palette),
            _("Time is features, fitting and prediction together."),
        )
    yield figure("classes", _("F1 of each class"), _class_heatmap(rows))
    if len(rows) > 1:
        yield figure("pairs", _("Every pair"), _pair_heatmap(comparison, rows))
    if trained := [row for row in rows if row.entry.runs[0].result.get("curves")]:
        note = _("Of each row's run with the lowest seed.")
        yield figure("curves", _("Training curves"), charts.curves(trained, palette), note)


def confusion_figure(comparison: Comparison, row: Row) -> Figure:
    grid = confusion_heatmap(row.entry.runs[0].result["metrics"]["test"]["confusion"])
    return Figure(comparison.title, f"confusion_{row.alias or row.key}", _("Confusion"), grid)


def curve_figure(curve: LearningCurve, palette: Palette) -> Figure:
    chart = charts.learning_curve(curve.by_model, curve.comparisons[0].metric, palette)
    corpus, heading = curve.last.entry.settings["data"], _("Would more labels help?")
    return Figure(corpus, "learning_curve", heading, chart, _("Bars are 95% intervals."))


def swept_figures(comparisons: Sequence[Comparison], palette: Palette) -> list[Figure]:
    """The score against each setting that differs between the entries of one model."""
    metric = comparisons[0].metric if comparisons else ""
    by_corpus = defaultdict(list)
    for comparison in comparisons:
        for row in comparison.rows:
            by_corpus[row.entry.settings["data"]].append(row)
    swept = [
        (corpus, key, lines)
        for corpus, rows in by_corpus.items()
        for key, lines in _lines(rows, metric).items()
        if key != "split.train_size"  # which has its learning curve
    ]
    figures = []
    for corpus, key, lines in swept[:_MOST_SWEPT]:
        notes = [_("Choose a setting by its validation score."), _("Bars are 95% intervals.")]
        if len({tuple(row.entry.test_sets) for rows in lines.values() for row in rows}) > 1:
            notes.append(_("These points come from different test sets."))
        chart = charts.swept(key, dict(list(lines.items())[:MOST_ROWS]), metric, palette)
        heading = _(
            "{corpus}: {metric} against {key}", corpus=corpus, metric=title(metric), key=key
        )
        figures.append(Figure(corpus, f"swept_{key}", heading, chart, sentences(notes)))
    return figures


def save_figures(findings: Findings, folder: Path, formats: Sequence[str]) -> None:
    comparisons, palette = findings.comparisons, Palette.of(findings.comparisons)
    figures = [curve_figure(curve, palette) for curve in findings.curves]
    figures += swept_figures(comparisons, palette)
    for comparison in comparisons:
        figures += comparison_figures(comparison, palette)
        figures += (confusion_figure(comparison, row) for row in featured(comparison))
    # Names may be alike once they are cut short, or on a disk that ignores case.
    seen = Counter[str]()
    for figure in figures:
        seen[figure.stem.casefold()] += 1
        number = seen[figure.stem.casefold()]
        stem = figure.stem if number == 1 else f"{figure.stem}~{number}"
        for kind in formats:
            with atomic(folder / f"{stem}.{kind}") as scratch:
                scratch.write_bytes(figure.file(kind))


def _lines(rows: Sequence[Row], metric: str) -> dict[str, dict[str, list[Row]]]:
    """For each swept key, the named lines of rows that differ in nothing else."""
    swept: dict[str, dict[str, list[Row]]] = defaultdict(dict)
    for model in dict.fromkeys(row.model for row in rows):
        own = [row for row in rows if row.model == model]
        keys = telling_keys([row.entry for row in own])
        for key in keys:
            having = [row for row in own if key in row.entry.settings]
            lines = defaultdict(list)
            for row in having:
                others = describe(row.entry, (other for other in keys if other != key))
                lines[" ".join([model, *others])].append(row)
            longer = {name: line for name, line in lines.items() if len(line) > 1}
            # Outside a grid no two rows differ in one key alone: take the best at each value.
            having.sort(key=lambda row: -(row.entry.valid(metric) or 0))
            best = {repr(row.entry.settings[key]): row for row in reversed(having)}
            swept[key] |= longer or {model: list(best.values())}
    return swept


def _class_heatmap(rows: Sequence[Row]) -> Heatmap:
    runs = [run for row in rows for run in row.entry.runs]
    labels = sorted({label for run in runs for label in run.result["metrics"]["test"]["per_class"]})
    f1 = np.array([[row.entry.of_class(label, "f1") for label in labels] for row in rows], float)
    caption = [_("F1 in percent, mean over runs")]
    if len(labels) > MOST_CLASSES:
        caption.append(_("the {n} hardest of {total} classes", n=MOST_CLASSES, total=len(labels)))
    shown = np.sort(np.argsort(np.nanmean(f1, axis=0), kind="stable")[:MOST_CLASSES])
    f1 = f1[:, shown]
    cells = [["" if np.isnan(value) else f"{100 * value:.1f}" for value in line] for line in f1]
    # Shaded by rank, so that one useless model doesn't flatten the differences between the rest.
    shades = 0.04 + 0.9 * np.searchsorted(np.sort(f1, axis=None), f1) / f1.size
    shades[np.isnan(f1)] = 0
    names, classes = [row.name for row in rows], [labels[n] for n in shown]
    return Heatmap(names, classes, shades, cells, semicolons(caption), _("model"), _("class"))


def _pair_heatmap(comparison: Comparison, rows: Sequence[Row]) -> Heatmap:
    names = [row.name for row in rows]
    shown = [number for number, row in enumerate(comparison.rows) if row.name in names]
    real = comparison.tests.p_values[np.ix_(shown, shown)] < ALPHA
    scores = np.array([row.score for row in rows])
    leads = 100 * (scores[:, None] - scores)
    cells = [
        ["" if a == b else f"{lead:+.2f}" for b, lead in enumerate(line)]
        for a, line in enumerate(leads)
    ]
    caption = _(
        "row minus column, in points; dark: significantly better, light: significantly worse"
    )
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    numbered = [f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]
    shades = real * np.where(leads > 0, 0.85, 0.2)
    columns = [f"({number})" for number in numbers]
    return Heatmap(numbered, columns, shades, cells, caption, _("model"), _("compared with"))
