"""Finding twins, which are texts that are equal once cleaned, and equal rows of a table."""

import numpy as np
import pandas as pd
from scipy import sparse

# A row is a natural combination, and no sign of copying, if chance would give it this many times
# among the table's different rows, or among a hundred. So are those of a table with only a few.
_BY_CHANCE, _LEAST_DRAWS, _FEW_ROWS = 0.75, 100, 10


def twin_groups(inputs: list[str] | pd.DataFrame) -> np.ndarray:
    """For each row, a number that only its twins share, counted in order of first appearance."""
    if isinstance(inputs, pd.DataFrame):
        # Two specimens can have the same measurements, so neither is ever dropped as a twin.
        return np.arange(len(inputs))
    # The tokenizer lower-cases, so case must not hide a twin. Hashes spare a copy of the corpus.
    hashes = np.fromiter((hash(text.encode().lower()) for text in inputs), np.int64, len(inputs))
    return pd.factorize(hashes)[0]


def equal_rows(table: pd.DataFrame) -> np.ndarray:
    """Numbered like twins: equal rows, unless the columns' values would combine so by chance."""
    columns = [pd.factorize(values, use_na_sentinel=False)[0] for _, values in table.items()]
    groups = np.zeros(len(table), np.int64)
    for codes in columns:
        groups = pd.factorize(groups * len(table) + codes)[0]
    firsts = first_rows(groups)
    if len(firsts) <= _FEW_ROWS:
        return np.arange(len(table))
    expected = np.full(len(firsts), float(max(len(firsts), _LEAST_DRAWS)))
    for codes in columns:
        # Among the other different rows, or copies would make their own values look common.
        expected *= (np.bincount(codes[firsts])[codes[firsts]] - 1) / (len(firsts) - 1)
    natural = (expected >= _BY_CHANCE)[groups]
    return pd.factorize(np.where(natural, np.arange(len(table)), firsts[groups]))[0]


def link_graph(ours: np.ndarray, theirs: np.ndarray, count: int) -> sparse.csr_array:
    """Links, both ways, between pairs of `count` rows."""
    ends = np.concatenate([ours, theirs]), np.concatenate([theirs, ours])
    return sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(count, count))


def components(links: sparse.csr_array) -> np.ndarray:
    """Numbered like twins: the rows that are linked, directly or through others.

    By hooking and shortcutting (Shiloach and Vishkin 1982), which takes less time than importing
    SciPy's graph module, with the linear algebra that it loads.
    """
    roots, (ours, theirs) = np.arange(links.shape[0]), links.nonzero()
    while (apart := roots[ours] != roots[theirs]).any():
        ours, theirs = ours[apart], theirs[apart]
        np.minimum.at(roots, roots[ours], roots[theirs])
        while not np.array_equal(above := roots[roots], roots):
            roots = above
    return pd.factorize(roots)[0]


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that divide no group of either numbering."""
    leaders = np.concatenate([first_rows(first)[first], first_rows(second)[second]])
    return components(link_graph(np.tile(np.arange(len(first)), 2), leaders, len(first)))


def first_rows(groups: np.ndarray) -> np.ndarray:
    """The first row of each group, for groups numbered in order of first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def conflicting_groups(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The groups whose rows don't all have the same label."""
    return np.unique(groups[labels != labels[first_rows(groups)][groups]])
