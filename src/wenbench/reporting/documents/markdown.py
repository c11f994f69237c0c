"""leaderboard.md."""

from collections.abc import Iterable

from wenbench.comparison.findings import Findings
from wenbench.reporting.tables import leaderboard as tables
from wenbench.reporting.tables.overall import overall_heading, overall_table
from wenbench.reporting.wording import methods
from wenbench.reporting.wording.text import markdown, markdown_table
from wenbench.reporting.wording.verdict import (
    APART,
    UNITS,
    conclusion,
    curve_heading,
    curve_lines,
    heading,
    mismatch_line,
    verdict_lines,
)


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
            f"## {markdown(heading(comparison))}",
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


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)
