"""Options that several commands share."""

import argparse


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="also replace files that wenbench did not write, or that you have changed since",
    )


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN_DIR", help="a run, a model folder or a sweep")
    parser.add_argument(
        "--trust",
        action="append",
        default=[],
        metavar="MODULE",
        help="let the model import this module of yours",
    )


def add_answers(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--explain", action="store_true", help="add what decided each label")
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="give no label below this probability"
    )
