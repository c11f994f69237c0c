"""One job: read its corpus, claim its folder, run it, and record how it ended."""

import functools
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from wenbench.cli import console, folders, identity
from wenbench.cli.config import Config, build_job, provenance
from wenbench.core.errors import Unsuited, UserError
from wenbench.core.files import atomic
from wenbench.data.spec import DataSpec
from wenbench.results import Result, read_result, write_result

if TYPE_CHECKING:
    from wenbench.data.dataset import Dataset

log = logging.getLogger(__name__)

# A corpus, or why it can't be read.
Corpus: TypeAlias = "Dataset | Exception"


def read_corpus(config: Config) -> "Dataset":
    """Jobs in one process share a corpus for as long as its files stay the same."""
    path = config.data.path
    stamp = hash(tuple(identity.file_stamps(str(path)))) if path else None
    return _read_corpus(json.dumps(config.settings["data"]), stamp)


@functools.lru_cache(maxsize=4)
def _read_corpus(settings: str, stamp: int | None) -> "Dataset":
    from wenbench.data.load import load_dataset

    return load_dataset(DataSpec(**json.loads(settings)))


forget_corpora = _read_corpus.cache_clear


def run_in_folder(folder: Path, config: Config, corpus: Corpus, key: str, command: str) -> Result:
    """Run a job in a folder that is claimed for it. An error becomes its result."""
    if folders.status(folder) == "ok":
        log.info("Already finished: %s", folder)
        return read_result(folder)
    _save_config(folder, config)
    with console.logging_to_file(folder / folders.LOG_FILE):
        log.info("%s", command, extra={"file_only": True})
        try:
            if isinstance(corpus, Exception):
                raise corpus
            from wenbench import experiment

            return experiment.run(build_job(config, command, key), corpus, folder).result
        except Exception as error:
            status: Literal["skipped", "failed"]
            status = "skipped" if isinstance(error, Unsuited) else "failed"
            expected = isinstance(error, UserError | OSError)
            reason = str(error) if expected else f"{type(error).__name__}: {error}"
            log.error("%s: %s", status, reason, exc_info=not expected, extra={"file_only": True})
            if not expected:
                reason = (
                    f"{reason.splitlines()[0]}\nThe traceback is in {folder / folders.LOG_FILE}"
                )
            result = Result(
                status=status,
                model=config.model_name,
                reason=reason,
                provenance=provenance(config, command, key),
            )
            write_result(folder, result)
            return result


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
