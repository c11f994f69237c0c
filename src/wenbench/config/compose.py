"""From overrides to a job: compose, check, and build the typed parts."""

import contextlib
import copy
import functools
import platform
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from typing import TYPE_CHECKING, Any

from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from wenbench.config import checks, grid
from wenbench.config.loader import Loader, as_typed, explained, plain
from wenbench.config.overrides import quote_override
from wenbench.config.parts import compose_parts
from wenbench.core.errors import Unsuited, UserError
from wenbench.core.files import CONF
from wenbench.core.own_code import import_own, is_own
from wenbench.core.version import VERSION
from wenbench.data.spec import DataSpec, SplitSpec
from wenbench.results import Provenance

if TYPE_CHECKING:
    from wenbench.models.base import Model
    from wenbench.training.run import Job

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "torch", "rjieba", "jieba")


@dataclass(frozen=True)
class Config:
    """One job's config as plain values, with every interpolation resolved."""

    settings: dict[str, Any]
    choices: dict[str, str | None]
    overrides: list[str]
    # An estimator that was handed to the Python API, in place of what `settings` describe.
    estimator: Any = None
    # Why `split.folds=auto` came to what it did.
    design_reason: str | None = None

    @property
    def model_name(self) -> str:
        """The config's name, or the class's where a user's network is put into a bundled config."""
        name, network = str(self.choices["model"]), self.settings["model"].get("network")
        bundled = (CONF / "model" / f"{name}.yaml").exists()
        return network.rpartition(".")[2] if bundled and is_own(network) else name

    @property
    def own_classes(self) -> list[str]:
        """The classes that the model names outside wenbench and scikit-learn."""
        named = checks.flatten(self.settings["model"], "model.").items()
        return [
            path for key, path in named if key.endswith(("._target_", ".network")) and is_own(path)
        ]

    def with_estimator(self, name: str, estimator: Any) -> "Config":
        settings = self.settings | {"model": {"estimator": repr(estimator)}}
        choices = self.choices | {"model": name}
        return replace(self, settings=settings, choices=choices, estimator=estimator)

    def with_folds(self, folds: int | None, reason: str) -> "Config":
        settings = self.settings | {"split": self.settings["split"] | {"folds": folds}}
        return replace(self, settings=settings, design_reason=reason)

    def without(self, keys: Iterable[str]) -> "Config":
        """With these keys, or groups of keys, set to None. It serves only to compare jobs."""
        settings = copy.deepcopy(self.settings)
        for key in keys:
            *path, last = key.split(".")
            node = functools.reduce(lambda node, name: node.get(name) or {}, path, settings)
            node[last] = None
        return replace(self, settings=settings)

    @property
    def flat(self) -> dict[str, Any]:
        return checks.flatten(self.settings)

    @property
    def essentials(self) -> dict[str, Any]:
        """All that decides a result. A key such as `features` counts only if the model uses it."""
        return {key: self.settings[key] for key in checks.ESSENTIAL_KEYS}

    @property
    def data(self) -> DataSpec:
        return checks.build_spec(DataSpec, "data", self.settings["data"])

    @property
    def split(self) -> SplitSpec:
        """Until launch/design.py has settled "auto", it is one split."""
        split = self.settings["split"]
        unsettled = {"folds": None} if split.get("folds") == "auto" else {}
        return checks.build_spec(SplitSpec, "split", split | unsettled)


def compose(overrides: Sequence[str], loader: Loader | None = None) -> Config:
    """Compose and check one job from overrides as a person types them."""
    loader = loader or Loader()
    lines = [quote_override(override) for override in overrides]
    checks.check_overrides(loader, [lines])
    return resolve(loader, loader.compose(lines))


def compose_jobs(loader: Loader, lines: list[str]) -> list[Config]:
    """Compose and check each job of a sweep, from overrides that are quoted already."""
    jobs = grid.list_jobs(loader, lines)
    checks.check_overrides(loader, jobs)
    return [resolve(loader, loader.compose(loader.without_absent_keys(job))) for job in jobs]


