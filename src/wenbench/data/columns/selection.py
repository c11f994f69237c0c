"""Which rows a dataset keeps: whole ones, one for each merged id, and the chosen classes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed, shown


def labels_by_id(labels: np.ndarray, ids: np.ndarray, places: Sequence[str]) -> np.ndarray:
    """Each row gets its id's label, which need stand on only one of that id's rows."""
    decided: dict[str, str] = {}
    for row, (key, label) in enumerate(zip(ids, labels, strict=True)):
        if not key:
            raise UserError(f"{places[row]} has no id to merge by. Fill it in on every row.")
        if label and decided.setdefault(key, label) != label:
            raise UserError(
                f"{places[row]}: {shown(key)} is labelled both {shown(decided[key])} and "
                f"{shown(label)}. Rows that are merged need one label; check data.label."
            )
    return np.array([decided.get(key, "") for key in ids], object)


def one_row_per_id(ids: np.ndarray, sides: np.ndarray | None) -> np.ndarray:
    """Where an id stands on several sides of a given split, the held-out side keeps it."""
    order = np.arange(len(ids)) if sides is None else np.argsort(-sides, kind="stable")
    return np.sort(order[~pd.Series(ids[order]).duplicated().to_numpy()])


def chosen_rows(
    labels: np.ndarray, stated: Sequence[str] | None, per_class: Any, draw: int, notes: list[str]
) -> np.ndarray:
    """The rows of `data.classes`, and of those, `data.per_class` drawn at random."""
    codes, present = pd.factorize(labels)
    classes = list(present) if stated is None else list(stated)
    require_labels("classes", classes, present)
    if isinstance(per_class, Mapping):
        require_labels("per_class", per_class, classes)
        wanted = dict(per_class)
    elif isinstance(per_class, Sequence):
        if len(per_class) != len(stated or ()):
            raise UserError(
                f"data.per_class={list(per_class)} needs as many classes in data.classes, "
                f"in the same order. Choose from: {listed(sorted(present), 30)}"
            )
        wanted = dict(zip(classes, per_class, strict=True))
    else:
        wanted = dict.fromkeys(classes, per_class) if per_class else {}
    kept, short = [np.empty(0, np.int64)], []
    for code, label in enumerate(present):
        if label not in classes:
            continue
        rows = np.flatnonzero(codes == code)
        if label in wanted:
            if wanted[label] > len(rows):
                short.append(f"{label} ({len(rows):,})")
            # A stream for each class, so that a smaller draw is part of a larger one.
            rows = np.random.default_rng([draw, code]).permutation(rows)[: wanted[label]]
        kept.append(rows)
    rows = np.sort(np.concatenate(kept))
    if len(rows) < len(labels):
        notes.append(
            N_(
                "Kept {n} of {rows_count}, as data.classes and data.per_class ask.",
                n=format(len(rows), ","),
                rows_count=counted(len(labels), "row"),
            )
        )
    if short:
        notes.append(
            N_("Smaller than data.per_class, so kept whole: {labels}", labels=listed(short))
        )
    return rows


def require_labels(key: str, wanted: Iterable[str], present: Iterable[str]) -> None:
    known = sorted(present)
    if unknown := [label for label in wanted if label not in known]:
        raise UserError(
            f"data.{key}: the data has no class {listed(unknown)}. Choose from: {listed(known, 30)}"
        )
