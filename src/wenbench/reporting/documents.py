"""The leaderboard and its verdict for the terminal, for Markdown and for LaTeX."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from wenbench.comparison.findings import Findings
from wenbench.comparison.ranking import Comparison
from wenbench.reporting import methods, tables, terminal
from wenbench.reporting.overall import overall_heading, overall_table
from wenbench.reporting.text import latex, markdown, markdown_table
from wenbench.reporting.verdict import (
    conclusion,
    curve_heading,
    curve_lines,
    design,
    mismatch_line,
    named,
    verdict_lines,
)

APART = "These runs differ in their test sets or training sizes, so they are not ranked together."
UNITS = (
    "Rates are in percent; ± is the standard deviation over what the runs column names first. "
    "Tied means not significantly different. Behind at most is how many points a row may be "
    "behind the truly best one, with 95% confidence."
)
# LaTeX has a page's width to fit: the verdict is marked on the score, and flags go in notes.
_NOT_PRINTED = ("#", "verdict", "valid", "features s", "predict s", "runs", "flags")


def show_leaderboard(findings: Findings, report: Path) -> None:
    terminal.say()
    terminal.say(f"Report: {report}")
    alike = defaultdict(list)
    for problem in findings.problems:
        alike[problem.status, problem.reason].append(problem.name)
    for (status, reason), (name, *others) in alike.items():
        more = f" and {len(others)} more" if others else ""
        terminal.say(f"{status}: {name}{more}: {reason}", "yellow")
    if findings.mismatches:
        _paragraph([APART], "bold")
        terminal.show_table(tables.overview_table(findings.comparisons), tables.WORDS, keys=2)
    for verdict in findings.verdicts:
        comparison = verdict.comparison
        _paragraph([_heading(comparison)], "bold")
        table = tables.leaderboard_table(comparison, without=["flags"])
        terminal.show_table(table, tables.WORDS, keys=2)
        for line in _flags(comparison):
            terminal.say(line, "yellow")
        for line in (*methods.test_sentences(comparison), *methods.caveats(comparison)):
            terminal.say(line, "dim")
        _paragraph(verdict_lines(verdict))
        if verdict.against_baseline:
            _paragraph([methods.baseline_note(verdict)], "dim")
            terminal.show_table(tables.baseline_table(verdict))
    _paragraph(list(map(mismatch_line, findings.mismatches)), "yellow")
    for curve in findings.curves:
        _paragraph([curve_heading(curve)], "bold")
        terminal.show_table(tables.curve_table(curve))
        _paragraph(curve_lines(curve))
    for overall in findings.overall:
        _paragraph([overall_heading(overall)], "bold")
        terminal.show_table(overall_table(overall))
        _paragraph(conclusion(overall))


def as_text(findings: Findings) -> str:
    """Every conclusion, without the tables."""
    blocks = [
        *map(verdict_lines, findings.verdicts),
        map(mismatch_line, findings.mismatches),
        *map(curve_lines, findings.curves),
        *map(conclusion, findings.overall),
    ]
    return "\n".join(line for block in blocks for line in block)


def as_markdown(findings: Findings) -> str:
    blocks, paragraphs = ["# Leaderboard", UNITS], []
    for overall in findings.overall:
        paragraphs.append(methods.overall_paragraph(overall))
        blocks += [f"## {overall_heading(overall)}", markdown_table(*overall_table(overall))]
        blocks += [_bullets(conclusion(overall)), markdown(paragraphs[-1])]
    for curve in findings.curves:
        blocks += [
            f"## {markdown(curve_heading(curve))}",
            markdown_table(*tables.curve_table(curve)),
        ]
        blocks += [_bullets(curve_lines(curve))]
    if findings.mismatches:
        blocks += [APART, _bullets(map(mismatch_line, findings.mismatches))]
        blocks += [markdown_table(*tables.overview_table(findings.comparisons))]
    if findings.problems:
        blocks += ["## Runs left out", markdown_table(*tables.problem_table(findings.problems))]
    for verdict in findings.verdicts:
        comparison = verdict.comparison
        paragraphs.append(methods.methods_paragraph(comparison))
        blocks += [
            f"## {markdown(_heading(comparison))}",
            markdown_table(*tables.leaderboard_table(comparison)),
            markdown_table(*tables.other_metrics_table(comparison)),
            markdown(" ".join(methods.caveats(comparison))),
            _bullets(verdict_lines(verdict)),
        ]
        if verdict.against_baseline:
            blocks += [markdown(methods.baseline_note(verdict))]
            blocks += [markdown_table(*tables.baseline_table(verdict))]
        blocks += ["### Methods", markdown(paragraphs[-1])]
    if paragraphs:
        blocks += ["## References", _bullets(methods.references(paragraphs))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_latex(comparisons: Sequence[Comparison]) -> str:
    needs = (
        "% Needs booktabs, and ctex or xeCJK for Chinese names. "
        "With graphicx, a wide table shrinks to fit."
    )
    return "\n\n".join([needs, *map(_latex_table, comparisons)]) + "\n"


def _paragraph(lines: Sequence[str], style: str = "") -> None:
    for line in ["", *lines] if lines else []:
        terminal.say(line, style)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)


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
