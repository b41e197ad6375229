"""A job that is run whenever it is asked for, never twice at once, until it succeeds."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bot.errors import ThothError
from bot.slack.timeouts import Timeouts
from bot.store.folders import UnknownSession

log = logging.getLogger(__name__)


class RetryingJob:
    def __init__(
        self,
        name: str,
        job: Callable[[], Awaitable[None]],
        timeouts: Timeouts,
        idle: Callable[[], None],
    ) -> None:
        self._name, self._job, self._timeouts, self._idle = name, job, timeouts, idle
        self._wanted = False
        self.task: asyncio.Task[None] | None = None

    def wake(self) -> None:
        self._wanted = True
        if self.task is None:
            self.task = asyncio.create_task(self._run(), name=self._name)

    async def _run(self) -> None:
        pause = self._timeouts.retry
        while self._wanted:
            self._wanted = False
            try:
                await self._job()
                pause = self._timeouts.retry
                continue
            except UnknownSession:
                break
            except ThothError as error:
                log.warning("%s failed and will be tried again: %s", self._name, error)
            except Exception:
                log.exception("%s failed and will be tried again", self._name)
            self._wanted = True
            await asyncio.sleep(pause)
            pause = min(pause * 2, self._timeouts.longest_retry)
        self.task = None
        self._idle()
