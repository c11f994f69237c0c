"""TensorBoard events for any model, written without torch or matplotlib."""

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

from wenbench.core.files import safe_name
from wenbench.evaluation.metrics import scalars
from wenbench.reporting.figures.bitmap import confusion_png
from wenbench.reporting.figures.heatmap import Heatmap, confusion_heatmap
from wenbench.reporting.tables.mistakes import confident_mistakes
from wenbench.reporting.tables.summary import class_table
from wenbench.reporting.wording.text import markdown, markdown_table
from wenbench.results import EVENTS_FOLDER, Result

_MISTAKES_SHOWN = 30


class Board:
    def __init__(self, folder: Path, run_name: str) -> None:
        # A resumed fit records its curves from the start again.
        for earlier in folder.glob(f"{EVENTS_FOLDER}/**/events.out.tfevents.*"):
            with suppress(PermissionError):  # on Windows, while TensorBoard has it open
                earlier.unlink()
        events = folder / EVENTS_FOLDER
        # TensorBoard names a run after its path, of which Windows allows only 260 characters.
        if safe_name(run_name).partition("-")[0] not in folder.name:
            events /= safe_name(run_name, 16)
        events.mkdir(parents=True, exist_ok=True)
        self._writer = RecordWriter((events / f"events.out.tfevents.{time.time():.0f}").open("ab"))
        self._write(Event(file_version="brain.Event:2"))

    def scalar(self, name: str, step: int, value: float) -> None:
        self._add(Summary(value=[Summary.Value(tag=name, simple_value=value)]), step)

    def finish(self, result: Result, predictions: pd.DataFrame) -> None:
        """Add the final metrics, the settings, the confusion matrix and the worst mistakes."""
        for part, metrics in result["metrics"].items():
            for name, value in scalars(metrics).items():
                # The capital sorts these before the curves, into the HParams tab's first columns.
                self.scalar(f"Final_{part}/{name}", 0, value)
        for stage, seconds in result["seconds"].items():
            self.scalar(f"seconds/{stage}", 0, seconds)
        self._add(_hyperparameters(result))

        test = result["metrics"]["test"]
        self._confusion(confusion_heatmap(test["confusion"]))
        self._table("test/classes", *class_table(test))
        self._table("test/mistakes", *confident_mistakes(result, predictions, _MISTAKES_SHOWN))

    def close(self) -> None:
        self._writer.close()

    def _confusion(self, grid: Heatmap) -> None:
        """As a picture, and as text, whose Chinese the browser draws with its own fonts."""
        labels = [f"{number} {label}" for number, label in enumerate(grid.rows, 1)]
        png, (width, height) = confusion_png(grid)
        image = Summary.Image(width=width, height=height, encoded_image_string=png)
        key = SummaryMetadata(summary_description=markdown("Classes: " + ", ".join(labels)))
        self._add(Summary(value=[Summary.Value(tag="test/confusion", image=image, metadata=key)]))
        counts = [[label, *row] for label, row in zip(labels, grid.cells, strict=True)]
        self._table("test/confusion_counts", ["true \\ predicted", *grid.columns], counts)

    def _table(self, tag: str, header: list[str], rows: list[list[str]]) -> None:
        self._add(text_pb(tag, markdown_table(header, rows)))

    def _add(self, summary: Any, step: int = 0) -> None:
        self._write(Event(step=step, summary=summary))

    def _write(self, event: Any) -> None:
        event.wall_time = time.time()
        self._writer.write(event.SerializeToString())
        self._writer.flush()


def _hyperparameters(result: Result) -> Any:
    """One row of the HParams tab.

    No list of columns is declared: TensorBoard would show only the first run's, where left to
    itself it shows the union over all models.
    """
    provenance = result["provenance"]
    # The tab opens on the first five names in the alphabet, so the details sort last.
    settings = {
        **provenance.get("choices", {}),
        "model": result["model"],
        "data": result["data"]["name"],
        "seed": result.get("seed"),
        **{f"setting/{key}": value for key, value in provenance.get("settings", {}).items()},
        **{f"tuned/{key}": value for key, value in result.get("chosen", {}).items()},
    }
    settings.pop("setting/seed", None)
    session = SessionStartInfo(start_time_secs=time.time())
    for key, value in settings.items():
        # A model's config repeats its features' and tokenizer's settings.
        if value is None or key.endswith("_target_") or re.search(r"\.(features|tokenizer)\.", key):
            continue
        if isinstance(value, int | float) and not isinstance(value, bool):
            session.hparams[key].number_value = value
        else:
            session.hparams[key].string_value = str(value)
    metadata = hparams_metadata.create_summary_metadata(
        HParamsPluginData(session_start_info=session)
    )
    value = Summary.Value(
        tag=hparams_metadata.SESSION_START_INFO_TAG,
        metadata=metadata,
        tensor=hparams_metadata.NULL_TENSOR,
    )
    return Summary(value=[value])
