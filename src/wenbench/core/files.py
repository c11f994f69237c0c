"""Where the cache lives, and writing that never leaves half a file."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder(kind: str) -> Path:
    root = os.environ.get("WENBENCH_CACHE") or platformdirs.user_cache_dir("wenbench")
    return Path(root).expanduser() / kind


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        yield scratch
        try:
            scratch.replace(path)
        except PermissionError as error:
            raise PermissionError(
                f"Can't replace {path}. Close it in any other program."
            ) from error
    finally:
        scratch.unlink(missing_ok=True)


def safe_name(name: str, longest: int = 64) -> str:
    """Fit for a file on any system. Windows allows only 260 characters in a whole path."""
    return re.sub(r"[^\w=.+-]+", "-", name)[:longest].strip(".-")
