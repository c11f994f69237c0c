"""What is refused before it is parsed: other sites' pages, and bodies too large or too slow."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wenbench.core.wording import shown

_SILENCE_SECONDS = 10
_LINGER_SECONDS = 5


class Json(JSONResponse):
    """Windows PowerShell reads Latin-1 unless it is told otherwise."""

    media_type = "application/json; charset=utf-8"


@dataclass(frozen=True)
class Guard:
    """ASGI middleware. `names` are trusted, and a `local` server answers to no others."""

    app: ASGIApp
    max_bytes: int
    names: Collection[str]
    local: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        body = _Body(receive, send, self.max_bytes, int(headers.get("content-length", 0)))
        cause = self._why_foreign(headers, scope["server"][0])
        app = Json({"detail": cause}, 403) if cause else self.app
        await app(scope, body.receive, body.send)

    def _why_foreign(self, headers: Headers, address: str) -> str | None:
        """Any page in the user's browser can post to loopback, or have its name resolve there."""
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        name = _name(f"//{host}")
        if self.local and name not in {*self.names, "localhost", "127.0.0.1", "::1", address}:
            return f"To be reached as {shown(name)}, the server needs --allow-host {shown(name)}."
        if origin and origin.partition("://")[2] != host and _name(origin) not in self.names:
            return f"Pages of another site ({shown(origin)}) may not call this server."
        return None


def _name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


class _Body:
    """One request's body, counted as it arrives, since a chunked one states no length."""

    def __init__(self, receive: Receive, send: Send, limit: int, stated: int) -> None:
        self._receive, self._send, self._limit, self._stated = receive, send, limit, stated
        self._size, self._unread = 0, True

    async def receive(self) -> Message:
        if not self._unread:
            return await self._receive()
        self._check(self._stated)
        try:
            async with asyncio.timeout(_SILENCE_SECONDS):
                message = await self._next()
        except TimeoutError:
            self._unread = False
            cause = f"Nothing more of the body came for {_SILENCE_SECONDS} seconds."
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        self._check(self._size)
        return message

    async def send(self, message: Message) -> None:
        """To close on a client that is still sending would reset it before it reads the cause."""
        is_last = message["type"] == "http.response.body" and not message.get("more_body")
        if is_last and self._unread:
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    while self._unread:
                        await self._next()
            message = {**message, "body": b""}
        await self._send(message)

    async def _next(self) -> Message:
        message = await self._receive()
        self._size += len(message.get("body", b""))
        self._unread = message.get("more_body", False)
        return message

    def _check(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(
                413,
                f"The body is larger than the limit of {self._limit:,} bytes. "
                "Send less at a time, or start the server with a higher --max-bytes.",
            )
