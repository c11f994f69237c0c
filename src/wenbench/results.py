"""What a run folder holds.

Light to import: pandas is loaded only by the functions that take or give a table.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path
from statistics import stdev
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

from wenbench.core.csv_files import unescaped, write_csv
from wenbench.core.errors import UserError
from wenbench.core.files import atomic

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
RESULT_FILE = "result.json"
PREDICTIONS_FILE, SUSPECTS_FILE = "predictions.csv", "suspects.csv"
RANKING_FILE, WEIGHTS_FILE = "ranking.csv", "weights.csv"
MODEL_FOLDER, EVENTS_FOLDER, CHECKPOINTS_FOLDER = "model", "events", "checkpoints"
_TABLES = (PREDICTIONS_FILE, SUSPECTS_FILE, RANKING_FILE, WEIGHTS_FILE)
OUTPUTS = (RESULT_FILE, *_TABLES, MODEL_FOLDER, EVENTS_FOLDER)
STAGES = ("features", "fit", "predict")
RANKING_METRICS = ("accuracy", "macro_f1")
TABLE_FORMATS = ("docx", "xlsx")
FIGURE_FORMATS = ("png", "svg", "pdf")


class Provenance(TypedDict, total=False):
    """What it takes to run a job again."""

    settings: dict[str, Any]  # the resolved config, with dotted keys
    choices: dict[str, str | None]  # the option taken from each config group
    overrides: list[str]
    command: str
    versions: dict[str, str]
    job_key: str
    inputs_key: (
        str  # changes with the corpus's files, the files that the config names, and the code
    )
    finished: str  # in ISO 8601, UTC


class DataSummary(TypedDict):
    name: str
    kind: NotRequired[str]  # text or table
    n_train: int
    n_valid: int
    n_test: int
    labels: list[str]
    class_sizes: NotRequired[dict[str, int]]  # in the whole corpus
    mean_length: NotRequired[float | None]  # of its texts, in characters
    fingerprint: str
    test_fingerprint: str  # equal only where the same rows were scored, in the same folds
    audit: dict[str, Any]
    notes: list[str]
    giveaways: NotRequired[list[str]]


class Result(TypedDict):
    """result.json. A failed or skipped run has only the first three keys and `reason`."""

    status: Literal["ok", "failed", "skipped"]
    model: str
    provenance: Provenance
    reason: NotRequired[str | None]
    seed: NotRequired[int]
    device: NotRequired[str]
    approximate: NotRequired[bool]
    flags: NotRequired[list[str]]
    chosen: NotRequired[dict[str, Any]]
    ignored: NotRequired[list[str]]  # keys, or groups of keys, that had no effect on any fit
    model_bytes: NotRequired[int]
    data: NotRequired[DataSummary]
    split: NotRequired[dict[str, Any]]
    metrics: NotRequired[dict[str, dict[str, Any]]]
    folds: NotRequired[list[dict[str, float]]]
    seconds: NotRequired[dict[str, float]]
    curves: NotRequired[dict[str, list[Any]]]
    top_terms: NotRequired[dict[str, list[Any]]]


def write_result(folder: Path, result: Result) -> None:
    """Write result.json. It marks the run as finished, so it is written last."""
    text = _laid_out({"format": FORMAT, **_plain(result)})
    with atomic(folder / RESULT_FILE) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def read_result(folder: Path) -> Result:
    path = folder / RESULT_FILE
    try:
        result = json.loads(path.read_text(encoding="utf-8"))
        version, _, _ = result.pop("format"), result["status"], result["model"]
    except FileNotFoundError:
        raise UserError(f"{folder} is not a finished run: it has no {RESULT_FILE}.") from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged. Run that job again.") from error
    if version != FORMAT:
        raise UserError(f"{path} has format {version}, and this reads {FORMAT}. Upgrade wenbench.")
    return result


def validation_score(result: Result, metric: str) -> float | None:
    return result.get("metrics", {}).get("valid", {}).get(metric)


def fold_spread(result: Result) -> dict[str, float]:
    """Each metric's standard deviation over the folds that have it."""
    folds = result.get("folds") or []
    names = {name for fold in folds for name in fold}
    values = {name: [fold[name] for fold in folds if fold.get(name) is not None] for name in names}
    return {name: stdev(each) for name, each in values.items() if len(each) > 1}


def write_predictions(folder: Path, predictions: pd.DataFrame) -> None:
    write_csv(folder / PREDICTIONS_FILE, predictions)


def read_predictions(folder: Path, columns: Sequence[str] = ()) -> pd.DataFrame:
    """Read predictions.csv, or only some of its columns, with the texts as they were written."""
    return _read_rows(folder / PREDICTIONS_FILE, columns)


def read_suspects(folder: Path) -> pd.DataFrame:
    return _read_rows(folder / SUSPECTS_FILE, ())


def _read_rows(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    texts = dict.fromkeys(["id", "place", "text", "label", "predicted"], pa.string())
    try:
        frame = csv.read_csv(
            path,
            csv.ReadOptions(block_size=1 << 26),
            csv.ParseOptions(newlines_in_values=True),
            csv.ConvertOptions(column_types=texts, include_columns=list(columns)),
        ).to_pandas()
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"{path} is missing or damaged. Run that job again.") from error
    for name in texts.keys() & set(frame):
        frame[name] = unescaped(frame[name])
    return pd.DataFrame(frame)


def _laid_out(value: Any, margin: str = "") -> str:
    """Indented JSON, with a flat list on one line: a confusion matrix can be very large."""
    inner = margin + "  "
    if isinstance(value, dict) and value:
        brackets, items = "{}", [f"{_laid_out(k)}: {_laid_out(v, inner)}" for k, v in value.items()]
    elif isinstance(value, list) and {dict, list} & set(map(type, value)):
        brackets, items = "[]", [_laid_out(item, inner) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False)
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{margin}{brackets[1]}"


def _plain(value: Any) -> Any:
    """JSON values only: NumPy's become Python's, and NaN, which JSON lacks, becomes null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return value if set(map(type, value)) == {int} else [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
