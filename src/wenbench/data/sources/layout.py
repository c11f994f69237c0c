"""What a folder holds: split files, class folders and a list of class names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import listed
from wenbench.data.decoding import ARCHIVES, NOT_TEXT, open_bytes, read_document
from wenbench.data.sources.shards import refuse_shards

SIDES = ("train", "valid", "test")
_SIDE_NAMES = {
    "train": re.compile(r"train(ing)?(set|data)?|训练(集|数据|语料)?"),
    "valid": re.compile(r"(dev|val|valid|validation|eval)(set|data)?|(验证|开发)(集|数据|语料)?"),
    "test": re.compile(r"test(ing|case)?(set|data)?|测试(集|数据|语料)?"),
}
_CLASS_LISTS = ("class.txt", "classes.txt", "classlist.txt")
_CLUTTER = re.compile(r"(?i)\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx|__pycache__")
_NOT_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|说明).*|.*(vocab|stop_?words?|停用词|unlabell?ed|无标签|未标注).*"
    r"|labels?\.(txt|json)|.*\.(md|py|sh|log|ya?ml)"
)
# train_labels.txt and y_train.csv, but not test_with_label.csv.
_LABELS_APART = re.compile(
    r"(?i)(?!.*(?<![a-z])(with|without|no|and)[_-])((.*[^a-z])?(labels?|y|targets?)([^a-z].*)?|.*标签.*)"
)
_WORD_GAP = re.compile(r"([._ -])")
_CLASS_NUMBER = re.compile(
    r"(?i)(?:(?:class|label|category|类别|标签)[ _-]?)?(\d+)(?:\.|$|[星分类])"
)
# More numbered files than this are documents.
_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class Part:
    """A file of records, or a folder of class folders."""

    path: Path
    # Its side in the given split.
    side: str | None = None
    # For texts alone: the class of them all, or a file that has their labels line for line.
    labels: str | Path | None = None


@dataclass(frozen=True)
class Layout:
    root: Path
    parts: list[Part]
    class_list: Path | None = None
    notes: list[str] = field(default_factory=list)


def find_layout(path: Path) -> Layout:
    if not path.is_dir():
        class_list = _class_list(path.parent) if side_named(path.name) else None
        return Layout(path.parent, [Part(path)], class_list)
    found = _entries(path)
    folders = [entry for entry in found if entry.is_dir()]
    files = [entry for entry in found if not entry.is_dir() and _may_be_data(entry)]
    class_list = _class_list(path)
    if sided := _sided_files(files) or _sided_folders(folders):
        parts = sided
    elif inner := _inner_corpus(folders, files, class_list):
        layout = find_layout(inner)
        skipped = _skipped([entry for entry in folders + files if entry != inner])
        return Layout(path, layout.parts, layout.class_list or class_list, layout.notes + skipped)
    else:
        lists = [entry for entry in found if entry.name.lower() in ("label.txt", "labels.txt")]
        refuse_shards(path, folders, files + lists)
        if folders and (len(folders) > 1 or not files):
            class_list = class_list or _code_list(path.parent)
            return Layout(path, [Part(path)], class_list, _skipped(files))
        parts = _paired(files + lists) or _loose_files(path, files)
    used = {each for part in parts for each in (part.path, part.path.parent, part.labels)}
    return Layout(path, parts, class_list, _skipped([e for e in folders + files if e not in used]))


def not_one_corpus(folder: Path, files: list[Path]) -> UserError:
    return UserError(
        f"{folder} holds several files that don't make one corpus: "
        f"{listed(file.name for file in files)}.\nSet data.path to one file, or to a folder with "
        "a folder for each class, or with a file named after each class and a text on each line."
    )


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


def side_named(name: str) -> str | None:
    words = re.findall(r"[a-z]+|(?:训练|验证|开发|测试)集", name.lower())
    words.append(name.lower().split(".")[0])
    sides = [side for side, usual in _SIDE_NAMES.items() if any(map(usual.fullmatch, words))]
    return sides[0] if len(sides) == 1 else None


def check_one_set(side: str, rivals: list[Path]) -> None:
    """Numbered shards make one set."""
    if not _differ_only_in_numbers(rivals):
        raise UserError(
            f"{rivals[0].parent} has more than one {side} set: {listed(r.name for r in rivals)}. "
            "Move all but one out of the folder, or set data.path to one file."
        )


def _differ_only_in_numbers(entries: list[Path]) -> bool:
    return len({re.sub(r"\d+", "", entry.name) for entry in entries}) <= 1


def _by_side(entries: list[Path]) -> dict[str, list[Path]]:
    # Fudan calls its test half "answer".
    sides = {e: "test" if e.name == "answer" else side_named(e.name) for e in entries}
    return {side: [entry for entry in entries if sides[entry] == side] for side in SIDES}


def _sided_files(files: list[Path]) -> list[Part]:
    """The parts of a given split, train first. There is none without a train part."""
    by_side, parts = _by_side(files), list[Part]()
    # train_pos.txt and train_neg.txt are classes; train_0.txt and train_1.txt are shards.
    by_class = not _differ_only_in_numbers(by_side["train"]) and _class_files(by_side["train"])
    for side, found in by_side.items():
        own = _paired(found) or (by_class and _class_files(found)) or map(Part, found)
        parts += [replace(part, side=side) for part in own]
    # Rivals on the other sides may prove to have no labels, so they are judged once read.
    check_one_set("train", [p.path for p in parts if p.side == "train" and p.labels is None])
    return parts if by_side["train"] else []


def _sided_folders(folders: list[Path]) -> list[Part]:
    by_side = _by_side(folders)
    if not by_side["train"]:
        return []
    sided = [Part(folder, side) for side in SIDES for folder in by_side[side]]
    has_classes = _has_folders(by_side["train"][0])
    # A class may be called train, but then the others are called bus and taxi.
    if not has_classes and len(sided) < len(folders) and not by_side["test"]:
        return []
    check_one_set("train", by_side["train"])
    if has_classes:
        return sided
    return [replace(part, side=s.side) for s in sided for part in find_layout(s.path).parts]


def _paired(files: list[Path]) -> list[Part]:
    """Texts in one file and their labels in the other, if the names say so."""
    labels = [file for file in files if _LABELS_APART.fullmatch(file.name)]
    if len(files) != 2 or len(labels) != 1:
        return []
    return [Part(file, labels=labels[0]) for file in files if file != labels[0]]


def _loose_files(folder: Path, files: list[Path]) -> list[Part]:
    if not files:
        raise UserError(
            f"{folder} holds no data. Set data.path to a file, or a folder of class folders."
        )
    if len(files) == 1 or all(map(_is_dump, files)):
        return list(map(Part, files))
    if parts := _class_files(files):
        return parts
    raise not_one_corpus(folder, files)


def _class_files(files: list[Path]) -> list[Part]:
    """A file for each class is called what its name has of its own: rt-polarity.neg is neg."""
    words = [_WORD_GAP.split(file.name) for file in files]
    before, after = _shared_start(words), _shared_start([each[::-1] for each in words])
    classes = ["".join(each[before : len(each) - after]) for each in words]
    if not all(classes) or (_differ_only_in_numbers(files) and not _are_class_numbers(files)):
        return []
    return [Part(file, labels=label) for file, label in zip(files, classes, strict=True)]


def _are_class_numbers(files: list[Path]) -> bool:
    """1.txt and 2.txt are classes, and so are label_0.txt and label_1.txt, but not part_0.txt."""
    numbers = [int(found[1]) for file in files if (found := _CLASS_NUMBER.match(file.name))]
    return len(numbers) == len(files) and max(numbers, default=0) <= _MOST_NUMBERED_CLASSES


def _shared_start(names: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))


def _has_folders(folder: Path) -> bool:
    with os.scandir(folder) as found:
        return any(entry.is_dir() and not _CLUTTER.fullmatch(entry.name) for entry in found)


def _inner_corpus(folders: list[Path], files: list[Path], class_list: Path | None) -> Path | None:
    """The folder that really is the corpus, when an archive has left a wrapper around it."""
    if len(folders) == 1 and not files:
        inside = _entries(folders[0])
        if any(entry.is_dir() for entry in inside) or _sided_files(inside):
            return folders[0]
    if class_list is not None:
        codes = set(read_document(class_list).split())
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
    return (
        [N_("Not read: {files}", files=listed(entry.name for entry in entries))] if entries else []
    )
