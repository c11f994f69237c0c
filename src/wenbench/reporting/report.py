"""Compare finished runs: the leaderboard, the verdict and the report."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from wenbench.comparison.entries import group_runs
from wenbench.comparison.ranking import Comparison, rank_entries
from wenbench.comparison.runs import Problem, Run, asked_metric, load_runs
from wenbench.core.csv_files import write_csv
from wenbench.core.files import Locked
from wenbench.reporting import documents, tables
from wenbench.reporting.destination import FIGURES_FOLDER, REPORT_FILE, report_destination
from wenbench.reporting.figures.catalogue import save_figures
from wenbench.reporting.page import as_html
from wenbench.reporting.verdict import verdict
from wenbench.results import Result


def write_report(
    paths: Sequence[Path],
    out: Path,
    metric: str | None = None,
    figures: Sequence[str] = (),
    force: bool = False,
) -> list[Comparison]:
    """Compare every run under `paths`, write the files into `out` and print the verdict.

    `figures` names the formats, svg or pdf, in which to save each figure as a file of its own.
    `force` lets the files replace a user's.
    """
    runs, problems = load_runs(paths)
    corpora = {Path(str(run.setting("data.path"))) for run in runs}
    destination = report_destination(paths, out, force, corpora)
    entries, repeated = group_runs(runs)
    comparisons = rank_entries(entries, metric or asked_metric(run.result for run in runs))
    problems += repeated

    try:
        with destination.writing() as stage:
            _write_files(stage, comparisons, problems, figures)
    except Locked:
        documents.show_leaderboard(comparisons, problems, out / REPORT_FILE)
        raise
    documents.show_leaderboard(comparisons, problems, out / REPORT_FILE)
    return comparisons


def _write_files(
    folder: Path, comparisons: list[Comparison], problems: list[Problem], figures: Sequence[str]
) -> None:
    for name, text in {
        "leaderboard.md": documents.as_markdown(comparisons, problems),
        "leaderboard.tex": documents.as_latex(comparisons),
        REPORT_FILE: as_html(comparisons, problems),
    }.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    write_csv(folder / "leaderboard.csv", tables.leaderboard_frame(comparisons, problems))
    write_csv(folder / "pairs.csv", tables.pairs_frame(comparisons))
    if figures:
        save_figures(comparisons, folder / FIGURES_FOLDER, figures)


def leaderboard(jobs: Sequence[tuple[Result, pd.DataFrame | None]]) -> pd.DataFrame:
    """The table of leaderboard.csv for runs in memory; `.attrs["verdict"]` has it in words.

    A failed or skipped run has None for its predictions.
    """
    runs, problems = [], []
    for result, rows in jobs:
        if rows is None:
            reason = result.get("reason") or ""
            problems.append(Problem("", result["model"], result["status"], reason))
        else:
            runs.append(Run(result, rows))
    comparisons = rank_entries(group_runs(runs)[0], asked_metric(run.result for run in runs))
    frame = tables.leaderboard_frame(comparisons, problems)
    frame.attrs["verdict"] = "\n".join(line for each in comparisons for line in verdict(each))
    return frame.drop(columns="best_run", errors="ignore")
