"""The `wenbench` command: pick a subcommand, and turn a mistake into a line or two."""

import argparse
import atexit
import gc
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from wenbench.core.errors import UserError
from wenbench.core.version import VERSION
from wenbench.launch import console

# Each is a module with add_arguments(parser) and run(args), imported only when it is called.
COMMANDS = {
    "train": ("train", "train and score one model, or compare many"),
    "inspect": ("inspect_arguments", "show how a corpus is read, and what is wrong with it"),
    "report": ("report", "compare finished runs"),
    "predict": ("predict", "classify new texts with a finished run"),
    "serve": ("serve", "classify texts for other programs, as a web service"),
}
MISTAKE, INTERRUPTED = 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None, program: str | None = None) -> int:
    """Run a command and return its exit status. `program` is what the user typed to get here."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    _collect_garbage_rarely()
    console.already_shown.clear()
    # Any other command has files to write, or requests to answer, whoever is reading.
    with console.tolerant_streams(stop_with_reader=arguments[:1] == ["predict"]):
        return _exit_status(arguments, program)


def _exit_status(arguments: list[str], program: str | None) -> int:
    try:
        # Other commands print data on standard output, which a log must stay out of.
        with console.logging_to(sys.stdout if arguments[:1] == ["train"] else sys.stderr):
            return _dispatch(arguments, program)
    except console.ReaderLeft:
        return 0
    except (UserError, OSError) as error:
        if console.wants_tracebacks():
            raise
        print(f"Error: {console.printable(str(error))}", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt as interrupt:
        print("\nInterrupted.", *getattr(interrupt, "__notes__", []), file=sys.stderr)
        return INTERRUPTED


def _collect_garbage_rarely() -> None:
    """Imports and corpora make millions of objects that stay, and each collection walks them."""
    gc.set_threshold(100_000, 10, 10)
    atexit.register(gc.freeze)


def _dispatch(arguments: list[str], program: str | None) -> int:
    name, *rest = arguments or ["--help"]
    if name not in COMMANDS:
        name = _top_parser().parse_args([name]).command
    module, summary = COMMANDS[name]
    command = importlib.import_module(f"wenbench.cli.{module}")
    parser = Parser(prog=program or f"wenbench {name}", description=f"{summary.capitalize()}.")
    command.add_arguments(parser)
    parser.set_defaults(command_line=f"{parser.prog} {console.shell_words(rest)}".strip())
    return command.run(parser.parse_intermixed_args(rest)) or 0


def _top_parser() -> Parser:
    parser = Parser(prog="wenbench", description="Compare text classifiers on Chinese corpora.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
