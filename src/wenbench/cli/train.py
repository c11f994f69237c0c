"""`wenbench train` and train.py: one run, or a sweep."""

import argparse
import logging
import textwrap
from pathlib import Path

from wenbench.cli.options import add_force
from wenbench.config.request import read_request
from wenbench.core.errors import UserError
from wenbench.core.files import CONF
from wenbench.core.translation import ENGLISH, language
from wenbench.launch import job, single, sweep
from wenbench.results import Result

log = logging.getLogger(__name__)

_EXAMPLES = """\
examples:
  %(prog)s model=svm                        the bundled sample
  %(prog)s model=cnn data.path=news.csv     your own file or folder
  %(prog)s -m model=svm,nb,cnn seed=0,1,2   compare, with a report
  %(prog)s -m experiment=news               a whole study

common keys:
  data.path, data.text, data.label, data.encoding, seed, split.seed, split.folds,
  device (auto, cpu, cuda or mps), hydra.run.dir, hydra.sweep.dir, hydra/launcher=joblib
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = _EXAMPLES + "".join(map(_options, ("model", "features", "data", "experiment")))
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="settings to change")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="run every combination of the listed values"
    )
    parser.add_argument(
        "-c", "--cfg", choices=["job", "hydra", "all"], help="print the config in place of running"
    )
    parser.add_argument("--resolve", action="store_true", help="with --cfg: fill in ${...}")
    parser.add_argument(
        "-cd", "--config-dir", type=Path, metavar="DIR", help="a folder of your own config files"
    )
    add_force(parser)


def _options(group: str) -> str:
    names = ", ".join(sorted(file.stem for file in (CONF / group).glob("*.yaml")))
    return f"\n{group}=\n{textwrap.fill(names, 90, initial_indent='  ', subsequent_indent='  ')}\n"


def run(args: argparse.Namespace) -> int:
    request = read_request(args.overrides, args.config_dir, args.multirun or bool(args.cfg))
    if args.cfg:
        print(request.as_yaml(args.cfg, args.resolve), end="")
        return 0
    try:
        if request.is_sweep:
            return sweep.run(request, args.command_line, args.force)
        return _show(*single.run(request, args.command_line))
    finally:
        job.forget_corpora()


def _show(result: Result, folder: Path) -> int:
    if result["status"] == "failed":
        raise UserError(result["reason"])
    if result["status"] == "skipped":
        log.info("Skipped %s: %s", result["model"], result["reason"])
        return 0
    from wenbench.reporting.terminal import show_run

    with language(result["provenance"]["settings"].get("lang", ENGLISH)):
        show_run(result)
    log.info("Saved in %s", folder)
    return 0
