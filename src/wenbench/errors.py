"""Errors that are shown to the user as a line or two, without a traceback."""

import importlib
from types import ModuleType


class UserError(ValueError):
    """A mistake that the user can fix. The message names the cause and the fix."""


class Unsuited(UserError):
    """This model can't take this kind of data, so a sweep skips the pair and says why."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f'This needs {module}. Install it from the wenbench folder: pip install ".[{extra}]"'
        ) from error
