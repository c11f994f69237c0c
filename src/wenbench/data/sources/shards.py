"""Folders that only divide documents up, and so must not be taken for classes."""

import os
import re
from itertools import islice
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.core.wording import listed

_SHARD = re.compile(r"(?i)(part|shard|batch|chunk|fold|split)[ _-]?\d+")
_FIX = "Put each document in a folder named after its class, or make one table of text and label."
# An index stands alone or nearly so, where a class has many documents.
_FEW_FILES = 3


def refuse_shards(root: Path, folders: list[Path], files: list[Path]) -> None:
    if not folders:
        return
    if all(_SHARD.fullmatch(folder.name) for folder in folders):
        names = listed(folder.name for folder in folders)
        raise UserError(f"The folders of {root} are shards, not classes: {names}.\n{_FIX}")
    numbered = len({re.sub(r"\d+", "", folder.name) for folder in folders}) == 1
    lone = [file for folder in folders for file in _lone_files(folder)]
    beside = list(islice(root.absolute().parent.glob("*/index"), 20)) if numbered else []
    for file in lone + files[:20] + beside:
        entries = _index_entries(file, [file.parent, root, folders[0]])
        # Folders with names of their own are classes, unless one holds several labels.
        mixed = len({folder for folder, _ in entries}) < len(set(entries)) <= len(entries) / 2
        if entries and (numbered or mixed or file in lone):
            raise UserError(
                f"{file} is an index that gives other files their labels, so the folders of "
                f"{root} are not classes.\n{_FIX}"
            )


def _lone_files(folder: Path) -> list[Path]:
    files = [folder / name for name in next(os.walk(folder), ("", [], []))[2]]
    return files if len(files) <= _FEW_FILES else []


def _index_entries(index: Path, bases: list[Path]) -> list[tuple[Path, str]]:
    """Folders and labels, if each line names a file and a label that is not its folder."""
    try:
        with index.open("rb") as stream:
            lines = stream.read(4_000).decode("utf-8", "replace").splitlines()[1:-1]
    except OSError:
        return []
    entries = []
    for line in lines:
        words = re.split(r'[\s,;"]+', line.strip().replace("\\", "/"))[:10]
        paths = ((word, base / word) for word in words if re.search("[./]", word) for base in bases)
        name, path = next((pair for pair in paths if os.path.isfile(pair[1])), ("", index))  # noqa: PTH113 (Path fails on a long text)
        if not name or len(words) == 1 or path.parent.name in words:
            return []
        entries.append((path.parent, " ".join(word for word in words if word != name)))
    return entries
