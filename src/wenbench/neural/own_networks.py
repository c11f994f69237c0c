"""A user's own network: finding it, and trying it out before any training."""

import inspect
from typing import Any

import torch

from wenbench.core.errors import UserError
from wenbench.core.own_code import import_own
from wenbench.features.ragged import FIRST_TERM, PADDING
from wenbench.neural.network import Network

# What the bundled configs set for their own networks, and another class need not take.
_BUNDLED_KEYS = (
    "embedding",
    "widths",
    "filters",
    "dropout",
    "convolution",
    "hidden",
    "segments",
    "table_rate",
    "layers",
    "pooling",
    "blocks",
    "heads",
)
_VOCABULARY, _CLASSES = 50, 3


def own_network(path: str) -> type[Network]:
    found = import_own(path)
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise UserError(f"{path} must subclass Network or ConvNetwork of wenbench.neural.network.")
    return found


def settings_taken(path: str, settings: dict[str, Any]) -> dict[str, Any]:
    """`settings`, less those of the bundled networks that this class has no parameter for."""
    parameters = inspect.signature(own_network(path).__init__).parameters
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return settings
    return {k: v for k, v in settings.items() if k in parameters or k not in _BUNDLED_KEYS}


def try_out(path: str, settings: dict[str, Any]) -> Network:
    """Build it small, and see that it maps padded ids to logits."""
    network_type = own_network(path)
    ids = torch.arange(FIRST_TERM, FIRST_TERM + 32).view(2, -1)
    ids[1, 9:] = PADDING
    try:
        with torch.random.fork_rng(devices=[]):
            network = network_type(_VOCABULARY, _CLASSES, **settings)
            logits = network(ids)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise UserError(
            f"{path} fails on a trial batch ({cause}).\nSee docs/extending.md."
        ) from error
    found = list(logits.shape) if isinstance(logits, torch.Tensor) else type(logits).__name__
    if found != [len(ids), _CLASSES]:
        raise UserError(
            f"{path} must give logits of shape [text, class], here {[len(ids), _CLASSES]}, "
            f"but gave {found}."
        )
    return network


def check_savable(path: str, settings: dict[str, Any]) -> None:
    for name, value in try_out(path, settings).state_dict().items():
        try:
            value.numpy()
        except (AttributeError, TypeError) as error:
            raise UserError(
                f"{path} can't be saved: {name} in its state_dict is no dense tensor of a type "
                "that NumPy has."
            ) from error
