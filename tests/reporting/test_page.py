import base64
import csv
import shutil
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from wenbench.reporting.report import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CLASSES = [first + second for first in ("体育", "财经", "航空", "农业") for second in "甲乙丙丁戊"]
HOSTILE = "=1+1 <script>alert(1)</script> | _a_ *b* [red]x[/red] $\\frac$ & 100% `c`"


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
def test_the_page_opens_offline_with_20_classes_and_15_models(make_run, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    extra = {
        "labels": [*CLASSES[:19], "<img src=x>"],
        "text": HOSTILE + "{}",
        "curves": {"loss/train": [[1, 0.9], [2, None], [3, 0.4]]},
        "top_terms": {"体育甲": [["<i>国足</i>", 2.5]]},
    }
    for number in range(15):
        make_run(f"model_{number}", 0.9 - number / 100, fit=number + 1, **extra)
    make_run("model_0", 0.8, settings={"model.C": HOSTILE}, **extra)
    write_report([tmp_path / "sweep"], tmp_path)

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        assert (requests, complaints) == ([page.url], [])
        assert page.locator("table.leaderboard tbody tr").count() == 16
        assert page.locator("script, img, i").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        shown = page.inner_text("body")
        for words in (
            *("Best: model_", "against time", "F1 of each class", "Training curves"),
            *("against model.C", "<i>国足</i>", "1,464", "3 rows have no label.", HOSTILE),
            *("wenbench train model=model_3", "wenbench 0.1.0", *CLASSES[:19]),
        ):
            assert words in shown
        for link in page.locator("a[download]").all()[:8]:
            svg = base64.b64decode(link.get_attribute("href").partition(",")[2])
            assert ElementTree.fromstring(svg).tag.endswith("svg")
        # A phone, a laptop, and A4 inside its margins.
        for media, width in (("screen", 360), ("screen", 1280), ("print", 700)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            edges = page.locator("table.leaderboard td").evaluate_all(
                "cells => cells.map(cell => cell.getBoundingClientRect().right)"
            )
            assert width / 2 < max(edges) <= width


def test_users_text_stays_text_in_every_file(make_run, tmp_path, capsys):
    make_run(HOSTILE, 0.9, labels=(HOSTILE, "b\x1b[2J"), data=HOSTILE)
    make_run("nb", 0.5, labels=(HOSTILE, "b\x1b[2J"), data=HOSTILE)
    write_report([tmp_path / "sweep"], tmp_path, figures=["svg"])

    assert f"Best: {HOSTILE}," in capsys.readouterr().out
    assert "<script" not in read(tmp_path / "report.html")
    rendered = MarkdownIt().enable("table").render(read(tmp_path / "leaderboard.md"))
    assert HOSTILE in [
        cell.text for cell in ElementTree.fromstring(f"<p>{rendered}</p>").iter("td")
    ]
    with (tmp_path / "leaderboard.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["name"] == "'" + HOSTILE
    tex = read(tmp_path / "leaderboard.tex")
    assert r"\textbar{} \_a\_ {*}b{*} {[}red{]}x{[}/red{]} \$\textbackslash{}frac\$ \& 100\%" in tex
    rows = [line.replace(r"\&", "") for line in tex.splitlines() if line.endswith(r"\\")]
    assert len(rows) == 3 and len({row.count("&") for row in rows}) == 1
    figures = {
        path.stem.rpartition("_")[2]: ElementTree.parse(path)
        for path in (tmp_path / "figures").iterdir()
    }
    assert any(text.startswith(HOSTILE[:59]) for text in figures["cost"].getroot().itertext())


def test_the_report_depends_only_on_the_run_folders(make_run, tmp_path):
    for size in (1, 3):
        make_run(settings={"model.n": size})
    shutil.copytree(tmp_path / "sweep", tmp_path / "moved")
    for folder in ("sweep", "moved"):
        write_report([tmp_path / folder], tmp_path / folder)
    for name in ("report.html", "leaderboard.csv", "leaderboard.md", "leaderboard.tex"):
        assert read(tmp_path / "sweep" / name) == read(tmp_path / "moved" / name)
    assert "accuracy against model.n" in read(tmp_path / "sweep" / "report.html")
