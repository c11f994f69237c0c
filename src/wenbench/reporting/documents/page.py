"""report.html: one file with no script, which loads nothing from anywhere."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from wenbench.comparison.findings import Findings, LearningCurve
from wenbench.comparison.naming import spell
from wenbench.comparison.overall import Overall
from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.runs import Run
from wenbench.comparison.verdict import Verdict
from wenbench.core.errors import UserError
from wenbench.core.translation import _, current_language, retold
from wenbench.core.wording import one_line
from wenbench.reporting.figures import catalogue
from wenbench.reporting.figures.palette import Palette
from wenbench.reporting.rendering import render
from wenbench.reporting.tables import leaderboard as tables
from wenbench.reporting.tables.audit import audit_counts
from wenbench.reporting.tables.coverage import automation
from wenbench.reporting.tables.mistakes import confident_mistakes, first_suspects
from wenbench.reporting.tables.overall import overall_heading, overall_table
from wenbench.reporting.tables.summary import Table, class_table
from wenbench.reporting.wording import methods
from wenbench.reporting.wording.across import (
    APART,
    conclusion,
    curve_heading,
    curve_lines,
    mismatch_line,
)
from wenbench.reporting.wording.text import sentences
from wenbench.reporting.wording.verdict import (
    UNITS,
    design,
    verdict_lines,
)
from wenbench.results import read_predictions

_MISTAKES_SHOWN = 15
_TERMS_SHOWN = 12
_MOST_CLASSES = 100


def as_html(findings: Findings) -> str:
    comparisons, problems = findings.comparisons, findings.problems
    entries = [entry for each in comparisons for entry in each.entries if not entry.outside]
    runs = [run for entry in entries for run in entry.runs]
    palette = Palette.of(comparisons)
    provenances = [run.result["provenance"] for run in runs]
    versions = (each.get("versions", {}).items() for each in provenances)
    return render(
        "report.html",
        corpora=_once(run.result["data"]["name"] for run in runs),
        run_count=len(runs),
        words=tables.words(),
        lang={"zh": "zh-Hans"}.get(current_language(), current_language()),
        overall=list(map(_overall, findings.overall)),
        curves=[_curve(each, palette) for each in findings.curves],
        apart=_(APART),
        mismatches=[one_line(mismatch_line(each)) for each in findings.mismatches],
        overview=tables.overview_table(comparisons) if findings.mismatches else None,
        problems=tables.problem_table(problems) if problems else None,
        sections=[
            _section(verdict, palette, in_full=number < catalogue.MOST_COMPARISONS)
            for number, verdict in enumerate(findings.verdicts)
        ],
        swept=catalogue.swept_figures(comparisons, palette),
        commands=_once(each["command"] for each in provenances if each.get("command")),
        versions=_once(", ".join(f"{name} {number}" for name, number in each) for each in versions),
        devices=_once(run.result.get("device", "cpu") for run in runs),
    )


def _overall(overall: Overall) -> dict[str, Any]:
    paragraph = methods.overall_paragraph(overall)
    return {
        "heading": overall_heading(overall),
        "lines": conclusion(overall),
        "table": overall_table(overall),
        "note": sentences([paragraph, *methods.references([paragraph])]),
    }


def _curve(curve: LearningCurve, palette: Palette) -> dict[str, Any]:
    figure = catalogue.curve_figure(curve, palette)
    lines, table = curve_lines(curve), tables.curve_table(curve)
    return {"heading": curve_heading(curve), "lines": lines, "table": table, "figure": figure}


def _section(verdict: Verdict, palette: Palette, in_full: bool) -> dict[str, Any]:
    comparison = verdict.comparison
    paragraph = methods.methods_paragraph(comparison)
    datas = [row.entry.runs[0].result["data"] for row in comparison.rows]
    featured = catalogue.featured(comparison) if in_full else []
    return {
        "title": comparison.title,
        "design": design(comparison),
        "verdict": verdict_lines(verdict),
        "note": sentences([_(UNITS), *methods.caveats(comparison)]),
        "methods": paragraph,
        "references": methods.references([paragraph]),
        "baseline": verdict.against_baseline and tables.baseline_table(verdict),
        "baseline_note": verdict.against_baseline and methods.baseline_note(verdict),
        "table": tables.leaderboard_table(comparison),
        "other_metrics": tables.other_metrics_table(comparison),
        "automation": automation(comparison),
        "suspects": first_suspects(comparison),
        "kinds": [row.standing if row.rank else "other" for row in comparison.rows],
        "figures": list(catalogue.comparison_figures(comparison, palette)) if in_full else [],
        "details": [_details(comparison, row) for row in featured],
        "left_out": len(comparison.rows) - len(featured),
        "audit": audit_counts(comparison.rows[0].entry.runs[0].result["data"]),
        "notes": _once(retold(note) for each in datas for note in each["notes"]),
    }


def _details(comparison: Comparison, row: Row) -> dict[str, Any]:
    run = row.entry.runs[0]
    top_terms = list((run.result.get("top_terms") or {}).items())[:_MOST_CLASSES]
    return {
        "name": row.name,
        "run": one_line(run.name),
        "overrides": one_line(" ".join(run.result["provenance"].get("overrides", []))),
        "chosen": [f"{key}={spell(value)}" for key, value in run.result.get("chosen", {}).items()],
        "confusion": catalogue.confusion_figure(comparison, row),
        "classes": class_table(run.result["metrics"]["test"], _MOST_CLASSES),
        "mistakes": None if run.outside else _mistakes(run),
        "terms": {
            one_line(label): [(_term(term), weight) for term, weight in terms[:_TERMS_SHOWN]]
            for label, terms in top_terms
            if terms
        },
    }


def _mistakes(run: Run) -> Table | None:
    # Comparing needed only a few columns, so damage to the others shows only now.
    with suppress(UserError, KeyError, ValueError):
        predictions = run.predictions if run.folder is None else read_predictions(run.folder)
        return confident_mistakes(run.result, predictions, _MISTAKES_SHOWN)
    return None


def _term(term: str) -> str:
    return one_line(term) if term.strip() else "␣"


def _once(lines: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(one_line, lines)))
