"""The socket, and uvicorn from start to stop."""

import errno
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from types import FrameType

import uvicorn
from uvicorn.server import HANDLED_SIGNALS

from wenbench.core.errors import UserError
from wenbench.inference.classifier import Classifier
from wenbench.serving.app import Settings, make_app
from wenbench.serving.guard import Guard

log = logging.getLogger(__name__)

_GRACE_SECONDS = 120


def listen(host: str, port: int) -> socket.socket:
    """On IPv4 where the name has both kinds of address. Port 0 takes a free one."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, _, _, address = min(found, key=lambda each: each[0])
        bound = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            cause = "in use" if code == errno.EADDRINUSE else "reserved"
            raise UserError(f"Port {port} is {cause}. Choose another with --port.") from error
        raise UserError(
            f"Can't listen on {host!r}. --host takes an address of this machine, "
            "or 0.0.0.0 for all of them."
        ) from error
    # asyncio sends without Nagle's delay of 40 ms only where the protocol is named.
    return socket.socket(family, kind, socket.IPPROTO_TCP, bound.detach())


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """SIGTERM and Ctrl-C are how a server is meant to end, so the status is 0.

    While uvicorn runs, it holds a signal back until the requests in flight are answered.
    """
    with ExitStack() as earlier:
        for number in HANDLED_SIGNALS:
            handler = signal.signal(number, lambda *_: sys.exit(0))
            earlier.callback(signal.signal, number, handler)
        yield


def serve(
    classifier: Classifier, listener: socket.socket, settings: Settings, names: Sequence[str]
) -> None:
    """Answer requests until a signal comes. `names` are further ones that the server goes by."""
    host, port = listener.getsockname()[:2]
    local = ip_address(host).is_loopback
    if not local:
        log.warning("There is no password: whoever can reach port %d can use the model.", port)
    app = Guard(make_app(classifier, settings), settings.max_bytes, names, local)
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    # The other commands collect garbage rarely. Here that would keep refused bodies in memory.
    gc.freeze()
    gc.set_threshold(2_000)
    host = "localhost" if ip_address(host).is_unspecified else host
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"Serving on {url}, with a page to try it at {url}/docs. Ctrl-C stops.", flush=True)
    _Server(config).run([listener])


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self.force_exit:  # a second Ctrl-C. Any other way out waits for the model's thread
            os._exit(128 + sig)
