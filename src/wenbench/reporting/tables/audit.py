"""What a run counted in its data, under names for people."""

from wenbench.comparison.naming import spell
from wenbench.core.translation import N_, _
from wenbench.results import DataSummary

_NAMES = {
    "damaged_rows": N_("damaged rows"),
    "rows_without_text": N_("rows without text"),
    "rows_without_label": N_("rows without label"),
    "duplicates": N_("duplicates"),
    "conflicts": N_("conflicts"),
    "near_copies": N_("near copies"),
    "equal_rows": N_("equal rows"),
    "groups": N_("groups"),
    "older_rows_left_out": N_("older rows left out"),
    "twins_removed_from_train": N_("twins removed from train"),
    "twins_removed_from_valid": N_("twins removed from valid"),
    "test_rows_with_unseen_label": N_("test rows with unseen label"),
}
_OVERLAPS = {
    "test": N_("test rows with {kind} in train"),
    "validation": N_("validation rows with {kind} in train"),
}


def audit_counts(data: DataSummary) -> dict[str, str]:
    counts = {
        _("training rows"): data["n_train"],
        _("validation rows"): data["n_valid"],
        _("test rows"): data["n_test"],
        _("classes"): len(data["labels"]),
        **{_name(key): count for key, count in data["audit"].items()},
    }
    return {name: f"{n:,}" if isinstance(n, int) else spell(n) for name, n in counts.items()}


def _name(key: str) -> str:
    part, overlaps, kind = key.removesuffix("_in_train").partition("_rows_with_")
    if overlaps and key.endswith("_in_train"):
        return _(_OVERLAPS[part], kind=_name(kind))
    return _(_NAMES[key]) if key in _NAMES else key.replace("_", " ")
