"""One part of a corpus as records: a file, class folders, or texts whose labels lie elsewhere."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.progress import track
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed, shown
from wenbench.data.cells import names
from wenbench.data.cells.profile import Profile, profile_columns
from wenbench.data.decoding import BINARY, format_suffix, open_bytes, read_documents
from wenbench.data.formats.reading import Reading
from wenbench.data.formats.records import ColumnTest, read_records, records_or_lines
from wenbench.data.sources.layout import Part, class_files, not_one_corpus

_TAG = r"\s*</?[A-Za-z][^<>]*>\s*"
_TAG_SHARE = 0.1


def read_part(part: Part, parts: list[Part], reading: Reading) -> pd.DataFrame:
    if part.path.is_dir():
        return _class_folders(part.path, reading)
    if isinstance(part.labels, Path):
        return _line_for_line(part.path, part.labels, reading)
    if part.labels is None:
        return _file(part.path, reading)
    texts = _file(part.path, reading, _could_be_labelled)
    if texts.shape[1] > 1 and not _are_unlabelled(texts):
        raise not_one_corpus(part.path.parent, [p.path for p in parts if p.side == part.side])
    reading.facts[:] = [*reading.facts[:1], N_("all of the class {label}", label=part.labels)]
    if not len(texts):
        return texts
    if texts.shape[1] > 1:
        return texts.assign(label=part.labels)
    lines = texts.iloc[:, 0]
    lines = lines[lines.str.strip() != ""]
    if (tags := lines.str.fullmatch(_TAG).astype(bool)).mean() > _TAG_SHARE:
        raise UserError(
            f"{reading.name} has lines of markup, such as {shown(lines[tags].iloc[0])}\n"
            "Take the tags out, and put each text on one line."
        )
    return pd.DataFrame({"label": part.labels, "text": lines}, dtype=object)


def _are_unlabelled(records: pd.DataFrame) -> bool:
    """Whether a header names a text, and no column could hold the labels."""
    meanings = set(map(names.meaning, records.columns))
    repeats = any(column.cells and column.repeats for column in profile_columns(records))
    return "body" in meanings and "label" not in meanings and not repeats


def _could_be_labelled(columns: list[Profile], punctuated: bool) -> bool:
    return _has_header_or_tabs(columns, punctuated) or any(c.cells and c.repeats for c in columns)


def _has_header_or_tabs(columns: list[Profile], punctuated: bool) -> bool:
    return not punctuated or any(names.is_usual(c.name) or names.is_id(c.name) for c in columns)


def _line_for_line(path: Path, labels_path: Path, reading: Reading) -> pd.DataFrame:
    # A blank line keeps its place, or every row after it would get its neighbour's label.
    aligned = replace(reading, keep_blank_rows=True)
    labels = _trimmed(_file(labels_path, aligned.of(labels_path.name), _has_header_or_tabs))
    texts = _file(path, aligned, _has_header_or_tabs)
    texts = texts.iloc[: max(len(labels), len(_trimmed(texts)))]
    if len(texts) != len(labels) and not any(c.duplicated().any() for _, c in labels.items()):
        reading.facts.clear()
        reading.notes[:] = [
            N_("Not read, as it only lists the labels: {file}", file=labels_path.name)
        ]
        return _file(path, reading)
    shared = [c for c in labels if c in texts and isinstance(c, str) and labels.shape[1] > 1]
    if len(texts) != len(labels) or (texts[shared].to_numpy() != labels[shared].to_numpy()).any():
        raise UserError(
            f"{reading.name} ({counted(len(texts), 'row')}) and {labels_path.name} "
            f"({counted(len(labels), 'row')}) don't match line for line.\n"
            "Give each text one label, in the same order, or join the two in one table."
        )
    reading.facts.append(N_("labels from {file}", file=labels_path.name))
    if texts.shape[1] == 1:
        texts = texts.set_axis(["text"], axis=1)
    own = labels.drop(columns=shared).set_axis(texts.index)
    if own.shape[1] == 1:
        own = own.set_axis(["label"], axis=1)
    together = pd.concat([texts, own], axis=1)
    return together.set_axis(pd.Index(names.unique(together.columns), dtype=object), axis=1)


def _trimmed(frame: pd.DataFrame) -> pd.DataFrame:
    end = len(frame)
    while end and not "".join(frame.iloc[end - 1]).strip():
        end -= 1
    return frame.iloc[:end]


def _class_folders(folder: Path, reading: Reading) -> pd.DataFrame:
    """Records of label and text, indexed by each document's path."""
    found = list(class_files(folder))
    unread = {name for _, name in found if name.lower().endswith(BINARY)}
    found = [(label, name) for label, name in found if name not in unread]
    paths = track((folder / name for _, name in found), "Reading", len(found))
    texts, encodings = read_documents(paths, reading.encoding)
    reading.facts.extend([N_("a folder for each class"), " and ".join(encodings)])
    if unread:
        if not found:
            raise UserError(
                f"{folder} holds no text files, only {listed(sorted(unread), 2)}. "
                "Save them as text."
            )
        reading.notes.append(
            N_(
                "Not read, as not text: {files_count}: {files}",
                files_count=counted(len(unread), "file"),
                files=listed(sorted(unread)),
            )
        )
    if nested := sorted({name.rpartition("/")[0] for _, name in found if name.count("/") > 1}):
        reading.notes.append(
            N_(
                "Inner folders count as the class folder above them: {folders}",
                folders=listed(nested),
            )
        )
    index = pd.Index([name for _, name in found], dtype=object)
    return pd.DataFrame({"label": [c for c, _ in found], "text": texts}, index, dtype=object)


def _file(path: Path, reading: Reading, are_columns: ColumnTest | None = None) -> pd.DataFrame:
    with open_bytes(path) as stream:
        if are_columns:
            return joined(list(records_or_lines(stream, format_suffix(path), reading, are_columns)))
        return joined(list(read_records(stream, format_suffix(path), reading)))


def joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One frame, blank where a part lacks a column."""
    columns = pd.Index(list(dict.fromkeys(c for frame in frames for c in frame)), dtype=object)
    whole = [frame.reindex(columns=columns, fill_value="").astype(object) for frame in frames]
    return pd.concat(whole) if whole else pd.DataFrame()
