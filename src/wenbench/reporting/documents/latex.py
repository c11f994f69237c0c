"""leaderboard.tex: three-line tables with booktabs."""

from collections.abc import Sequence

from wenbench.comparison.ranking import Comparison
from wenbench.reporting.tables import leaderboard as tables
from wenbench.reporting.wording.text import latex
from wenbench.reporting.wording.verdict import (
    flag_lines,
    heading,
)

# LaTeX has a page's width to fit: the verdict is marked on the score, and flags go in notes.
_NOT_PRINTED = ("#", "verdict", "valid", "features s", "predict s", "runs", "flags")


def as_latex(comparisons: Sequence[Comparison]) -> str:
    needs = (
        "% Needs booktabs, and ctex or xeCJK for Chinese names. "
        "With graphicx, a wide table shrinks to fit."
    )
    return "\n\n".join([needs, *map(_latex_table, comparisons)]) + "\n"


def _latex_table(comparison: Comparison) -> str:
    header, lines = tables.leaderboard_table(comparison, without=_NOT_PRINTED)
    body = []
    for row, line in zip(comparison.rows, lines, strict=True):
        name, score, *rest = map(latex, line)
        if row.rank == 1:
            score = rf"\textbf{{{score}}}"
        elif row.rank and not row.differs:
            score += r"$^\dagger$"
        body.append([name if row.rank else rf"\quad {name}", score, *rest])
    notes = flag_lines(comparison)
    if repeats := sorted({row.entry.repeats for row in comparison.rows} - {"1 run"}):
        notes.insert(0, f"Mean ± standard deviation ({'; '.join(repeats)}).")
    caption = latex(" ".join([f"{heading(comparison)}. Rates in percent.", *notes]))
    if len(comparison.ranked) > 1:
        caption += r" $\dagger$: not significantly different from the best (Holm-corrected)."
    if len(comparison.ranked) < len(comparison.rows):
        caption += " Indented settings lost on validation and are tested against the chosen one."
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{caption}}}",
            r"\providecommand{\resizebox}[3]{#3}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
            r"\toprule",
            " & ".join(map(latex, header)) + r" \\",
            r"\midrule",
            *(" & ".join(cells) + r" \\" for cells in body),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )
