"""The `data.*` and `split.*` settings. conf/data/custom.yaml says what each one means."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from wenbench.core.errors import UserError, need, need_choice, need_whole
from wenbench.data.cells.cleaning import clean_label, compile_pattern
from wenbench.data.cells.names import Column
from wenbench.data.cells.spelling import respelled

# The keys that name columns, and those that name labels.
COLUMN_KEYS = ("text", "label", "merge_by", "columns", "ignore")
LABEL_KEYS = ("classes", "positive", "scores")


@dataclass(frozen=True)
class DataSpec:
    """Which corpus, and how to read it. Keys that take a list also take one value."""

    path: str | Path | None = None
    name: str | None = None
    unlabelled: str | Path | None = None

    text: Column | Sequence[Column] | None = None
    label: Column | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    strip: str | Sequence[str] | None = None

    kind: str = "auto"
    names: Sequence[str] | None = None
    columns: Column | Sequence[Column] | None = None
    ignore: Column | Sequence[Column] | None = None
    grades: Sequence[str] | Mapping[str, float] | None = None
    decimal: str | None = None
    merge_by: Column | None = None

    classes: Sequence[str] | None = None
    per_class: int | Sequence[int] | Mapping[str, int] | None = None
    draw: int = 0
    positive: str | None = None
    scores: Mapping[str, float] | None = None

    where_they_fit: Mapping[str, Any] | None = None
    sample: str | None = None
    local: str | None = None
    url: str | None = None
    files: Mapping[str, str] | None = None
    source: str | None = None
    note: str | None = None
    mark: str | None = None

    def __post_init__(self) -> None:
        self._check_reading()
        self._check_choosing()
        # A command line makes numbers of labels such as 1, while labels are always strings.
        for key, value in self._label_keys(clean_label).items():
            object.__setattr__(self, key, value)

    @property
    def title(self) -> str:
        """What runs on this data are called."""
        if self.path is not None and (self.sample or not self.name):
            path = Path(str(self.path)).resolve()
            return Path(path.name.removesuffix(".gz")).stem or "data"
        return str(self.name or "data")

    @property
    def patterns(self) -> list[str]:
        return [str(pattern) for pattern in as_list(self.strip)]

    def _check_reading(self) -> None:
        one_path = not isinstance(self.path, list | dict) and self.path != ""
        need(one_path, "data.path", self.path, "one file or folder")
        one_pool = not isinstance(self.unlabelled, list | dict) and self.unlabelled != ""
        need(one_pool, "data.unlabelled", self.unlabelled, "one file or folder")
        need_choice("data.kind", self.kind, "auto", "text", "table")
        need(self.header in (None, True, False), "data.header", self.header, "true or false")
        need_choice("data.decimal", self.decimal, None, "point", "comma")
        if self.delimiter is not None:
            usable = isinstance(self.delimiter, str) and self.delimiter not in '"\n'
            need(usable, "data.delimiter", self.delimiter, "tab, or the characters between fields")
        for key, column in (("data.label", self.label), ("data.merge_by", self.merge_by)):
            need(isinstance(column, str | int | None), key, column, "one column")
        need(isinstance(self.names, list | tuple | None), "data.names", self.names, "a list")
        known = self.encoding is None or _is_text_encoding(str(self.encoding))
        need(known, "data.encoding", self.encoding, "an encoding, such as utf-8 or gb18030")
        for pattern in self.patterns:
            compile_pattern(pattern)

    def _check_choosing(self) -> None:
        sizes = self.per_class
        for size in sizes.values() if isinstance(sizes, Mapping) else as_list(sizes):
            need_whole("data.per_class", size, 1)
        presets = self.where_they_fit or {}
        fitted = isinstance(presets, Mapping) and set(presets) <= {*COLUMN_KEYS, *LABEL_KEYS}
        keys = ", ".join(COLUMN_KEYS + LABEL_KEYS)
        need(fitted, "data.where_they_fit", presets, f"a mapping of {keys}")
        need_whole("data.draw", self.draw, 0)
        scored = self.scores is None or _maps_to_numbers(self.scores)
        need(scored, "data.scores", self.scores, "a number for each label, such as {yes:1,no:0}")
        graded = isinstance(self.grades, list | tuple | None) or _maps_to_numbers(self.grades)
        need(graded, "data.grades", self.grades, "the grades from best to worst, as in [A,B,C,D]")

    def spelled_as(self, labels: Collection[str]) -> Self:
        """A command line makes True of the label TRUE, and 1 of +1."""
        return replace(self, **self._label_keys(lambda label: respelled([label], labels)[0]))

    def _label_keys(self, spell: Callable[[Any], str]) -> dict[str, Any]:
        """The keys that name labels, with each label put through `spell`."""
        keys: dict[str, Any] = {}
        if self.positive is not None:
            keys["positive"] = spell(self.positive)
        if self.classes is not None:
            keys["classes"] = list(map(spell, as_list(self.classes)))
        for key in ("per_class", "scores"):
            if isinstance(by_label := getattr(self, key), Mapping):
                keys[key] = {spell(label): value for label, value in by_label.items()}
        return keys


@dataclass(frozen=True)
class SplitSpec:
    """`valid` and `test` are fractions of all the rows when below 1, and row counts from 1."""

    seed: int = 0
    valid: float = 0.1
    test: float = 0.1
    folds: int | None = None
    train_size: int | None = None
    group: Column | None = None
    time: Column | None = None
    near_copies: bool = True

    def __post_init__(self) -> None:
        need_whole("split.seed", self.seed, 0)
        need_whole("split.folds", self.folds, 2, None)
        need_whole("split.train_size", self.train_size, 1, None)
        for key, column in (("split.group", self.group), ("split.time", self.time)):
            need(isinstance(column, str | int | None), key, column, "one column")
        need_choice("split.near_copies", self.near_copies, True, False)
        for key in ("train_size", "time"):
            if self.folds is not None and getattr(self, key) is not None:
                raise UserError(
                    f"split.{key} needs one fixed test set, so it can't go with split.folds. "
                    "Set split.folds=null."
                )
        size = "a fraction such as 0.1, or a number of rows"
        need(_is_size(self.valid), "split.valid", self.valid, size)
        tested = _is_size(self.test) and (self.test > 0 or self.folds is not None)
        need(tested, "split.test", self.test, f"above 0: {size}")
        if self.folds is None and max(self.valid, self.test) < 1 <= self.valid + self.test:
            raise UserError(
                "split.valid and split.test leave nothing to train on. Make them smaller."
            )

    @property
    def for_reading(self) -> "SplitSpec":
        """Only the settings that a corpus is read with, so that other jobs can share it."""
        return SplitSpec(group=self.group, time=self.time, near_copies=self.near_copies)


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]


def _is_text_encoding(name: str) -> bool:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True


def _is_size(value: object) -> bool:
    is_count = isinstance(value, int) and not isinstance(value, bool) and value >= 0
    return is_count or (isinstance(value, float) and 0 <= value < 1)


def _maps_to_numbers(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(v, int | float) for v in value.values())
