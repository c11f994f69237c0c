"""Finding run folders and reading them. A run that can't be used is listed, never fatal."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.results import (
    PREDICTIONS_FILE,
    RESULT_FILE,
    STAGES,
    Result,
    read_predictions,
    read_result,
)

if TYPE_CHECKING:
    import pandas as pd

_SIGNS_OF_A_RUN = {RESULT_FILE, PREDICTIONS_FILE, ".hydra"}
REPEATS = ("seed", "split.seed", "data.draw")
# Where a corpus lies, which study ran it and how it is reported change no result.
_INCIDENTAL = (
    *(f"data.{key}" for key in ("path", "name", "sample", "local", "url", "files")),
    *("data.source", "data.note", "data.mark"),
    *("experiment", "rank_by", "margin", "tables", "lang"),
)
_COMPARED = ("label", "predicted", "group", "fold")
# What a finished run's result.json must hold.
_SHAPE = {
    "model": str,
    "provenance": dict,
    "data": {"name": str, "n_train": int, "n_valid": int, "n_test": int}
    | {"fingerprint": str, "test_fingerprint": str, "audit": dict, "notes": list},
    "metrics": {
        "valid": dict,
        "test": {"accuracy": float, "macro_f1": float, "per_class": dict}
        | {"confusion": {"labels": list, "matrix": list}},
    },
    "seconds": dict.fromkeys(STAGES, int | float),
}


@dataclass(frozen=True, eq=False)
class Run:
    result: Result
    predictions: pd.DataFrame  # from a folder, only the columns that comparing needs
    folder: Path | None = None
    name: str = ""
    # Answers that were made elsewhere, whose cost is unknown.
    outside: bool = False
    finished: float = 0.0  # in seconds since 1970

    @property
    def corpus(self) -> str:
        return self.result["data"]["fingerprint"]

    @property
    def repeat(self) -> tuple[int, ...]:
        return tuple(self.setting(key) or 0 for key in REPEATS)

    @cached_property
    def test_set(self) -> str:
        """Equal for runs that were scored on the same rows, in the same folds."""
        digest = hashlib.sha256(self.result["data"]["test_fingerprint"].encode())
        for column in ("label", "fold"):
            digest.update(self.predictions[column].factorize()[0].tobytes())
        return digest.hexdigest()

    @property
    def typed_keys(self) -> set[str]:
        overrides = self.result["provenance"].get("overrides", [])
        return {override.partition("=")[0].lstrip("+~") for override in overrides}

    @property
    def ignored(self) -> set[str]:
        return set(self.result.get("ignored", []))

    def setting(self, key: str) -> Any:
        return self.result["provenance"].get("settings", {}).get(key)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that the runs of one entry share."""
        provenance = self.result["provenance"]
        settings: dict[str, Any] = {}
        for key, value in provenance.get("settings", {}).items():
            group, *path = key.split(".", 2)
            if group == "data" and len(path) == 2:  # one setting with a value for each label
                settings.setdefault(f"data.{path[0]}", {})[path[1]] = value
            else:
                settings[key] = value
        settings |= provenance.get("choices", {})
        settings |= {"model": self.result["model"], "data": self.result["data"]["name"]}
        if str(settings.get("model.network")).rpartition(".")[2] == settings["model"]:
            del settings["model.network"]  # the run is named after it
        return {
            key: value
            for key, value in settings.items()
            if key not in REPEATS + _INCIDENTAL and not key.endswith((".seed", ".random_state"))
        }


@dataclass(frozen=True)
class Problem:
    """A job that is left out: failed, skipped, unfinished, damaged, repeated or superseded."""

    name: str
    model: str
    status: str
    reason: str


def load_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Problem]]:
    loaded = [_load(folder, name) for folder, name in _find_runs(paths).items()]
    return (
        [each for each in loaded if isinstance(each, Run)],
        [each for each in loaded if isinstance(each, Problem)],
    )


def last_asked(runs: Sequence[Run], key: str, default: Any) -> Any:
    """A setting of the report, such as `rank_by`, as the last of `runs` was given it."""
    asked = runs[-1].setting(key) if runs else None
    return default if asked is None else asked


def _find_runs(paths: Sequence[Path]) -> dict[Path, str]:
    """Each run folder once, with a name that doesn't depend on where the folders lie."""
    found: dict[Path, tuple[Path, str]] = {}
    for path in paths:
        if not path.is_dir():
            raise UserError(f"{path} is not a folder. Name a run's or a sweep's folder.")
        folders = list(_walk(path))
        if not folders:
            raise UserError(f"{path} holds no runs. Name a run's or a sweep's folder.")
        for folder in folders:
            parts = folder.relative_to(path).parts
            if len(paths) > 1 or not parts:
                parts = (path.resolve().name, *parts)
            found.setdefault(folder.resolve(), (folder, "/".join(parts)))
    return dict(found.values())


def _walk(path: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(path):
        if _SIGNS_OF_A_RUN & {*folders, *files}:
            yield Path(parent)
        folders[:] = sorted(name for name in folders if not name.startswith("."))


def _finished_result(folder: Path, name: str = "") -> Result | Problem:
    if not (folder / RESULT_FILE).exists():
        return Problem(name, "", N_("unfinished"), N_("It was stopped, or is still running."))
    try:
        result = read_result(folder)
    except UserError as error:
        return Problem(name, "", N_("damaged"), str(error).replace(f"{folder}{os.sep}", ""))
    if result["status"] != "ok":
        status = N_("skipped") if result["status"] == "skipped" else N_("failed")
        return Problem(name, str(result["model"]), status, str(result.get("reason")))
    if not _fits(result, _SHAPE):
        return Problem(name, "", N_("damaged"), N_("result.json lacks some of its keys."))
    return result


def _load(folder: Path, name: str) -> Run | Problem:
    result = _finished_result(folder, name)
    if isinstance(result, Problem):
        return result
    try:
        predictions = read_predictions(folder, _COMPARED)
    except UserError:
        reason = N_("predictions.csv is missing or can't be read.")
        return Problem(name, result["model"], N_("damaged"), reason)
    accuracy = (predictions["label"] == predictions["predicted"]).mean()
    whole = len(predictions) == result["data"]["n_test"] and predictions.notna().all(axis=None)
    if not whole or abs(accuracy - result["metrics"]["test"]["accuracy"]) > 1e-9:
        reason = N_("predictions.csv doesn't match result.json.")
        return Problem(name, result["model"], N_("damaged"), reason)
    return Run(result, predictions, folder, name)


def _fits(value: Any, shape: Any) -> bool:
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    return isinstance(value, dict) and all(_fits(value.get(key), shape[key]) for key in shape)
