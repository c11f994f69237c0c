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
from wenbench.evaluation.significance import ALPHA
from wenbench.reporting.figures import charts
from wenbench.reporting.figures.canvas import Chart
from wenbench.reporting.figures.heatmap import MOST_CLASSES, Heatmap, confusion_heatmap
from wenbench.reporting.wording.text import title

# These keep a report of hundreds of runs quick to write and possible to read.
MOST_ROWS = 20
MOST_COMPARISONS = 6
_MOST_SWEPT = 6


@dataclass(frozen=True)
class Figure:
    name: str
    heading: str
    drawing: Heatmap | Chart
    note: str = ""

    def pdf(self) -> bytes:
        drawing = self.drawing
        return (charts.heatmap(drawing) if isinstance(drawing, Heatmap) else drawing).pdf()


def featured(comparison: Comparison) -> list[Row]:
    """The rows that figures show. Where not all fit, each model's best on validation come first."""
    seen = Counter[str]()
    places = {}
    for row in comparison.rows:
        seen[row.entry.model] += 1
        places[row.name] = seen[row.entry.model]
    names = sorted(places, key=lambda name: places[name])[:MOST_ROWS]
    return [row for row in comparison.rows if row.name in names]


def comparison_figures(comparison: Comparison) -> Iterator[Figure]:
    rows, metric = featured(comparison), comparison.metric
    left_out = len(rows) < len(comparison.rows)
    some = f" {len(rows)} of the {len(comparison.rows)} rows are shown." if left_out else ""
    if len(rows) > 1:
        yield Figure(
            "intervals",
            f"Test {title(metric)} with 95% intervals",
            charts.intervals(rows, metric),
            f"Intervals may overlap where a paired test still finds a difference.{some}",
        )
        yield Figure(
            "cost",
            f"Test {title(metric)} against time",
            charts.cost([row for row in rows if not row.entry.outside], metric),
            f"Time is features, fitting and prediction together.{some}",
        )
    yield Figure("classes", "F1 of each class", _class_heatmap(rows), some)
    if len(rows) > 1:
        yield Figure("pairs", "Every pair", _pair_heatmap(comparison, rows), some)
    curves = {row.name: row.entry.runs[0].result.get("curves") or {} for row in rows}
    if curves := {name: each for name, each in curves.items() if each}:
        note = "Of each row's run with the lowest seed."
        yield Figure("curves", "Training curves", charts.curves(curves), note)


def confusion_figure(row: Row) -> Figure:
    confusion = row.entry.runs[0].result["metrics"]["test"]["confusion"]
    return Figure(f"confusion_{safe_name(row.name)}", "Confusion", confusion_heatmap(confusion))


def curve_figure(curve: LearningCurve) -> Figure:
    chart = charts.learning_curve(curve.by_model, curve.comparisons[0].metric)
    name = safe_name(f"learning_curve_{curve.last.entry.settings['data']}")
    return Figure(name, "Would more labels help?", chart, "Bars are 95% intervals.")


def swept_figures(comparisons: Sequence[Comparison]) -> list[Figure]:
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
        note = "Choose a setting by its validation score. Bars are 95% intervals."
        if len({tuple(row.entry.test_sets) for rows in lines.values() for row in rows}) > 1:
            note += " These points come from different test sets."
        chart = charts.swept(key, dict(list(lines.items())[:MOST_ROWS]), metric)
        heading = f"{corpus}: {title(metric)} against {key}"
        figures.append(Figure(safe_name(f"swept_{corpus}_{key}"), heading, chart, note))
    return figures


def save_figures(findings: Findings, folder: Path, formats: Sequence[str]) -> None:
    comparisons = findings.comparisons
    overviews = [*map(curve_figure, findings.curves), *swept_figures(comparisons)]
    files = [(figure.name, figure) for figure in overviews]
    for number, comparison in enumerate(comparisons, 1):
        prefix = f"{number}_" if len(comparisons) > 1 else ""
        confusions = [confusion_figure(row) for row in featured(comparison)]
        figures = [*comparison_figures(comparison), *confusions]
        files += [(prefix + figure.name, figure) for figure in figures]
    for name, figure in files:
        for suffix in formats:
            content = figure.drawing.svg().encode() if suffix == "svg" else figure.pdf()
            with atomic(folder / f"{name}.{suffix}") as scratch:
                scratch.write_bytes(content)


def _lines(rows: Sequence[Row], metric: str) -> dict[str, dict[str, list[Row]]]:
    """For each swept key, the named lines of rows that differ in nothing else."""
    swept: dict[str, dict[str, list[Row]]] = defaultdict(dict)
    for model in dict.fromkeys(row.entry.model for row in rows):
        own = [row for row in rows if row.entry.model == model]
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
    f1 = np.array([[row.entry.class_f1(label) for label in labels] for row in rows], float)
    caption = "percent, mean over runs"
    if len(labels) > MOST_CLASSES:
        caption += f"; the {MOST_CLASSES} hardest of {len(labels)} classes"
    shown = np.sort(np.argsort(np.nanmean(f1, axis=0), kind="stable")[:MOST_CLASSES])
    f1 = f1[:, shown]
    cells = [["" if np.isnan(value) else f"{100 * value:.1f}" for value in line] for line in f1]
    # Shaded by rank, so that one useless model doesn't flatten the differences between the rest.
    shades = 0.04 + 0.9 * np.searchsorted(np.sort(f1, axis=None), f1) / f1.size
    shades[np.isnan(f1)] = 0
    return Heatmap([row.name for row in rows], [labels[n] for n in shown], shades, cells, caption)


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
    caption = "row minus column, in points; dark: significantly better, light: significantly worse"
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    numbered = [f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]
    shades = real * np.where(leads > 0, 0.85, 0.2)
    return Heatmap(numbered, [f"({number})" for number in numbers], shades, cells, caption)
