import subprocess
import sys
from xml.etree import ElementTree

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugin_util import markdown_to_safe_html
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

from wenbench.reporting.tensorboard import Board
from wenbench.results import read_predictions, read_result


def test_tensorboard_reads_back_a_whole_run(make_run):
    folder = make_run(settings={"model.C": 2}, text="<b>*新闻*</b> | [{}](x)")
    result = read_result(folder)
    board = Board(folder, "svm/新闻")
    board.scalar("train/loss", 3, 0.5)
    board.finish(result, read_predictions(folder))
    board.close()

    events = EventAccumulator(str(folder / "events" / "svm_新闻")).Reload()
    assert [(event.step, event.value) for event in events.Scalars("train/loss")] == [(3, 0.5)]
    accuracy = events.Scalars("final_test/accuracy")[0].value
    assert accuracy == pytest.approx(result["metrics"]["test"]["accuracy"])
    (session,) = events.PluginTagToContent("hparams").values()
    settings = parse_session_start_info_plugin_data(session).hparams
    assert (settings["model"].string_value, settings["model.C"].number_value) == ("svm", 2)
    picture = ElementTree.fromstring(events.Images("test/confusion")[0].encoded_image_string)
    assert "体育" in picture.itertext()
    mistakes = markdown_to_safe_html(events.Tensors("test/mistakes")[0].tensor_proto.string_val[0])
    assert "<td>&lt;b&gt;*新闻*&lt;/b&gt; | [" in mistakes


def test_reporting_a_run_loads_neither_torch_nor_matplotlib():
    code = (
        "import sys, wenbench.reporting.tensorboard, wenbench.reporting.terminal;"
        "print({'torch', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
