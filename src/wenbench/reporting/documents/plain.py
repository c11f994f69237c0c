"""The leaderboard and its verdict as plain text, for the terminal and for Python."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wenbench.comparison.findings import Findings
from wenbench.core.translation import N_, _, retold
from wenbench.reporting import terminal
from wenbench.reporting.tables import leaderboard as tables
from wenbench.reporting.tables.overall import overall_heading, overall_table
from wenbench.reporting.wording import methods
from wenbench.reporting.wording.across import (
    APART,
    conclusion,
    curve_heading,
    curve_lines,
    mismatch_line,
)
from wenbench.reporting.wording.verdict import (
    flag_lines,
    heading,
    verdict_lines,
)


def show_leaderboard(findings: Findings, report: Path) -> None:
    terminal.say()
    terminal.say(_("Report: {file}", file=report))
    alike = defaultdict(list)
    for problem in findings.problems:
        alike[problem.status, problem.reason].append(problem.name)
    for (status, reason), (name, *others) in alike.items():
        line = N_("{status}: {run}: {reason}")
        if others:
            line = N_("{status}: {run} and {n} more: {reason}")
        said = _(line, status=retold(status), run=name, n=len(others), reason=retold(reason))
        terminal.say(said, "yellow")
    if findings.mismatches:
        _paragraph([_(APART)], "bold")
        terminal.show_table(tables.overview_table(findings.comparisons), tables.words(), keys=2)
    for verdict in findings.verdicts:
        comparison = verdict.comparison
        _paragraph([heading(comparison)], "bold")
        table = tables.leaderboard_table(comparison, without=["flags"])
        terminal.show_table(table, tables.words(), keys=2)
        for line in flag_lines(comparison):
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


def _paragraph(lines: Sequence[str], style: str = "") -> None:
    for line in ["", *lines] if lines else []:
        terminal.say(line, style)
