"""A confusion matrix as PNG, since TensorBoard shows no SVG."""

import io
from contextlib import suppress
from dataclasses import replace

from PIL import Image, ImageDraw, ImageFont

from wenbench.core.wording import one_line
from wenbench.reporting.figures.heatmap import TEXT_SIZE, Heatmap

# What Windows, macOS and Linux ship.
_CHINESE_FONTS = ("msyh.ttc", "simsun.ttc", "Hiragino Sans GB.ttc", "NotoSansCJK-Regular.ttc")
_ANCHORS = {"left": "lm", "center": "mm", "right": "rm"}


def confusion_png(grid: Heatmap) -> tuple[bytes, tuple[int, int]]:
    """The file and its size. Classes are numbered from 1, and named where a font allows."""
    chinese = _chinese_font()
    font = chinese or ImageFont.load_default(TEXT_SIZE)
    numbers = [str(number) for number in range(1, len(grid.rows) + 1)]
    names = [
        f"{one_line(name, 16)}  {number}" if chinese or name.isascii() else number
        for number, name in zip(numbers, grid.rows, strict=True)
    ]
    picture = replace(grid, rows=names, columns=numbers).picture()
    image = Image.new("RGB", (picture.width, picture.height), "white")
    draw = ImageDraw.Draw(image)
    for x, y, width, height, colour in picture.boxes:
        draw.rectangle((x, y, x + width - 1, y + height - 1), colour)
    for x, y, text, align, colour, _ in picture.labels:  # numbers are never slanted
        draw.text((x, y), text, colour, font, _ANCHORS[align])
    file = io.BytesIO()
    image.save(file, "png", compress_level=3)
    return file.getvalue(), image.size


def _chinese_font() -> ImageFont.FreeTypeFont | None:
    for name in _CHINESE_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, TEXT_SIZE)
    return None
