"""Compare finished runs: the leaderboard, the verdict and the report."""

import logging
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from wenbench.comparison.findings import Findings, find
from wenbench.comparison.ranking import Comparison
from wenbench.comparison.runs import Problem, Run, last_asked, load_runs
from wenbench.comparison.superseded import current_runs
from wenbench.core.csv_files import write_csv
from wenbench.core.errors import UserError
from wenbench.core.files import Locked, files_under
from wenbench.core.outputs import Destination
from wenbench.core.translation import ENGLISH, language
from wenbench.core.wording import listed
from wenbench.reporting.destination import (
    BASELINE_FILE,
    FIGURES_FOLDER,
    OVERALL_FILE,
    REPORT_FILE,
    earlier_extras,
    report_destination,
    tables_file,
)
from wenbench.reporting.documents.latex import as_latex
from wenbench.reporting.documents.markdown import as_markdown
from wenbench.reporting.documents.page import as_html
from wenbench.reporting.documents.plain import as_text, show_leaderboard
from wenbench.reporting.figures.catalogue import save_figures
from wenbench.reporting.office.contents import sections
from wenbench.reporting.tables.coverage import coverage_records
from wenbench.reporting.tables.leaderboard import baseline_frame, leaderboard_frame, pairs_frame
from wenbench.reporting.tables.overall import overall_frame
from wenbench.results import FIGURE_FORMATS, Result

log = logging.getLogger(__name__)


def write_report(
    paths: Sequence[Path],
    out: Path,
    metric: str | None = None,
    figures: Sequence[str] = (),
    force: bool = False,
    margin: float | None = None,
    baseline: str | None = None,
    predictions: Sequence[tuple[str, Path]] = (),
    names: Sequence[str] = (),
    lang: str | None = None,
    tables: Collection[str] = (),
) -> list[Comparison]:
    """Compare every run under `paths`, write the files into `out` and print the verdict.

    `figures` names the formats, svg, pdf or png, in which to save each figure as a file of its own.
    `tables` names those, docx or xlsx, in which to save the tables as well. Figures and tables
    that an earlier report left in `out` are renewed unasked, unless the user has changed them.
    `force` lets the files replace a user's. `lang` is the language of all but the CSV files, by
    default the last run's. The other arguments are `find`'s.
    """
    runs, problems = load_runs(paths)
    corpora = {Path(str(run.setting("data.path"))) for run in runs}
    destination = report_destination(paths, out, force, corpora | {file for _, file in predictions})
    destination.check(map(tables_file, tables))
    runs, superseded = current_runs(runs)
    findings = find(runs, problems + superseded, metric, margin, baseline, predictions, names)

    with language(lang or last_asked(runs, "lang", ENGLISH)):
        try:
            with destination.writing() as stage:
                _write_files(stage, findings, figures)
                _write_csv_files(stage, findings)
                _write_tables(stage, findings, tables)
                outdated = _renew_extras(destination, stage, findings, {*figures, *tables})
        except Locked:
            show_leaderboard(findings, out / REPORT_FILE)
            raise
        show_leaderboard(findings, out / REPORT_FILE)
    if outdated:
        names = listed(name.as_posix() for name in outdated)
        log.warning("Left from an earlier report in %s, and no part of this one: %s", out, names)
    return findings.comparisons


def _renew_extras(
    destination: Destination, stage: Path, findings: Findings, asked: Collection[str]
) -> list[Path]:
    """Add the formats of an earlier report to `stage`. Gives its files that have no successor."""
    earlier = earlier_extras(destination)
    unasked = {name.suffix[1:] for name in earlier} - {*asked, "csv"}
    _write_tables(stage, findings, unasked)
    for kind in unasked.intersection(FIGURE_FORMATS):
        with suppress(UserError):  # this machine may lack a font that the earlier one had
            save_figures(findings, stage / FIGURES_FOLDER, [kind])
    for file in list(files_under(stage)):
        name = file.relative_to(stage)
        is_users = name not in earlier and os.path.lexists(destination.folder / name)
        if is_users and file.suffix[1:] in unasked:
            file.unlink()
    return [name for name in earlier if not (stage / name).exists()]


def _write_files(folder: Path, findings: Findings, figures: Sequence[str]) -> None:
    for name, text in {
        "leaderboard.md": as_markdown(findings),
        "leaderboard.tex": as_latex(findings.comparisons),
        REPORT_FILE: as_html(findings),
    }.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    if figures:
        save_figures(findings, folder / FIGURES_FOLDER, figures)


def _write_tables(folder: Path, findings: Findings, formats: Collection[str]) -> None:
    contents = sections(findings) if formats else []
    # Their libraries take a while to import.
    if "docx" in formats:
        from wenbench.reporting.office import word

        word.write(folder / tables_file("docx"), contents)
    if "xlsx" in formats:
        from wenbench.reporting.office import excel

        excel.write(folder / tables_file("xlsx"), contents)


@language(ENGLISH)  # programs read these
def _write_csv_files(folder: Path, findings: Findings) -> None:
    write_csv(folder / "leaderboard.csv", leaderboard_frame(findings))
    write_csv(folder / "pairs.csv", pairs_frame(findings.comparisons))
    if findings.overall:
        write_csv(folder / OVERALL_FILE, overall_frame(findings.overall))
    if any(verdict.against_baseline for verdict in findings.verdicts):
        write_csv(folder / BASELINE_FILE, baseline_frame(findings.verdicts))


def leaderboard(jobs: Sequence[tuple[Result, pd.DataFrame | None]]) -> pd.DataFrame:
    """The table of leaderboard.csv for runs in memory; `.attrs["verdict"]` has it in words,
    and `.attrs["coverage"]` has accuracy against coverage, as a list of records.

    A failed or skipped run has None for its predictions.
    """
    runs, problems = [], []
    for result, rows in jobs:
        if rows is None:
            reason = result.get("reason") or ""
            problems.append(Problem("", result["model"], result["status"], reason))
        else:
            runs.append(Run(result, rows))
    findings = find(runs, problems)
    frame = leaderboard_frame(findings)
    frame.attrs["coverage"] = [row for c in findings.comparisons for row in coverage_records(c)]
    with language(last_asked(runs, "lang", ENGLISH)):
        frame.attrs["verdict"] = as_text(findings)
    return frame.drop(columns="best_run", errors="ignore")
