"""A sweep: check every job, let Hydra's sweeper and launcher run them, and write the report."""

import copy
import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, env_override, run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from wenbench.comparison.superseded import mark_resumed
from wenbench.config import checks, grid
from wenbench.config.compose import Config, check_jobs, compose_jobs, resolve
from wenbench.config.loader import Loader, as_typed, explained
from wenbench.config.request import Request
from wenbench.core.errors import UserError
from wenbench.core.files import Locked
from wenbench.launch import advice, console, folders, identity, job, upgrades
from wenbench.launch.design import Design
from wenbench.launch.launchers import isolating_jobs
from wenbench.launch.twins import Twins
from wenbench.reporting.destination import report_destination, tables_file
from wenbench.results import RESULT_FILE, Result, validation_score

log = logging.getLogger(__name__)


def run(request: Request, command: str, force: bool = False) -> int:
    """Run every job and write the report. Gives the exit status."""
    loader, base, typed = request.loader, request.base, request.lines
    lines = grid.with_preset(base, typed)
    configs = _check_jobs(loader, base, lines)
    with explained():
        named_folder = base.hydra.sweep.dir or base.hydra.run.dir
    folder = Path(named_folder or folders.new_folder(identity.sweep_name(configs)))
    inputs = {Path(name) for each in configs for name in identity.named_files(each)}
    inputs |= {Path(str(each.data.path)) for each in configs if each.data.path}
    # From every job, since Hydra takes tables=docx,xlsx for a sweep.
    tables = {each for config in configs for each in checks.table_formats(config.settings)}
    report_destination([folder], folder, force, inputs).check(map(tables_file, tables))
    master = copy.deepcopy(base)
    master.hydra.mode = RunMode.MULTIRUN
    master.hydra.sweep.dir = str(folder)
    is_grid = _chose(base, "sweeper", "BasicSweeper")
    if is_grid:
        master.hydra.sweeper.params = None  # they are among the lines, quoted as Hydra needs
    arguments = lines if is_grid else typed
    for_hydra = as_typed(base.hydra.overrides.hydra)
    master.hydra.overrides.task = [line for line in arguments if line not in for_hydra]
    swept = grid.swept_keys(loader, lines)
    names = {identity.settings_key(each): identity.job_name(each, swept) for each in configs[::-1]}
    design = Design.of_sweep(configs, folder, searching=not is_grid)
    task = SweepJob(loader, command, swept, names, len(configs) if is_grid else 0, design)

    earlier_failures = _failures(folder)
    upgrades.announce(folder, loader, configs, design)
    log.info("Sweep in %s", folder)
    if not named_folder:
        # Said now, since a killed process has no last word.
        log.info(
            "If it stops, add %s to resume.", console.shell_words([f"hydra.sweep.dir={folder}"])
        )
    with job.resume_hint(command, "hydra.sweep.dir", folder):
        crash = _launch(loader, master, task)
        if any(folder.rglob(RESULT_FILE)):
            _report(folder, configs[0], tables, force)
            if suggestion := advice.suggestion(configs, lines, command, folder):
                log.info("\n%s", suggestion)

    failed = sorted(path for path, _ in _failures(folder) - earlier_failures)
    if failed:
        _complain(f"\nFailed, for the reasons above: {', '.join(path.name for path in failed)}")
    if crash:
        _complain(f"The sweep stopped early: {crash}")
    if failed or crash:
        _complain(f"To try again: {job.resume_command(command, 'hydra.sweep.dir', folder)}")
    return 1 if failed or crash else 0


def _report(folder: Path, config: Config, tables: set[str], force: bool) -> None:
    from wenbench.reporting.report import write_report

    metric, margin, lang = (config.settings[key] for key in ("rank_by", "margin", "lang"))
    try:
        write_report([folder], folder, metric, force=force, margin=margin, lang=lang, tables=tables)
    except Locked as error:
        words = [str(folder), *(f"--tables={each}" for each in sorted(tables))]
        log.warning("%s Then run: wenbench report %s", error, console.shell_words(words))


def _check_jobs(loader: Loader, base: DictConfig, lines: list[str]) -> list[Config]:
    """Find any job's mistake before the first job starts; the quick checks come first."""
    is_search = any(override.is_interval_sweep() for override in loader.parse(lines))
    if is_search and _chose(base, "sweeper", "BasicSweeper"):
        raise UserError("interval() needs a sweeper that searches. List values, or use range().")
    configs = compose_jobs(loader, lines)
    checks.check_some_corpus_exists([config.data for config in configs])
    # A cluster's login node has none of its GPUs.
    check_jobs(configs, saving=True, here=not _chose(base, "launcher", "SlurmLauncher"))
    return configs


