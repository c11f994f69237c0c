"""What a folder holds: split files, class folders and a list of class names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.core.wording import listed
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.decoding import ARCHIVES, NOT_TEXT, open_bytes, read_document

SIDES = ("train", "valid", "test")
_SIDE_NAMES = {
    "train": re.compile(r"train(ing)?(set|data)?|训练(集|数据|语料)?"),
    "valid": re.compile(r"(dev|val|valid|validation|eval)(set|data)?|(验证|开发)(集|数据|语料)?"),
    "test": re.compile(r"test(ing|case)?(set|data)?|测试(集|数据|语料)?"),
}
_CLASS_LISTS = ("class.txt", "classes.txt", "classlist.txt")
_CLUTTER = re.compile(r"(?i)\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx|__pycache__")
_NOT_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|说明).*|.*(vocab|stop_?words?|停用词).*|labels?\.(txt|json)|.*\.(md|py|sh|log|ya?ml)"
)


@dataclass(frozen=True)
class Layout:
    root: Path
    # Files of records, or folders of class folders, each with its side in the given split.
    parts: list[tuple[str | None, Path]]
    class_list: Path | None = None
    notes: list[str] = field(default_factory=list)


def find_layout(path: Path) -> Layout:
    if not path.is_dir():
        class_list = _class_list(path.parent) if _side(path) else None
        return Layout(path.parent, [(None, path)], class_list)
    found = _entries(path)
    folders = [entry for entry in found if entry.is_dir()]
    files = [entry for entry in found if not entry.is_dir() and _may_be_data(entry)]
    class_list = _class_list(path)
    if sided := _sided_parts(files) or _sided_parts(folders):
        parts = sided
    elif inner := _inner_corpus(folders, files, class_list):
        layout = find_layout(inner)
        skipped = _skipped([entry for entry in folders + files if entry != inner])
        return Layout(path, layout.parts, layout.class_list or class_list, layout.notes + skipped)
    elif folders and (len(folders) > 1 or not files):
        return Layout(path, [(None, path)], class_list or _code_list(path.parent), _skipped(files))
    elif len(files) == 1 or (files and all(map(_is_dump, files))):
        parts = [(None, file) for file in files]
    elif files:
        raise UserError(
            f"{path} holds several files ({listed(file.name for file in files)}) and none is named "
            "train.\nSet data.path to one file, or to a folder that has a folder for each class."
        )
    else:
        raise UserError(
            f"{path} holds no data. Set data.path to a file, or a folder of class folders."
        )
    used = [part for _, part in parts]
    return Layout(path, parts, class_list, _skipped([e for e in folders + files if e not in used]))


def class_files(folder: Path) -> Iterator[tuple[str, str]]:
    """Each document's class, and its path from `folder`, in the same order on every system."""

    def refuse(error: OSError) -> None:
        raise UserError(f"Can't open {error.filename}: {error.strerror}. Check its permissions.")

    for class_folder in filter(Path.is_dir, _entries(folder)):
        for parent, inner, files in os.walk(class_folder, onerror=refuse):
            inner[:] = sorted(name for name in inner if not _CLUTTER.fullmatch(name))
            prefix = Path(parent).relative_to(folder).as_posix()
            for name in sorted(files):
                if not _CLUTTER.fullmatch(name):
                    yield class_folder.name, f"{prefix}/{name}"


def read_class_list(path: Path, labels: set[str]) -> dict[str, str]:
    """Names for the codes among `labels`. A line is a name, or a code and a name."""
    lines = [line.strip() for line in read_document(path, None)[0].splitlines() if line.strip()]
    pairs = [re.split(r"\s*[\t,:]\s*|\s+", line, maxsplit=1) for line in lines]
    if all(len(pair) == 2 for pair in pairs):
        for code, name in ((0, 1), (1, 0)):
            names = {clean_label(pair[code]): clean_label(pair[name]) for pair in pairs}
            if labels & names.keys() and all(re.search(r"\d", key) for key in names):
                return names
    if sum(map(str.isdecimal, labels)) * 2 <= len(labels) or labels <= set(lines):
        return {}
    first = int(labels == {str(number + 1) for number in range(len(lines))})
    return {str(number): clean_label(line) for number, line in enumerate(lines, first)}


def _entries(folder: Path) -> list[Path]:
    try:
        found = [entry for entry in folder.iterdir() if not _CLUTTER.fullmatch(entry.name)]
    except OSError as error:
        raise UserError(f"Can't open {folder}: {error.strerror}. Check its permissions.") from error
    return sorted(found, key=lambda entry: entry.name)


def _may_be_data(file: Path) -> bool:
    other = file.name.lower() in _CLASS_LISTS or file.suffix.lower() in NOT_TEXT + ARCHIVES
    return not other and not _NOT_DATA.fullmatch(file.name)


def _class_list(folder: Path) -> Path | None:
    return next((entry for entry in _entries(folder) if entry.name.lower() in _CLASS_LISTS), None)


def _code_list(folder: Path) -> Path | None:
    """Sogou keeps its list beside the folder of classes."""
    return file if (file := folder / "ClassList.txt").is_file() else None


def _side(entry: Path) -> str | None:
    words = re.findall(r"[a-z]+|(?:训练|验证|开发|测试)集", entry.name.lower())
    words.append(entry.name.lower().split(".")[0])
    sides = [side for side, name in _SIDE_NAMES.items() if any(map(name.fullmatch, words))]
    return sides[0] if len(sides) == 1 else None


def _sided_parts(entries: list[Path]) -> list[tuple[str | None, Path]]:
    """The parts of a given split, train first. There is none without a train part."""
    # Fudan calls its test half "answer".
    sides = {e: "test" if e.name == "answer" else _side(e) for e in entries}
    by_side = {side: [entry for entry in entries if sides[entry] == side] for side in SIDES}
    # A class may be called train, but then it holds documents and not class folders.
    if not by_side["train"] or (
        by_side["train"][0].is_dir() and not _has_folders(by_side["train"][0])
    ):
        return []
    for side, rivals in by_side.items():
        shards = {re.sub(r"\d+", "", rival.name) for rival in rivals}
        if len(shards) > 1:
            raise UserError(
                f"{rivals[0].parent} has more than one {side} set: "
                f"{listed(r.name for r in rivals)}. "
                "Move all but one out of the folder, or set data.path to one file."
            )
    return [(side, entry) for side in SIDES for entry in by_side[side]]


def _has_folders(folder: Path) -> bool:
    with os.scandir(folder) as found:
        return any(entry.is_dir() and not _CLUTTER.fullmatch(entry.name) for entry in found)


def _inner_corpus(folders: list[Path], files: list[Path], class_list: Path | None) -> Path | None:
    """The folder that really is the corpus, when an archive has left a wrapper around it."""
    if len(folders) == 1 and not files:
        inside = _entries(folders[0])
        if any(entry.is_dir() for entry in inside) or _sided_parts(inside):
            return folders[0]
    if class_list is not None:
        codes = set(read_document(class_list, None)[0].split())
        holders = [
            f
            for f in folders
            if f.name not in codes and any((f / c).is_dir() for c in codes if c.isalnum())
        ]
        if len(holders) == 1:
            return holders[0]
    return None


def _is_dump(file: Path) -> bool:
    with open_bytes(file) as stream:
        return b"<doc>" in stream.read(100)


def _skipped(entries: list[Path]) -> list[str]:
    return [f"Not read: {listed(entry.name for entry in entries)}"] if entries else []
