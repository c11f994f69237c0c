"""Jobs that differ only in settings which their model ignores are one job.

What a model ignores may depend on the data, as a solver's passes do, so only a fit can tell. The
first of such jobs runs, and leaves a note by which the others find it.
"""

import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock

from wenbench.config.compose import Config, build_model
from wenbench.core.files import atomic
from wenbench.launch import folders, identity
from wenbench.results import Result

if TYPE_CHECKING:
    from wenbench.data.dataset import Dataset

log = logging.getLogger(__name__)

_LOCKS_FOLDER = ".locks"


@dataclass(frozen=True)
class Twins:
    """A job, and its config without what the model expects to ignore, which its twins share."""

    config: Config
    shared: Config

    @classmethod
    def of(cls, config: Config, dataset: "Dataset") -> Self:
        expected: set[str] = set()
        with suppress(Exception):  # the job itself will say what is wrong
            labels = sorted(set(dataset.labels))
            expected = build_model(config).ignored_settings(dataset.inputs, labels)
        return cls(config, config.without(expected))

    def job_key(self, inputs: str) -> str:
        """`inputs` is the config's `inputs_key`, in which a file that is ignored has no place."""
        if identity.named_files(self.shared) != identity.named_files(self.config):
            inputs = identity.inputs_key(self.shared)
        return identity.job_key(self.config, inputs)

    def effective_key(self, ignored: Sequence[str]) -> str:
        """Equal for the jobs that are one, given what one of them turned out to ignore."""
        return identity.settings_key(self.shared) + identity.settings_key(
            self.config.without(ignored)
        )

    def key_in(self, folder: Path, key: str) -> str:
        """The key of the twin that has finished in `folder`, or else this job's own `key`."""
        theirs = folders.key_of(folder)
        with suppress(OSError, ValueError):
            noted, ignored, effective = json.loads((folder / self._note).read_bytes())
            same_inputs = identity.inputs_part(theirs) == identity.inputs_part(key)
            if noted == theirs and same_inputs and effective == self.effective_key(ignored):
                return theirs
        return key

    def leave_note(self, folder: Path, result: Result) -> None:
        if (ignored := result.get("ignored")) and not (folder / self._note).exists():
            note = [folders.key_of(folder), ignored, self.effective_key(ignored)]
            with atomic(folder / self._note) as scratch:
                scratch.write_text(json.dumps(note), encoding="ascii")

    def run_once(
        self, wanted: Path, key: str, run: Callable[[Path, str], tuple[Path, Result]]
    ) -> Result:
        """Call `run` with this job's folder and key in a sweep, or with those of a finished twin.

        Under a parallel launcher, it first waits for any that may be a twin and is running.
        """
        if folders.key_of(wanted) == key and folders.status(wanted) == "ok":
            return run(wanted, key)[1]
        with FileLock(wanted.parent / _LOCKS_FOLDER / identity.settings_key(self.shared)):
            # A try of its own that failed is tried again, or the report would go on listing it.
            begun = wanted.exists() and folders.status(wanted) != "ok"
            for note in [] if begun else sorted(wanted.parent.glob(f"*/{self._note}")):
                if (theirs := self.key_in(note.parents[1], key)) != key:
                    log.info("It differs from an earlier job only in settings that are ignored.")
                    return run(note.parents[1], theirs)[1]
            folder, result = run(wanted, key)
            self.leave_note(folder, result)
        return result

    @property
    def _note(self) -> str:
        return f"{folders.CONFIG_FOLDER}/{identity.settings_key(self.shared)}.json"
