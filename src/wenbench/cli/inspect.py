"""`wenbench inspect`: how a corpus is read, and what would make a result on it false."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from wenbench.core.errors import UserError
from wenbench.core.wording import counted, listed, one_line
from wenbench.data.dataset import Dataset, Split
from wenbench.data.duplicates import conflicting_groups, first_rows
from wenbench.data.giveaways import describe_giveaways, find_giveaways, strip_advice
from wenbench.data.load import load_dataset
from wenbench.data.sources.layout import SIDES
from wenbench.data.spec import DataSpec, SplitSpec
from wenbench.data.splits import make_splits

_EXAMPLES = 3
_MOST_CLASSES = 60


def inspect(data: DataSpec, split: SplitSpec) -> None:
    dataset = load_dataset(data, split)
    page = _Page()
    classes = counted(len(dataset.schema.labels), "class")
    page.heading(f"{dataset.name}: {counted(len(dataset), 'row')}, {classes}")
    page.lines(dataset.notes)
    _show_classes(page, dataset, split)
    if isinstance(dataset.inputs, pd.DataFrame):
        _show_columns(page, dataset, dataset.inputs)
    else:
        _show_texts(page, dataset, dataset.inputs)
        _show_twins(page, dataset, dataset.inputs)
        _show_near_copies(page, dataset, dataset.inputs)
        _show_giveaways(page, dataset, dataset.inputs)


class _Page:
    """Prints users' text as it is, never as markup."""

    def __init__(self) -> None:
        self.console = Console(highlight=False)
        if not self.console.is_terminal:
            self.console.width = 200
        self.started = False

    def heading(self, text: str) -> None:
        self.console.print(Text("\n" * self.started + one_line(text, 200), "bold"))
        self.started = True

    def lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.console.print(Text(f"  {one_line(line, 2000)}"), soft_wrap=True)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for title, cell in zip(header, rows[0], strict=True):
            table.add_column(
                title, justify="left" if isinstance(cell, str) else "right", overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(_cell(cell)) for cell in row))
        self.console.print(Padding.indent(table, 2))


def _cell(value: object) -> str:
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    return f"{value:.3g}" if isinstance(value, float) else one_line(value, 100)


def _parts(split: Split) -> dict[str, np.ndarray]:
    return dict(zip(SIDES, (split.train, split.valid, split.test), strict=True))


def _show_classes(page: _Page, dataset: Dataset, spec: SplitSpec) -> None:
    page.heading("Classes")
    labels = pd.Series(dataset.labels, dtype=object)
    sizes = labels.value_counts().to_frame("rows")
    try:
        splits = make_splits(dataset, spec)
    except UserError as error:
        notes = [f"It can't be split: {error}"]
    else:
        notes = splits.notes
        for side, rows in _parts(splits.folds[0]).items():
            sizes[side] = labels.iloc[rows].value_counts().reindex(sizes.index, fill_value=0)
        if spec.folds:
            notes = [f"The split shown is the first of {spec.folds} folds.", *notes]
    table = [*sizes.head(_MOST_CLASSES).itertuples(name=None), ("all", *sizes.sum())]
    page.table(["class", *sizes.columns], table)
    if len(sizes) > _MOST_CLASSES:
        page.lines([f"{len(sizes) - _MOST_CLASSES:,} smaller classes are not shown."])
    if len(sizes) == 1:
        page.lines(["There is one class only, so only model=one_class_svm can train on this."])
    page.lines(notes)


def _show_columns(page: _Page, dataset: Dataset, table: pd.DataFrame) -> None:
    page.heading("Columns")
    rows = []
    for feature in dataset.schema.features:
        values = table[feature.name]
        if feature.kind == "categorical":
            present = values[values != ""]
            summary = listed(present.value_counts().index, 8)
        else:
            present = values.dropna()
            summary = f"{present.min():.6g} to {present.max():.6g}, mean {present.mean():.4g}"
        rows.append((feature.name, feature.kind, len(values) - len(present), summary))
    page.table(["column", "kind", "missing", "values"], rows)
    page.lines(describe_giveaways(dataset))


def _show_texts(page: _Page, dataset: Dataset, texts: list[str]) -> None:
    page.heading("Texts")
    lengths = np.percentile([len(text) for text in texts], [0, 50, 95, 100])
    sentence = "Characters: shortest {:,.0f}, median {:,.0f}, 95% within {:,.0f}, longest {:,.0f}."
    page.lines([sentence.format(*lengths)])
    rows = np.unique(np.linspace(0, len(texts) - 1, _EXAMPLES).astype(int)).tolist()
    page.table(
        ["place", "class", "text, once cleaned"],
        [(dataset.places[row], dataset.labels[row], one_line(texts[row], 30)) for row in rows],
    )


def _show_twins(page: _Page, dataset: Dataset, texts: list[str]) -> None:
    groups = dataset.twins
    sizes = np.bincount(groups)
    conflicts = conflicting_groups(groups, dataset.labels)

    def show_examples(chosen: np.ndarray) -> None:
        for group in chosen[:_EXAMPLES]:
            rows = np.flatnonzero(groups == group).tolist()
            page.lines([f"{len(rows):,} times: {one_line(texts[rows[0]], 30)}"])
            # One row of each label first, so that a conflict shows.
            rows = sorted(
                rows[:1000],
                key=lambda row: dataset.labels[row] == dataset.labels[rows[0]] and row != rows[0],
            )
            page.lines(
                f"  {dataset.labels[row]}  {dataset.places[row]}" for row in rows[:_EXAMPLES]
            )

    page.heading(f"Duplicates: {len(texts) - len(sizes):,}")
    show_examples(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)])
    page.heading(f"Conflicting labels: {counted(len(conflicts), 'text')}")
    show_examples(conflicts)
    if dataset.given is not None:
        page.heading("Overlap between the given splits")
        parts = [(side, groups[rows]) for side, rows in _parts(dataset.given).items() if len(rows)]
        page.lines(
            f"{first} and {second} share {counted(len(np.intersect1d(ours, theirs)), 'text')}."
            for (first, ours), (second, theirs) in combinations(parts, 2)
        )


def _show_near_copies(page: _Page, dataset: Dataset, texts: list[str]) -> None:
    rows = first_rows(dataset.twins)
    groups = dataset.grouping.copies[rows]
    sizes = np.bincount(groups)
    page.heading(f"Near-copies: {len(rows) - len(sizes):,}")
    for group in np.argsort(-sizes, kind="stable")[: min(_EXAMPLES, np.count_nonzero(sizes > 1))]:
        page.lines([f"{sizes[group]:,} like these:"])
        page.lines(
            f"  {one_line(texts[row], 40)}  {dataset.labels[row]}  {dataset.places[row]}"
            for row in rows[groups == group][:2].tolist()
        )


def _show_giveaways(page: _Page, dataset: Dataset, texts: list[str]) -> None:
    found = find_giveaways(texts, dataset.labels)
    page.heading(f"Give-away strings: {len(found)}")
    if not found:
        return
    page.table(
        ["string", "class", "texts with it", "of", "in other classes"],
        [(one.string, one.label, one.inside, one.class_size, one.outside) for one in found],
    )
    page.lines(strip_advice(found, dataset.spec.patterns))
