"""`data.where_they_fit`: a study's settings for its own data, which other data goes without."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from wenbench.data.cells.names import Column
from wenbench.data.columns.roles import find_column
from wenbench.data.spec import COLUMN_KEYS, LABEL_KEYS, DataSpec, as_list


def with_fitting_columns(spec: DataSpec, columns: Sequence[Column]) -> DataSpec:
    for key in COLUMN_KEYS:
        preset = _offered(spec, key)
        if all(find_column(columns, c) is not None for c in as_list(getattr(preset, key))):
            spec = preset
    return spec


def with_fitting_labels(spec: DataSpec, labels: Collection[str]) -> DataSpec:
    for key in LABEL_KEYS:
        spec, preset = (each.spelled_as(labels) for each in (spec, _offered(spec, key)))
        kept = set(spec.classes or labels)
        if key == "scores":
            fits = kept <= set(preset.scores or ())
        else:
            fits = set(as_list(getattr(preset, key))) <= kept
        if fits:
            spec = preset
    return spec


def _offered(spec: DataSpec, key: str) -> DataSpec:
    """The spec with the preset for `key`, unless the user has set that key."""
    if getattr(spec, key) is not None:
        return spec
    preset: dict[str, Any] = {key: (spec.where_they_fit or {}).get(key)}
    return replace(spec, **preset)
