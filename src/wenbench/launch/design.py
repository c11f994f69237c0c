"""What `split.folds=auto` comes to: cross-validation for a small corpus, and else one split."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from wenbench.config.compose import Config
from wenbench.data.spec import DataSpec
from wenbench.launch.folders import CONFIG_FOLDER

if TYPE_CHECKING:
    from wenbench.data.dataset import Dataset

FOLDS = 10
MOST_ROWS, MOST_CHARACTERS = 20_000, 10_000_000


@dataclass(frozen=True)
class Design:
    """What all the jobs of one command must agree on, so that they can be compared."""

    # Why none of them is cross-validated, whatever its corpus.
    one_split_because: str | None = None
    # For each corpus of a folder that is resumed, the folds of its first job.
    begun: dict[str, int | None] = field(default_factory=dict)

    @classmethod
    def of_sweep(
        cls, configs: Sequence[Config], folder: Path | None = None, searching: bool = False
    ) -> "Design":
        reason = "the sweeper searches" if searching else None
        if any(str(v).endswith(".BertModel") for each in configs for v in each.flat.values()):
            reason = "bert is fine-tuned"
        return cls(reason, _begun(folder) if folder else {})

    def settled(self, config: Config, dataset: "Dataset | None" = None) -> Config:
        """The config with a number of folds, or none, in place of "auto", if that can be told."""
        if config.settings["split"]["folds"] != "auto":
            return config
        for name in _corpus_names(config.settings["data"]):
            if name in self.begun:
                return config.with_folds(self.begun[name], "the sweep's folder began so")
        if dataset is None:
            return config
        if reason := self.one_split_because or _reason_for_one_split(dataset):
            return config.with_folds(None, reason)
        return config.with_folds(min(FOLDS, int(dataset.groups.max()) + 1), "the corpus is small")


SINGLE_RUN = Design("this is a single run")


def _reason_for_one_split(dataset: "Dataset") -> str | None:
    if dataset.given is not None and len(dataset.given.test):
        return "the corpus brings a test set"
    if len(dataset) > MOST_ROWS:
        return f"the corpus has over {MOST_ROWS:,} rows"
    if isinstance(dataset.inputs, list) and sum(map(len, dataset.inputs)) > MOST_CHARACTERS:
        return f"the corpus has over {MOST_CHARACTERS:,} characters"
    return None if dataset.groups.any() else "its rows are all one group"


def _begun(folder: Path) -> dict[str, int | None]:
    """From the configs, which are there for unfinished jobs too."""
    begun: dict[str, int | None] = {}
    files = folder.rglob(f"{CONFIG_FOLDER}/config.yaml")
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns):
        with suppress(OSError, yaml.YAMLError, KeyError, TypeError, AttributeError):
            settings = yaml.safe_load(file.read_bytes())
            if (folds := settings["split"]["folds"]) != "auto":  # else its corpus wasn't read
                begun = dict.fromkeys(_corpus_names(settings["data"]), folds) | begun
    return begun


def _corpus_names(data: dict[str, Any]) -> list[str]:
    """By all its settings, and then only by its title."""
    stated = sorted(f"{key}={value}" for key, value in data.items() if value is not None)
    return [repr(stated), DataSpec(data["path"], data["name"], sample=data["sample"]).title]
