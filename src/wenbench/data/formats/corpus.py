"""All of a corpus's files as one frame of raw records."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.progress import track
from wenbench.core.wording import counted, listed
from wenbench.data.cells.names import Column, plain
from wenbench.data.decoding import BINARY, format_suffix, open_bytes, read_document
from wenbench.data.formats.reading import Reading
from wenbench.data.formats.records import read_records
from wenbench.data.sources.layout import SIDES, Layout, class_files


class Places(Sequence[str]):
    """Where each row came from, spelled out only when asked for."""

    def __init__(
        self, parts: Sequence[tuple[str, Sequence[Any]]], rows: np.ndarray | None = None
    ) -> None:
        """`parts` are runs of rows: a prefix such as "train.txt:", and each row's ending."""
        self.parts = parts
        self.starts = [0, *accumulate(len(endings) for _, endings in parts)]
        self.rows = np.arange(self.starts[-1]) if rows is None else rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        row = int(self.rows[index])
        part = bisect_right(self.starts, row) - 1
        prefix, endings = self.parts[part]
        return f"{prefix}{endings[row - self.starts[part]]}"

    def take(self, rows: np.ndarray) -> "Places":
        return Places(self.parts, self.rows[rows])


@dataclass(frozen=True)
class Corpus:
    records: pd.DataFrame
    places: Places
    # Each row's position in SIDES, if the corpus comes split.
    sides: np.ndarray | None = None
    class_list: Path | None = None
    notes: list[str] = field(default_factory=list)


def read_corpus(layout: Layout, settings: Reading) -> Corpus:
    frames: list[pd.DataFrame] = []
    places, sides, notes = [], [], list(layout.notes)
    for side, path in layout.parts:
        name = path.relative_to(layout.root).as_posix()
        expected: list[Column] = list(frames[0].columns) if frames else []
        reading = settings.of(layout.root.resolve().name if name == "." else name, expected)
        frame = read_class_folders(path, reading) if path.is_dir() else _read_file(path, reading)
        if not len(frame):
            if side in ("valid", "test") or (side is None and len(layout.parts) > 1):
                notes.append(f"{reading.name} is empty.")
                continue
            raise UserError(f"{path} is empty: it holds no rows of data. Check data.path.")
        if side == "test" and isinstance(frame.columns[0], int) and frame.shape[1] < len(expected):
            notes.append(f"Left out {reading.name}: its rows are without a label column.")
            continue
        facts = ", ".join(reading.facts)
        notes += [f"Read {reading.name}: {counted(len(frame), 'row')} ({facts}).", *reading.notes]
        frames.append(_aligned(frame, expected, reading.name))
        prefix = f"{name}:" if not path.is_dir() else "" if name == "." else f"{name}/"
        places.append((prefix, frame.index.tolist()))
        sides.append(np.full(len(frame), SIDES.index(side or "train")))
    if not frames:
        raise UserError(f"{layout.root} is empty: it holds no rows of data. Check data.path.")
    records = _joined(frames).reset_index(drop=True)
    row_sides = np.concatenate(sides)
    given = row_sides if row_sides.any() else None
    return Corpus(records, Places(places), given, layout.class_list, notes)


def read_class_folders(folder: Path, reading: Reading) -> pd.DataFrame:
    """Records of label and text, indexed by each document's path."""
    found = list(class_files(folder))
    unread = {name for _, name in found if name.lower().endswith(BINARY)}
    found = [(label, name) for label, name in found if name not in unread]
    texts, encodings = [], Counter[str]()
    for _, name in track(found, "Reading", len(found)):
        text, encoding = read_document(folder / name, reading.encoding)
        texts.append(text)
        encodings[encoding] += 1
    reading.facts.extend(["a folder for each class", " and ".join(encodings)])
    if unread:
        if not found:
            raise UserError(
                f"{folder} holds no text files, only {listed(sorted(unread), 2)}. "
                "Save them as text."
            )
        reading.notes.append(
            f"Not read, as not text: {counted(len(unread), 'file')}: {listed(sorted(unread))}"
        )
    if nested := sorted({name.rpartition("/")[0] for _, name in found if name.count("/") > 1}):
        reading.notes.append(
            f"Inner folders count as the class folder above them: {listed(nested)}"
        )
    index = pd.Index([name for _, name in found], dtype=object)
    return pd.DataFrame({"label": [c for c, _ in found], "text": texts}, index, dtype=object)


def _read_file(path: Path, reading: Reading) -> pd.DataFrame:
    with open_bytes(path) as stream:
        return _joined(list(read_records(stream, format_suffix(path), reading)))


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One frame, blank where a part lacks a column."""
    columns = pd.Index(list(dict.fromkeys(c for frame in frames for c in frame)), dtype=object)
    whole = [frame.reindex(columns=columns, fill_value="").astype(object) for frame in frames]
    return pd.concat(whole) if whole else pd.DataFrame()


def _aligned(frame: pd.DataFrame, expected: list[Column], name: str) -> pd.DataFrame:
    """A later file's records, under the first file's column names."""
    columns = list(frame.columns)
    if not expected or columns == expected:
        return frame
    if isinstance(columns[0], str) and isinstance(expected[0], str):
        by_plain_name = {plain(column): column for column in expected}
        if any(plain(column) in by_plain_name for column in columns):
            return frame.rename(columns=lambda column: by_plain_name.get(plain(column), column))
    if len(columns) == len(expected):
        return frame.set_axis(pd.Index(expected, dtype=object), axis=1)
    raise UserError(
        f"{name} has the columns {listed(columns, 10)}, but the first file has "
        f"{listed(expected, 10)}. Give every file the same columns."
    )
