"""A user's own classes: finding them, their source, and the trust needed to import them."""

import functools
import inspect
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from wenbench.core.errors import UserError
from wenbench.core.files import checksum

_trusted: ContextVar[tuple[str, ...]] = ContextVar("trusted", default=())
# By module, the checksum of its file when this process first met it.
_first_seen: dict[str, str] = {}


def is_own(path: object) -> bool:
    """Whether a name such as `my_thesis.GatedCNN` leads outside wenbench and scikit-learn."""
    package, dot, _ = str(path).partition(".")
    return bool(dot) and package.isidentifier() and package not in ("wenbench", "sklearn")


def import_own(path: str) -> Any:
    """The class that `path` names, in an installed module or one in the working directory."""
    module_name, _, name = path.rpartition(".")
    _search_working_directory()
    try:
        module = import_module(module_name)
    except Exception as error:
        absent = isinstance(error, ModuleNotFoundError) and _lies_in(module_name, str(error.name))
        fix = f"Put {module_name.replace('.', '/')}.py in {Path.cwd()}." if absent else "Mend it."
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise UserError(f"Can't import {module_name} ({cause}).\n{fix}") from error
    if not hasattr(module, name):
        raise UserError(f"There is no {name} in {module.__spec__ and module.__spec__.origin}.")
    _sources(module, name)
    return getattr(module, name)


def source_checksums(path: str) -> dict[str, str]:
    """By module, for the code behind a class, as it was when the class was first imported."""
    import_own(path)
    module_name, _, name = path.rpartition(".")
    return _sources(sys.modules[module_name], name)


def is_same_elsewhere(path: str) -> bool:
    """Whether a worker process, whenever it was started, would import the class that is here."""
    module_name, _, name = path.rpartition(".")
    if module_name == "__main__":
        return False
    import_own(path)
    on_disk = _sources.__wrapped__(sys.modules[module_name], name)
    return on_disk.items() <= _first_seen.items()


@functools.cache
def _sources(named: ModuleType, name: str) -> dict[str, str]:
    """The class's module, and each of the user's modules that it inherits from or imports."""
    found = getattr(named, name)
    waiting: list[Any] = [named, found, *getattr(found, "__mro__", ())]
    sums: dict[str, str] = {}
    while waiting:
        module = inspect.getmodule(waiting.pop())
        file = Path(getattr(module, "__file__", None) or "")
        if module is None or module.__name__ in sums or not file.is_file():
            continue
        package = module.__name__.partition(".")[0]
        is_users = is_own(f"{package}.") and not _is_library(package, file)
        if is_users or _lies_in(named.__name__, package):
            sums[module.__name__] = checksum(file)
            _first_seen.setdefault(module.__name__, sums[module.__name__])
        if is_users:
            waiting += filter(functools.partial(_is_imported_by, module), vars(module).values())
    return sums


def _is_imported_by(module: ModuleType, value: object) -> bool:
    if inspect.ismodule(value):
        # A package also holds its modules that any other code happens to have imported.
        return not _lies_in(value.__name__, module.__name__)
    return inspect.isclass(value) or inspect.isfunction(value)


def _is_library(package: str, file: Path) -> bool:
    return package in sys.stdlib_module_names or bool(
        {"site-packages", "dist-packages"} & {*file.parts}
    )


@contextmanager
def trusting(modules: Iterable[str]) -> Iterator[None]:
    """Let the models that are loaded in this block import these modules, and those inside them."""
    token = _trusted.set(tuple(modules))
    try:
        yield
    finally:
        _trusted.reset(token)


def require_trust(paths: Collection[str]) -> None:
    """Importing runs code, so a saved model may name a class only in a module that is trusted."""
    modules = {path.rpartition(".")[0] for path in paths}
    if lacking := sorted(m for m in modules if not any(_lies_in(m, t) for t in _trusted.get())):
        raise UserError(
            f"This model runs code from {', '.join(lacking)}. If you trust that code, add "
            f"{' '.join(f'--trust {module}' for module in lacking)} (in Python, trust={lacking})."
        )
    for path in paths:
        import_own(path)


def _lies_in(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def _search_working_directory() -> None:
    """Last, so that a stray file there can't stand in for a library."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    invalidate_caches()