def _chose(config: DictConfig, plugin: str, class_name: str) -> bool:
    return bool(config.hydra[plugin]._target_.endswith(class_name))


def _launch(loader: Loader, master: DictConfig, task: "SweepJob") -> str | None:
    """Jobs catch their own errors, so what is returned is a launcher's or a folder's fault."""
    context = HydraContext(loader, Callbacks(master))
    context.callbacks.on_multirun_start(config=master, config_name="config")
    with explained():
        sweeper = Plugins.instance().instantiate_sweeper(
            config=master, hydra_context=context, task_function=task
        )

    def fail(overrides: Sequence[str], number: int, reason: str) -> JobReturn:
        settings = loader.load_sweep_config(master, list(overrides))
        settings.hydra.job.id, settings.hydra.job.num = str(number), number
        # Reading its corpus may be what killed it, so its design is taken from what it left.
        dead = replace(task, death=reason, design=Design.of_sweep([], Path(master.hydra.sweep.dir)))
        return run_job(dead, settings, "hydra.sweep.dir", "hydra.sweep.subdir", context)

    try:
        # Workers inherit these. Hydra sets them only after a worker has started its thread pools.
        with env_override(master.hydra.job.env_set), isolating_jobs(sweeper, fail):
            sweeper.sweep(as_typed(master.hydra.overrides.task))
    except Exception as error:
        if console.wants_tracebacks():
            raise
        return f"{type(error).__name__}: {str(error).strip()}".split("\n")[0]
    context.callbacks.on_multirun_end(config=master, config_name="config")
    return None


@dataclass(frozen=True)
class SweepJob:
    """Hydra's task function. A launcher may call it in another process or on another machine."""

    loader: Loader
    command: str
    swept: list[str]
    names: dict[str, str]  # by settings key, so that equal jobs share a folder and run once
    total: int  # 0 where a search decides how many
    design: Design
    death: str = ""  # how the job's process ended, where all that is left is to record it

    def __call__(self, settings: DictConfig) -> float:
        hydra = HydraConfig.get()
        config = resolve(self.loader, settings, hydra)
        name = self.names.get(identity.settings_key(config)) or identity.job_name(
            config, self.swept
        )
        with console.tolerant_streams(), console.logging_to(sys.stdout):
            if not self.death:
                log.info("[%d/%s] %s", hydra.job.num + 1, self.total or "?", name)
            result = self._run(config, name)
            log.info("      %s: %s", name, _outcome(result))
        # A job without a score gets the worst, so that a sweeper's search goes on.
        return validation_score(result, config.settings["rank_by"]) or 0.0

    def _run(self, config: Config, name: str) -> Result:
        corpus: job.Corpus
        unread_key = identity.settings_key(config)  # of a job whose corpus can't be read
        try:
            inputs = identity.inputs_key(config)
            dataset = None if self.death else job.read_corpus(config)
            config = self.design.settled(config, dataset)
            twins = None if dataset is None else Twins.of(config, dataset)
            key = twins.job_key(inputs) if twins else identity.job_key(config, inputs)
            corpus = UserError(self.death) if dataset is None else dataset
        except Exception as error:
            corpus, key, twins = error, unread_key, None
        hydra, settings_key = HydraConfig.get(), identity.settings_key(config)
        wanted = Path(hydra.runtime.output_dir)
        if not hydra.sweep.subdir:
            wanted = folders.job_folder(wanted, name, settings_key)

        def run_in(wanted: Path, key: str) -> tuple[Path, Result]:
            with folders.claim_in_sweep(wanted, key) as folder:
                if folders.status(folder) == "ok":
                    mark_resumed(folder)
                return folder, job.run_in_folder(folder, config, corpus, key, self.command)

        result = twins.run_once(wanted, key, run_in) if twins else run_in(wanted, key)[1]
        if result["status"] == "ok":
            folders.remove_failed_tries(wanted, unread_key, settings_key)
        return result


def _outcome(result: Result) -> str:
    if result["status"] != "ok":
        return f"{result['status']}: {result['reason']}".split("\n")[0]
    seconds = sum(result["seconds"].values())
    return f"test accuracy {result['metrics']['test']['accuracy']:.2%}, {seconds:.1f} s"


def _failures(folder: Path) -> set[tuple[Path, int]]:
    """With the time of each, which tells this sweep's from an earlier one's in the same folder."""
    files = folder.rglob(RESULT_FILE)
    return {(f.parent, f.stat().st_mtime_ns) for f in files if folders.status(f.parent) == "failed"}


def _complain(message: str) -> None:
    sys.stdout.flush()
    print(console.printable(message), file=sys.stderr)
