"""Errors that are shown to the user as a line or two, without a traceback."""

import importlib
import math
from numbers import Integral, Real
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
            f'This needs {module}. In the wenbench folder, run: pip install -e ".[{extra}]"'
        ) from error


def need(holds: object, key: str, value: object, wanted: str) -> None:
    """Refuse a setting's value unless `holds`."""
    if not holds:
        raise UserError(f"{key} can't be {value!r}. It must be {wanted}.")


def need_choice(key: str, value: object, *choices: object) -> None:
    names = ["null" if choice is None else str(choice) for choice in choices]
    need(value in choices, key, value, f"one of {', '.join(names)}")


def need_whole(key: str, value: object, least: int, *others: object) -> None:
    """A whole number from `least`, or else one of `others`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least
    need(whole or value in others, key, value, f"a whole number from {least}")


def need_positive(key: str, value: object, *others: object) -> None:
    positive = isinstance(value, Real) and 0 < float(value) < math.inf
    need(positive or value in others, key, value, "a number above 0")


def need_points(key: str, value: object) -> None:
    holds = isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < 100
    need(holds, key, value, "a number of points, from 0 to under 100")
