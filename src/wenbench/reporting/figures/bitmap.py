"""A confusion matrix as PNG, since TensorBoard shows no SVG."""

import io
from dataclasses import replace
from functools import cache, partial
from math import ceil, cos, radians, sin

from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from wenbench.reporting.figures.fonts import chinese_font
from wenbench.reporting.figures.heatmap import TEXT_SIZE, Heatmap, Label

# From a label's anchor to its middle, as a share of its length.
_TO_MIDDLE = {"left": 0.5, "center": 0, "right": -0.5}

# TensorBoard stretches a narrower picture to this, which blurs its text.
_CARD_WIDTH = 350

_Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def confusion_png(grid: Heatmap) -> tuple[bytes, tuple[int, int]]:
    """The file and its size. On a machine with no Chinese font, class names are in pinyin."""
    font: _Font
    if not "".join(grid.rows).isascii() and (chinese := chinese_font()):
        font = chinese.at(TEXT_SIZE).font_variant(layout_engine=ImageFont.Layout.BASIC)
    else:
        font, names = ImageFont.load_default(TEXT_SIZE), list(map(anyascii, grid.rows))
        grid = replace(grid, rows=names, columns=names)
    picture = grid.picture()
    image = Image.new("RGB", (max(picture.width, _CARD_WIDTH), picture.height), "white")
    draw = ImageDraw.Draw(image)
    for x, y, width, height, colour in picture.boxes:
        draw.rectangle((x, y, x + width - 1, y + height - 1), colour)
    # Drawing text is the slow part, and most counts and all names come more than once.
    lettering = cache(partial(_lettering, font))
    for label in picture.labels:
        _paste(image, label, lettering(label.text))
    file = io.BytesIO()
    # A palette makes the file smaller, and TensorBoard's checksum of it is slow.
    image.quantize(method=Image.Quantize.FASTOCTREE).save(file, "png", compress_level=3)
    return file.getvalue(), image.size


def _lettering(font: _Font, text: str) -> Image.Image:
    """A mask, since Pillow draws only level text and a mask can be turned."""
    mask = Image.new("L", (ceil(font.getlength(text)) + 1, 2 * TEXT_SIZE))
    ImageDraw.Draw(mask).text((0, TEXT_SIZE), text, 255, font, "lm")
    return mask


def _paste(image: Image.Image, label: Label, level: Image.Image) -> None:
    turned = level.rotate(label.angle, Image.Resampling.BICUBIC, expand=True)
    reach, angle = level.width * _TO_MIDDLE[label.align], radians(label.angle)
    left = label.x + reach * cos(angle) - turned.width / 2
    top = label.y - reach * sin(angle) - turned.height / 2
    image.paste(label.colour, (round(left), round(top)), turned)
