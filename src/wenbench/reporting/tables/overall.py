"""The table of models by corpora."""

from collections.abc import Sequence

import pandas as pd

from wenbench.comparison.overall import Overall
from wenbench.core.translation import N_, _
from wenbench.reporting.tables.summary import Table
from wenbench.reporting.wording.text import bound, p_value, points, title


def overall_heading(overall: Overall) -> str:
    first = overall.comparisons[0]
    metric, count = title(first.metric), len(overall.comparisons)
    if size := first.entries[0].train_size:
        heading = N_("Overall: {metric} on {n} corpora, trained on {size:,} labels")
    else:
        heading = N_("Overall: {metric} on {n} corpora")
    return _(heading, metric=metric, n=count, size=size)


def overall_table(overall: Overall) -> Table:
    header = [
        _("model"),
        *_corpora(overall),
        _("mean gap"),
        _("mean rank"),
        _("behind at most"),
        "p",
    ]
    lines = [
        [
            each.model,
            *(points(row.score if row else None) for row in each.rows),
            points(each.mean_gap),
            "" if each.mean_rank is None else f"{each.mean_rank:.2f}",
            bound(each.behind_at_most),
            p_value(each.p_value),
        ]
        for each in overall.standings
    ]
    width = len(header) - (not any(line[-1] for line in lines))
    return header[:width], [line[:width] for line in lines]


def overall_frame(tables: Sequence[Overall]) -> pd.DataFrame:
    """overall.csv: scores and gaps as fractions."""
    lines = []
    for overall in tables:
        first = overall.comparisons[0]
        for each in overall.standings:
            scores = zip(_corpora(overall), each.rows, strict=True)
            lines.append(
                {
                    "model": each.model,
                    **{corpus: row and row.score for corpus, row in scores},
                    "mean_gap": each.mean_gap,
                    "mean_rank": each.mean_rank,
                    "behind_at_most": each.behind_at_most,
                    "p_value": each.p_value,
                    "metric": first.metric,
                    "train_size": first.entries[0].train_size,
                }
            )
    return pd.DataFrame(lines).astype({"train_size": "Int64"})


def _corpora(overall: Overall) -> list[str]:
    """Their own names where those tell them apart, from each other and from our columns."""
    names = [each.entries[0].settings["data"] for each in overall.comparisons]
    if len(set(names)) < len(names):
        return [each.title for each in overall.comparisons]
    return [f"{name} (corpus)" if name in ("model", "metric") else name for name in names]
