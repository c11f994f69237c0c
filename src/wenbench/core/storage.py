"""A model folder: JSON and NumPy arrays, with checksums. Nothing in it is ever unpickled."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from wenbench.core.errors import UserError
from wenbench.core.files import checksum, replace_together, staging
from wenbench.core.outputs import refuse_users_files

# Nested dicts and lists of JSON values and numeric NumPy arrays: all that is ever saved.
State: TypeAlias = dict[str, Any]

FORMAT = 1
FILES = MANIFEST, TREE, ARRAYS = "manifest.json", "model.json", "arrays.npz"


def write_state(folder: Path, state: State, force: bool = False) -> None:
    """Replaces only a model that is as it was saved, unless `force`, and all of it or none."""
    earlier = _unchanged_files(folder)

    def check(names: Iterable[str]) -> None:
        refuse_users_files([folder / n for n in names], lambda file: file.name in earlier, force)

    check(FILES)
    with staging(folder) as stage:
        _write_files(stage, state)
        sums = {file.name: checksum(file) for file in sorted(stage.iterdir())}
        manifest = json.dumps({"format": FORMAT, "sha256": sums}, indent=2)
        (stage / MANIFEST).write_text(manifest, encoding="utf-8")
        check(sums)
        replace_together(stage, folder, obsolete=earlier)


def _write_files(folder: Path, state: State) -> None:
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, sparse.csr_array):
            return {"__csr__": [value.data, value.indices, value.indptr, value.shape]}
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a model's state can't hold {type(value).__name__}")
        arrays[name := str(len(arrays))] = value
        return {"__array__": [name]}

    tree = json.dumps(state, default=set_aside, ensure_ascii=False, separators=(",", ":"))
    (folder / TREE).write_text(tree, encoding="utf-8")
    with (folder / ARRAYS).open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_state(folder: Path) -> State:
    verify(folder)
    with np.load(folder / ARRAYS, allow_pickle=False) as arrays:

        def put_back(entry: dict[str, Any]) -> Any:
            match entry:
                case {"__array__": [name]}:
                    return arrays[name]
                case {"__csr__": [data, indices, starts, shape]}:
                    matrix = sparse.csr_array((data, indices, starts), shape=tuple(shape))
                    matrix.check_format()
                    return matrix
            return entry

        return json.loads((folder / TREE).read_bytes(), object_hook=put_back)


def size_in_bytes(folder: Path) -> int:
    return sum((folder / name).stat().st_size for name in FILES)


def damaged(folder: Path, cause: str) -> UserError:
    return UserError(f"The model in {folder} is damaged: {cause}. Copy it again, or train again.")


def verify(folder: Path) -> None:
    """Refuse a model that is damaged, or of a newer format."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise UserError(
                f"The model in {folder} has format {manifest['format']}, and this version of "
                f"wenbench reads up to {FORMAT}. Upgrade wenbench."
            )
        for name in (TREE, ARRAYS):
            if checksum(folder / name) != manifest["sha256"][name]:
                raise damaged(folder, f"{name} has changed since it was saved")
    except FileNotFoundError as error:
        raise damaged(folder, f"{Path(error.filename).name} is missing") from error
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise damaged(folder, f"{MANIFEST} can't be read") from error


def _unchanged_files(folder: Path) -> set[str]:
    """The manifest, if it is wenbench's, and the files that it vouches for."""
    with suppress(OSError, ValueError):
        match json.loads((folder / MANIFEST).read_bytes()):
            case {"format": int(), "sha256": dict(sums), **more} if TREE in sums and not more:
                saved = (file for file in folder.iterdir() if file.name in sums and file.is_file())
                return {MANIFEST} | {f.name for f in saved if checksum(f) == sums[f.name]}
    return set()
