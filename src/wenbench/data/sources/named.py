"""Recognising a corpus of conf/data behind a bare `data.path`, to read it as that corpus."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import yaml

from wenbench.core.files import CONF
from wenbench.core.translation import N_
from wenbench.data.cells.cleaning import compile_pattern, fold_widths
from wenbench.data.sources.download import is_whole
from wenbench.data.spec import DataSpec

_READING_KEYS = ("encoding", "names", "label")
_LARGEST_HASHED = 2**25
# A mark is looked for at the start of some of the texts, and must stand in this share of them.
_SAMPLE_ROWS, _START_CHARACTERS, _MARKED_SHARE = 500, 1000, 0.02


def recognised_by_files(spec: DataSpec, path: Path, notes: list[str]) -> DataSpec:
    """With the settings of the named corpus most of whose `files` are at `path`, if any."""
    for named in _named_corpora(spec):
        files = named.files or {}
        found = [(path / name if path.is_dir() else path, blob) for name, blob in files.items()]
        if 2 * sum(_is_small(file) and is_whole(file, blob) for file, blob in found) > len(files):
            return _read_as(named, spec, notes)
    return spec


def recognised_by_mark(spec: DataSpec, records: pd.DataFrame, notes: list[str]) -> DataSpec:
    """With the `strip` of the named corpus whose `mark` the records bear, if any."""
    sample = records.iloc[:: max(1, len(records) // _SAMPLE_ROWS)].to_numpy().tolist()
    starts = [fold_widths(" ".join(cell[:_START_CHARACTERS] for cell in row)) for row in sample]
    for named in _named_corpora(spec):
        if named.mark is not None and spec.strip != []:
            marked = sum(map(bool, map(compile_pattern(named.mark).search, starts)))
            if marked > _MARKED_SHARE * len(starts):
                return _read_as(named, spec, notes)
    return spec


def _is_small(file: Path) -> bool:
    return file.is_file() and file.stat().st_size < _LARGEST_HASHED


def _read_as(named: DataSpec, spec: DataSpec, notes: list[str]) -> DataSpec:
    """The user's own settings hold, and their patterns are cut as well as the corpus's."""
    note = N_("Recognised, and read as data={name}. {note_phrase}")
    notes.append(note.format(name=named.name, note_phrase=named.note or "").strip())
    unset = {key: getattr(named, key) for key in _READING_KEYS if getattr(spec, key) is None}
    patterns = list(dict.fromkeys(named.patterns + spec.patterns))
    return replace(spec, strip=patterns or spec.strip, **unset)


def _named_corpora(spec: DataSpec) -> list[DataSpec]:
    """None where the user has named the corpus, or has given no path."""
    return _read_conf() if spec.path is not None and spec.local is None else []


@cache
def _read_conf() -> list[DataSpec]:
    files = sorted((CONF / "data").glob("*.yaml"))
    settings = (yaml.safe_load(file.read_text("utf-8")) for file in files)
    return [
        DataSpec(**{key: value for key, value in keys.items() if key != "defaults"})
        for keys in settings
        if keys.get("files") or keys.get("mark")
    ]
