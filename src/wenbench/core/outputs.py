"""Writing where a user says, over nothing but wenbench's own unchanged output."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.core.files import Locked, cache_folder, checksum, files_under, replace, staging
from wenbench.core.wording import listed

log = logging.getLogger(__name__)

# The checksum and name of each file that wenbench wrote, a line each.
RECORD = ".wenbench-checksums"
# A file or a folder that is read, or the descriptor of an open file.
Input = Path | int


@dataclass(frozen=True)
class Destination:
    """A folder that a command writes files into."""

    folder: Path
    force: bool = False
    inputs: Collection[Input] = ()
    # A folder of wenbench's own holds its record, and so can move to another machine. For a
    # user's folder the record is in the cache.
    holds_record: bool = False
    # Files that are wenbench's although no record has them.
    unrecorded: Collection[Path] = ()

    def check(self, names: Iterable[str | Path]) -> None:
        """Refuse unless all these files may be written. Call it before the work."""
        paths = [self.folder / name for name in names]
        _refuse_inputs(paths, self.inputs)
        refuse_users_files(paths, self.is_ours, self.force)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield an empty folder. Once the block has succeeded, its files move to the destination.

        If one of them may not, none does. One that is open elsewhere doesn't hold up the others:
        `Locked` is raised when they are in place.
        """
        with staging(self.folder) as stage:
            yield stage
            names = [file.relative_to(stage) for file in files_under(stage)]
            self.check(names)
            self._record([*self.unrecorded, *(stage / name for name in names)])
            locked = [name for name in names if not self._move(stage / name, self.folder / name)]
        if locked:
            raise Locked(listed((self.folder / name for name in locked), width=300))

    def is_ours(self, path: Path) -> bool:
        """Whether this file is still as wenbench wrote it."""
        try:
            entry = _entry(path)
        except PermissionError:
            return True  # for now: Windows may let nobody read a file that a program has open
        records = [file for file in (self.folder / RECORD, _shared_record()) if file.is_file()]
        return path in self.unrecorded or any(entry in file.read_bytes() for file in records)

    def _move(self, new: Path, path: Path) -> bool:
        try:
            if path.exists() and not self.force:
                path.open("rb").close()  # `check` has let pass what it could not read
            replace(new, path)
        except PermissionError:
            return False
        return True

    def _record(self, files: Iterable[Path]) -> None:
        entries = []
        for file in files:
            with suppress(PermissionError):
                entries.append(_entry(file))
        inside = self.folder / RECORD
        record = inside if self.holds_record or inside.exists() else _shared_record()
        try:
            record.parent.mkdir(parents=True, exist_ok=True)
            with record.open("ab") as lines:
                lines.write(b"".join(entries))
        except OSError as error:
            log.warning("Replacing this output later will take --force: %s", error)


def refuse_users_files(paths: Iterable[Path], is_ours: Callable[[Path], bool], force: bool) -> None:
    """Stop if one of `paths` exists and is not as wenbench wrote it, unless `force`."""
    taken = [path for path in paths if os.path.lexists(path)]
    if folder := next(filter(Path.is_dir, taken), None):
        raise UserError(f"{folder} is a folder, where a file has to go. Choose another place.")
    if not force and (theirs := [path for path in taken if not (path.exists() and is_ours(path))]):
        them = "them" if len(theirs) > 1 else "it"
        raise UserError(
            f"This would replace {listed(theirs, width=300)}, which wenbench did not write, or "
            f"which changed since.\nMove {them}, write elsewhere, or add --force (in Python, "
            f"force=True) to replace {them}."
        )


def _refuse_inputs(paths: Iterable[Path], inputs: Iterable[Input]) -> None:
    if not (existing := {_identity(path): path for path in paths if path.exists()}):
        return
    for source in inputs:
        for file in [source] if isinstance(source, int) else files_under(source):
            with suppress(OSError):
                if path := existing.get(_identity(file)):
                    raise UserError(f"This would replace the input {path}. Write elsewhere.")


def _identity(file: Input) -> object:
    """The same for a file under each of its names. Some network drives don't number files."""
    status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    if status.st_ino or isinstance(file, int):
        return status.st_dev, status.st_ino
    return file.resolve()


def _entry(file: Path) -> bytes:
    """With the name, since a copy under another name is one that the user means to keep."""
    return f"{checksum(file)}  {os.path.normcase(file.name)}\n".encode(errors="backslashreplace")


def _shared_record() -> Path:
    return cache_folder("outputs") / RECORD
