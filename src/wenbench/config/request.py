"""A training command, read but not yet run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from wenbench.config import checks, grid
from wenbench.config.compose import resolve
from wenbench.config.loader import Loader, plain
from wenbench.config.overrides import quote_override
from wenbench.core.errors import UserError


@dataclass(frozen=True)
class Request:
    loader: Loader
    lines: list[str]  # the overrides, in Hydra's grammar
    base: DictConfig  # what all its jobs share
    is_sweep: bool

    def as_yaml(self, part: str, resolved: bool) -> str:
        """The config's "job" part, its "hydra" part or "all". Of a sweep, the first job's."""
        jobs = grid.list_jobs(self.loader, grid.with_preset(self.base, self.lines))
        checks.check_overrides(self.loader, jobs)
        composed = self.loader.compose(self.loader.without_absent_keys(jobs[0]))
        settings = resolve(self.loader, composed).settings
        own = settings if resolved else plain(composed, resolve=False)
        parts = {"hydra": {"hydra": composed.hydra}, "job": own}
        return "".join(OmegaConf.to_yaml(parts[name]) for name in parts if part in (name, "all"))


def read_request(overrides: Sequence[str], config_dir: Path | None, multirun: bool) -> Request:
    loader = Loader(config_dir)
    lines = [quote_override(override) for override in overrides]
    swept = grid.swept_keys(loader, lines)
    base = grid.base_config(loader, lines)
    is_preset = bool(base.hydra.sweeper.get("params")) or base.hydra.mode == RunMode.MULTIRUN
    if swept and not (multirun or is_preset):
        raise UserError(
            f"{swept[0]} has several values. Add -m to run each of them.\n"
            f"For a list, write {swept[0]}=[a,b]; for a comma as text, \"{swept[0]}='a,b'\"."
        )
    if base.hydra.job.chdir:
        raise UserError("hydra.job.chdir would change what relative paths mean. Leave it off.")
    return Request(loader, lines, base, multirun or is_preset)
