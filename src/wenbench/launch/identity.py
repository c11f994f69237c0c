"""What makes two jobs the same job, and what a job is called."""

import contextlib
import hashlib
import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from wenbench.config.checks import flatten
from wenbench.config.compose import Config
from wenbench.config.overrides import FILE_KEYS
from wenbench.core.files import checksum, expanded, files_under, safe_name
from wenbench.core.own_code import source_checksums
from wenbench.core.version import VERSION
from wenbench.data.sources.locate import locate


def settings_key(config: Config) -> str:
    return digest([config.model_name, config.essentials])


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


def job_key(config: Config, inputs: str) -> str:
    """Its `settings_key`, a dash, and its `inputs_key`."""
    return f"{settings_key(config)}-{inputs}"


def settings_part(key: str) -> str:
    return key.partition("-")[0]


def inputs_part(key: str) -> str:
    return key.partition("-")[2]


def inputs_key(config: Config) -> str:
    """Changes with the corpus's files, every other file that the config names, and the code."""
    named = [_contents(path, files_under(path)) for path in map(expanded, named_files(config))]
    code = [source_checksums(path) for path in sorted(set(config.own_classes))]
    return digest([corpus_key(config), list(filter(None, named)), code, VERSION])


def corpus_key(config: Config) -> str:
    """Of the files that are read. Others in the corpus's folder, such as outputs, don't count."""
    from wenbench.data.sources.layout import class_files, find_layout

    layout = find_layout(locate(config.data))
    files = [layout.class_list] if layout.class_list else []
    for part in layout.parts:
        if part.path.is_dir():
            files += [part.path / name for _, name in class_files(part.path)]
        else:
            files += [file for file in (part.path, part.labels) if isinstance(file, Path)]
    return _contents(layout.root, files)


_digests_by_stamps: dict[str, str] = {}


def _contents(root: Path, files: Iterable[Path]) -> str:
    """A digest of names and bytes. Files are read again only once a size or a time has changed."""
    stamps = {}
    for file in files:
        with contextlib.suppress(OSError):  # whoever reads the file will say what is wrong
            status = file.stat()
            stamps[str(file)] = status.st_size, status.st_mtime_ns, status.st_ino
    if not stamps:
        return ""
    if (seen := digest(stamps)) not in _digests_by_stamps:
        sums = {Path(os.path.relpath(f, root)).as_posix(): checksum(Path(f)) for f in stamps}
        _digests_by_stamps[seen] = digest(sums)
    return _digests_by_stamps[seen]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def job_name(config: Config, swept: Collection[str] = ()) -> str:
    """The model, the data and the swept settings, such as `cnn_fudan_seed=1`."""
    values = config.flat | config.choices
    details = [
        f"{key.removeprefix('model.').removeprefix('features.')}={values[key]}"
        for key in swept
        if key in values and key not in ("model", "data", "data.path")
    ]
    return safe_name("_".join([config.model_name, config.data.title[:16], *details]), 48)


def sweep_name(configs: list[Config]) -> str:
    """The preset, if any, and the data. The folders inside it name the models."""
    parts = [str(configs[0].choices.get("experiment") or "sweep")]
    parts += [config.data.title for config in configs]
    return safe_name("_".join(dict.fromkeys(parts)), 24)
