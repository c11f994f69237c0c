"""Composing with Hydra: once for each job, and with errors that say what to type instead."""

import copy
import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra._internal.utils import create_config_search_path
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.basecontainer import BaseContainer
from omegaconf.errors import InterpolationResolutionError, OmegaConfBaseException

from wenbench.core.errors import UserError
from wenbench.core.files import CONF


class Loader(ConfigLoaderImpl):
    """Hydra composes each job of a sweep again to check it and again to run it. This remembers."""

    def __init__(self, extra_conf: Path | None = None) -> None:
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "train")
        search_path = create_config_search_path(f"file://{CONF}")
        if extra_conf:
            if not extra_conf.is_dir():
                raise UserError(f"--config-dir must name a folder, and {extra_conf} isn't one.")
            search_path.prepend("command-line", f"file://{extra_conf.resolve()}")
        super().__init__(search_path)
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        self._parsed: dict[str, Override] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Parallel launchers send the loader along with every job."""
        return {**vars(self), "_composed": {}, "_parsed": {}}

    def parse(self, lines: Iterable[str]) -> list[Override]:
        lines = list(lines)
        for line in lines:
            if line not in self._parsed:
                with explained(f"Can't read {line}: "):
                    self._parsed[line] = OverridesParser.create(self).parse_overrides([line])[0]
        return [self._parsed[line] for line in lines]

    def compose(self, lines: Sequence[str]) -> DictConfig:
        if tuple(lines) not in self._composed:
            with explained():
                build = self._set_values if any(map(self.sets_value, lines)) else self._load
                self._composed[tuple(lines)] = build(lines)
        return self._composed[tuple(lines)]

    def defaults(self, lines: Sequence[str]) -> DictConfig:
        """The config with its groups chosen, before any of wenbench's own keys is overridden."""
        return self.compose([line for line in lines if not self.sets_value(line)])

    def _load(self, lines: Sequence[str]) -> DictConfig:
        for override in self.parse(lines):
            self._check_choice(override)
        return self.load_configuration("config", list(lines), RunMode.RUN)

    def _set_values(self, lines: Sequence[str]) -> DictConfig:
        """The last steps of Hydra's composing, which spares reading and merging the files again."""
        config = copy.deepcopy(self.defaults(lines))
        self._apply_overrides_to_config(self.parse(filter(self.sets_value, lines)), config)
        own = [override for override in self.parse(lines) if not override.is_hydra_override()]
        OmegaConf.set_readonly(config.hydra, False)
        config.hydra.overrides.task = [override.input_line for override in own]
        job = config.hydra.job
        job.override_dirname = get_overrides_dirname(own, **job.config.override_dirname)
        return config

    def sets_value(self, line: str) -> bool:
        (override,) = self.parse([line])
        return not (override.is_hydra_override() or self._is_group(override))

    def without_absent_keys(self, lines: Sequence[str]) -> list[str]:
        """In `-m model=svm,cnn model.epochs=3`, the last setting is for the models that have it."""
        return [line for line in lines if not self.is_absent(line, self.defaults(lines))]

    def is_absent(self, line: str, defaults: DictConfig) -> bool:
        (override,) = self.parse([line])
        if override.type != OverrideType.CHANGE or not self.sets_value(line):
            return False
        absent = object()
        value = OmegaConf.select(
            defaults, override.key_or_group, default=absent, throw_on_resolution_failure=False
        )
        return value is absent

    def load_sweep_config(
        self, master_config: DictConfig, sweep_overrides: list[str]
    ) -> DictConfig:
        lines = [*as_typed(master_config.hydra.overrides.hydra), *sweep_overrides]
        config = self.compose(self.without_absent_keys(lines))
        OmegaConf.set_readonly(config.hydra, False)  # as an equal job before this one left it
        config.hydra.sweep.dir = master_config.hydra.sweep.dir
        OmegaConf.copy_cache(master_config, config)  # so that ${now:...} is the sweep's time
        return config

    def _is_group(self, override: Override) -> bool:
        return self.repository.group_exists(override.key_or_group)

    def _check_choice(self, override: Override) -> None:
        group, choice = override.key_or_group, override.value()
        if not self._is_group(override) or override.is_delete() or isinstance(choice, list):
            return
        options = self.get_group_options(group)
        if str(choice) in options:
            return
        if group == "data" and any(mark in str(choice) for mark in "./\\"):
            raise UserError(f"data= takes a corpus's name. For a file, write data.path={choice}")
        if group == "hydra/launcher" and str(choice).startswith("submitit"):
            raise UserError('For Slurm, run in the wenbench folder: pip install -e ".[slurm]"')
        raise UserError(
            f"There is no {group} called {choice}.{suggestion(str(choice), options)}\n"
            f"Choose from: {', '.join(options)}."
        )


@contextmanager
def own_hydra_state() -> Iterator[None]:
    """Hydra keeps its state in globals, and the program that calls us may use Hydra itself."""
    kinds = (HydraConfig, JobRuntime, version.VersionBase)
    theirs = {kind: Singleton._instances.pop(kind, None) for kind in kinds}
    resolvers = dict(BaseContainer._resolvers)
    try:
        yield
    finally:
        BaseContainer._resolvers = resolvers
        for kind, instance in theirs.items():
            Singleton._instances.pop(kind, None)
            if instance is not None:
                Singleton._instances[kind] = instance


def plain(composed: DictConfig, resolve: bool) -> dict[str, Any]:
    """The config as dicts and lists, without Hydra's own part."""
    own = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
    return cast(dict[str, Any], OmegaConf.to_container(own, resolve=resolve, throw_on_missing=True))


def as_typed(overrides: ListConfig) -> list[str]:
    """Iterating over Hydra's record of the overrides would resolve any ${...} in them."""
    return cast(list[str], OmegaConf.to_container(overrides))


def suggestion(typed: str, known: Iterable[str]) -> str:
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""


@contextmanager
def explained(prefix: str = "") -> Iterator[None]:
    """Turn an error in a config into one line, without Hydra's search paths and links."""
    try:
        yield
    except yaml.YAMLError as error:
        raise UserError(
            f"A config file is not valid YAML: {' '.join(str(error).split())}"
        ) from None
    except (HydraException, OmegaConfBaseException) as error:
        lines = [str(cause).strip().split("\n")[0] for cause in (error, error.__cause__) if cause]
        message = prefix + ": ".join(filter(None, dict.fromkeys(lines)))
        if isinstance(error, InterpolationResolutionError) or "${" in message:
            message += "\n${ refers to another key. Where it is part of a path, write it as \\${"
        raise UserError(message) from error
