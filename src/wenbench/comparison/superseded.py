"""Runs that are out of date: the same settings were run later, on other files or other code."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from os.path import normpath
from pathlib import Path

from wenbench.comparison.ignored import in_use
from wenbench.comparison.runs import Problem, Run
from wenbench.core.files import atomic
from wenbench.core.translation import N_
from wenbench.results import EVENTS_FOLDER, RESULT_FILE, Result

_RESUMED_FOLDER = ".resumed"


def mark_resumed(folder: Path) -> None:
    """Note, beside a finished run, that a sweep has found its files and code to be current.

    After an edit is undone, only this says that the older run is the one that counts.
    """
    with suppress(OSError), atomic(folder.parent / _RESUMED_FOLDER / folder.name) as scratch:
        scratch.write_text(datetime.now(UTC).isoformat(), encoding="ascii")


def current_runs(runs: Sequence[Run]) -> tuple[list[Run], list[Problem]]:
    """The runs that count, oldest first, and those that are superseded.

    Seeds and draws go together, so that old ones are never averaged with new ones.
    """
    runs = [replace(run, finished=_last_current(run)) for run in runs]
    runs.sort(key=lambda run: (bool(_inputs_key(run)), run.finished, run.name))
    histories: list[list[Run]] = []
    for run in runs:
        if history := next((each for each in histories if _same_settings(each[-1], run)), None):
            history.append(run)
        else:
            histories.append([run])
    stale = {run: history[-1] for history in histories for run in _outdated(history)}
    problems = [
        Problem(
            run.name,
            run.result["model"],
            N_("superseded"),
            N_("Its files or code differ from those of the later run {run}.", run=latest.name),
        )
        for run, latest in stale.items()
    ]
    return [run for run in runs if run not in stale], problems


def _outdated(history: Sequence[Run]) -> list[Run]:
    if key := _inputs_key(history[-1]):
        return [run for run in history if _inputs_key(run) != key]
    # Version 0.1 recorded no such key, so a change shows only between two runs.
    since = 0
    for number, run in enumerate(history):
        if any(_shows_change(earlier, run) for earlier in history[since:number]):
            since = number
    return list(history[:since])


def _shows_change(first: Run, second: Run) -> bool:
    keys = [run.result["provenance"].get("job_key") for run in (first, second)]
    same_draw = first.setting("data.draw") == second.setting("data.draw")
    return (
        _inputs_key(first) != _inputs_key(second)
        or (same_draw and first.corpus != second.corpus)
        or (first.repeat == second.repeat and keys[0] != keys[1])
    )


def _same_settings(first: Run, second: Run) -> bool:
    """Two corpora may have one name, so the path counts too."""
    paths = {normpath(str(run.setting("data.path"))) for run in (first, second)}
    moved = first.corpus == second.corpus and _inputs_key(first) and _inputs_key(second)
    if len(paths) > 1 and not moved:
        return False
    ours, theirs = (in_use(run.settings, first.ignored | second.ignored) for run in (first, second))
    keys = ours.keys() | theirs.keys()
    if _version(first) != _version(second):
        # Keys and defaults change between versions, so only what the user chose is compared.
        choices = [run.result["provenance"].get("choices", {}) for run in (first, second)]
        if choices[0].get("experiment") != choices[1].get("experiment"):
            return False
        keys &= {"model", "data", "split.folds", *choices[0], *first.typed_keys, *second.typed_keys}
    return all(ours.get(key) == theirs.get(key) for key in keys)


def _inputs_key(run: Run) -> object:
    return run.result["provenance"].get("inputs_key")


def _version(run: Run) -> str | None:
    return run.result["provenance"].get("versions", {}).get("wenbench")


def _last_current(run: Run) -> float:
    """When the run finished, or when a sweep that resumed last found it finished."""
    assert run.folder
    finished = _finished(run.result, run.folder)
    with suppress(OSError, ValueError):
        mark = (run.folder.parent / _RESUMED_FOLDER / run.folder.name).read_text(encoding="ascii")
        return max(finished, datetime.fromisoformat(mark).timestamp())
    return finished


def _finished(result: Result, folder: Path) -> float:
    with suppress(ValueError):
        return datetime.fromisoformat(str(result["provenance"].get("finished"))).timestamp()
    # Version 0.1 recorded no time, but TensorBoard names its file by one that outlasts copying.
    for events in folder.glob(f"{EVENTS_FOLDER}/*/events.out.tfevents.[0-9]*"):
        return float(events.name.split(".")[3])
    return (folder / RESULT_FILE).stat().st_mtime
