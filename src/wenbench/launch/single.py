"""A single run, with Hydra's callbacks around it."""

from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.utils import run_job
from hydra.types import HydraContext
from omegaconf import DictConfig

from wenbench.config import checks
from wenbench.config.compose import check_jobs, resolve
from wenbench.config.loader import explained
from wenbench.config.request import Request
from wenbench.launch import folders, identity, job
from wenbench.launch.design import SINGLE_RUN
from wenbench.launch.twins import Twins
from wenbench.results import Result


def run(request: Request, command: str) -> tuple[Result, Path]:
    loader, lines = request.loader, request.lines
    checks.check_overrides(loader, [lines])
    composed = loader.compose(lines)
    config = resolve(loader, composed)
    checks.check_some_corpus_exists([config.data])
    check_jobs([config], saving=True)
    with explained():
        named_folder = composed.hydra.run.dir
    inputs = identity.inputs_key(config)
    corpus = job.read_corpus(config)
    config = SINGLE_RUN.settled(config, corpus)
    folder = Path(named_folder or folders.new_folder(identity.job_name(config)))
    twins = Twins.of(config, corpus)
    key = twins.key_in(folder, twins.job_key(inputs))

    def task(_: DictConfig) -> Result:
        result = job.run_in_folder(folder, config, corpus, key, command)
        twins.leave_note(folder, result)
        return result

    composed.hydra.run.dir = str(folder)
    context = HydraContext(loader, Callbacks(composed))
    with folders.claim(folder, key), job.resume_hint(command, "hydra.run.dir", folder):
        context.callbacks.on_run_start(config=composed, config_name="config")
        returned = run_job(task, composed, "hydra.run.dir", None, context)
        context.callbacks.on_run_end(config=composed, config_name="config", job_return=returned)
    return returned.return_value, folder
