"""A model folder: JSON and NumPy arrays, with checksums. Nothing in it is ever unpickled."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from wenbench.core.errors import UserError
from wenbench.core.files import checksum, replace_together, staging
from wenbench.core.outputs import refuse_users_files
from wenbench.core.shared_files import SharedFile

# All that is ever saved: nested dicts and lists of JSON values, numeric arrays and shared files.
State: TypeAlias = dict[str, Any]

FORMAT = 2
FILES = MANIFEST, TREE, ARRAYS = "manifest.json", "model.json", "arrays.npz"


def write_state(folder: Path, state: State, force: bool = False) -> None:
    """Replaces only a model that is as it was saved, unless `force`, and all of it or none."""
    earlier = _unchanged_files(folder)

    def check(names: Iterable[str]) -> None:
        refuse_users_files([folder / n for n in names], lambda file: file.name in earlier, force)

    check(FILES)
    with staging(folder) as stage:
        tree, arrays, shared = _take_apart(state)
        (stage / TREE).write_text(tree, encoding="utf-8")
        _write_arrays(stage / ARRAYS, arrays)
        for name, file in shared.items():
            file.put(stage / name, home=folder / name)
        sums = {file.name: checksum(file) for file in sorted(stage.iterdir())}
        manifest = json.dumps({"format": FORMAT, "sha256": sums}, indent=2)
        (stage / MANIFEST).write_text(manifest, encoding="utf-8")
        check(sums)
        replace_together(stage, folder, obsolete=earlier)


def read_state(folder: Path) -> State:
    sums = verify(folder)
    with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
        shared = {name: SharedFile(folder / name, sha256) for name, sha256 in sums.items()}
        return _put_together((folder / TREE).read_bytes(), arrays, shared)


def write_single_file(path: Path, state: State) -> None:
    """A state that is to be a `SharedFile`. Equal states give equal bytes."""
    tree, arrays, _ = _take_apart(state)
    _write_arrays(path, arrays | {TREE: np.frombuffer(tree.encode(), np.uint8)})


def read_single_file(path: Path) -> State:
    with np.load(path, allow_pickle=False) as arrays:
        return _put_together(arrays[TREE].tobytes(), arrays, {})


def _take_apart(state: State) -> tuple[str, dict[str, np.ndarray], dict[str, SharedFile]]:
    arrays: dict[str, np.ndarray] = {}
    shared: dict[str, SharedFile] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, sparse.csr_array):
            return {"__csr__": [value.data, value.indices, value.indptr, value.shape]}
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, SharedFile):
            shared[value.path.name] = value
            return {"__file__": [value.path.name]}
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a model's state can't hold {type(value).__name__}")
        arrays[name := str(len(arrays))] = value
        return {"__array__": [name]}

    tree = json.dumps(state, default=set_aside, ensure_ascii=False, separators=(",", ":"))
    return tree, arrays, shared


def _put_together(
    tree: bytes, arrays: Mapping[str, np.ndarray], shared: Mapping[str, SharedFile]
) -> State:
    def put_back(entry: dict[str, Any]) -> Any:
        match entry:
            case {"__array__": [name]}:
                return arrays[name]
            case {"__file__": [name]}:
                return shared[name]
            case {"__csr__": [data, indices, starts, shape]}:
                matrix = sparse.csr_array((data, indices, starts), shape=tuple(shape))
                matrix.check_format()
                return matrix
        return entry

    return json.loads(tree, object_hook=put_back)


def _write_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def size_in_bytes(folder: Path) -> int:
    names = [MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["sha256"]]
    return sum((folder / name).stat().st_size for name in names)


def damaged(folder: Path, cause: str) -> UserError:
    return UserError(f"The model in {folder} is damaged: {cause}. Copy it again, or train again.")


def verify(folder: Path) -> dict[str, str]:
    """Refuse a model that is damaged, or of a newer format. Gives each file's checksum."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] not in range(1, FORMAT + 1):
            raise UserError(
                f"The model in {folder} has format {manifest['format']}, and this version of "
                f"wenbench reads up to {FORMAT}. Upgrade wenbench."
            )
        sums = manifest["sha256"]
        for name in dict.fromkeys([TREE, ARRAYS, *sums]):
            if Path(name).name != name or checksum(folder / name) != sums[name]:
                raise damaged(folder, f"{name} has changed since it was saved")
        return sums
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
