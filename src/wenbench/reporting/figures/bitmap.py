"""A confusion matrix as PNG, since TensorBoard shows no SVG."""

import io
from contextlib import suppress

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from wenbench.core.wording import one_line
from wenbench.reporting.figures.heatmap import BLUE, WHITE_INK_FROM, Heatmap

# What Windows, macOS and Linux ship.
_CHINESE_FONTS = ("msyh.ttc", "simsun.ttc", "Hiragino Sans GB.ttc", "NotoSansCJK-Regular.ttc")
_TEXT, _ROW = 16, 30  # pixels


def confusion_png(grid: Heatmap) -> tuple[bytes, tuple[int, int]]:
    """The file and its size. Classes are numbered from 1, and named where a font allows."""
    plain = ImageFont.load_default(_TEXT)
    chinese = _chinese_font()
    names = [
        f"{one_line(name, 16)}  {number}" if chinese or name.isascii() else str(number)
        for number, name in enumerate(grid.rows, 1)
    ]
    font = chinese or plain
    left = round(max(map(font.getlength, names))) + _TEXT
    wide = max(_ROW, 10 * max(len(cell) for row in grid.cells for cell in row) + 8)
    width = max(left + wide * len(names), round(plain.getlength(grid.caption)) + _TEXT)
    image = Image.new("RGB", (width, _ROW * (len(names) + 2)), "white")
    draw = ImageDraw.Draw(image)
    for number, name in enumerate(names):
        draw.text((left - 8, _ROW * (number + 1.5)), name, "black", font, "rm")
        draw.text((left + wide * (number + 0.5), _ROW / 2), str(number + 1), "black", plain, "mm")
    for (row, column), shade in np.ndenumerate(grid.shades):
        x, y = left + wide * column, _ROW * (row + 1)
        colour = tuple(round(248 + shade * (part - 248)) for part in ImageColor.getrgb(BLUE))
        draw.rectangle((x, y, x + wide - 2, y + _ROW - 2), colour)
        if cell := grid.cells[row][column]:
            ink = "white" if shade > WHITE_INK_FROM else "black"
            draw.text((x + wide / 2, y + _ROW / 2), cell, ink, plain, "mm")
    draw.text((4, image.height - _ROW / 2), grid.caption, "gray", plain, "lm")
    file = io.BytesIO()
    image.save(file, "png", compress_level=3)
    return file.getvalue(), image.size


def _chinese_font() -> ImageFont.FreeTypeFont | None:
    for name in _CHINESE_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, _TEXT)
    return None
