"""Events as TensorBoard's own backend reads them."""

import io
import subprocess
import sys
from contextlib import closing

import pytest
from PIL import Image, ImageDraw
from tensorboard.backend.event_processing.data_provider import MultiplexerDataProvider
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.context import RequestContext
from tensorboard.plugin_util import markdown_to_safe_html
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.hparams import api_pb2, backend_context, get_experiment
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

from wenbench.reporting.figures import bitmap
from wenbench.reporting.tensorboard import Board
from wenbench.results import read_predictions, read_result

pytestmark = pytest.mark.filterwarnings("ignore:html5lib")


def record(folder, points=()):
    with closing(Board(folder, "svm/新闻")) as board:
        for point in points:
            board.scalar(*point)
        board.finish(read_result(folder), read_predictions(folder))


def events(folder, run="final"):
    (found,) = folder.glob(f"events/**/{run}")
    return EventAccumulator(str(found)).Reload()


def curve(folder, run, tag):
    return [(event.step, event.value) for event in events(folder, run).Scalars(tag)]


def text(folder, tag):
    return events(folder).Tensors(tag)[0].tensor_proto.string_val[0].decode()


def opening_columns(logdir):
    """The page ticks the first five of each list that the backend sends."""
    runs = EventMultiplexer().AddRunsFromDirectory(str(logdir)).Reload()
    context = backend_context.Context(TBContext(data_provider=MultiplexerDataProvider(runs, "")))
    request = api_pb2.GetExperimentRequest()
    experiment = get_experiment.Handler(RequestContext(), context, "", request).run()
    settings = [each.name for each in experiment.hparam_infos[:5]]
    return settings, [each.name.tag for each in experiment.metric_infos[:5]]


def test_training_and_validation_share_a_chart_that_comes_first(make_run):
    folder = make_run()
    record(folder, [("loss/train", 1, 0.9)])  # an interrupted try
    record(folder, [("loss/train", 3, 0.5), ("loss/valid", 3, 0.75), ("nb/search/accuracy", 1, 1)])
    assert curve(folder, "train", "Curves/loss") == [(3, 0.5)]
    assert curve(folder, "valid", "Curves/loss") == [(3, 0.75)]
    tags = {tag for run in ("valid", "final") for tag in events(folder, run).Tags()["scalars"]}
    assert sorted(tags)[:3] == ["Curves/loss", "Final_test/accuracy", "Final_test/macro_f1"]
    assert "search/nb/accuracy" in tags


def test_a_cross_validated_run_has_curves(wenbench, small_corpus, tmp_path):
    typed = ("model=fasttext", "model.epochs=2", "split.folds=2", "hydra.run.dir=run")
    wenbench("train", f"data.path={small_corpus}", *typed).succeeded()
    stored = read_result(tmp_path / "run")["curves"]
    for run, measure in [("train", "loss"), ("valid", "loss"), ("valid", "accuracy")]:
        expected = [(step, pytest.approx(value)) for step, value in stored[f"{measure}/{run}"]]
        assert len(expected) == 2 and curve(tmp_path / "run", run, f"Curves/{measure}") == expected


def test_hparams_opens_on_the_score_and_what_was_swept(wenbench, small_corpus, tmp_path):
    swept = ("model=svm,nb", "features.min_count=1,2", "split.folds=null", "split.valid=0.2")
    wenbench("train", "-m", f"data.path={small_corpus}", *swept, "hydra.sweep.dir=s").succeeded()
    settings, scores = opening_columns(tmp_path / "s")
    assert set(settings) == {
        "accuracy (test)",
        "model",
        "data",
        "seed",
        "setting/features.min_count",
    }
    assert scores[:2] == ["Final_test/accuracy", "Final_test/macro_f1"]


def test_a_row_of_hparams_has_the_score_that_the_sweep_ranks_by(make_run):
    folder = make_run(settings={"model.C": 2, "rank_by": "macro_f1"})
    record(folder, [("loss/train", 1, 0.9)])
    (session,) = events(folder).PluginTagToContent("hparams").values()
    row = parse_session_start_info_plugin_data(session).hparams
    assert (row["model"].string_value, row["setting/model.C"].number_value) == ("svm", 2)
    assert row["macro_f1 (test)"].number_value == read_result(folder)["metrics"]["test"]["macro_f1"]
    assert opening_columns(folder)[1][0] == "Final_test/accuracy"


@pytest.mark.parametrize(
    ("labels", "has_font", "drawn"),
    [
        (("0", "1"), False, ["0", "1"]),
        (("体育", "财经新闻"), False, ["TiYu", "CaiJingXinWen"]),
        (("体育", "财经新闻"), True, ["体育", "财经新闻"]),
    ],
)
def test_the_confusion_picture_names_its_classes(make_run, monkeypatch, labels, has_font, drawn):
    if not has_font:
        monkeypatch.setattr(bitmap, "chinese_font", lambda: None)
    elif not bitmap.chinese_font():
        pytest.skip("needs a Chinese font")
    texts, draw = [], ImageDraw.ImageDraw.text
    monkeypatch.setattr(
        ImageDraw.ImageDraw, "text", lambda *args: texts.append(args[2]) or draw(*args)
    )
    folder = make_run(labels=labels)
    record(folder)
    assert set(drawn) <= set(texts) and not {"1", "2"} <= set(texts)
    png = events(folder).Images("test/confusion")[0].encoded_image_string
    assert Image.open(io.BytesIO(png)).format == "PNG"
    hits = read_result(folder)["metrics"]["test"]["confusion"]["matrix"][0][0]
    assert f"| {labels[0]} | {hits} |" in text(folder, "test/confusion_counts")


def test_the_text_tab_has_the_settings_and_users_text_as_text(make_run):
    folder = make_run(
        settings={"model.C": 2}, text="<b>*新闻*</b> | [{}](x)", chosen={"alpha": 0.1}
    )
    record(folder)
    assert "| model.C | 2 |" in text(folder, "training/settings")
    assert "| alpha (chosen) | 0.1 |" in text(folder, "training/settings")
    mistakes = markdown_to_safe_html(text(folder, "test/mistakes"))
    assert "<td>&lt;b&gt;*新闻*&lt;/b&gt; | [" in mistakes


def test_reporting_a_run_loads_neither_torch_nor_matplotlib():
    code = (
        "import sys, wenbench.reporting.tensorboard, wenbench.reporting.terminal;"
        "print({'torch', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
