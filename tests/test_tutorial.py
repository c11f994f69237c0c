"""The commands of docs/教程.md, in order, with fewer rows, folds and epochs."""

import re
import shlex
import sys
from pathlib import Path

import docx
import pytest

from wenbench.reporting.figures.fonts import chinese_font

TUTORIAL = (Path(__file__).parents[1] / "docs" / "教程.md").read_text("utf-8")
BLOCKS = re.findall(r"```(\w*)\n(.*?)```", TUTORIAL, re.DOTALL)
QUICK = ["split.folds=2", "model.epochs=1", "data.per_class=12"]


def test_the_walkthrough_leads_from_a_gbk_file_to_tables_in_word(wenbench, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setitem(sys.modules, "my_thesis", None)  # so that it is forgotten afterwards
    del sys.modules["my_thesis"]
    sample, model = (text for kind, text in BLOCKS if kind == "python")
    exec(sample, {})
    Path("my_thesis.py").write_text(model, "utf-8")
    commands = (shlex.split(text)[1:] for kind, text in BLOCKS if not kind)
    inspect, single, *sweeps, report, predict = commands

    inspected = wenbench(*inspect).succeeded().out
    assert all(words in inspected for words in ("gb18030", "text = 标题", "label = 类别"))
    assert "精确率" in wenbench(*single).succeeded().out
    for sweep in sweeps:
        assert "最优模型为" in wenbench(*sweep, *QUICK).succeeded().out
    wenbench(*predict).succeeded()
    assert len(Path("结果.csv").read_text("utf-8-sig").splitlines()) == 601
    if not chinese_font():
        pytest.skip("the figures need a Chinese font")
    wenbench(*report).succeeded()

    folder = Path(report[1])
    promised = re.findall(r"^\| `(\S+\.(?:docx|xlsx|png|html))`", TUTORIAL, re.MULTILINE)
    assert len(promised) == 6 and [name for name in promised if not (folder / name).exists()] == []
    heading, *rows = docx.Document(folder / "leaderboard.docx").tables[0].rows
    assert "宏平均 F1（%）" in [cell.text for cell in heading.cells]
    names = {"朴素贝叶斯", "SVM", "TextCNN", "BiLSTM", "本文模型"}
    assert {row.cells[0].text for row in rows} == names
