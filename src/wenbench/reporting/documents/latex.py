"""leaderboard.tex: three-line tables with booktabs."""

from collections.abc import Sequence

from wenbench.comparison.ranking import Comparison
from wenbench.core.translation import _, semicolons
from wenbench.reporting.tables import leaderboard as tables
from wenbench.reporting.wording.text import latex, sentences
from wenbench.reporting.wording.verdict import (
    flag_lines,
    heading,
)

# LaTeX has a page's width to fit: the verdict is marked on the score, and flags go in notes.
_NOT_PRINTED = ("#", "verdict", "valid", "features s", "predict s", "runs", "flags")


def as_latex(comparisons: Sequence[Comparison]) -> str:
    needs = "% " + _(
        "Needs booktabs, and ctex or xeCJK for Chinese names. "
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
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{_caption(comparison)}}}",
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


def _caption(comparison: Comparison) -> str:
    lines = [_("{heading}. Rates in percent.", heading=heading(comparison))]
    if repeats := sorted({entry.repeats for entry in comparison.entries if entry.is_repeated}):
        lines.append(_("Mean ± standard deviation ({repeats}).", repeats=semicolons(repeats)))
    lines += flag_lines(comparison)
    if len(comparison.ranked) > 1:
        lines.append(_("†: not significantly different from the best (Holm-corrected)."))
    if len(comparison.ranked) < len(comparison.rows):
        lines.append(
            _("Indented settings lost on validation and are tested against the chosen one.")
        )
    return latex(sentences(lines))
