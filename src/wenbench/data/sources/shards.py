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
    candidates = [file for folder in folders for file in _lone_files(folder)]
    # Folders with names of their own are classes, whatever lists their files.
    if len({re.sub(r"\d+", "", folder.name) for folder in folders}) == 1:
        candidates += files[:20] + list(islice(root.absolute().parent.glob("*/index"), 20))
    for file in candidates:
        if _labels_documents(file, [file.parent, root, folders[0]]):
            raise UserError(
                f"{file} is an index that gives other files their labels, so the folders of "
                f"{root} are not classes.\n{_FIX}"
            )


def _lone_files(folder: Path) -> list[Path]:
    files = [folder / name for name in next(os.walk(folder), ("", [], []))[2]]
    return files if len(files) <= _FEW_FILES else []


def _labels_documents(index: Path, bases: list[Path]) -> bool:
    """Whether its lines each name a file, and beside it a label that is not that file's folder."""
    try:
        with index.open("rb") as stream:
            lines = stream.read(2_000).decode("utf-8", "replace").splitlines()[1:4]
    except OSError:
        return False

    def is_entry(line: str) -> bool:
        words = re.split(r'[\s,;"]+', line.strip().replace("\\", "/"))
        paths = (base / word for word in words[:10] if re.search("[./]", word) for base in bases)
        document = next(filter(os.path.isfile, paths), None)
        return document is not None and len(words) > 1 and document.parent.name not in words

    return bool(lines) and all(map(is_entry, lines))
