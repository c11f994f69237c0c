"""Confusion matrices and other grids as SVG, whose text the viewer's browser draws.

So Chinese labels need no font on the machine that writes it, and a grid takes milliseconds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.cells import cell_len

from wenbench.core.wording import one_line
from wenbench.evaluation.metrics import ratio
from wenbench.reporting.rendering import render

MOST_CLASSES = 40
BLUE = "#17549c"
WHITE_INK_FROM = 0.62


@dataclass(frozen=True)
class Heatmap:
    rows: list[str]
    columns: list[str]
    shades: np.ndarray  # from 0 to 1
    cells: list[list[str]]
    caption: str

    def svg(self) -> str:
        rows = [one_line(name, 60) for name in self.rows]
        columns = [one_line(name, 24) for name in self.columns]
        return render(
            "heatmap.svg",
            grid=self,
            blue=BLUE,
            white_ink_from=WHITE_INK_FROM,
            shades=self.shades.round(2).tolist(),
            rows=rows,
            columns=columns,
            longest_row=max(map(cell_len, rows)),
            longest_column=max(map(cell_len, columns)),
            longest_cell=max(len(cell) for row in self.cells for cell in row),
        )


def confusion_heatmap(confusion: dict[str, Any]) -> Heatmap:
    """Counts, shaded by their share of the true class."""
    counts = np.array(confusion["matrix"])
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
    labels = [confusion["labels"][number] for number in shown]
    caption = "rows: true; columns: predicted"
    if len(shown) < len(counts):
        caption += f"; the {len(shown)} most confused of {len(counts)} classes"
    grid = np.ix_(shown, shown)
    cells = [[str(count or "") for count in row] for row in counts[grid].tolist()]
    # The root keeps a few mistakes visible beside a full diagonal.
    return Heatmap(labels, labels, np.sqrt(shares[grid]), cells, caption)
