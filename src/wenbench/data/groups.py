"""Which rows stay on one side of every split: copies of each other, and the user's own groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.core.translation import N_
from wenbench.data.duplicates import equal_rows, first_rows, joined, twin_groups
from wenbench.data.near_copies import near_copy_groups
from wenbench.data.stratify import GROUPS_TO_TEST

# A group with more of the rows than this doesn't fit in a test set or a fold.
_LARGE_SHARE = 0.1
# A large group is a template if this share of it is of one class. Otherwise it is a blank form.
_TEMPLATE_PURITY = 0.9


@dataclass(frozen=True)
class Grouping:
    """Ways to number the rows, each counted in order of first appearance. Shapes (rows,)."""

    # Texts that are equal once cleaned.
    twins: np.ndarray
    # Twins and near-copies, or a table's equal rows. With `split.near_copies=false`, twins.
    copies: np.ndarray
    # The values of `split.group`, if it is set. A row with none stands alone.
    stated: np.ndarray | None
    # What splits draw whole.
    groups: np.ndarray


def group_rows(
    inputs: list[str] | pd.DataFrame,
    labels: np.ndarray,
    names: np.ndarray | None,
    near_copies: bool,
    notes: list[str],
) -> Grouping:
    """`names` are the cleaned cells of the `split.group` column."""
    twins = twin_groups(inputs)
    copies = _copies(inputs, labels, twins) if near_copies else twins
    if _usual_count(copies, labels) < GROUPS_TO_TEST <= _usual_count(twins, labels):
        notes.append(
            N_(
                "Most classes are copies of only one or two examples, too few to hold any out. "
                "So copies are split like other rows, and the scores say nothing of new kinds "
                "of example."
            )
        )
        copies = twins
    if names is None:
        return Grouping(twins, copies, None, copies)
    stated = pd.factorize(np.where(names == "", np.arange(len(names)), names))[0]
    groups = joined(stated, copies)
    harmless = max(_LARGE_SHARE * len(groups), 2 * np.bincount(stated).max())
    if np.bincount(groups).max() > harmless:
        notes.append(
            N_(
                "Copies would tie many of the groups of split.group into one. So the groups "
                "stay apart, and copies of held-out rows are left out of training."
            )
        )
        groups = stated
    return Grouping(twins, copies, stated, groups)


def _copies(inputs: list[str] | pd.DataFrame, labels: np.ndarray, twins: np.ndarray) -> np.ndarray:
    if isinstance(inputs, pd.DataFrame):
        return equal_rows(inputs)
    rows = first_rows(twins)
    copies = near_copy_groups([inputs[row] for row in rows.tolist()])
    for group in np.flatnonzero(np.bincount(copies) > _LARGE_SHARE * len(rows)):
        own = rows[copies == group]
        if pd.Series(labels[own]).value_counts(normalize=True).max() < _TEMPLATE_PURITY:
            # Among themselves, the form's wording is boilerplate, and what was filled in decides.
            inner = near_copy_groups([inputs[row] for row in own.tolist()])
            copies[copies == group] = copies.max() + 1 + inner
    return pd.factorize(copies[twins])[0]


def _usual_count(groups: np.ndarray, labels: np.ndarray) -> float:
    """How many groups the median class has."""
    return float(pd.Series(groups).groupby(pd.factorize(labels)[0]).nunique().median())