def resolve(loader: Loader, composed: DictConfig, hydra: Any = None) -> Config:
    """Resolve and check a config. A running job's has lost its `hydra` node, so pass that too."""
    with explained():
        if hydra is None:
            hydra = composed.hydra
            HydraConfig.instance().set_config(composed)  # for ${hydra:...}; makes it read-only
            OmegaConf.set_readonly(hydra, False)
        settings = plain(composed, resolve=True)
        named = compose_parts(loader, plain(composed, resolve=False), settings.get("model", {}))
    _forget_sample(settings.get("data"), hydra.runtime.choices.get("data"))
    _resolve_class_weights(settings.get("model"), settings.get("rank_by"))
    choices = dict(hydra.runtime.choices) | named
    if not _uses(settings.get("model"), settings.get("features")):
        # Or a sweep over features would name this model's one run after the first of them.
        settings.pop("features", None)
        choices.pop("features", None)
    config = Config(
        settings,
        {group: choice for group, choice in choices.items() if not group.startswith("hydra/")},
        as_typed(hydra.overrides.task),
    )
    checks.check_settings(config.settings)
    split = settings["split"]
    stated = [key for key in ("test", "time", "train_size") if split.get(key) is not None]
    split["test"] = split["test"] if "test" in stated else SplitSpec.test
    if split.setdefault("folds", None) == "auto" and stated:
        config = config.with_folds(None, f"split.{stated[0]} is stated")
    config.data, config.split  # noqa: B018 (building them checks them)
    return config


def _uses(model: Any, features: Any) -> bool:
    """Whether the model takes the job's features, or a model inside it takes the same."""

    def inside(node: Any) -> bool:
        return isinstance(node, dict) and (node == features or any(map(inside, node.values())))

    return "features" in (model or {}) or inside(model)


def _forget_sample(data: Any, choice: str | None) -> None:
    """A user's file takes the place of a bundled sample, and with it of its name and its note."""
    if isinstance(data, dict) and data.get("sample") and data.get("path") is not None:
        is_renamed = data.get("name") not in (None, choice)
        name = data["name"] if is_renamed else DataSpec(data["path"]).title
        data.update(name=name, sample=None, note=None)


def _resolve_class_weights(node: Any, rank_by: str | None) -> None:
    """In a model and in those inside it. Macro-F1 counts a rare class as much as a common one."""
    if isinstance(node, dict):
        if node.get("class_weight") == "auto":
            node["class_weight"] = "balanced" if rank_by == "macro_f1" else None
        for inner in node.values():
            _resolve_class_weights(inner, rank_by)


def build_model(config: Config) -> "Model":
    """Constructors only store and validate, so what they raise is a mistake in the config."""
    from wenbench.models.base import Model

    if config.estimator is not None:
        from wenbench.models.pipeline import PipelineModel

        return PipelineModel(config.estimator)
    for path in config.own_classes:
        import_own(path)
    try:
        model = instantiate(config.settings["model"], _convert_="all")
    except InstantiationException as error:
        cause: BaseException = error
        while isinstance(cause, InstantiationException) and cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, UserError):
            raise cause from None
        reason = str(cause).split("\n")[0]
        raise UserError(
            f"Can't build the model: {reason}\nCheck its keys with --cfg job."
        ) from error
    if not isinstance(model, Model):
        raise UserError(
            f"{type(model).__name__} is no wenbench model. Name an estimator under "
            "model.estimator._target_, as docs/extending.md shows."
        )
    return model


def build_job(config: Config, command: str = "", job_key: str = "", inputs_key: str = "") -> "Job":
    from wenbench.training.run import Job

    return Job(
        name=config.model_name,
        make_model=functools.partial(build_model, config),
        split=config.split,
        design_reason=config.design_reason,
        review=config.settings["review"],
        seed=config.settings["seed"],
        device=config.settings["device"],
        provenance=Provenance(
            settings=config.flat,
            choices=config.choices,
            overrides=config.overrides,
            command=command,
            versions=_versions(),
            job_key=job_key,
            inputs_key=inputs_key,
        ),
    )


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"python": platform.python_version(), "wenbench": VERSION, **libraries}


def check_jobs(configs: Sequence[Config], saving: bool, here: bool = True) -> None:
    """The checks that need heavy imports. `here` is false for jobs bound for another machine."""
    for device in {config.settings["device"] for config in configs if here} - {"auto", "cpu"}:
        from wenbench.neural.loop.device import resolve_device

        resolve_device(device)
    for config in {repr(config.settings["model"]): config for config in configs}.values():
        with contextlib.suppress(Unsuited):  # the job itself records that it is skipped
            model = build_model(config)
            if saving:
                from wenbench.models.kinds import check_savable

                check_savable(model)
