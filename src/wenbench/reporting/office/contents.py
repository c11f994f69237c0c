"""What leaderboard.docx and leaderboard.xlsx hold, in the order of a thesis's chapter."""

from collections.abc import Iterator

from wenbench.comparison.findings import Findings
from wenbench.comparison.verdict import Verdict
from wenbench.core.translation import _
from wenbench.reporting.office import scores, setup
from wenbench.reporting.office.cells import Section
from wenbench.reporting.wording import methods
from wenbench.reporting.wording.verdict import design


def sections(findings: Findings) -> list[Section]:
    if not findings.verdicts:
        return []
    body = [*_summaries(findings), *map(_comparison, findings.verdicts)]
    body.append(Section(_("Corpora"), [setup.corpus_table(findings.comparisons)]))
    cited = methods.references([text for section in body for text in section.paragraphs])
    return [*body, Section(_("References"), [], cited)]


def _summaries(findings: Findings) -> Iterator[Section]:
    for overall in findings.overall:
        paragraph = methods.overall_paragraph(overall)
        yield Section(_("Overall"), [scores.overall_table(overall)], [paragraph])
    if findings.curves:
        yield Section(_("Learning curve"), list(map(scores.curve_table, findings.curves)))


def _comparison(verdict: Verdict) -> Section:
    comparison = verdict.comparison
    tables = [
        scores.results_table(comparison),
        scores.baseline_table(verdict) if verdict.against_baseline else None,
        scores.other_metrics_table(comparison),
        scores.cost_table(comparison),
        scores.class_table(comparison),
        setup.class_size_table(comparison),
        setup.settings_table(comparison),
    ]
    return Section(
        _("{corpus} ({design})", corpus=comparison.title, design=design(comparison)),
        [table for table in tables if table and table.rows],
        [methods.methods_paragraph(comparison), *methods.caveats(comparison)],
        comparison.title,
    )
