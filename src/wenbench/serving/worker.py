"""Running a model for one request at a time, while the server goes on listening."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")


class Worker:
    """One thread, since not every model is safe to share and a slow one uses all the cores."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "wenbench-model")
        self._turn = asyncio.Lock()

    def warm_up(self, work: Callable[[], object]) -> None:
        """On the thread itself, as each has its own team of OpenMP threads to start."""
        self._thread.submit(work).result()

    async def run(self, work: Callable[[], T], request: Request) -> T:
        """In order of arrival. Clients that gave up waiting would only lengthen the queue."""
        async with self._turn:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
