"""The names that a user gives to models and rows, such as cnn=TextCNN."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.runs import Problem
from wenbench.core.errors import UserError
from wenbench.core.wording import listed, one_line


def renamed(
    comparisons: Sequence[Comparison], problems: Sequence[Problem], typed: Sequence[str]
) -> tuple[list[Comparison], dict[str, str]]:
    """The comparisons under their new names, and those names by the old ones.

    Each of `typed` is OLD=NEW, or several with commas between. OLD is a model or one row of it.
    """
    rows = [row for each in comparisons for row in each.rows]
    models = [*(row.model for row in rows), *(each.model for each in problems if each.model)]
    names = _parse(typed, dict.fromkeys([*models, *(row.key for row in rows)]))
    _check_distinct([names.get(model, model) for model in set(models)])
    return [_renamed(each, names) for each in comparisons], names


def _parse(typed: Sequence[str], known: Collection[str]) -> dict[str, str]:
    # Either name may itself hold = or a comma, so only the known names tell where one ends.
    olds = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    names = {}
    for line in typed:
        for pair in re.split(rf"[,，]\s*(?=(?:{olds})=|\w+=[^)）]*$)", line):
            if not (match := re.fullmatch(rf"({olds})=(.*\S.*)", one_line(pair))):
                raise UserError(
                    f"--names takes a model and its new name, as in cnn=TextCNN, not {pair}\n"
                    f"There are: {listed(known, 20)}"
                )
            names[match[1]] = match[2].strip()
    return names


def _renamed(comparison: Comparison, names: Mapping[str, str]) -> Comparison:
    def alias(row: Row) -> str:
        return names.get(row.key) or row.key.replace(row.model, names.get(row.model, row.model), 1)

    aliases = {row.key: alias(row) for row in comparison.rows}
    _check_distinct(list(aliases.values()))
    rows = [
        replace(
            row,
            alias=aliases[row.key],
            model=names.get(row.model, row.model),
            rival=row.rival and aliases[row.rival],
        )
        for row in comparison.rows
    ]
    return replace(comparison, rows=rows)


def _check_distinct(names: Sequence[str]) -> None:
    if shared := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"--names would give two rows the name {min(shared)}. Give each its own.")
