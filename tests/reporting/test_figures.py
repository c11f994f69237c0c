"""Figures as files, their fonts, and how a row looks in them."""

import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

from wenbench.comparison.findings import find
from wenbench.comparison.runs import load_runs
from wenbench.core.errors import UserError
from wenbench.reporting.figures import catalogue, fonts
from wenbench.reporting.figures.canvas import Chart
from wenbench.reporting.figures.palette import Palette

CHINESE = Chart(lambda figure: figure.text(0, 0, "体育"), 1, 1)


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """The only place on this machine that has fonts, and it has none yet."""
    monkeypatch.setattr(fonts, "_font_folders", lambda: [tmp_path])
    monkeypatch.setitem(sys.modules, "mplfonts", None)
    monkeypatch.setenv("PATH", os.devnull)
    fonts.chinese_font.cache_clear()
    yield tmp_path
    fonts.chinese_font.cache_clear()


def write_font(path, family, characters):
    """Each character is a box of its own height."""
    names, glyphs = [".notdef", *(f"uni{ord(each):X}" for each in characters)], {}
    for number, name in enumerate(names, 1):
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        for corner in ((0, 130 * number), (800, 130 * number), (800, 0)):
            pen.lineTo(corner)
        pen.closePath()
        glyphs[name] = pen.glyph()
    font = FontBuilder(1000)
    font.setupGlyphOrder(names)
    font.setupCharacterMap(dict(zip(map(ord, characters), names[1:], strict=True)))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    font.setupOS2()
    font.setupPost()
    font.save(path)


@pytest.mark.filterwarnings("error")
def test_a_font_that_no_list_names_is_found_by_its_glyphs(font_folder):
    write_font(font_folder / "a.ttf", "Japanese", "体育")
    write_font(font_folder / "b.TTF", "Unlisted", "体育语这们")
    (font_folder / "a.otf").write_text("not a font")
    assert b"+Unlisted" in CHINESE.file("pdf")


@pytest.mark.parametrize("kind", ["pdf", "png"])
def test_without_a_chinese_font_the_message_names_one_thing_to_install(font_folder, kind):
    assert "体育" in ElementTree.fromstring(CHINESE.svg()).itertext()
    assert Chart(lambda figure: figure.text(0, 0, "sport"), 1, 1).file(kind)
    with pytest.raises(UserError, match=f"--figures {kind} needs .* pip install mplfonts$"):
        CHINESE.file(kind)


def test_png_files_have_300_dpi_and_names_of_their_own_with_the_corpus(wenbench, make_run):
    for model in ("a b", "A-b"):
        make_run(model, labels=("x", "y"), data="新闻/1", rows=40)
    wenbench("report", "sweep", "--figures", "png").succeeded()
    files = sorted(Path("sweep", "figures").iterdir())
    kinds = ["classes", "confusion_a-b", "confusion_a-b~2", "cost", "intervals", "pairs"]
    assert sorted(file.stem.lower() for file in files) == [f"新闻-1_{kind}" for kind in kinds]
    for file in files:
        with Image.open(file) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_a_model_keeps_its_colour_in_every_chart_and_every_axis_has_a_label(make_run, tmp_path):
    from matplotlib.figure import Figure

    curves = {"loss/train": [[1, 0.9], [2, 0.5]], "a/search/accuracy": [[1, 0.5]]}
    for data, scores in {"news": (0.9, 0.6), "mail": (0.6, 0.9)}.items():
        make_run("svm", scores[0], data=data)
        for width in (1, 2):
            make_run("cnn", scores[1], data=data, settings={"model.n": width}, curves=curves)
    comparisons = find(load_runs([tmp_path])[0]).comparisons
    palette = Palette.of(comparisons)
    figures = [f for each in comparisons for f in catalogue.comparison_figures(each, palette)]
    looks = set()
    for each in [*figures, *catalogue.swept_figures(comparisons, palette)]:
        if not isinstance(each.drawing, Chart):
            assert each.drawing.row_title and each.drawing.column_title
            continue
        each.drawing.draw(figure := Figure())
        for axes in figure.axes:
            assert axes.get_xlabel() and axes.get_ylabel(), each.name
            lines = (line for line in axes.lines if re.match("svm|cnn", line.get_label()))
            looks |= {(line.get_label()[:3], line.get_color(), line.get_marker()) for line in lines}
    assert len({look[:2] for look in looks}) == len({look[1] for look in looks}) == 2
    assert len(looks) == len({look[2] for look in looks}) == 3
