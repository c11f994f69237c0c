"""Which entries can be compared, and what keeps the others apart."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import inf
from os.path import normpath
from typing import Any

from wenbench.comparison.entries import Entry
from wenbench.comparison.runs import REPEATS


def comparable_groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Entries with a design in common: by training size, and then the largest group first."""
    designs = {entry: _designs(entry) for entry in entries}
    groups = []
    while designs:
        [(commonest, _)] = Counter(d for each in designs.values() for d in each).most_common(1)
        groups.append([entry for entry, own in designs.items() if commonest in own])
        designs = {entry: own for entry, own in designs.items() if commonest not in own}
    return sorted(groups, key=lambda group: group[0].train_size or inf)


def _designs(entry: Entry) -> list[Hashable]:
    """Where all repeats score the same rows, one repeat in common is enough."""
    if entry.repartitioned or len(entry.test_sets) == 1:
        return [(entry.train_size, repeat) for repeat in entry.by_repeat]
    return [(entry.train_size, *entry.by_repeat)]


def by_model(group: Sequence[Entry], metric: str) -> list[list[Entry]]:
    """Each model's entries, the best on validation first; the models by that one's test score."""
    settings = defaultdict(list)
    for entry in sorted(group, key=lambda entry: -(entry.valid(metric) or 0)):
        settings[entry.model].append(entry)
    return sorted(settings.values(), key=lambda own: -round(own[0].test(metric) or 0, 12))


def same_source(first: Entry, second: Entry) -> bool:
    """Whether they ran on one corpus, even if it was moved, edited or split in another way."""
    ours, theirs = (
        (run.settings["data"], normpath(str(run.setting("data.path"))), run.setting("data.label"))
        for run in (first.runs[0], second.runs[0])
    )
    return ours == theirs or first.runs[0].corpus == second.runs[0].corpus


def main_group(groups: Sequence[Sequence[Entry]]) -> int:
    """Which of one corpus's groups speaks for it: of those on its latest content, the one with
    the most training rows, and then with the most entries."""
    latest = [max(run.finished for entry in group for run in entry.runs) for group in groups]
    newest = groups[latest.index(max(latest))][0]

    def merit(number: int) -> tuple[bool, float, int, float]:
        first = groups[number][0]
        return (
            not edited(first, newest),
            first.train_size or inf,
            len(groups[number]),
            latest[number],
        )

    return max(range(len(groups)), key=merit)


def edited(first: Entry, second: Entry) -> bool:
    """Whether the same `data` settings gave them different corpora."""
    same_settings = not any(key.startswith("data.") for key in missing_settings(first, second))
    return same_settings and first.runs[0].corpus != second.runs[0].corpus


def missing_settings(entry: Entry, reference: Entry) -> dict[str, list[Any]]:
    """The values, by key, that `entry` would need in order to be scored as `reference` was."""
    keys = sorted({*entry.settings, *reference.settings})
    missing: dict[str, list[Any]] = {
        key: [reference.settings.get(key)]
        for key in keys
        if key.startswith(("data.", "split."))
        and entry.settings.get(key) != reference.settings.get(key)
        # A key that a later version added tells nothing, unless it is the design itself.
        and (key.startswith("split.") or (key in entry.settings and key in reference.settings))
    }
    seed_matters = reference.folds > 1 or reference.train_size
    for number, key in enumerate(REPEATS):
        ours, theirs = (sorted({r.repeat[number] for r in e.runs}) for e in (entry, reference))
        if ours != theirs and (key != "seed" or (seed_matters and not {*ours} & {*theirs})):
            missing[key] = theirs
    return missing
