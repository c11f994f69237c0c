"""Run folders: one job each, one process at a time, and a finished run is never written to."""

import glob
import itertools
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from wenbench.core.errors import UserError
from wenbench.core.files import atomic
from wenbench.results import (
    CHECKPOINTS_FOLDER,
    EVENTS_FOLDER,
    MODEL_FOLDER,
    OUTPUTS,
    PREDICTIONS_FILE,
    RESULT_FILE,
    read_result,
)

log = logging.getLogger(__name__)

CONFIG_FOLDER = ".hydra"
LOG_FILE = "train.log"
# The longest path that Windows allows, and what a run's files take of it.
_WINDOWS_PATH, _AFTER_A_JOBS_NAME = 259, 70


def new_folder(name: str) -> Path:
    """A folder under outputs/ that no other run has, even one started in the same second."""
    Path("outputs").mkdir(exist_ok=True)
    for folder in _numbered(Path("outputs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{name}")):
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


@contextmanager
def claim(folder: Path, key: str) -> Iterator[None]:
    """Hold the very folder that the user named, or refuse."""
    with _hold(folder, key, wait=False) as is_ours:
        if not is_ours:
            raise UserError(
                f"{folder} holds a finished run of another config, other data or other code.\n"
                "Choose another hydra.run.dir, or delete that folder."
            )
        yield


@contextmanager
def claim_in_sweep(wanted: Path, key: str) -> Iterator[Path]:
    """Hold `wanted`, or, where a different run has finished there, `wanted-2` and so on."""
    for folder in _numbered(wanted):
        with _hold(folder, key, wait=True) as is_ours:
            if is_ours:
                yield folder
                return


def job_folder(sweep: Path, name: str, settings_key: str) -> Path:
    """The job may have run before under another name, when other keys were swept."""
    suffix = f"_{settings_key[:6]}"
    if os.name == "nt":
        name = name[: max(1, _WINDOWS_PATH - len(str(sweep.absolute())) - _AFTER_A_JOBS_NAME)]
    return min(sweep.glob(f"*{suffix}"), default=sweep / f"{name}{suffix}")


def remove_failed_tries(wanted: Path, unread_key: str, settings_key: str) -> None:
    """Once a job has finished, an earlier failure of it has no place in the report."""
    patterns = (f"{glob.escape(wanted.name)}-[0-9]*", f"*_{unread_key[:6]}")
    for folder in [folder for pattern in patterns for folder in wanted.parent.glob(pattern)]:
        if status(folder) == "failed" and key_of(folder).startswith((unread_key, settings_key)):
            shutil.rmtree(folder, ignore_errors=True)


def status(folder: Path) -> str | None:
    try:
        return read_result(folder)["status"]
    except UserError as error:
        if error.__cause__ is None and (folder / RESULT_FILE).exists():
            raise  # a newer version's run, as against a missing or damaged file
        return None


@contextmanager
def _hold(folder: Path, key: str, wait: bool) -> Iterator[bool]:
    """Make the folder this job's, and yield True, unless a different run has finished in it."""
    _refuse_if_foreign(folder)
    if _is_settled(folder, key):
        yield key_of(folder) == key
        return
    with _lock(folder, wait):
        if not _is_settled(folder, key):  # or the process that had the lock has finished it
            _clear(folder, key)
        yield key_of(folder) == key


def _is_settled(folder: Path, key: str) -> bool:
    """Nobody writes to a finished run, but for its own job if its model or answers are lost."""
    if status(folder) != "ok":
        return False
    if key_of(folder) != key:
        return True
    from wenbench.core import storage

    try:
        storage.verify(folder / MODEL_FOLDER)
    except UserError:
        return False
    return (folder / PREDICTIONS_FILE).exists()


def _lock(folder: Path, wait: bool) -> AbstractContextManager[object]:
    """The system lets go when the process dies, however that happens."""
    (folder / CONFIG_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / CONFIG_FOLDER / "lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            raise UserError(f"Another run is using {folder}. Choose another folder.") from None
        log.info("Waiting for the process that is using %s", folder)
        return lock.acquire()


def _clear(folder: Path, key: str) -> None:
    if status(folder) == "ok":
        log.info("The run in %s is damaged, so it is trained again.", folder)
        _set_edited_files_aside(folder)
    leftovers = [folder / name for name in OUTPUTS]
    if key_of(folder) != key:
        # Checkpoints stay: each is named by its own inputs and settings, so no other job reads it.
        leftovers.append(folder / LOG_FILE)
    for path in leftovers:
        if path.is_dir():
            # Windows won't remove the events that TensorBoard has open.
            shutil.rmtree(path, ignore_errors=path.name == EVENTS_FOLDER)
        else:
            path.unlink(missing_ok=True)
    with atomic(_key_file(folder)) as scratch:
        scratch.write_text(key, encoding="ascii")


def _set_edited_files_aside(folder: Path) -> None:
    """A table that has changed since the run finished holds a user's work."""
    finished = (folder / RESULT_FILE).stat().st_mtime
    for file in folder.glob("*.csv"):
        if file.name in OUTPUTS and (changed := file.stat().st_mtime) > finished:
            kept = file.rename(file.with_stem(f"{file.stem}_edited_{changed:.0f}"))
            log.info("Your changes to %s are in %s", file.name, kept)


def _refuse_if_foreign(folder: Path) -> None:
    """A user's own `model` or `checkpoints` must not be taken for an unfinished run's."""
    found = [name for name in (*OUTPUTS, CHECKPOINTS_FOLDER, LOG_FILE) if (folder / name).exists()]
    if found and not _key_file(folder).exists():
        raise UserError(
            f"{folder} already holds {found[0]}, which a run would replace. Choose another folder."
        )


def key_of(folder: Path) -> str:
    return _key_file(folder).read_text(encoding="ascii") if _key_file(folder).exists() else ""


def _key_file(folder: Path) -> Path:
    return folder / CONFIG_FOLDER / "job_key"


def _numbered(folder: Path) -> Iterator[Path]:
    yield folder
    yield from (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
