"""Where a corpus is: the user's path, a bundled sample, a local copy or a download."""

import difflib
import os
from pathlib import Path

from wenbench.core.errors import UserError
from wenbench.data.spec import DataSpec


def locate(spec: DataSpec) -> Path:
    if spec.path is not None:
        return existing(Path(str(spec.path)))
    if spec.sample:
        return existing(Path(__file__).parents[1] / "samples" / spec.sample)
    corpora = os.environ.get("WENBENCH_CORPORA")
    if spec.local and corpora and (local := Path(corpora).expanduser() / spec.local).exists():
        return local
    if spec.url and spec.files:
        from wenbench.data.sources.download import download

        return download(spec.title, str(spec.url), spec.files)
    if spec.source:
        raise UserError(
            f"data={spec.title} is not bundled. {spec.source}.\nThen set data.path to it, or keep "
            f"it as {spec.local} in the folder that WENBENCH_CORPORA names."
        )
    raise UserError("No corpus is given. Set data.path to a file or a folder.")


def existing(path: Path) -> Path:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on a name like ~draft.csv)
    try:
        if path.exists():
            return path
        siblings = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    except OSError as error:
        raise UserError(f"Can't open {path}: {error.strerror}. Check the path.") from error
    close = difflib.get_close_matches(path.name, siblings, 1, 0.75)
    advice = f"Did you mean {path.parent / close[0]}?" if close else "Check the path."
    raise UserError(f"{path.absolute()} does not exist. {advice}")
