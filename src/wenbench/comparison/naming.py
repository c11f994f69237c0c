"""Entries are named by what differs between them, as the user typed it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from wenbench.comparison.entries import Entry
from wenbench.core.translation import N_
from wenbench.core.wording import one_line

APPROXIMATE = N_(" (approximate)")


def name_entries(entries: Sequence[Entry]) -> list[str]:
    """The model, then what was typed for it alone, then what tells its own settings apart."""
    of_data = telling_keys(entries, _data_keys(entries))
    own_keys = {
        model: telling_keys([entry for entry in entries if entry.model == model], known=of_data)
        for model in {entry.model for entry in entries}
    }
    unequal = [key for key in _overridden(entries) if _varies(entries, key)]

    def name(entry: Entry) -> str:
        # What was typed for another model says nothing about this one, which has its defaults.
        typed = [key for key in unequal if key in entry.runs[0].typed_keys - {"model", "setting"}]
        keys = dict.fromkeys([*of_data, *typed, *own_keys[entry.model]])
        return " ".join([entry.model, *describe(entry, keys)]) + APPROXIMATE * entry.approximate

    return _distinct(list(map(name, entries)))


def name_test_sets(firsts: Sequence[Entry]) -> list[str]:
    """Titles for comparisons, each given by one of its entries."""
    names = []
    for entry in firsts:
        corpus = entry.settings["data"]
        others = [other for other in firsts if other.settings["data"] == corpus]
        names.append(" ".join([corpus, *describe(entry, telling_keys(others, _data_keys(others)))]))
    return _distinct(names)


def telling_keys(
    entries: Sequence[Entry], candidates: Collection[str] | None = None, known: Sequence[str] = ()
) -> list[str]:
    """Every typed key in which the entries differ, and then any other that tells more apart.

    So a key that only follows from a typed one drops out. `known` keys tell them apart already.
    """
    if candidates is None:
        candidates = {key for entry in entries for key in entry.settings}
    varying = sorted((key for key in candidates if _varies(entries, key)), key=_plainest)
    typed = _overridden(entries)
    keys = [key for key in varying if key in typed]

    def kinds(*more: str) -> int:
        told = [*known, *keys, *more]
        return len({repr([entry.settings.get(key) for key in told]) for entry in entries})

    for key in varying:
        if kinds(key) > kinds():
            keys.append(key)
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


def _data_keys(entries: Sequence[Entry]) -> set[str]:
    return {key for e in entries for key in e.settings if key.startswith(("data.", "split."))}


def _plainest(key: str) -> tuple[int, str]:
    return key.count("."), key


def _varies(entries: Sequence[Entry], key: str) -> bool:
    """That one model has a key which another lacks is no difference."""
    if len({entry.model for entry in entries}) > 1:
        entries = [entry for entry in entries if key in entry.settings]
    return len({repr(entry.settings.get(key)) for entry in entries}) > 1


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the names that are still alike, as after a corpus has been edited."""
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(one_line(name if counts[name] == 1 else f"{name} #{seen[name]}"))
    return numbered
