"""Runs and posts schedules while the bot is up.

The files are the only job store. So a restart loses nothing, and what a terminal command adds or
removes counts from the next look.
"""

import asyncio
import logging
from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.errors import ThothError
from bot.review.service import ReviewService
from bot.schedules import run
from bot.schedules.due import DueSchedules
from bot.schedules.service import ScheduleService
from bot.schedules.store import UnknownSchedule
from bot.slack.context import BotContext
from bot.slack.schedules.delivery import Poster

log = logging.getLogger(__name__)

_AT_ONCE = 2
"""Many schedules fall due at nine on Monday, and people's own queries must get their turn."""


def start_schedules(context: BotContext) -> Callable[[], None]:
    """Returns what stops them."""
    keepers = [_Keeper(context, engine) for engine in context.registry.engines.values()]
    scheduler = AsyncIOScheduler(timezone=UTC)
    for keeper in keepers:
        scheduler.add_job(
            keeper.look,
            "interval",
            seconds=context.timeouts.poll,
            next_run_time=datetime.now(UTC),
            coalesce=True,
            misfire_grace_time=None,
            # `look` skips its own turn behind a slow one, which APScheduler would warn of.
            max_instances=2,
        )
    scheduler.start()

    def stop() -> None:
        for keeper in keepers:
            keeper.stopped = True
        scheduler.shutdown(wait=False)

    return stop


class _Keeper:
    def __init__(self, context: BotContext, engine: ReviewService) -> None:
        self.stopped = self._looking = False
        self._context, self._engine = context, engine
        self._schedules = ScheduleService(engine.sessions)
        self._due_schedules = DueSchedules(self._schedules)
        self._busy: set[str] = set()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def look(self) -> None:
        if self._looking:
            return
        self._looking = True
        try:
            pressing = await asyncio.to_thread(self._due_schedules.pressing)
        except asyncio.CancelledError:
            return  # the bot is stopping, which APScheduler would log as a failure
        except ThothError as error:
            log.warning(
                "The schedules of %s cannot be read: %s", self._schedules.workspace.name, error
            )
            return
        finally:
            self._looking = False
        for id in pressing:
            if id not in self._busy and not self.stopped:
                self._busy.add(id)
                self._context.spawn(self._tend(id))

    async def _tend(self, id: str) -> None:
        """Nothing runs while a post is stuck, so an outage of Slack ends in one late run."""
        poster, timeouts = (
            Poster(self._context, self._engine, self._schedules, id),
            self._context.timeouts,
        )
        pause = timeouts.retry
        while True:
            try:
                await poster.deliver()
                async with self._turns:
                    await run.run_schedule(self._engine, id)
                await poster.deliver()
                break
            except UnknownSchedule:
                break
            except ThothError as error:
                log.warning("The schedule %s is held up and will be tried again: %s", id, error)
            except Exception:
                log.exception("The schedule %s is held up by a fault", id)
            await asyncio.sleep(pause)
            pause = min(pause * 2, timeouts.longest_retry)
        self._busy.discard(id)
