"""Tables on standard output, aligned by the width that Chinese characters take."""

import sys
from collections.abc import Collection, Mapping
from typing import Literal

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from wenbench.comparison.naming import APPROXIMATE
from wenbench.core.translation import N_, _, commas, retold
from wenbench.core.wording import one_line
from wenbench.evaluation.metrics import Metrics
from wenbench.reporting.tables.summary import Table, class_table, metric_table
from wenbench.reporting.wording.text import duration, file_size
from wenbench.results import Result, fold_spread

_MOST_CLASSES = 25
_GAP = 2


def show_run(result: Result) -> None:
    """The summary at the end of a run."""
    data, test = result["data"], result["metrics"]["test"]
    folds = result.get("split", {}).get("folds")
    model = result["model"] + (_(APPROXIMATE) if result.get("approximate") else "")
    heading = N_("{model} on {corpus}: {rows:,} test rows")
    if folds:
        heading = N_("{model} on {corpus}: {rows:,} rows pooled from {folds} folds")
    say()
    say(_(heading, model=model, corpus=data["name"], rows=data["n_test"], folds=folds), "bold")
    parts = {_("valid"): result["metrics"].get("valid", {}), _("test"): test}
    _show_scores(test, parts | {_("SD over folds"): fold_spread(result)})

    seconds = {stage: duration(each) for stage, each in result["seconds"].items()}
    costs = [_("features {features} s, fit {fit} s, predict {predict} s", **seconds)]
    if result.get("model_bytes"):
        costs.append(_("model {size}", size=file_size(result["model_bytes"])))
    say(commas(costs))
    for flag in result.get("flags", []):
        say(_("Warning: {flag}.", flag=retold(flag)), "yellow")


def show_metrics(metrics: Metrics) -> None:
    _show_scores(metrics, {"score": metrics})


def say(line: str = "", style: str = "") -> None:
    """Print a line as it is: `Text` keeps rich from reading markup in it."""
    console().print(Text(one_line(line), style), soft_wrap=not sys.stdout.isatty())


def show_table(table: Table, words: Collection[str] = (), keys: int = 1) -> None:
    """The first `keys` columns and those named in `words` hold text; the others hold numbers.

    What doesn't fit the terminal goes on in a table below, with the key columns repeated.
    """
    lines = [list(map(one_line, line)) for line in (table[0], *table[1])]
    header, *rows = lines
    widths = [max(map(cell_len, column)) + _GAP for column in zip(*lines, strict=True)]
    screen = console()
    room = screen.width + _GAP - min(sum(widths[:keys]), screen.width // 2)
    pages: list[list[int]] = [[]]
    for column in range(keys, len(header)):
        if pages[-1] and sum(widths[n] for n in [*pages[-1], column]) > room:
            pages.append([])
        pages[-1].append(column)

    for page in pages:
        columns = [*range(keys), *page]
        drawn = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for n in columns:
            wraps = n < keys or header[n] in words
            justify: Literal["left", "right"] = "left" if wraps else "right"
            drawn.add_column(Text(header[n]), justify=justify, no_wrap=not wraps, overflow="fold")
        for row in rows:
            drawn.add_row(*(Text(row[n]) for n in columns))
        if page is not pages[0]:
            screen.print()
        screen.print(drawn)


def console() -> Console:
    # A file or a pipe has no edge to wrap at.
    return Console(width=None if sys.stdout.isatty() else 1000)


def _show_scores(metrics: Metrics, parts: Mapping[str, Metrics]) -> None:
    show_table(class_table(metrics, _MOST_CLASSES))
    say()
    show_table(metric_table(parts))
    if "positive" in metrics:
        say(_("Sensitivity is the recall of {label}.", label=metrics["positive"]))
