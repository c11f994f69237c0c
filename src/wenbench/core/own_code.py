"""A user's own classes: finding them, and the trust that a saved model needs to import them."""

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from wenbench.core.errors import UserError

_trusted: ContextVar[tuple[str, ...]] = ContextVar("trusted", default=())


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
    return getattr(module, name)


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
