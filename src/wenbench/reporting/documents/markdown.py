"""leaderboard.md."""

from collections.abc import Iterable

from wenbench.comparison.findings import Findings
from wenbench.comparison.ranking import Comparison
from wenbench.core.translation import _
from wenbench.reporting.tables import leaderboard as tables
from wenbench.reporting.tables.coverage import automation
from wenbench.reporting.tables.mistakes import first_suspects
from wenbench.reporting.tables.overall import overall_heading, overall_table
from wenbench.reporting.wording import methods
from wenbench.reporting.wording.across import (
    APART,
    conclusion,
    curve_heading,
    curve_lines,
    mismatch_line,
)
from wenbench.reporting.wording.text import markdown, markdown_table, sentences
from wenbench.reporting.wording.verdict import (
    UNITS,
    heading,
    verdict_lines,
)


def as_markdown(findings: Findings) -> str:
    blocks, paragraphs = ["# " + _("Leaderboard"), _(UNITS)], []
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
        blocks += [_(APART), _bullets(map(mismatch_line, findings.mismatches))]
        blocks += [markdown_table(*tables.overview_table(findings.comparisons))]
    if findings.problems:
        blocks += [
            "## " + _("Runs left out"),
            markdown_table(*tables.problem_table(findings.problems)),
        ]
    for verdict in findings.verdicts:
        comparison = verdict.comparison
        paragraphs.append(methods.methods_paragraph(comparison))
        blocks += [
            f"## {markdown(heading(comparison))}",
            markdown_table(*tables.leaderboard_table(comparison)),
            markdown_table(*tables.other_metrics_table(comparison)),
            markdown(sentences(methods.caveats(comparison))),
            _bullets(verdict_lines(verdict)),
        ]
        if verdict.against_baseline:
            blocks += [markdown(methods.baseline_note(verdict))]
            blocks += [markdown_table(*tables.baseline_table(verdict))]
        blocks += ["### " + _("Methods"), markdown(paragraphs[-1]), *_next_steps(comparison)]
    if paragraphs:
        blocks += ["## " + _("References"), _bullets(methods.references(paragraphs))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _next_steps(comparison: Comparison) -> list[str]:
    blocks, automated = [], automation(comparison)
    if automated.lines:
        blocks += ["### " + _("What can be automated"), _bullets(automated.lines)]
    if automated.table:
        blocks += [markdown_table(*automated.table), markdown(automated.note)]
    if suspects := first_suspects(comparison):
        note, table = suspects
        blocks += ["### " + _("Labels to check"), markdown(note), markdown_table(*table)]
    return blocks


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)
