"""Which jobs of a sweep only another version of wenbench has finished."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wenbench.config.compose import Config, resolve
from wenbench.config.loader import Loader
from wenbench.core.errors import UserError
from wenbench.core.version import VERSION
from wenbench.core.wording import counted
from wenbench.launch import folders, identity
from wenbench.launch.design import Design
from wenbench.results import RESULT_FILE, read_result

log = logging.getLogger(__name__)


def announce(folder: Path, loader: Loader, configs: Sequence[Config], design: Design) -> None:
    """Say how many of these jobs will be trained again because the version has changed."""
    versions: dict[str, set[str]] = defaultdict(set)
    for file in folder.rglob(RESULT_FILE):
        with suppress(UserError, KeyError):
            if (result := read_result(file.parent))["status"] != "ok":
                continue
            version = result["provenance"]["versions"]["wenbench"]
            if version == VERSION:
                key = identity.settings_part(folders.key_of(file.parent))
            else:
                # Defaults change between versions, so ask which job its command gives today.
                lines = loader.without_absent_keys(result["provenance"]["overrides"])
                key = identity.settings_key(design.settled(resolve(loader, loader.compose(lines))))
            versions[key].add(version)
    jobs = {identity.settings_key(design.settled(config)) for config in configs}
    if stale := [versions[key] for key in jobs if versions[key] and VERSION not in versions[key]]:
        log.info(
            "%s will be trained again: wenbench %s ran %s, and this is %s. The old runs are kept.",
            counted(len(stale), "job"),
            " and ".join(sorted(set().union(*stale))),
            "it" if len(stale) == 1 else "them",
            VERSION,
        )
