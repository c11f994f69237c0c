"""What makes two jobs the same job, and what a job is called."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from wenbench.config.checks import flatten
from wenbench.config.compose import Config
from wenbench.config.overrides import FILE_KEYS
from wenbench.core.files import checksum, safe_name


def settings_key(config: Config) -> str:
    return _digest([config.model_name, config.essentials])


def named_files(config: Config) -> list[str]:
    """The files and folders that the config names besides the corpus, such as stop words."""
    named = {
        value
        for key, value in flatten(config.essentials).items()
        if key.rpartition(".")[2] in FILE_KEYS | {"pretrained", "unlabelled"}
        and isinstance(value, str)
        and value
    }
    return sorted(named)


def job_key(config: Config, data_fingerprint: str) -> str:
    """Changes with the config, the corpus, and every other file that the config names."""
    contents = [_file_digest(*file) for name in named_files(config) for file in file_stamps(name)]
    return _digest([settings_key(config), data_fingerprint, contents])


def file_stamps(path: str) -> list[tuple[str, int, int]]:
    """The path, size and time of change of a file, or of each file under a folder."""
    path = os.path.expanduser(path)  # noqa: PTH111 (pathlib is slow over 700,000 files)
    files = [path] if Path(path).is_file() else []
    files += [f"{folder}{os.sep}{name}" for folder, _, names in os.walk(path) for name in names]
    stamps = []
    for file in sorted(files):
        with contextlib.suppress(OSError):  # whoever reads the file will say what is wrong
            status = os.stat(file)  # noqa: PTH116
            stamps.append((file, status.st_size, status.st_mtime_ns))
    return stamps


@functools.cache
def _file_digest(path: str, size: int, changed: int) -> str:
    return checksum(Path(path))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def job_name(config: Config, swept: Collection[str] = ()) -> str:
    """The model, the data and the swept settings, such as `cnn_fudan_seed=1`."""
    values = config.flat | config.choices
    details = [
        f"{key.removeprefix('model.').removeprefix('features.')}={values[key]}"
        for key in swept
        if key in values and key not in ("model", "data", "data.path")
    ]
    return safe_name("_".join([config.model_name, config.data.title, *details]))


def sweep_name(configs: list[Config]) -> str:
    """The preset, if any, and the data. The folders inside it name the models."""
    parts = [str(configs[0].choices.get("experiment") or "sweep")]
    parts += [config.data.title for config in configs]
    return safe_name("_".join(dict.fromkeys(parts)), 32)
