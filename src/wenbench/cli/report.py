"""`wenbench report`: compare finished runs."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from wenbench.cli.options import add_force
from wenbench.core.errors import UserError, need_points
from wenbench.core.translation import LANGUAGES
from wenbench.results import FIGURE_FORMATS, RANKING_METRICS, TABLE_FORMATS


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
        "--margin",
        type=float,
        metavar="POINTS",
        help="the loss of score that you would accept for a cheaper model (the runs' margin: 1)",
    )
    parser.add_argument("--baseline", metavar="NAME", help="also test every row against this one")
    parser.add_argument(
        "--predictions",
        type=_named_file,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="add a row of answers made elsewhere, matched by id, row or text; may be repeated",
    )
    parser.add_argument(
        "--names",
        action="append",
        default=[],
        metavar="MODEL=NAME",
        help="show a model or a row under another name, as in cnn=TextCNN,svm=SVM",
    )
    parser.add_argument(
        "--lang",
        choices=LANGUAGES,
        help="the language of all but the CSV files (the runs' lang: en)",
    )
    parser.add_argument(
        "--figures",
        type=partial(_formats, FIGURE_FORMATS),
        action="extend",
        default=[],
        metavar="png,svg,pdf",
        help="also save each figure as a file, in any of these formats",
    )
    parser.add_argument(
        "--tables",
        type=partial(_formats, TABLE_FORMATS),
        action="extend",
        default=[],
        metavar="docx,xlsx",
        help="also write three-line tables for Word, the same as numbers for Excel, or both",
    )
    add_force(parser)


def run(args: argparse.Namespace) -> None:
    from wenbench.reporting.report import write_report

    if args.margin is not None:
        need_points("--margin", args.margin)
    folders = [folder.expanduser() for folder in args.folders]
    out = args.output or (folders[0] if len(folders) == 1 else Path("outputs", "report"))
    asked = {
        key: getattr(args, key)
        for key in ("margin", "baseline", "predictions", "tables", "names", "lang")
    }
    if not write_report(folders, out.expanduser(), args.metric, args.figures, args.force, **asked):
        raise UserError("None of these runs has a score, so there is nothing to compare.")


def _formats(known: Sequence[str], typed: str) -> list[str]:
    # PowerShell may hand a list over with spaces for its commas.
    formats = typed.replace(",", " ").lower().split()
    if not formats or set(formats) - set(known):
        raise argparse.ArgumentTypeError(f"write one or more of {','.join(known)}, not {typed}")
    return formats


def _named_file(typed: str) -> tuple[str, Path]:
    name, _, file = typed.partition("=")
    if not name.strip() or not file:
        raise argparse.ArgumentTypeError(f"write NAME=FILE, as in gpt=answers.csv, not {typed}")
    return name.strip(), Path(file).expanduser()
