"""The report's charts. Each function gives a Chart that draws itself only when asked to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wenbench.comparison.naming import spell
from wenbench.comparison.ranking import Row
from wenbench.core.translation import _
from wenbench.core.wording import one_line
from wenbench.reporting.figures.canvas import Chart
from wenbench.reporting.figures.heatmap import BLUE, Heatmap
from wenbench.reporting.figures.palette import Palette
from wenbench.reporting.wording.text import title
from wenbench.results import RANKING_METRICS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LONGEST_NAME = 60
_MOST_PANELS = 6
_LEGEND: dict[str, Any] = {
    "frameon": False,
    "loc": "upper left",
    "bbox_to_anchor": (1.02, 1),
    "handlelength": 3.5,  # long enough to show a dash
}


def intervals(rows: Sequence[Row], metric: str, palette: Palette) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for height, row in enumerate(rows):
            style = palette.style(row, linestyle=":" if row.standing == "worse" else "-")
            scores = [100 * row.low, 100 * row.score, 100 * row.high]
            axes.plot(scores, [height] * 3, markevery=[1], **style)
        axes.axvspan(100 * rows[0].low, 100 * rows[0].high, color=BLUE, alpha=0.08, linewidth=0)
        axes.set_yticks(range(len(rows)), [_short(row.name) for row in rows])
        axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=_percent(metric), ylabel=_("model"))

    return Chart(draw, 5, _height(rows))


def cost(rows: Sequence[Row], metric: str, palette: Palette) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for row in rows:
            seconds = max(row.entry.seconds() or 0, 1e-3)
            axes.plot([seconds] * 2, [100 * row.low, 100 * row.high], color="#aab2bd", zorder=1)
            style = palette.style(row, linestyle="")
            axes.plot(seconds, 100 * row.score, label=_short(row.name), **style)
        _logarithmic(axes)
        axes.set(xlabel=_("time (seconds)"), ylabel=_percent(metric))
        axes.legend(**_LEGEND | {"handlelength": 1})

    return Chart(draw, 5, _height(rows))


def curves(rows: Sequence[Row], palette: Palette) -> Chart:
    """One panel for each kind of curve that the rows' first runs have."""
    recorded = [(row, row.entry.runs[0].result["curves"]) for row in rows]
    kinds = sorted({kind for row, own in recorded for kind in own})[:_MOST_PANELS]
    across = min(len(kinds), 2)
    down = -(-len(kinds) // across)

    def draw(figure: Figure) -> None:
        lines = {}
        panels = [figure.add_subplot(down, across, n + 1) for n in range(len(kinds))]
        for axes, kind in zip(panels, kinds, strict=True):
            *members, measure, part = ["", *kind.split("/")]
            if measure == "search":
                measure, part = part, measure
            scale, label = (
                (100, _percent(measure)) if measure in RANKING_METRICS else (1, title(measure))
            )
            for row, own in recorded:
                if own.get(kind):
                    steps, values = np.array(own[kind], float).T
                    style = palette.style(row, label=_short(row.name), markersize=4)
                    (lines[row.key],) = axes.plot(steps, scale * values, **style)
            parts = {"train": _("training"), "valid": _("validation"), "search": _("search")}
            axes.set_title(one_line(" ".join([*members, parts.get(part, part)])).strip())
            axes.set(xlabel=_("candidate") if part == "search" else _("epoch"), ylabel=label)
            axes.locator_params(axis="x", integer=True, nbins=6)
        figure.subplots_adjust(wspace=0.28, hspace=0.45)
        panels[across - 1].legend(handles=list(lines.values()), **_LEGEND)

    return Chart(draw, 3.8 * across, 2.8 * down)


def learning_curve(by_model: Mapping[str, Sequence[Row]], metric: str, palette: Palette) -> Chart:
    def draw(figure: Figure) -> None:
        axes, ticks = figure.subplots(), set()
        for model, rows in by_model.items():
            sizes, style = [row.entry.train_size or 0 for row in rows], palette.style(rows[-1])
            scores, low, high = 100 * np.array([(r.score, r.low, r.high) for r in rows]).T
            axes.plot(sizes, scores, label=_short(model), **style)
            axes.vlines(sizes, low, high, color=style["color"], alpha=0.3)
            ticks.update(sizes)
        _logarithmic(axes)
        axes.set_xticks(sorted(ticks))
        axes.set(xlabel=_("labelled rows"), ylabel=_percent(metric))
        axes.legend(**_LEGEND)

    return Chart(draw, 5, 3.2)


def swept(key: str, lines: Mapping[str, Sequence[Row]], metric: str, palette: Palette) -> Chart:
    """Validation and test scores against a setting, which may be a number or a name."""
    values = [row.entry.settings[key] for rows in lines.values() for row in rows]
    numbers = [value for value in values if type(value) in (int, float)]
    numeric = len(numbers) == len(values)
    names = [*map(spell, sorted(set(numbers))), *sorted(map(spell, values))]
    names = list(dict.fromkeys(names))

    def position(row: Row) -> float:
        value = row.entry.settings[key]
        return value if numeric else names.index(spell(value))

    def draw(figure: Figure) -> None:
        valid, test = figure.subplots(1, 2, sharex=True, sharey=True)
        drawn = Counter[str]()  # rows of several training sizes have one name
        for name, line in lines.items():
            rows = sorted(line, key=position)
            places = list(map(position, rows))
            style = palette.style(rows[0], drawn[rows[0].key], label=_short(name))
            drawn[rows[0].key] += 1
            scores = np.array(
                [(r.entry.valid(metric), r.score, r.low, r.high) for r in rows], float
            )
            on_valid, on_test, low, high = 100 * scores.T
            valid.plot(places, on_valid, **style)
            test.plot(places, on_test, **style)
            test.vlines(places, low, high, color=style["color"], alpha=0.3)
        if not numeric:
            for axes in (valid, test):
                labels = [one_line(name, 30) for name in names]
                axes.set_xticks(range(len(names)), labels, rotation=20, ha="right")
        elif min(numbers) > 0 and max(numbers) >= 50 * min(numbers):
            _logarithmic(test)
        elif all(isinstance(number, int) for number in numbers):
            test.locator_params(axis="x", integer=True)
        valid.set(title=_("validation"), xlabel=key, ylabel=_percent(metric))
        test.set(title=_("test"), xlabel=key, ylabel=_percent(metric))
        test.tick_params(labelleft=True)
        test.legend(**_LEGEND)
        figure.subplots_adjust(wspace=0.25)

    return Chart(draw, 7.6, 3)


def heatmap(grid: Heatmap) -> Chart:
    """For PDF and PNG, which need their text drawn here. A Heatmap writes its own SVG."""
    picture = grid.picture()

    def draw(figure: Figure) -> None:
        from matplotlib.patches import Rectangle

        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, picture.width), ylim=(picture.height, 0))
        axes.set_axis_off()
        for x, y, width, height, colour in picture.boxes:
            axes.add_artist(Rectangle((x, y), width, height, facecolor=colour))
        for x, y, text, align, colour, angle in picture.labels:
            axes.text(
                x, y, text, ha=align, va="center", c=colour, rotation=angle, rotation_mode="anchor"
            )

    return Chart(draw, picture.width / 96, picture.height / 96)  # 96 pixels are an inch


def _short(name: str) -> str:
    return one_line(name, _LONGEST_NAME)


def _percent(metric: str) -> str:
    return _("{metric} (%)", metric=title(metric))


def _height(rows: Sequence[Row]) -> float:
    return max(2.6, 0.26 * len(rows))


def _logarithmic(axes: Axes) -> None:
    from matplotlib import ticker

    axes.set_xscale("log")
    low, high = axes.get_xlim()
    steps = (1,) if high > 1000 * low else (1, 2, 5)
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(ticker.NullLocator())
