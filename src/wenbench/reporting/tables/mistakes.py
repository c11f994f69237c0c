"""Rows that a model got wrong: those it was surest of, and those whose label is suspect."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.translation import _
from wenbench.core.wording import one_line
from wenbench.reporting.tables.summary import Table
from wenbench.results import SUSPECTS_FILE, Result, read_suspects

if TYPE_CHECKING:
    from wenbench.comparison.ranking import Comparison

_SUSPECTS_SHOWN = 10


def confident_mistakes(result: Result, predictions: pd.DataFrame, count: int) -> Table:
    wrong = predictions[predictions["label"] != predictions["predicted"]]
    surest = wrong.sort_values("confidence", ascending=False, kind="stable")
    return _table(result, surest.drop_duplicates(["group", "label"]).head(count))


def first_suspects(comparison: "Comparison") -> tuple[str, Table] | None:
    """A note and a table, from the best-ranked model whose run has the file."""
    for row in comparison.ranked:
        run = row.entry.runs[0]
        # One split leaves no such file, and people edit it as they check the rows.
        with suppress(UserError, KeyError, ValueError, TypeError):
            if run.folder and not run.outside:
                suspects, answers = read_suspects(run.folder), run.predictions
                note = _(
                    "{name} disputes the label of {n:,} of the {rows:,} rows, though often the "
                    "mistake is its own. {file} lists them, worst first.",
                    name=row.name,
                    n=int((answers["label"] != answers["predicted"]).sum()),
                    rows=len(answers),
                    file=Path(run.name, SUSPECTS_FILE).as_posix(),
                )
                table = _table(run.result, suspects.head(_SUSPECTS_SHOWN))
                return (note, table) if len(suspects) else None
    return None


def _table(result: Result, rows: pd.DataFrame) -> Table:
    calibrated = "calibration_error" in result["metrics"]["test"]
    columns = {
        _("text"): [one_line(text, 160) for text in rows["text"]],
        _("label"): rows["label"],
        _("predicted"): rows["predicted"],
        _("probability") if calibrated else _("distance"): map("{:.3f}".format, rows["confidence"]),
        _("place"): rows["place"],
    }
    if "id" in rows:
        columns[_("id")] = rows["id"]
    return list(columns), [list(map(one_line, row)) for row in zip(*columns.values(), strict=True)]
