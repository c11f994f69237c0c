"""`wenbench train` and train.py: one run, or a sweep."""

import argparse
import logging
import textwrap
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.utils import run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from wenbench.cli import checks, folders, grid, identity, job, sweep
from wenbench.cli.config import check_runnable, resolve
from wenbench.cli.loader import CONF, Loader, explained, plain
from wenbench.cli.overrides import quote_override
from wenbench.core.errors import UserError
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


def _options(group: str) -> str:
    names = ", ".join(sorted(file.stem for file in (CONF / group).glob("*.yaml")))
    return f"\n{group}=\n{textwrap.fill(names, 90, initial_indent='  ', subsequent_indent='  ')}\n"


def run(args: argparse.Namespace) -> int:
    loader = Loader(args.config_dir)
    lines = [quote_override(override) for override in args.overrides]
    swept = grid.swept_keys(loader, lines)
    base = grid.base_config(loader, lines)
    is_preset = bool(base.hydra.sweeper.get("params")) or base.hydra.mode == RunMode.MULTIRUN
    if swept and not (args.multirun or is_preset or args.cfg):
        raise UserError(
            f"{swept[0]} has several values. Add -m to run each of them.\n"
            f"For a list, write {swept[0]}=[a,b]; for a comma as text, \"{swept[0]}='a,b'\"."
        )
    if base.hydra.job.chdir:
        raise UserError("hydra.job.chdir would change what relative paths mean. Leave it off.")
    if args.cfg:
        _print_config(loader, base, lines, args)
        return 0
    try:
        if args.multirun or is_preset:
            return sweep.run(loader, base, lines, args.command_line)
        return _run_one(loader, lines, args.command_line)
    finally:
        job.forget_corpora()


def _print_config(
    loader: Loader, base: DictConfig, lines: list[str], args: argparse.Namespace
) -> None:
    """Of a sweep, the first job's."""
    jobs = grid.list_jobs(loader, grid.with_preset(base, lines))
    checks.check_overrides(loader, jobs)
    composed = loader.compose(loader.without_absent_keys(jobs[0]))
    settings = resolve(loader, composed).settings
    unresolved = plain(composed, resolve=False)
    parts = {"hydra": {"hydra": composed.hydra}, "job": settings if args.resolve else unresolved}
    for name, part in parts.items():
        if args.cfg in (name, "all"):
            print(OmegaConf.to_yaml(OmegaConf.create(part)), end="")


def _run_one(loader: Loader, lines: list[str], command: str) -> int:
    checks.check_overrides(loader, [lines])
    composed = loader.compose(lines)
    config = resolve(loader, composed)
    checks.check_some_corpus_exists([config.data])
    check_runnable(config)
    with explained():
        named_folder = composed.hydra.run.dir
    corpus = job.read_corpus(config)
    key = identity.job_key(config, corpus.fingerprint)
    folder = Path(named_folder or folders.new_folder(identity.job_name(config)))

    def task(_: DictConfig) -> Result:
        return job.run_in_folder(folder, config, corpus, key, command)

    composed.hydra.run.dir = str(folder)
    context = HydraContext(loader, Callbacks(composed))
    with folders.claim(folder, key), job.resume_hint(command, "hydra.run.dir", folder):
        context.callbacks.on_run_start(config=composed, config_name="config")
        returned = run_job(task, composed, "hydra.run.dir", None, context)
        context.callbacks.on_run_end(config=composed, config_name="config", job_return=returned)
    return _show(returned.return_value, folder)


def _show(result: Result, folder: Path) -> int:
    if result["status"] == "failed":
        raise UserError(result["reason"])
    if result["status"] == "skipped":
        log.info("Skipped %s: %s", result["model"], result["reason"])
        return 0
    from wenbench.reporting.terminal import show_run

    show_run(result)
    log.info("Saved in %s", folder)
    return 0
