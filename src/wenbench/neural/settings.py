"""What each setting of a network may be, so that a bad value is refused before any work."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from wenbench.errors import UserError

Rule = tuple[Callable[[Any], bool], str]


def _whole(most: int) -> Rule:
    return lambda x: type(x) is int and 1 <= x <= most, f"a whole number from 1 to {most:,}"


def _number(holds: Callable[[float], bool], wording: str) -> Rule:
    return lambda x: type(x) in (int, float) and math.isfinite(x) and holds(x), wording


def _one_of(*choices: str) -> Rule:
    return choices.__contains__, f"one of {', '.join(choices)}"


def _or_null(rule: Rule) -> Rule:
    return lambda x: x is None or rule[0](x), f"{rule[1]}, or null to follow the data"


_SHARE = _number(lambda x: 0 <= x < 1, "at least 0 and below 1")
_RULES: dict[str, Rule] = {
    "batch_size": _or_null(_whole(65_536)),
    "bigrams": (lambda x: type(x) is bool, "true or false"),
    "convolution": _one_of("auto", "fast", "conv1d"),
    "dropout": _SHARE,
    "embedding": _whole(4096),
    "epochs": _or_null(_whole(100_000)),
    "filters": _whole(4096),
    "hidden": _whole(4096),
    "label_smoothing": _SHARE,
    "learning_rate": _number(lambda x: x > 0, "a number above 0"),
    "patience": _or_null(_whole(100_000)),
    "precision": _one_of("auto", "float32", "bfloat16", "float16"),
    "segments": _whole(256),
    "table_rate": _number(lambda x: x > 0, "a number above 0"),
    "token_dropout": _SHARE,
    "warmup": _SHARE,
    "weight_decay": _number(lambda x: x >= 0, "a number from 0"),
    "widths": (
        lambda x: isinstance(x, list | tuple) and 0 < len(x) <= 32 and all(map(_whole(32)[0], x)),
        "a list of whole numbers from 1 to 32, such as [2,3,4]",
    ),
}


def check_settings(settings: Mapping[str, Any]) -> None:
    """A new network's own settings have no rule here, and pass."""
    for key in sorted(settings.keys() & _RULES.keys()):
        holds, wording = _RULES[key]
        if not holds(settings[key]):
            raise UserError(f"model.{key} must be {wording}, not {settings[key]!r}.")
