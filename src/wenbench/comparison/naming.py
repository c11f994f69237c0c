"""Entries are named by what differs between them, in as few settings as will do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from wenbench.comparison.entries import Entry
from wenbench.core.translation import N_
from wenbench.core.wording import one_line

APPROXIMATE = N_(" (approximate)")


def name_entries(entries: Sequence[Entry]) -> list[str]:
    """The model, then what was changed for some models, then what tells its own settings apart."""
    changed = [key for key in _overridden(entries) if key not in ("model", "setting")]
    shared = telling_keys(entries, [*changed, *_data_keys(entries)])
    keys = {
        model: telling_keys([entry for entry in entries if entry.model == model], known=shared)
        for model in {entry.model for entry in entries}
    }
    names = [
        " ".join([entry.model, *describe(entry, [*shared, *keys[entry.model]])])
        + (APPROXIMATE if entry.approximate else "")
        for entry in entries
    ]
    return _distinct(names)


def name_test_sets(firsts: Sequence[Entry]) -> list[str]:
    """Titles for comparisons, each given by one of its entries."""
    names = []
    for entry in firsts:
        corpus = entry.settings["data"]
        others = [other for other in firsts if other.settings["data"] == corpus]
        names.append(" ".join([corpus, *describe(entry, telling_keys(others, _data_keys(others)))]))
    return _distinct(names)


def telling_keys(
    entries: Sequence[Entry], candidates: Iterable[str] | None = None, known: Sequence[str] = ()
) -> list[str]:
    """Those of the candidates that tell more entries apart than the ones before them do.

    By default the keys that the user typed come first, so those that follow from them drop out.
    """
    if candidates is None:
        every = {key for entry in entries for key in entry.settings}
        candidates = [*_overridden(entries), *sorted(every, key=_plainest)]
    marks = [tuple(repr(entry.settings.get(key)) for key in known) for entry in entries]
    keys = []
    for key in candidates:
        if len(set(marks)) == len(entries):
            break
        values = [repr(entry.settings.get(key)) for entry in entries]
        finer = [(*mark, value) for mark, value in zip(marks, values, strict=True)]
        present = {repr(entry.settings[key]) for entry in entries if key in entry.settings}
        if len(set(finer)) > len(set(marks)) and (len(present) > 1 or _one_model(entries)):
            keys.append(key)
            marks = finer
    return keys


def describe(entry: Entry, keys: Iterable[str]) -> list[str]:
    return [f"{key}={spell(entry.settings[key])}" for key in keys if key in entry.settings]


def spell(value: Any) -> str:
    """A setting's value as it is typed."""
    if isinstance(value, list):
        return "[" + ",".join(map(spell, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{spell(key)}:{spell(item)}" for key, item in value.items()) + "}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return one_line(f"{value:g}" if isinstance(value, float) else value)


def _overridden(entries: Sequence[Entry]) -> list[str]:
    keys = {key for entry in entries for key in entry.runs[0].typed_keys}
    return sorted(keys, key=_plainest)


def _data_keys(entries: Sequence[Entry]) -> list[str]:
    keys = {key for entry in entries for key in entry.settings}
    return sorted((key for key in keys if key.split(".")[0] in ("data", "split")), key=_plainest)


def _plainest(key: str) -> tuple[int, str]:
    return key.count("."), key


def _one_model(entries: Sequence[Entry]) -> bool:
    return len({entry.model for entry in entries}) == 1


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the names that are still alike, as after a corpus has been edited."""
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(one_line(name if counts[name] == 1 else f"{name} #{seen[name]}"))
    return numbered
