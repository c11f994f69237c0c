"""What reading a corpus gives, and what splitting it gives."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
import pandas as pd

from wenbench.data.columns.schema import Schema
from wenbench.data.groups import Grouping
from wenbench.data.spec import DataSpec

# Cleaned texts, or a table whose columns are floats (NaN if missing) or strings ("" if missing).
Inputs: TypeAlias = list[str] | pd.DataFrame


@dataclass
class SharedCorpus:
    """Holds, for all the folds, what depends on each text alone, such as its tokens."""

    texts: list[str]
    memo: dict[str, Any] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)


class SharedTexts(list[str]):
    """Some `rows` of a SharedCorpus. To all but the tokenizer, it is a plain list."""

    def __init__(self, corpus: SharedCorpus, rows: np.ndarray) -> None:
        super().__init__(map(corpus.texts.__getitem__, rows.tolist()))
        self.corpus, self.rows = corpus, rows

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return list, (list(self),)


def take(inputs: Inputs, rows: np.ndarray) -> Inputs:
    if isinstance(inputs, pd.DataFrame):
        return inputs.iloc[rows].reset_index(drop=True)
    if isinstance(inputs, SharedTexts):
        return SharedTexts(inputs.corpus, inputs.rows[rows])
    return [inputs[row] for row in rows.tolist()]


def concatenate(parts: Sequence[Inputs]) -> Inputs:
    tables = [part for part in parts if isinstance(part, pd.DataFrame)]
    if tables:
        return pd.concat(tables, ignore_index=True)
    return [text for part in parts if isinstance(part, list) for text in part]


def blank_rows(inputs: Inputs) -> np.ndarray:
    """A mask of the empty texts, or of the rows that have no value at all."""
    if isinstance(inputs, pd.DataFrame):
        return (inputs.isna() | (inputs == "")).all(axis=1).to_numpy()
    return ~np.fromiter(map(bool, inputs), bool, len(inputs))


@dataclass(frozen=True)
class Split:
    """Row numbers of a dataset."""

    train: np.ndarray
    valid: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Dataset:
    name: str
    inputs: Inputs
    labels: np.ndarray
    # Where each row came from: a file and line, or the id that its rows were merged by.
    places: Sequence[str]
    schema: Schema
    grouping: Grouping
    # The split that came with the corpus. Its valid or its test part may be empty.
    given: Split | None = None
    notes: list[str] = field(default_factory=list)
    # Counts of what was wrong in the files, such as rows without a label.
    audit: dict[str, int] = field(default_factory=dict)
    # The settings that it was read with, including those of `where_they_fit` that did fit.
    spec: DataSpec = field(default_factory=DataSpec)
    # The cells of the source's id column, if it has one.
    ids: np.ndarray | None = None
    # With `split.time`, numbers that grow with time, and NaN for a row without a date.
    times: np.ndarray | None = None
    # What gives the class away, in sentences. It takes time, so only sweeps look for it.
    giveaways: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def twins(self) -> np.ndarray:
        """For each row, a number that only its twins share, counted in order of appearance."""
        return self.grouping.twins

    @property
    def groups(self) -> np.ndarray:
        """Numbered like `twins`: the rows that stay on one side of every split."""
        return self.grouping.groups

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the inputs, the labels and the given split."""
        digest = hashlib.sha256("\n".join(self.labels).encode())
        if isinstance(self.inputs, pd.DataFrame):
            digest.update(self.inputs.to_csv(index=False, lineterminator="\n").encode())
        else:
            for start in range(0, len(self), 1000):
                joined = "\n".join(["", *self.inputs[start : start + 1000]])
                digest.update(joined.encode("utf-16-le"))
        if self.given is not None:
            for rows in (self.given.valid, self.given.test):
                digest.update(b"|" + rows.astype("<i8").tobytes())
        return digest.hexdigest()[:16]
