"""The report's charts. Each function gives a Chart that draws itself only when asked to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wenbench.comparison.naming import spell
from wenbench.comparison.ranking import Row
from wenbench.core.wording import one_line
from wenbench.reporting.figures.canvas import Chart
from wenbench.reporting.figures.heatmap import BLUE, Heatmap
from wenbench.reporting.wording.text import title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = (
    *(BLUE, "#d9730d", "#1b8a5a", "#c2362f", "#7b52ab"),
    *("#8c5a3c", "#d45fa8", "#5b6675", "#a8a215", "#1aa3b8"),
)
_MARKERS = "os"
_LONGEST_NAME = 60
_MOST_PANELS = 6
_LEGEND: dict[str, Any] = {"frameon": False, "loc": "upper left", "bbox_to_anchor": (1.02, 1)}


def intervals(rows: Sequence[Row], metric: str) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for height, row in enumerate(rows):
            colour = "#aab2bd" if not row.rank else "#5b6675" if row.differs else BLUE
            axes.plot([100 * row.low, 100 * row.high], [height, height], color=colour, linewidth=2)
            axes.plot(100 * row.score, height, "o", color=colour)
        axes.axvspan(100 * rows[0].low, 100 * rows[0].high, color=BLUE, alpha=0.08, linewidth=0)
        axes.set_yticks(range(len(rows)), [one_line(row.name, _LONGEST_NAME) for row in rows])
        axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=f"{title(metric)} (%)")

    return Chart(draw, 6, _height(rows))


def cost(rows: Sequence[Row], metric: str) -> Chart:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for number, row in enumerate(rows):
            seconds = max(row.entry.seconds() or 0, 1e-3)
            axes.plot([seconds] * 2, [100 * row.low, 100 * row.high], color="#c9d0d9", zorder=1)
            axes.plot(seconds, 100 * row.score, linestyle="", **_style(number, row.name))
        _logarithmic(axes)
        axes.set(xlabel="seconds", ylabel=f"{title(metric)} (%)")
        axes.legend(**_LEGEND)

    return Chart(draw, 6, _height(rows))


def curves(by_row: Mapping[str, Mapping[str, list[Any]]]) -> Chart:
    """One panel for each kind of curve."""
    kinds = sorted({kind for each in by_row.values() for kind in each})[:_MOST_PANELS]
    across = min(len(kinds), 3)
    down = -(-len(kinds) // across)

    def draw(figure: Figure) -> None:
        lines = {}
        panels = [figure.add_subplot(down, across, n + 1) for n in range(len(kinds))]
        for axes, kind in zip(panels, kinds, strict=True):
            for number, (name, each) in enumerate(by_row.items()):
                if each.get(kind):
                    steps, values = np.array(each[kind], float).T
                    (lines[name],) = axes.plot(steps, values, markersize=3, **_style(number, name))
            axes.set_title(one_line(kind))
            axes.locator_params(axis="x", integer=True, nbins=6)
        figure.subplots_adjust(wspace=0.25, hspace=0.4)
        panels[across - 1].legend(handles=list(lines.values()), **_LEGEND)

    return Chart(draw, 4.4 * across, 3 * down)


def learning_curve(by_model: Mapping[str, Sequence[Row]], metric: str) -> Chart:
    def draw(figure: Figure) -> None:
        axes, ticks = figure.subplots(), set()
        for number, (model, rows) in enumerate(by_model.items()):
            sizes, style = [row.entry.train_size or 0 for row in rows], _style(number, model)
            scores, low, high = 100 * np.array([(r.score, r.low, r.high) for r in rows]).T
            axes.plot(sizes, scores, **style)
            axes.vlines(sizes, low, high, color=style["color"], alpha=0.3)
            ticks.update(sizes)
        _logarithmic(axes)
        axes.set_xticks(sorted(ticks))
        axes.set(xlabel="labelled rows", ylabel=f"test {title(metric)} (%)")
        axes.legend(**_LEGEND)

    return Chart(draw, 6, 3.6)


def swept(key: str, lines: Mapping[str, Sequence[Row]], metric: str) -> Chart:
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
        for number, (name, line) in enumerate(lines.items()):
            rows = sorted(line, key=position)
            places, style = list(map(position, rows)), _style(number, name)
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
        valid.set(title="validation", xlabel=key, ylabel=f"{title(metric)} (%)")
        test.set(title="test", xlabel=key)
        test.legend(**_LEGEND)
        figure.subplots_adjust(wspace=0.08)

    return Chart(draw, 10, 3.6)


def heatmap(grid: Heatmap) -> Chart:
    """For PDF, which needs its text drawn here. A Heatmap writes its own SVG."""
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


def _style(number: int, name: str) -> dict[str, Any]:
    lap, colour = divmod(number, len(_COLOURS))
    marker = _MARKERS[lap % len(_MARKERS)]
    return {"color": _COLOURS[colour], "marker": marker, "label": one_line(name, _LONGEST_NAME)}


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
