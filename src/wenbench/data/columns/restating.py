"""Columns that only restate the label, such as its name beside its code."""

import numpy as np
import pandas as pd

# In each class, so many of the rows must agree. The rest are typing slips.
_AGREEMENT = 0.98
# With fewer repeats than this, a column could agree with the label by chance.
_LEAST_REPEATS = 8
_ROWS_PER_VALUE = 10


def decides_class(values: np.ndarray, labels: np.ndarray, one_to_one: bool = False) -> bool:
    """Whether each value belongs to one class. Unless `one_to_one`, a class may have several.

    Both have the shape (rows,), with "" for a blank.
    """
    rows = pd.DataFrame({"value": values, "label": labels}, dtype=object)[labels != ""]
    filled = rows[rows["value"] != ""]
    # A few blanks are gaps, while a column that only one class fills says that class.
    if 2 * len(filled) >= len(rows) and filled["label"].nunique() > 1:
        rows = filled
    classes, distinct = rows["label"].nunique(), rows["value"].nunique(dropna=False)
    few = distinct <= min(len(rows) - _LEAST_REPEATS, max(classes, len(rows) / _ROWS_PER_VALUE))
    if classes < 2 or not few:
        return False
    owned = rows.value_counts(dropna=False).reset_index().drop_duplicates("value")
    if one_to_one:
        owned = owned.drop_duplicates("label")
    agreeing = owned.groupby("label")["count"].sum() / rows["label"].value_counts()
    return bool((agreeing >= _AGREEMENT).all())
