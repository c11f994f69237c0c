"""Turning a drawing into SVG, PDF or PNG with its Chinese intact. matplotlib loads on first use."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from wenbench.core.errors import UserError
from wenbench.reporting.figures.fonts import INSTALL_HINT, Font, chinese_font

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#5b6675",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#edf0f4",
    "text.parse_math": False,  # a $ in a name is a dollar
    "svg.fonttype": "none",  # text stays text, which the viewer draws in its own fonts
    "svg.hashsalt": "wenbench",  # the same runs give the same bytes
}
_MISSING_GLYPH = r"Glyph \d+ "
_DPI = 300


@dataclass(frozen=True)
class Chart:
    draw: Callable[[Figure], None]
    width: float  # in inches, before labels and legends
    height: float

    def svg(self) -> str:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _MISSING_GLYPH)
            text = self._render(
                "svg", dict.fromkeys(["Date", "Creator", "Format", "Type"])
            ).decode()
        return text[text.index("<svg") :]

    def file(self, kind: str) -> bytes:
        """As pdf or png, in which the text is drawn with this machine's fonts."""
        with warnings.catch_warnings():
            if not chinese_font():
                warnings.filterwarnings("error", _MISSING_GLYPH + ".*CJK UNIFIED")
            try:
                return self._render(kind, {"CreationDate": None} if kind == "pdf" else {})
            except UserWarning:
                raise UserError(
                    f"--figures {kind} needs a Chinese font, and this machine has none. "
                    f"Install one with: {INSTALL_HINT}"
                ) from None

    def _render(self, kind: str, metadata: dict[str, Any]) -> bytes:
        from matplotlib import style
        from matplotlib.figure import Figure

        families = ["DejaVu Sans", *_registered(chinese_font()), "sans-serif"]
        # "default" keeps a user's own matplotlibrc out of it.
        with style.context(["default", _STYLE | {"font.family": families}]):
            figure = Figure((self.width, self.height))
            self.draw(figure)
            file = io.BytesIO()
            figure.savefig(file, format=kind, metadata=metadata, bbox_inches="tight", dpi=_DPI)
        return file.getvalue()


@cache
def _registered(font: Font | None) -> list[str]:
    """Its family, now known to matplotlib, whose own list of fonts is made once and cached."""
    if font is None:
        return []
    from matplotlib.font_manager import fontManager

    known = len(fontManager.ttflist)
    fontManager.addfont(font.path)
    # Before 3.11, matplotlib reads only the first face of a collection.
    families = [face.name for face in fontManager.ttflist[known:]]
    return [font.family] if font.family in families else families[:1]
