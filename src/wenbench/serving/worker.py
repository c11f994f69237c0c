"""Running the model for one batch at a time, while the server goes on listening."""

import asyncio
import logging
import math
import time
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from fastapi import HTTPException
from starlette.requests import ClientDisconnect

from wenbench.core.errors import UserError
from wenbench.core.wording import one_line
from wenbench.inference.classifier import Classifier
from wenbench.inference.novelty import Novelty
from wenbench.serving.messages import Prediction
from wenbench.serving.predictions import example, predictions

log = logging.getLogger(__name__)

_TEXTS_TOGETHER = 128
_QUICK_SECONDS = 0.01


@dataclass(eq=False)
class Job:
    """One request's inputs and options, and in the end what came of them."""

    texts: list[Any]
    explain: bool
    threshold: float | None
    outcome: list[Prediction] | Exception | None = None

    @property
    def size(self) -> int:
        """Roughly, in characters."""
        return sum(len(str(each)) + 1 for each in self.texts)

    def goes_with(self, other: "Job") -> bool:
        """Rows go alone, since a model may merge those that share an id."""
        rows = any(isinstance(first, dict) for first in self.texts[:1] + other.texts[:1])
        return not rows and (self.explain, self.threshold) == (other.explain, other.threshold)


class Worker:
    """Jobs take turns, since not every model is safe to share and a slow one uses all the cores.

    Small ones that wait are classified together, which costs little more than one of them.
    """

    def __init__(self, classifier: Classifier) -> None:
        # Its warning would quote users' texts in the log.
        self._classifier = replace(classifier, novelty=Novelty())
        self._thread = ThreadPoolExecutor(1, "wenbench-model")
        self._turn = asyncio.Lock()
        self._waiting: dict[Job, None] = {}
        self._last_size, self._last_seconds = 1, math.inf
        # Now the model loads what it loads on first use, such as a segmenter's dictionary.
        self._thread.submit(self._do, [Job([example(classifier.schema)], True, None)]).result()

    async def answer(self, job: Job, has_left: Callable[[], Awaitable[bool]]) -> list[Prediction]:
        """In order of arrival. A client that gave up waiting would only lengthen the queue."""
        self._waiting[job], waits = None, self._turn.locked()
        try:
            async with self._turn:
                if job.outcome is None and not (waits and await has_left()):
                    await asyncio.sleep(0)  # for requests that came with this one
                    await self._run(self._batch(job))
        finally:
            del self._waiting[job]
        if job.outcome is None:
            raise ClientDisconnect
        if isinstance(job.outcome, Exception):
            raise job.outcome
        return job.outcome

    def _batch(self, first: Job) -> list[Job]:
        batch, room = [first], _TEXTS_TOGETHER - len(first.texts)
        for job in islice(self._waiting, _TEXTS_TOGETHER):
            is_open = job is not first and job.outcome is None
            if is_open and len(job.texts) <= room and job.goes_with(first):
                batch.append(job)
                room -= len(job.texts)
        return batch

    async def _run(self, batch: list[Job]) -> None:
        """A quick batch stays on the event loop, as the trip to a thread would cost more."""
        size, start = sum(job.size for job in batch), time.perf_counter()
        if self._last_seconds * max(1, size / self._last_size) < _QUICK_SECONDS:
            self._do(batch)
        else:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._do, batch)
        if size and isinstance(batch[0].outcome, list):  # or else the model did not work
            self._last_size, self._last_seconds = size, time.perf_counter() - start

    def _do(self, batch: list[Job]) -> None:
        first, texts = batch[0], [text for job in batch for text in job.texts]
        try:
            found = iter(predictions(self._classifier, texts, first.explain, first.threshold))
        except Exception as error:
            if len(batch) == 1:
                first.outcome = error if isinstance(error, UserError) else _failure(error)
            else:  # so that only the request at fault fails
                for job in batch:
                    self._do([job])
        else:
            for job in batch:
                job.outcome = list(islice(found, len(job.texts)))


def _failure(error: Exception) -> HTTPException:
    """The log gets the traceback, and only the client the message, which may quote a text."""
    cause = f"The model failed with {type(error).__name__}"
    log.error("%s:\n%s", cause, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return HTTPException(500, f"{cause}: {one_line(error, 200)}")
