"""Options that several commands share."""

import argparse


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="also replace files that wenbench did not write, or that you have changed since",
    )
