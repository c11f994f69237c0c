"""What a sweep suggests trying next."""

import re
from collections.abc import Sequence
from pathlib import Path

from wenbench.config.compose import Config
from wenbench.launch import folders, job
from wenbench.results import RESULT_FILE, read_result

# Beyond so many training texts, a frozen encoder adds little.
_SMALL_CORPUS = 20_000


def suggestion(configs: Sequence[Config], lines: list[str], command: str, folder: Path) -> str:
    """For a sweep on a small text corpus with no pretrained model: how to add svm_bert to it."""
    runs = [file.parent for file in folder.rglob(RESULT_FILE)]
    results = [read_result(run) for run in runs if folders.status(run) == "ok"]
    corpora = [result["data"] for result in results]
    small = any(each.get("kind") == "text" and each["n_train"] <= _SMALL_CORPUS for each in corpora)
    settings = [each.flat for each in configs] + [
        each["provenance"]["settings"] for each in results
    ]
    pretrained = any(key.endswith(".pretrained") for each in settings for key in each)
    # A `setting` brings its own model.
    if not small or pretrained or any(each.choices.get("setting") for each in configs):
        return ""
    for key, added in (("model", "svm_bert"), ("features", "embeddings")):
        if key == "model" or any(line.startswith("features=") for line in lines):
            values = dict.fromkeys(
                [*filter(None, (each.choices.get(key) for each in configs)), added]
            )
            command = _with(command, key, ",".join(values))
    command = job.resume_command(command, "hydra.sweep.dir", folder)
    return (
        "On a corpus this small, svm_bert is likely to do better. It needs the bert extra, and "
        f"downloads an encoder. To add it:\n{command}"
    )


def _with(command: str, key: str, values: str) -> str:
    """Given twice, an override takes its last value, so one that is quoted may stay."""
    changed, found = re.subn(rf"(?<= ){key}=[\w,]+(?= |$)", f"{key}={values}", command)
    return changed if found == 1 else f"{command} {key}={values}"
