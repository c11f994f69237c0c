"""Fetching a named corpus once."""

import hashlib
import http.client
import logging
import urllib.request
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from wenbench.core.errors import UserError
from wenbench.core.files import atomic, cache_folder
from wenbench.core.progress import track
from wenbench.core.wording import listed

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 15
_MAX_BYTES = 2**30


def download(title: str, base_url: str, files: Mapping[str, str]) -> Path:
    """The cache folder that holds `files`, after fetching those that it lacks."""
    folder = cache_folder("corpora") / title
    folder.mkdir(parents=True, exist_ok=True)
    # Jobs of one sweep wait for the first, and then find the files there.
    with FileLock(folder / ".lock"):
        for name, checksum in files.items():
            if is_whole(folder / name, checksum):
                continue
            url = f"{base_url.rstrip('/')}/{name}"
            try:
                _fetch(url, folder / name, checksum)
            except (OSError, ValueError, http.client.HTTPException) as error:
                missing = [n for n, c in files.items() if not is_whole(folder / n, c)]
                raise UserError(
                    f"Can't download {url} ({getattr(error, 'reason', error)}).\n"
                    f"Put {listed(missing, 10)} in {folder}, or set data.path to your copy, "
                    "or data.url to a mirror of that folder."
                ) from error
    return folder


def _fetch(url: str, target: Path, checksum: str) -> None:
    log.info("Downloading %s", url)
    with atomic(target) as scratch:
        with (
            urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as reply,
            scratch.open("wb") as file,
        ):
            for block in track(iter(lambda: reply.read(2**16), b""), target.name):
                file.write(block)
                if file.tell() > _MAX_BYTES:
                    raise ValueError("it is far larger than the expected file")
        if not is_whole(scratch, checksum):
            raise ValueError("what arrived is cut short or is another file: its checksum differs")


def is_whole(path: Path, blob_id: str) -> bool:
    """Checks git's id for the file, which a repository's listing gives without a download."""
    if not path.is_file():
        return False
    data = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() == blob_id
