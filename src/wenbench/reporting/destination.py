"""Where a report's files go, and which of the files there are an earlier report's."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.core.files import expanded
from wenbench.core.outputs import Destination
from wenbench.results import TABLE_FORMATS

REPORT_FILE, FIGURES_FOLDER = "report.html", "figures"
# What every report has.
FILES = (REPORT_FILE, "leaderboard.md", "leaderboard.tex", "leaderboard.csv", "pairs.csv")
OVERALL_FILE, BASELINE_FILE = "overall.csv", "baseline.csv"

# Version 0.1.0 recorded no checksums, so its files are known by their names and first bytes.
_PAGE_OF_0_1 = re.compile(
    rb'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    rb'<meta name="viewport"[^\n]*\n<meta http-equiv[^\n]*\n<title>wenbench.*</html>\s*',
    re.DOTALL,
)
_FIGURE = r"figures/(\d+_)?(intervals|cost|classes|pairs|curves|(confusion|swept)_.*)"
_OPENINGS_OF_0_1 = {
    r"report\.html": rb"",
    r"leaderboard\.md": rb"# Leaderboard\n\nRates are in percent; ",
    r"leaderboard\.tex": rb"% Needs booktabs, and ctex or xeCJK ",
    r"leaderboard\.csv": rb"\xef\xbb\xbfrank,name,model,",
    r"pairs\.csv": rb"\xef\xbb\xbftest_set,metric,first,second,",
    rf"{_FIGURE}\.svg": rb"<svg xmlns",
    rf"{_FIGURE}\.pdf": rb"(?s)%PDF.*/Creator \(Matplotlib",
}


def report_destination(
    runs: Sequence[Path], out: Path, force: bool = False, inputs: Collection[Path] = ()
) -> Destination:
    """`out`, for a report on the folders `runs`. Refuses at once if it holds a user's file."""
    if out.is_file():
        raise UserError(f"{out} is a file, and a report is several files. Name a folder for them.")
    # A corpus that is a folder may hold a report, which is no part of it.
    inputs = [file for file in map(expanded, inputs) if file.is_file()]
    is_own_folder = not out.exists() or out.resolve() in map(Path.resolve, runs)
    destination = Destination(out, force, inputs, is_own_folder, _files_of_0_1(out))
    destination.check(FILES)
    return destination


def tables_file(extension: str) -> str:
    return f"leaderboard.{extension}"


def earlier_extras(destination: Destination) -> list[Path]:
    """The files that only some reports have, where they are still as an earlier one wrote them."""
    out = destination.folder
    files = [out / name for name in (OVERALL_FILE, BASELINE_FILE, *map(tables_file, TABLE_FORMATS))]
    files += sorted(out.glob(f"{FIGURES_FOLDER}/*"))
    return [file.relative_to(out) for file in files if file.is_file() and destination.is_ours(file)]


def _files_of_0_1(out: Path) -> list[Path]:
    if not _PAGE_OF_0_1.fullmatch(_content(out / REPORT_FILE)):
        return []
    return [
        file
        for file in [*out.iterdir(), *out.glob(f"{FIGURES_FOLDER}/*")]
        for name, opening in _OPENINGS_OF_0_1.items()
        if re.fullmatch(name, file.relative_to(out).as_posix())
        and re.match(opening, _content(file))
    ]


def _content(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""
