"""The jobs that a command line and its preset ask for."""

import itertools
import math
from typing import Any, cast

from hydra.core.override_parser.types import IntervalSweep, Override
from omegaconf import DictConfig, OmegaConf

from wenbench.config.loader import Loader
from wenbench.config.overrides import quote_override
from wenbench.core.errors import UserError

MOST_JOBS = 10_000


def swept_keys(loader: Loader, lines: list[str]) -> list[str]:
    return [
        override.key_or_group for override in loader.parse(lines) if override.is_sweep_override()
    ]


def base_config(loader: Loader, lines: list[str]) -> DictConfig:
    """What all the jobs share: the preset, the launcher, the sweeper and the folders."""
    swept = swept_keys(loader, lines)
    for key in swept:
        if key.startswith(("hydra.", "hydra/")) or key == "experiment":
            raise UserError(f"A sweep can't vary {key}. Give it one value.")
    return loader.defaults([line for line in lines if _key(line) not in swept])


def with_preset(base: DictConfig, lines: list[str]) -> list[str]:
    """A preset's hydra.sweeper.params, less those that the user set, and then the user's."""
    params = cast(dict[str, Any], OmegaConf.to_container(base.hydra.sweeper)).get("params") or {}
    preset = [f"{key}={'null' if value is None else value}" for key, value in params.items()]
    latest = {_key(line): line for line in [*map(quote_override, preset), *lines]}
    return list(latest.values())


def list_jobs(loader: Loader, lines: list[str]) -> list[list[str]]:
    """Each job's overrides, with Hydra's own first, as its launchers order them."""
    overrides = sorted(loader.parse(lines), key=lambda override: not override.is_hydra_override())
    axes = [_choices(override) for override in overrides]
    if not 0 < math.prod(map(len, axes)) <= MOST_JOBS:
        raise UserError(f"A sweep takes from 1 to {MOST_JOBS:,} jobs. Check its lists and ranges.")
    return [list(job) for job in itertools.product(*axes)]


def _choices(override: Override) -> list[str]:
    key, value = override.get_key_element(), override.value()
    if isinstance(value, IntervalSweep):  # for a sweeper that searches; one point shows the type
        return [f"{key}={value.start}"]
    if not override.is_sweep_override():
        return [str(override.input_line)]
    values = itertools.islice(override.sweep_string_iterator(), MOST_JOBS + 1)
    return [f"{key}={value}" for value in values]


def _key(line: str) -> str:
    return line.partition("=")[0].lstrip("+~")
