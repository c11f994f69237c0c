"""The tables of an experiment's set-up: its corpora, and each model's settings."""

from collections.abc import Iterator, Sequence
from typing import Any

from wenbench.comparison.naming import spell
from wenbench.comparison.ranking import Comparison, Row
from wenbench.core.translation import _
from wenbench.reporting.office.cells import Cell, Number, Table
from wenbench.results import Result


def corpus_table(comparisons: Sequence[Comparison]) -> Table:
    rows: list[list[Cell]] = []
    for comparison in comparisons:
        data = _first_result(comparison)["data"]
        sizes = data.get("class_sizes")  # version 0.1 recorded neither this nor the length
        rows.append(
            [
                comparison.title,
                Number.of(len(sizes or data["labels"])),
                Number.of(sum(sizes.values()) if sizes else None),
                *map(Number.of, (data["n_train"], data["n_valid"], data["n_test"])),
                Number.of(data.get("mean_length"), ",.1f"),
                Number.of(data["audit"].get("duplicates")),
            ]
        )
    header = [_("Corpus"), _("Classes"), _("Rows"), _("Training rows"), _("Validation rows")]
    header += [_("Test rows"), _("Mean characters"), _("Duplicates")]
    notes = []
    if any(each.entries[0].folds > 1 for each in comparisons):
        notes.append(
            _(
                "With cross-validation, training and validation rows are means for one fold, "
                "and test rows are those of all the folds."
            )
        )
    return Table(_("Corpus"), _("Corpus statistics"), header, rows, notes)


def class_size_table(comparison: Comparison) -> Table:
    result = _first_result(comparison)
    classes = result["metrics"]["test"]["per_class"]
    tested = {label: each["support"] for label, each in classes.items()}
    sizes = result["data"].get("class_sizes", {})
    counts, total = sizes or tested, sum((sizes or tested).values())
    # A detector's test rows are counted by side, and folds test every row.
    by_class = tested.keys() <= counts.keys() and sum(tested.values()) != sum(sizes.values())
    rows: list[list[Cell]] = [
        [
            label,
            Number.of(sizes.get(label)),
            Number.of(tested.get(label, 0)) if by_class else None,
            Number.of(100 * count / total, ".2f"),
        ]
        for label, count in counts.items()
    ]
    header = [_("Class"), _("Rows"), _("Test rows"), _("Share (%)")]
    caption = _("Class sizes in {corpus}", corpus=comparison.title)
    notes = [_("Shares are of the whole corpus.") if sizes else _("Shares are of the test rows.")]
    return Table(_("Class sizes"), caption, header, rows, notes)


def settings_table(comparison: Comparison) -> Table:
    return Table(
        _("Settings"),
        _("Settings of each model on {corpus}", corpus=comparison.title),
        [_("Model"), _("Setting"), _("Value"), _("Found in training")],
        [line for row in comparison.rows for line in _settings(row)],
        [
            _(
                "Settings that were unset or had no effect are left out. "
                "What training chose or counted is given for the run with the lowest seed."
            )
        ],
        grouped=True,
    )


def _settings(row: Row) -> Iterator[list[Cell]]:
    # A model's config holds a copy of the features' and the tokenizer's settings that it uses.
    given = {
        key.removeprefix("model."): value
        for key, value in row.entry.settings.items()
        if key.startswith("model.") and value not in (None, []) and not _is_our_class(key, value)
    }
    chosen = row.entry.runs[0].result.get("chosen", {})
    for key in sorted(given | chosen, key=lambda key: key.rpartition(".")[0]):
        yield [row.name, key, _value(given.get(key)), _value(chosen.get(key))]


def _is_our_class(key: str, value: Any) -> bool:
    return key.endswith("_target_") and str(value).startswith("wenbench.")


def _value(value: Any) -> Cell:
    if type(value) in (int, float):
        return Number(value, spell(value))
    return None if value is None else spell(value)


def _first_result(comparison: Comparison) -> Result:
    return next(entry for entry in comparison.entries if not entry.outside).runs[0].result
