"""Where the cache lives, and writing that never leaves half a file."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


class Locked(PermissionError):
    """Windows won't replace a file that another program has open."""

    def __str__(self) -> str:
        return f"Can't replace {self.args[0]}. Close it in any other program."


def cache_folder(kind: str) -> Path:
    root = os.environ.get("WENBENCH_CACHE") or platformdirs.user_cache_dir("wenbench")
    return Path(root).expanduser() / kind


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_under(path: Path) -> Iterator[Path]:
    """A file itself, or every file in a folder, through links too."""
    if path.is_file():
        yield path
    seen = set()
    for folder, inner, names in os.walk(path, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            inner.clear()
        else:
            seen.add(real)
            inner.sort()
            yield from (Path(folder, name) for name in sorted(names))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    scratch = _scratch(path.parent)
    try:
        yield scratch
        replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder inside `folder`, from where a file moves in one step."""
    stage = _scratch(folder)
    stage.mkdir()
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def replace(new: Path, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with _naming_locked(path):
        new.replace(path)


def replace_together(stage: Path, folder: Path, obsolete: Collection[str] = ()) -> None:
    """Move every file of `stage` into `folder` and remove the `obsolete`, or else change none."""
    new = sorted(file.name for file in stage.iterdir())
    old = {name: _scratch(folder) for name in {*new, *obsolete} if os.path.lexists(folder / name)}
    try:
        for name, aside in old.items():
            with _naming_locked(folder / name):
                (folder / name).rename(aside)
        for name in new:
            replace(stage / name, folder / name)
    except BaseException:
        for name in new:
            if not (stage / name).exists():
                (folder / name).unlink()
        for name, aside in old.items():
            if os.path.lexists(aside):
                aside.rename(folder / name)
        raise
    for aside in old.values():
        aside.unlink()


@contextmanager
def _naming_locked(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise Locked(path) from error


def _scratch(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f".{uuid.uuid4().hex[:8]}.part"


def safe_name(name: str, longest: int = 64) -> str:
    """Fit for a file on any system. Windows allows only 260 characters in a whole path."""
    return re.sub(r"[^\w=.+-]+", "-", name)[:longest].strip(".-")


def expanded(path: str | Path) -> Path:
    """With ~ filled in. `Path.expanduser` raises on a name such as ~draft.csv."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
