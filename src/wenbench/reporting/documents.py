"""The leaderboard and its verdict for the terminal, for Markdown and for LaTeX."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wenbench.comparison.ranking import Comparison
from wenbench.comparison.runs import Problem
from wenbench.reporting import tables, terminal
from wenbench.reporting.text import latex, markdown, markdown_table
from wenbench.reporting.verdict import design, method, named, verdict

APART = "These runs were scored on different test sets, so they are not ranked together."
UNITS = "Rates are in percent; ± is the standard deviation over what `runs` names first."
# LaTeX has a page's width to fit: the verdict is marked on the score, and flags go in notes.
_NOT_PRINTED = ("#", "verdict", "valid", "features s", "predict s", "runs", "flags")


def show_leaderboard(
    comparisons: Sequence[Comparison], problems: Sequence[Problem], report: Path
) -> None:
    terminal.say()
    terminal.say(f"Report: {report}")
    alike = defaultdict(list)
    for problem in problems:
        alike[problem.status, problem.reason].append(problem.name)
    for (status, reason), (name, *others) in alike.items():
        more = f" and {len(others)} more" if others else ""
        terminal.say(f"{status}: {name}{more}: {reason}", "yellow")
    if len(comparisons) > 1:
        terminal.say()
        terminal.say(APART, "bold")
        terminal.show_table(tables.overview_table(comparisons), tables.WORDS, keys=2)
    for comparison in comparisons:
        terminal.say()
        terminal.say(_heading(comparison), "bold")
        table = tables.leaderboard_table(comparison, without=["flags"])
        terminal.show_table(table, tables.WORDS, keys=2)
        for line in _flags(comparison):
            terminal.say(line, "yellow")
        for line in method(comparison):
            terminal.say(line, "dim")
        terminal.say()
        for line in verdict(comparison):
            terminal.say(line)


def as_markdown(comparisons: Sequence[Comparison], problems: Sequence[Problem]) -> str:
    blocks = ["# Leaderboard", UNITS]
    if len(comparisons) > 1:
        blocks += [APART, markdown_table(*tables.overview_table(comparisons))]
    if problems:
        blocks += ["## Runs left out", markdown_table(*tables.problem_table(problems))]
    for comparison in comparisons:
        blocks += [
            f"## {markdown(_heading(comparison))}",
            markdown_table(*tables.leaderboard_table(comparison)),
            markdown_table(*tables.other_metrics_table(comparison)),
            markdown(" ".join(method(comparison))),
            "\n".join(f"- {markdown(line)}" for line in verdict(comparison)),
        ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_latex(comparisons: Sequence[Comparison]) -> str:
    needs = (
        "% Needs booktabs, and ctex or xeCJK for Chinese names. "
        "With graphicx, a wide table shrinks to fit."
    )
    return "\n\n".join([needs, *map(_latex_table, comparisons)]) + "\n"


def _heading(comparison: Comparison) -> str:
    return f"{comparison.title}: {design(comparison)}"


def _flags(comparison: Comparison) -> list[str]:
    flagged = defaultdict(list)
    for row in comparison.rows:
        flagged["; ".join(row.entry.flags)].append(row)
    return [f"{named(rows)}: {flags}." for flags, rows in flagged.items() if flags]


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
    notes = _flags(comparison)
    if repeats := sorted({row.entry.repeats for row in comparison.rows} - {"1 run"}):
        notes.insert(0, f"Mean ± standard deviation ({'; '.join(repeats)}).")
    caption = latex(" ".join([f"{_heading(comparison)}. Rates in percent.", *notes]))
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
