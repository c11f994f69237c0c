"""`wenbench report`: compare finished runs."""

import argparse
from pathlib import Path

from wenbench.cli.options import add_force
from wenbench.core.errors import UserError
from wenbench.results import RANKING_METRICS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", type=Path, metavar="DIR", help="runs, or folders that hold runs"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="where the files go (default: the one folder given, or outputs/report for several)",
    )
    parser.add_argument(
        "--metric", choices=RANKING_METRICS, help="what to rank by (the runs' rank_by)"
    )
    parser.add_argument(
        "--figures",
        choices=["svg", "pdf"],
        action="append",
        default=[],
        help="also save each figure as a file in this format",
    )
    add_force(parser)


def run(args: argparse.Namespace) -> None:
    from wenbench.reporting.report import write_report

    folders = [folder.expanduser() for folder in args.folders]
    out = args.output or (folders[0] if len(folders) == 1 else Path("outputs", "report"))
    if not write_report(folders, out.expanduser(), args.metric, args.figures, args.force):
        raise UserError("None of these runs has a score, so there is nothing to compare.")
