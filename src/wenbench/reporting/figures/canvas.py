"""Turning a drawing into SVG or PDF with its Chinese intact. matplotlib loads on first use."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from wenbench.core.errors import UserError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What Windows, macOS and Linux ship. Before 3.11, matplotlib knows Noto's collection only as JP.
_CHINESE_FONTS = (
    *("Microsoft YaHei", "SimHei", "SimSun"),
    *("PingFang SC", "Hiragino Sans GB", "Heiti SC", "Arial Unicode MS"),
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Noto Sans CJK JP"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
)
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab2bd",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#edf0f4",
    "text.parse_math": False,  # a $ in a name is a dollar
    "svg.fonttype": "none",  # text stays text, which the viewer draws in its own fonts
    "svg.hashsalt": "wenbench",  # the same runs give the same bytes
}
_MISSING_GLYPH = r"Glyph \d+ .* missing from"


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

    def pdf(self) -> bytes:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", _MISSING_GLYPH)
            try:
                return self._render("pdf", {"CreationDate": None})
            except UserWarning as missing:
                import matplotlib

                raise UserError(
                    f"A PDF needs a font for every character. {missing}\n"
                    "Use --figures svg, or install Noto Sans CJK and delete the font list in "
                    f"{matplotlib.get_cachedir()}."
                ) from None

    def _render(self, kind: str, metadata: dict[str, Any]) -> bytes:
        from matplotlib import style
        from matplotlib.figure import Figure

        # "default" keeps a user's own matplotlibrc out of it.
        with style.context(["default", _STYLE | {"font.family": _fonts()}]):
            figure = Figure((self.width, self.height))
            self.draw(figure)
            file = io.BytesIO()
            figure.savefig(file, format=kind, metadata=metadata, bbox_inches="tight")
        return file.getvalue()


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    chinese = [name for name in _CHINESE_FONTS if name in installed]
    return ["DejaVu Sans", *chinese[:1], "sans-serif"]
