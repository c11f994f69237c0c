"""One architecture a file. Each file calls its class `NETWORK`, and the file's name names it."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from wenbench.core.errors import UserError

if TYPE_CHECKING:
    from wenbench.neural.network import Network


def find_network(name: str) -> "type[Network]":
    # Only this package's own files are candidates, whatever name a saved model holds.
    known = [module.name for module in pkgutil.iter_modules(__path__)]
    if name not in known:
        raise UserError(
            f"Unknown network {name!r}. Choose from {', '.join(known)}, or write MODULE.Class."
        )
    return importlib.import_module(f"{__name__}.{name}").NETWORK
