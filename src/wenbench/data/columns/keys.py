"""The columns that say which row a row is, whose it is, and when it was. They are never inputs."""

import re
from collections.abc import Iterable

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.data.cells import names
from wenbench.data.cells.names import Column
from wenbench.data.cells.profile import profile_columns
from wenbench.data.columns.roles import stated_columns
from wenbench.data.columns.schema import Schema
from wenbench.data.spec import DataSpec, SplitSpec

# Ids that a program or a site made, rather than the user.
_INCIDENTAL = re.compile(r"unnamed.*|index|row|url|link|链接|网址")
_DATE = re.compile(r"\d{1,4}[-/.年]\d\d?[-/.月]\d")


def split_columns(records: pd.DataFrame, spec: DataSpec, split: SplitSpec) -> dict[str, Column]:
    """The "group" and the "time" column, of those that are set."""
    found = {
        role: column
        for role in (N_("group"), N_("time"))
        for column in stated_columns(records, role, getattr(split, role), "split")
    }
    for key in ("text", "columns", "label"):
        used = stated_columns(records, key, getattr(spec, key))
        if key == "label" and not used:
            used = list(filter(names.is_label_itself, records.columns))
        for role, column in found.items():
            if column in used:
                raise UserError(
                    f"Column {column} is in both split.{role} and data.{key}, but the {role} "
                    "column only decides the split. Take it out of one."
                )
    return found


def id_column(records: pd.DataFrame, schema: Schema, taken: Iterable[Column]) -> dict[str, Column]:
    """The "id" column, if there is one: of those like ids, the one that best tells rows apart."""
    if schema.merge_by is not None:
        return {N_("id"): schema.merge_by}
    used = [*schema.input_columns, schema.label, *taken]
    unused = [column for column in records.columns if column not in used]
    ids = [p for p in profile_columns(records[unused]) if p.cells and p.is_id]
    ids = [p for p in ids if names.is_id(p.name) or not _DATE.match(p.cells[0])]
    ranks = {
        p.name: (
            len(p.values) > 0.9 * len(p.cells),
            names.plain(p.name) == "id",
            not _INCIDENTAL.fullmatch(names.plain(p.name)),
            names.is_id(p.name),
            len(p.values),
        )
        for p in ids
    }
    return {"id": max(ranks, key=ranks.__getitem__)} if ranks else {}
