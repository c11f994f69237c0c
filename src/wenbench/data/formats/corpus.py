"""All of a corpus's files as one frame of raw records."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed
from wenbench.data.cells.names import Column, plain
from wenbench.data.formats.parts import joined, read_part
from wenbench.data.formats.reading import Reading
from wenbench.data.sources.layout import SIDES, Layout, Part, not_one_corpus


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
class Source:
    """A file or folder that was read, and where its rows stand among the records."""

    part: Part
    name: str
    rows: slice
    # Whether its first row was taken for data though nobody said so.
    may_have_header: bool


@dataclass(frozen=True)
class Corpus:
    records: pd.DataFrame
    places: Places
    # Each row's position in SIDES, if the corpus comes split.
    sides: np.ndarray | None = None
    class_list: Path | None = None
    notes: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)

    @property
    def training_rows(self) -> slice:
        return slice(0, None if self.sides is None else np.count_nonzero(self.sides == 0))


def read_corpus(layout: Layout, settings: Reading) -> Corpus:
    frames: list[pd.DataFrame] = []
    sources: list[Source] = []
    places, sides, notes = [], [], list(layout.notes)
    for part in layout.parts:
        path, side = part.path, part.side
        name = path.relative_to(layout.root).as_posix()
        expected: list[Column] = list(frames[0].columns) if frames else []
        reading = settings.of(layout.root.resolve().name if name == "." else name, expected)
        frame = read_part(part, layout.parts, reading)
        if not len(frame):
            if side in ("valid", "test") or (side is None and len(layout.parts) > 1):
                no_documents = N_("{file} has no class folders with documents.")
                lack = no_documents if path.is_dir() else N_("{file} is empty.")
                notes.append(lack.format(file=reading.name))
                continue
            raise UserError(f"{path} is empty: it holds no rows of data. Check data.path.")
        shares_names = {plain(c) for c in frame if isinstance(c, str)} & set(map(plain, expected))
        if side == "test" and not shares_names and frame.shape[1] < len(expected):
            notes.append(
                N_("Left out {file}: its rows are without a label column.", file=reading.name)
            )
            continue
        facts = ", ".join(reading.facts)
        notes += [
            N_(
                "Read {file}: {rows_count} ({fact_phrases}).",
                file=reading.name,
                rows_count=counted(len(frame), "row"),
                fact_phrases=facts,
            ),
            *reading.notes,
        ]
        start = sources[-1].rows.stop if sources else 0
        guessed = "no header" in reading.facts and reading.header is None
        sources.append(Source(part, reading.name, slice(start, start + len(frame)), guessed))
        frames.append(_aligned(frame, expected, reading.name))
        prefix = f"{name}:" if not path.is_dir() else "" if name == "." else f"{name}/"
        places.append((prefix, frame.index.tolist()))
        sides.append(np.full(len(frame), SIDES.index(side or "train")))
    if not frames:
        raise UserError(f"{layout.root} is empty: it holds no rows of data. Check data.path.")
    _check_class_files(sources)
    records = joined(frames).reset_index(drop=True)
    row_sides = np.concatenate(sides)
    given = row_sides if row_sides.any() else None
    return Corpus(records, Places(places), given, layout.class_list, notes, sources)


def _check_class_files(sources: list[Source]) -> None:
    """Many files of a few lines each are documents, and their names are not classes."""
    own = [s for s in sources if isinstance(s.part.labels, str) and s.part.side in (None, "train")]
    if own and np.median([s.rows.stop - s.rows.start for s in own]) <= min(len(own), 20):
        raise not_one_corpus(own[0].part.path.parent, [source.part.path for source in own])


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
