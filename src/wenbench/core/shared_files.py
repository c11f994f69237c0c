"""A large file that many model folders hold, and the disk only once."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.core.files import cache_folder, checksum


@dataclass(frozen=True)
class SharedFile:
    """Two are equal if their contents are."""

    path: Path = field(compare=False)
    sha256: str

    def put(self, target: Path, home: Path) -> None:
        """Make `target` a hard link to it, or else a copy. The target is going to move to `home`.

        No link crosses drives, so the cache lists the copies for later models to link to.
        """
        listing = cache_folder("encoders") / f"{self.path.stem}.copies"
        sources = [self.path]
        with suppress(OSError, UnicodeError):
            sources += map(Path, reversed(listing.read_text("utf-8").splitlines()))
        if not any(
            self._made(target, source, link) for link in (True, False) for source in sources
        ):
            raise UserError(f"The encoder's file {self.path} is gone or has changed. Train again.")
        with suppress(OSError, UnicodeError):
            if not target.samefile(self.path):
                with listing.open("a", encoding="utf-8") as lines:
                    print(home.absolute(), file=lines)

    def _made(self, target: Path, source: Path, link: bool) -> bool:
        if link:
            with suppress(OSError):
                target.hardlink_to(source)
        elif source.is_file():
            shutil.copyfile(source, target)
        if target.exists() and checksum(target) == self.sha256:
            return True
        target.unlink(missing_ok=True)
        return False
