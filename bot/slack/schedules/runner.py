"""Runs a workspace's schedules and posts their results while the bot is up.

The schedules' files are the only job store, so a restart loses nothing, and a terminal command's
change is seen at the next poll.
"""

import asyncio
from contextlib import suppress
from functools import partial

from bot.review.service import ReviewService
from bot.schedules.store import UnknownSchedule
from bot.slack.context import BotContext
from bot.slack.jobs import retry
from bot.slack.schedules.delivery import ScheduleDelivery

_AT_ONCE = 2
"""Many schedules fall due at the same time, and must leave the warehouse to people's queries."""


class ScheduleRunner:
    def __init__(self, context: BotContext, service: ReviewService) -> None:
        self._context, self._service = context, service
        self._schedules = context.schedules[service]
        self._busy: set[str] = set()
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def poll(self) -> None:
        for id in await self._schedules.pending():
            if id not in self._busy:
                self._busy.add(id)
                self._context.spawn(self._run_until_done(id))

    async def _run_until_done(self, id: str) -> None:
        await retry(f"The schedule {id}", partial(self._run, id), self._context.timeouts)
        self._busy.discard(id)

    async def _run(self, id: str) -> None:
        """Posts first, so that an outage of Slack ends in one late run and not in many."""
        delivery = ScheduleDelivery(self._context, self._service, self._schedules, id)
        with suppress(UnknownSchedule):
            await delivery.deliver()
            async with self._slots:
                await self._schedules.run(id)
            await delivery.deliver()
