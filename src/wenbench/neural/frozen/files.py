"""A pretrained encoder as one file in the cache, which every model that uses it links to."""

import functools
import hashlib
import json
import uuid
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from wenbench.core.errors import UserError, import_extra
from wenbench.core.files import atomic, cache_folder, checksum, expanded, files_under
from wenbench.core.shared_files import SharedFile
from wenbench.core.storage import write_single_file
from wenbench.neural.frozen.encoder import freeze
from wenbench.neural.pretrained import Pretrained

# Raise it when `freeze` would make something else of the same model.
_LAYOUT = 1


def encoder_file(name: str, layers: int | str) -> SharedFile:
    """Made once for each version of a model. After that it takes no download and no loading."""
    with suppress(OSError, ValueError):
        file = _cached(_pointer(name, layers).read_text("ascii"))
        if _checksum(file.path, file.path.stat().st_mtime_ns) == file.sha256:
            return file
    frozen = freeze(Pretrained(name, "features.pretrained"), layers)
    scratch = cache_folder("encoders") / f".{uuid.uuid4().hex[:8]}.part"
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        write_single_file(scratch, frozen)
        file = _cached(checksum(scratch))
        # An equal file stays, since models are linked to it.
        if not (file.path.exists() and checksum(file.path) == file.sha256):
            scratch.replace(file.path)
        with atomic(_pointer(name, layers)) as pointer:
            pointer.write_text(file.sha256, "ascii")
    except OSError as error:
        raise UserError(
            f"Can't keep the encoder in {scratch.parent}: {error.strerror}.\n"
            "Set the variable WENBENCH_CACHE to a folder with room for it."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
    return file


def _cached(sha256: str) -> SharedFile:
    return SharedFile(cache_folder("encoders") / f"encoder-{sha256[:12]}.npz", sha256)


def _pointer(name: str, layers: int | str) -> Path:
    """The file that holds the checksum of what was made from this model, as it now is on disk."""
    folder: Path | None = expanded(name)
    if not expanded(name).is_dir():
        config = import_extra("huggingface_hub", "bert").try_to_load_from_cache(name, "config.json")
        folder = Path(config).parent if isinstance(config, str) else None
    stamps = [
        (str(file.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for file in (files_under(folder) if folder else ())
        for status in [file.stat()]
    ]
    identity = json.dumps([_LAYOUT, metadata.version("transformers"), name, layers, stamps])
    return cache_folder("encoders") / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.txt"


@functools.cache
def _checksum(path: Path, changed: int) -> str:
    return checksum(path)
