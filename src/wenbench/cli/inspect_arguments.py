"""The arguments of `wenbench inspect`."""

import argparse

from wenbench.config import checks
from wenbench.config.compose import compose
from wenbench.config.overrides import is_override
from wenbench.core.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [PATH] [data=NAME] [data.KEY=VALUE ...]"
    parser.add_argument(
        "arguments",
        nargs="+",
        metavar="PATH, KEY=VALUE",
        help="a file or folder, and the same data and split settings that train takes",
    )


def run(args: argparse.Namespace) -> None:
    overrides = [argument for argument in args.arguments if is_override(argument)]
    paths = [argument for argument in args.arguments if not is_override(argument)]
    if len(paths) > 1:
        raise UserError(
            f"inspect takes one path, but got {len(paths)}. Quote a path that holds spaces."
        )
    config = compose([*(f"data.path='{path}'" for path in paths), *overrides])
    checks.check_some_corpus_exists([config.data])

    from wenbench.cli.inspect import inspect

    inspect(config.data, config.split)
