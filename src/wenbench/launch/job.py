"""The job loop: read a job's corpus, run it, and record how it ended."""

import functools
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from wenbench.config.compose import Config, build_job, check_jobs
from wenbench.core.errors import Unsuited, UserError
from wenbench.core.files import atomic
from wenbench.core.progress import track
from wenbench.data.spec import DataSpec, SplitSpec
from wenbench.launch import console, folders, identity
from wenbench.launch.design import Design
from wenbench.launch.twins import Twins
from wenbench.results import Result, read_result, write_result

if TYPE_CHECKING:
    from wenbench.data.dataset import Dataset
    from wenbench.training.run import Outcome

log = logging.getLogger(__name__)

# A corpus, or why it can't be read.
Corpus: TypeAlias = "Dataset | Exception"


def read_corpus(config: Config) -> "Dataset":
    """Jobs in one process share a corpus for as long as its files stay the same."""
    files = identity.corpus_key(config)
    in_sweep = not OmegaConf.is_missing(HydraConfig.get().job, "num")  # only sweeps number jobs
    return _read_corpus(
        json.dumps(config.settings["data"]), config.split.for_reading, in_sweep, files
    )


@functools.lru_cache(maxsize=4)
def _read_corpus(settings: str, split: SplitSpec, in_sweep: bool, files: str) -> "Dataset":
    from wenbench.data.giveaways import describe_giveaways
    from wenbench.data.load import load_dataset

    dataset = load_dataset(DataSpec(**json.loads(settings)), split)
    return replace(dataset, giveaways=describe_giveaways(dataset)) if in_sweep else dataset


forget_corpora = _read_corpus.cache_clear


def run_jobs(
    configs: Sequence[Config], read: "Callable[[Config], Dataset]", design: Design
) -> "Iterator[Outcome]":
    """Run each distinct job in this process, writing nothing. All are checked before the first."""
    configs = list({identity.settings_key(config): config for config in configs}.values())
    check_jobs(configs, saving=False)
    corpora: dict[str, Dataset] = {}
    finished: dict[tuple[str, ...], set[str]] = {}  # effective keys, by what was ignored
    for config in track(configs, "Models", len(configs)):
        if (key := repr((config.data, config.split.for_reading))) not in corpora:
            corpora[key] = read(config)
        twins = Twins.of(design.settled(config, corpora[key]), corpora[key])
        if not any(twins.effective_key(ignored) in keys for ignored, keys in finished.items()):
            outcome = attempt(twins.config, corpora[key])
            if ignored := tuple(outcome.result.get("ignored", [])):
                finished.setdefault(ignored, set()).add(twins.effective_key(ignored))
            yield outcome


def run_in_folder(folder: Path, config: Config, corpus: Corpus, key: str, command: str) -> Result:
    """Run a job in a folder that is claimed for it, unless it has finished there."""
    if folders.status(folder) == "ok":
        log.info("Already finished: %s", folder)
        return read_result(folder)
    _save_config(folder, config)
    with console.logging_to_file(folder / folders.LOG_FILE):
        log.info("%s", command, extra={"file_only": True})
        return attempt(config, corpus, folder, command, key).result


def attempt(
    config: Config, corpus: Corpus, folder: Path | None = None, command: str = "", key: str = ""
) -> "Outcome":
    """Every job of the command and of the Python API runs here. An error becomes its result."""
    from wenbench.core.busy import sharing_cores
    from wenbench.training import run as training

    job = build_job(config, command, identity.digest(key), identity.inputs_part(key))
    try:
        if isinstance(corpus, Exception):
            raise corpus
        with sharing_cores():
            return training.run(job, corpus, folder)
    except Exception as error:
        expected = isinstance(error, UserError | OSError)
        result = Result(
            status="skipped" if isinstance(error, Unsuited) else "failed",
            model=job.name,
            reason=str(error) if expected else f"{type(error).__name__}: {error}".splitlines()[0],
            provenance=job.provenance,
        )
        if folder:
            quiet = {"file_only": True}
            log.error("%s: %s", result["status"], error, exc_info=not expected, extra=quiet)
            if not expected:
                result["reason"] = (
                    f"{result['reason']}\nThe traceback is in {folder / folders.LOG_FILE}"
                )
            write_result(folder, result)
        return training.Outcome(result, error=error)


def _save_config(folder: Path, config: Config) -> None:
    """The three files that Hydra would write."""
    contents = {
        "config.yaml": config.settings,
        "overrides.yaml": config.overrides,
        "hydra.yaml": HydraConfig.instance().cfg,
    }
    for name, content in contents.items():
        with atomic(folder / folders.CONFIG_FOLDER / name) as scratch:
            scratch.write_text(OmegaConf.to_yaml(content), encoding="utf-8")


def resume_command(command: str, key: str, folder: Path) -> str:
    """Given twice, an override takes its last value, so this is right whatever `command` says."""
    override = console.shell_words([f"{key}={folder}"])
    return command if override in command else f"{command} {override}"


@contextmanager
def resume_hint(command: str, key: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"To resume: {resume_command(command, key, folder)}")
        raise
