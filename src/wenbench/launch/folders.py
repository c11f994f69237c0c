"""Run folders: one job each, one process at a time, and a finished run is never written to."""

import glob
import itertools
import logging
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from wenbench.core.errors import UserError
from wenbench.core.files import atomic
from wenbench.results import CHECKPOINTS_FOLDER, OUTPUTS, RESULT_FILE, read_result

log = logging.getLogger(__name__)

CONFIG_FOLDER = ".hydra"
LOG_FILE = "train.log"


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
    with _hold(folder, wait=False):
        if not _prepare(folder, key):
            raise UserError(
                f"{folder} holds a finished run whose config or data differ from this one's.\n"
                "Choose another hydra.run.dir, or delete that folder."
            )
        yield


@contextmanager
def claim_in_sweep(wanted: Path, key: str) -> Iterator[Path]:
    """Hold `wanted`, or, where a different run has finished there, `wanted-2` and so on."""
    for folder in _numbered(wanted):
        with _hold(folder, wait=True):
            if _prepare(folder, key):
                yield folder
                return


def remove_failed_tries(wanted: Path, key: str) -> None:
    """Once a job has finished, an earlier failure of it has no place in the report."""
    patterns = (f"{glob.escape(wanted.name)}-[0-9]*", f"*_{key[:6]}")
    for folder in [folder for pattern in patterns for folder in wanted.parent.glob(pattern)]:
        if status(folder) == "failed" and _has_key(folder, key):
            shutil.rmtree(folder)


def status(folder: Path) -> str | None:
    try:
        return read_result(folder)["status"]
    except UserError as error:
        if error.__cause__ is None and (folder / RESULT_FILE).exists():
            raise  # a newer version's run, as against a missing or damaged file
        return None


def _hold(folder: Path, wait: bool) -> AbstractContextManager[object]:
    """Lock a folder. The system lets go when the process dies, however that happens."""
    _refuse_if_foreign(folder)
    if status(folder) == "ok":
        return nullcontext()  # nobody writes there any more
    (folder / CONFIG_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / CONFIG_FOLDER / "lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            raise UserError(f"Another run is using {folder}. Choose another folder.") from None
        log.info("Waiting for the process that is using %s", folder)
        return lock.acquire()


def _prepare(folder: Path, key: str) -> bool:
    """Make the folder this job's, unless a different run has finished in it."""
    same_job = _has_key(folder, key)
    if status(folder) == "ok":
        return same_job
    leftovers = [folder / name for name in OUTPUTS]
    if not same_job:
        # Checkpoints stay: each is named by its own data and settings, so no other job reads it.
        leftovers.append(folder / LOG_FILE)
    for path in leftovers:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    with atomic(_key_file(folder)) as scratch:
        scratch.write_text(key, encoding="ascii")
    return True


def _refuse_if_foreign(folder: Path) -> None:
    """A user's own `model` or `checkpoints` must not be taken for an unfinished run's."""
    found = [name for name in (*OUTPUTS, CHECKPOINTS_FOLDER, LOG_FILE) if (folder / name).exists()]
    if found and not _key_file(folder).exists():
        raise UserError(
            f"{folder} already holds {found[0]}, which a run would replace. Choose another folder."
        )


def _has_key(folder: Path, key: str) -> bool:
    return _key_file(folder).exists() and _key_file(folder).read_text(encoding="ascii") == key


def _key_file(folder: Path) -> Path:
    return folder / CONFIG_FOLDER / "job_key"


def _numbered(folder: Path) -> Iterator[Path]:
    yield folder
    yield from (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
