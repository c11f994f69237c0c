"""Mistakes in a config that can be found without importing anything heavy."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from omegaconf import DictConfig, OmegaConf

from wenbench.config.loader import Loader, plain, suggestion
from wenbench.config.overrides import FILE_KEYS
from wenbench.core.errors import UserError, need_points
from wenbench.core.translation import LANGUAGES
from wenbench.data.sources.locate import existing
from wenbench.data.spec import DataSpec
from wenbench.results import RANKING_METRICS, TABLE_FORMATS

Spec = TypeVar("Spec")

ESSENTIAL_KEYS = ("model", "data", "split", "seed", "device", "review")
_CHOICES = {"device": ("auto", "cpu", "cuda", "mps"), "rank_by": RANKING_METRICS, "lang": LANGUAGES}
# Words that scikit-learn and the networks take in place of a number.
_RULES = ("auto", "scale", "sqrt", "log2")


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def check_overrides(loader: Loader, jobs: Sequence[Sequence[str]]) -> None:
    """Every key must be one that some job has, and its value must be like the default."""
    defaults_by_line: dict[str, list[DictConfig]] = {}
    for lines in jobs:
        defaults = loader.defaults(lines)
        for line in filter(loader.sets_value, lines):
            defaults_by_line.setdefault(line, []).append(defaults)
    for line, candidates in defaults_by_line.items():
        (override,) = loader.parse([line])
        configs = list({id(config): config for config in candidates}.values())
        having = [config for config in configs if not loader.is_absent(line, config)]
        if not having:
            raise UserError(_unknown_key(override.key_or_group, configs, loader.list_groups("")))
        if line.startswith(("+", "~")) or override.key_or_group.startswith(("data.", "split.")):
            continue  # their specs say exactly what these take
        for config in having:
            default = OmegaConf.select(
                config, override.key_or_group, throw_on_resolution_failure=False
            )
            _check_like_default(override.key_or_group, override.value(), default)


def _unknown_key(key: str, configs: list[DictConfig], groups: list[str]) -> str:
    names = (name for config in configs for name in flatten(plain(config, resolve=False)))
    known = [name for name in dict.fromkeys(names) if not name.endswith("_")] + groups
    parent, _, last = key.rpartition(".")
    elsewhere = [name for name in known if name.rpartition(".")[2] == last]
    hint = f" Did you mean {elsewhere[0]}?" if elsewhere else suggestion(key, known)
    prefix = f"{parent}."
    siblings = [name.removeprefix(prefix) for name in known if name.startswith(prefix)]
    if not siblings:
        return f"There is no key {key}.{hint}\n`--cfg job` lists the keys."
    choices = dict.fromkeys(config.hydra.runtime.choices.get(parent) for config in configs)
    owner = f"{parent}={','.join(choices)}" if all(choices) else parent
    listed = ", ".join(dict.fromkeys(name.partition(".")[0] for name in siblings))
    return f"There is no key {key}.{hint}\n{owner} has: {listed}."


def _check_like_default(key: str, value: Any, default: Any) -> None:
    if "${" in str(value):
        return
    if isinstance(default, DictConfig) and (value is not None or "." not in key):
        raise UserError(f"{key} is a group of keys. Set one of them, as in {key}.KEY=VALUE.")
    if value is None:
        return
    if isinstance(default, bool):
        fits = isinstance(value, bool)
    elif isinstance(default, int | float):
        fits = type(value) in (int, float, list) or value in _RULES
    else:
        return
    if not fits:
        kind = "true or false" if isinstance(default, bool) else "a number"
        raise UserError(f"{key} takes {kind}, but got {value}.")


def check_settings(settings: dict[str, Any]) -> None:
    if absent := {*ESSENTIAL_KEYS, *_CHOICES, "margin"} - settings.keys():
        raise UserError(f"A run needs {absent.pop()}. Don't remove it with ~.")
    seed = settings["seed"]
    if type(seed) is not int or not 0 <= seed < 2**32:
        raise UserError(f"seed takes a whole number from 0 to {2**32 - 1}, but got {seed}.")
    need_points("margin", settings["margin"])
    table_formats(settings)
    for key, options in _CHOICES.items():
        if settings[key] not in options:
            raise UserError(f"{key} takes one of {', '.join(options)}, but got {settings[key]}.")
    for key, value in flatten(settings).items():
        # A bare word may be the name of something built in.
        names_file = isinstance(value, str) and not (value.isascii() and value.isidentifier())
        if key.rpartition(".")[2] in FILE_KEYS and names_file:
            path = Path(value).expanduser().absolute()
            if not path.is_file():
                raise UserError(f"{key} must name a file, and there is none at {path}")


def table_formats(settings: dict[str, Any]) -> list[str]:
    """`tables`, which may be one format or a list."""
    given = settings.get("tables") or []
    formats = given if isinstance(given, list) else [given]
    if any(each not in TABLE_FORMATS for each in formats):
        raise UserError(f"tables takes docx, xlsx or [docx,xlsx], but got {given}.")
    return formats


def build_spec(spec: type[Spec], group: str, values: dict[str, Any]) -> Spec:
    """A spec checks its own values; a key that it lacks can still come in with `+`."""
    keys = inspect.signature(spec).parameters
    for key in values.keys() - keys.keys():
        raise UserError(f"There is no key {group}.{key}.{suggestion(key, keys)}")
    return spec(**values)


def check_some_corpus_exists(specs: Sequence[DataSpec]) -> None:
    """One missing corpus fails only its own jobs, but with all missing there is nothing to run."""
    missing = []
    for spec in specs:
        if not spec.path or spec.url:
            return
        try:
            existing(Path(str(spec.path)))
            return
        except UserError as error:
            missing.append(error)
    raise UserError(f"data.path: {missing[0]}")
