"""TensorBoard events for any model, written without torch or matplotlib.

TensorBoard has no setting for what it opens on, so the names see to that:

- Time Series opens the first two groups of tags in the alphabet: `Curves`, then `Final_test`.
- A chart has one line for each run with its tag, so `train` and `valid` are runs of their own.
- HParams opens on five settings: those that differ, and then by the alphabet. So few are given.
- It adds the first five scalars in or under the run `final`, so the curves lie beside that run.
"""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary, SummaryMetadata
from tensorboard.plugins.hparams import metadata as hparams_metadata
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData, SessionStartInfo
from tensorboard.plugins.text.summary_v2 import text_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from wenbench.comparison.naming import spell
from wenbench.comparison.runs import REPEATS, Run
from wenbench.core.files import safe_name
from wenbench.evaluation.metrics import scalars
from wenbench.reporting.figures.bitmap import confusion_png
from wenbench.reporting.figures.heatmap import Heatmap, confusion_heatmap
from wenbench.reporting.tables.mistakes import confident_mistakes
from wenbench.reporting.tables.summary import class_table
from wenbench.reporting.wording.text import markdown, markdown_table
from wenbench.results import EVENTS_FOLDER, RANKING_METRICS, Result

_MISTAKES_SHOWN = 30
_TRAIN, _VALID, _FINAL = "train", "valid", "final"


class Board:
    """The events of one job."""

    def __init__(self, folder: Path, run_name: str) -> None:
        # A resumed fit records its curves from the start again.
        for earlier in folder.glob(f"{EVENTS_FOLDER}/**/*tfevents.*"):
            with suppress(PermissionError):  # on Windows, while TensorBoard has it open
                earlier.unlink()
        self._events = folder / EVENTS_FOLDER
        # TensorBoard names a run after its path, of which Windows allows only 260 characters.
        if safe_name(run_name).partition("-")[0] not in folder.name:
            self._events /= safe_name(run_name, 16)
        self._writers: dict[str, Any] = {}

    def scalar(self, name: str, step: int, value: float) -> None:
        """Add a point to a fit's curve, such as `loss/train`, or else to a search's scores."""
        measure, _, part = name.rpartition("/")
        if part in (_TRAIN, _VALID):
            self._scalar(f"Curves/{measure}", value, step, part)
        else:
            self._scalar(f"search/{name.replace('search/', '')}", value, step, _VALID)

    def finish(self, result: Result, predictions: pd.DataFrame) -> None:
        """Add the final metrics, the settings, the confusion matrix and the worst mistakes."""
        for part, metrics in result["metrics"].items():
            for name, value in scalars(metrics).items():
                group = f"Final_{part}" if name in RANKING_METRICS else part
                self._scalar(f"{group}/{name}", value)
        for stage, seconds in {"all": sum(result["seconds"].values()), **result["seconds"]}.items():
            self._scalar(f"seconds/{stage}", seconds)
        run = Run(result, predictions)
        self._add(_hyperparameters(run))
        self._table("training/settings", ["setting", "value"], _settings(run))

        test = result["metrics"]["test"]
        self._confusion(confusion_heatmap(test["confusion"]))
        self._table("test/classes", *class_table(test))
        self._table("test/mistakes", *confident_mistakes(result, predictions, _MISTAKES_SHOWN))

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()

    def _confusion(self, grid: Heatmap) -> None:
        """As a picture, and as text, whose Chinese the browser draws with its own fonts."""
        png, (width, height) = confusion_png(grid)
        image = Summary.Image(width=width, height=height, encoded_image_string=png)
        key = SummaryMetadata(summary_description=markdown("Classes: " + ", ".join(grid.rows)))
        self._add(Summary(value=[Summary.Value(tag="test/confusion", image=image, metadata=key)]))
        counts = [[label, *row] for label, row in zip(grid.rows, grid.cells, strict=True)]
        self._table("test/confusion_counts", ["true \\ predicted", *grid.columns], counts)

    def _scalar(self, tag: str, value: float, step: int = 0, run: str = _FINAL) -> None:
        self._add(Summary(value=[Summary.Value(tag=tag, simple_value=value)]), step, run)

    def _table(self, tag: str, header: list[str], rows: list[list[str]]) -> None:
        self._add(text_pb(tag, markdown_table(header, rows)))

    def _add(self, summary: Any, step: int = 0, run: str = _FINAL) -> None:
        if run not in self._writers:
            (self._events / run).mkdir(parents=True, exist_ok=True)
            # TensorBoard reads any file with "tfevents" in its name, and paths must be short.
            file = self._events / run / f"tfevents.{time.time():.0f}"
            self._writers[run] = RecordWriter(file.open("ab"))
            self._write(run, Event(file_version="brain.Event:2"))
        self._write(run, Event(step=step, summary=summary))

    def _write(self, run: str, event: Any) -> None:
        event.wall_time = time.time()
        self._writers[run].write(event.SerializeToString())
        self._writers[run].flush()


def _hyperparameters(run: Run) -> Any:
    """One row of the HParams tab: the score, model, corpus, seed, and what was swept or typed.

    No list of columns is declared: TensorBoard would show only the first run's, where left to
    itself it shows the union over all runs.
    """
    values = run.settings | {key: run.setting(key) for key in REPEATS}
    columns = {key: values[key] for key in ("data", "model", "seed")}
    # The prefix sorts them after those three.
    typed = (run.typed_keys & values.keys()) - {*columns, "data.name"}
    columns |= {f"setting/{key}": values[key] for key in typed if values[key] is not None}
    # Scalars come after the settings, where a laptop's screen has ended.
    metric = run.setting("rank_by") or "accuracy"
    columns[f"{metric} (test)"] = run.result["metrics"]["test"][metric]
    session = SessionStartInfo(start_time_secs=time.time())
    for column, value in columns.items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            session.hparams[column].number_value = value
        else:
            session.hparams[column].string_value = spell(value)
    metadata = hparams_metadata.create_summary_metadata(
        HParamsPluginData(session_start_info=session)
    )
    value = Summary.Value(
        tag=hparams_metadata.SESSION_START_INFO_TAG,
        metadata=metadata,
        tensor=hparams_metadata.NULL_TENSOR,
    )
    return Summary(value=[value])


def _settings(run: Run) -> list[list[str]]:
    chosen = {f"{key} (chosen)": value for key, value in run.result.get("chosen", {}).items()}
    return [
        [key, spell(value)]
        for key, value in (chosen | run.settings).items()
        # A model's config repeats its features' and tokenizer's settings.
        if value is not None and not re.search(r"\.(features|tokenizer)\.|_target_$", key)
    ]
