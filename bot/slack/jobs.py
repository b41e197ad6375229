"""Background jobs that are retried until they succeed, or repeated at an interval."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from bot.errors import ThothError
from bot.slack.timeouts import Timeouts
from bot.store.folders import UnknownSession

log = logging.getLogger(__name__)

Job = Callable[[], Awaitable[None]]


async def retry(name: str, job: Job, timeouts: Timeouts, on: type[Exception] = Exception) -> None:
    """Runs a job until it succeeds, with a growing pause after each failure of type `on`."""
    pause = timeouts.retry
    while not await _attempt(name, job, on):
        await asyncio.sleep(pause)
        pause = min(pause * 2, timeouts.longest_retry)


@asynccontextmanager
async def repeating(name: str, job: Job, seconds: float) -> AsyncIterator[None]:
    """Runs a job now, and again `seconds` after each run, until the block ends."""

    async def repeat() -> None:
        while True:
            await _attempt(name, job, Exception)
            await asyncio.sleep(seconds)

    task = asyncio.create_task(repeat(), name=name)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


class RetryingJob:
    """A job that runs whenever it is woken, never twice at once, until it succeeds."""

    def __init__(self, name: str, job: Job, timeouts: Timeouts, idle: Callable[[], None]) -> None:
        self._name, self._job, self._timeouts, self._idle = name, job, timeouts, idle
        self._wanted = False
        self.task: asyncio.Task[None] | None = None

    def wake(self) -> None:
        self._wanted = True
        if self.task is None:
            self.task = asyncio.create_task(self._run(), name=self._name)

    async def _run(self) -> None:
        while self._wanted:
            await retry(self._name, self._once, self._timeouts)
        self.task = None
        self._idle()

    async def _once(self) -> None:
        self._wanted = False
        await self._job()


async def _attempt(name: str, job: Job, on: type[Exception]) -> bool:
    """Tells whether the job is done, as it is when its session has been deleted."""
    try:
        with suppress(UnknownSession):
            await job()
    except on as error:
        if isinstance(error, ThothError):
            log.warning("%s failed and will be tried again: %s", name, error)
        else:
            log.exception("%s failed and will be tried again", name)
        return False
    return True
