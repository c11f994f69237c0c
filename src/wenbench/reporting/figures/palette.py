"""How each row looks, the same in every chart of a report and distinct without colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from wenbench.comparison.ranking import Comparison, Row
from wenbench.reporting.figures.heatmap import BLUE

# All are dark enough to print in grey.
_COLOURS = (
    *(BLUE, "#d9730d", "#1b8a5a", "#c2362f", "#7b52ab"),
    *("#8c5a3c", "#c24b96", "#3f4752", "#85800f", "#128799"),
)
_MARKERS = "os^DvPX*<>p"
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)), (0, (8, 3)))


@dataclass(frozen=True)
class Palette:
    """A model has its colour, and each of its rows a marker and a dash."""

    models: list[str]
    rows: list[str]

    @classmethod
    def of(cls, comparisons: Sequence[Comparison]) -> Self:
        """In the alphabet's order, so that neither the scores nor display names change it."""
        rows = [row for each in comparisons for row in each.rows]
        return cls(sorted({row.entry.model for row in rows}), sorted({row.key for row in rows}))

    def style(self, row: Row, variant: int = 0, **changes: Any) -> dict[str, Any]:
        """Arguments for matplotlib's `plot`. Each `variant` of a row has the next dash."""
        colour = _COLOURS[self.models.index(row.entry.model) % len(_COLOURS)]
        number = self.rows.index(row.key)
        lap, marker = divmod(number, len(_MARKERS))
        return {
            "color": colour,
            "marker": _MARKERS[marker],
            "markerfacecolor": "white" if lap % 2 else colour,
            "linestyle": _DASHES[(number + variant) % len(_DASHES)],
            **changes,
        }
