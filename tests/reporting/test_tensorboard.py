import subprocess
import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugin_util import markdown_to_safe_html
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data
from tensorboard.util import img_mime_type_detector

from wenbench.reporting.tensorboard import Board
from wenbench.results import read_predictions, read_result


@pytest.mark.filterwarnings("ignore:html5lib")
@pytest.mark.parametrize("has_font", [True, False])
def test_tensorboard_reads_back_a_whole_run(make_run, monkeypatch, has_font):
    if not has_font:
        monkeypatch.setattr("wenbench.reporting.figures.bitmap._CHINESE_FONTS", ["absent.ttf"])
    folder = make_run(settings={"model.C": 2}, text="<b>*新闻*</b> | [{}](x)")
    result = read_result(folder)
    interrupted = Board(folder, "svm/新闻")
    interrupted.scalar("train/loss", 1, 0.9)
    interrupted.close()
    board = Board(folder, "svm/新闻")
    board.scalar("train/loss", 3, 0.5)
    board.finish(result, read_predictions(folder))
    board.close()

    events = EventAccumulator(str(folder / "events" / "svm-新闻")).Reload()
    assert [(event.step, event.value) for event in events.Scalars("train/loss")] == [(3, 0.5)]
    accuracy = events.Scalars("Final_test/accuracy")[0].value
    assert accuracy == pytest.approx(result["metrics"]["test"]["accuracy"])
    (session,) = events.PluginTagToContent("hparams").values()
    settings = parse_session_start_info_plugin_data(session).hparams
    assert (settings["model"].string_value, settings["setting/model.C"].number_value) == ("svm", 2)
    assert (
        img_mime_type_detector.from_bytes(events.Images("test/confusion")[0].encoded_image_string)
        == "image/png"
    )
    counts = events.Tensors("test/confusion_counts")[0].tensor_proto.string_val[0].decode()
    assert f"| 1 体育 | {result['metrics']['test']['confusion']['matrix'][0][0]} |" in counts
    mistakes = markdown_to_safe_html(events.Tensors("test/mistakes")[0].tensor_proto.string_val[0])
    assert "<td>&lt;b&gt;*新闻*&lt;/b&gt; | [" in mistakes


def test_reporting_a_run_loads_neither_torch_nor_matplotlib():
    code = (
        "import sys, wenbench.reporting.tensorboard, wenbench.reporting.terminal;"
        "print({'torch', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
