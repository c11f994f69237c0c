"""Confusion matrices and other grids, laid out once for every format.

In SVG the viewer's browser draws the text, so Chinese needs no font on the machine that writes it.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from rich.cells import cell_len

from wenbench.core.translation import _
from wenbench.core.wording import one_line
from wenbench.evaluation.metrics import ratio
from wenbench.reporting.rendering import render

MOST_CLASSES = 40
BLUE = "#17549c"
_PALE, _INK, _FAINT_INK = "#f6f8fb", "#1c2430", "#5b6675"
_WHITE_INK_FROM = 0.62
TEXT_SIZE, _LETTER, _ROW = 12, 7, 24  # pixels


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    colour: str


class Label(NamedTuple):
    x: int
    y: int  # of its middle
    text: str
    align: Literal["left", "center", "right"]
    colour: str = _INK
    angle: int = 0


class Picture(NamedTuple):
    """In pixels from the top left. SVG, PDF and PNG only paint what it lists."""

    width: int
    height: int
    boxes: list[Box]
    labels: list[Label]


@dataclass(frozen=True)
class Heatmap:
    rows: list[str]
    columns: list[str]
    shades: np.ndarray  # [row, column], from 0 to 1
    cells: list[list[str]]
    caption: str
    row_title: str = ""
    column_title: str = ""

    def svg(self) -> str:
        return render("heatmap.svg", picture=self.picture(), size=TEXT_SIZE)

    def picture(self) -> Picture:
        rows = [one_line(name, 60) for name in self.rows]
        columns = [one_line(name, 24) for name in self.columns]
        wide = max(30, _LETTER * max(len(cell) for row in self.cells for cell in row) + 10)
        longest = max(map(cell_len, columns))
        slant = 5 * longest if _LETTER * longest > wide - 2 else 0
        left, top = _LETTER * max(map(cell_len, [*rows, self.row_title])) + 12, slant + 20 + _ROW
        across, bottom = wide * len(columns), top + _ROW * len(rows)
        boxes = []
        labels = [
            Label(left + across // 2, _ROW // 2, self.column_title, "center", _FAINT_INK),
            Label(left - 8, top - 9, self.row_title, "right", _FAINT_INK),
            Label(4, bottom + 12, self.caption, "left", _FAINT_INK),
        ]
        for x, name in zip(range(left + wide // 2, left + across, wide), columns, strict=True):
            labels.append(
                Label(x, top - 9, name, "left" if slant else "center", angle=45 * bool(slant))
            )
        for row, y in enumerate(range(top, bottom, _ROW)):
            labels.append(Label(left - 8, y + _ROW // 2, rows[row], "right"))
            boxes.append(Box(left, y, across - 1, _ROW - 1, _PALE))
            for column, x in enumerate(range(left, left + across, wide)):
                if cell := self.cells[row][column]:
                    shade = self.shades[row, column]
                    ink = "#ffffff" if shade > _WHITE_INK_FROM else _INK
                    boxes.append(Box(x, y, wide - 1, _ROW - 1, _blended(shade)))
                    labels.append(Label(x + wide // 2, y + _ROW // 2, cell, "center", ink))
        width = max(left + across + slant + 24, 6 * cell_len(self.caption) + 16)
        return Picture(width, bottom + _ROW, boxes, labels)


def _blended(shade: float) -> str:
    ends = zip(bytes.fromhex(_PALE[1:]), bytes.fromhex(BLUE[1:]), strict=True)
    return "#" + bytes(round(pale + shade * (blue - pale)) for pale, blue in ends).hex()


def confusion_heatmap(confusion: dict[str, Any]) -> Heatmap:
    """Counts, shaded by their share of the true class."""
    counts = np.array(confusion["matrix"])
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
    labels = [confusion["labels"][number] for number in shown]
    some = _("the {n} most confused of {total} classes", n=len(shown), total=len(counts))
    caption = some if len(shown) < len(counts) else ""
    grid = np.ix_(shown, shown)
    cells = [[str(count or "") for count in row] for row in counts[grid].tolist()]
    # The root keeps a few mistakes visible beside a full diagonal.
    return Heatmap(
        labels, labels, np.sqrt(shares[grid]), cells, caption, _("true class"), _("predicted class")
    )
