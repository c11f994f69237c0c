"""A setting that a model ignored tells no two runs apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from wenbench.comparison.runs import Run

# Every config has these groups, whether or not its model takes them.
_OFFERED = ("search.", "tokenizer.")


def in_use(settings: dict[str, Any], ignored: Iterable[str]) -> dict[str, Any]:
    """`settings` without these keys and groups of keys.

    A key such as `search.metric` counts only through its copies, such as `model.search.metric`.
    """
    groups = tuple(f"{key}." for key in ignored)
    kept = {key: value for key, value in settings.items() if not f"{key}.".startswith(groups)}
    copies, used = (
        " ".join(f"{key}." for key in each if key.startswith("model.")) for each in (settings, kept)
    )

    def is_unused(key: str) -> bool:
        is_lent = key.startswith(_OFFERED) or (key.startswith("features") and f".{key}." in copies)
        return is_lent and f".{key}." not in used

    return {key: value for key, value in kept.items() if not is_unused(key)}


def settings_in_use(runs: Sequence[Run]) -> dict[Run, dict[str, Any]]:
    """Runs of the same settings stay together, even where only some seeds ignored a key."""
    repeats = defaultdict(list)
    for run in runs:
        repeats[repr(run.settings)].append(run)
    return {
        run: in_use(run.settings, set.intersection(*(each.ignored for each in same)))
        for same in repeats.values()
        for run in same
    }
