"""Reminds reviewers of gates that have waited. It keeps no timers, so a restart loses none."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.config.workspace import Workspace
from bot.review.service import ReviewService
from bot.slack.context import BotContext
from bot.slack.delivery.thread_state import read_record

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def start_reminders(context: BotContext) -> Callable[[], None]:
    """Returns what stops them."""

    async def sweep() -> None:
        context.spawn(remind(context))

    scheduler = AsyncIOScheduler(timezone=UTC)
    scheduler.add_job(
        sweep,
        "interval",
        seconds=context.timeouts.reminders,
        next_run_time=datetime.now(UTC),
        coalesce=True,
        misfire_grace_time=None,
    )
    scheduler.start()
    return lambda: scheduler.shutdown(wait=False)


async def remind(context: BotContext) -> None:
    for engine in context.registry.engines.values():
        for id, gate in await asyncio.to_thread(_overdue, engine, context.registry.clock()):
            context.deliveries.deliver(engine, id, remind_of=gate)


def _overdue(engine: ReviewService, now: datetime) -> list[tuple[str, str]]:
    found = []
    for listed in engine.sessions.listing.awaited():
        if listed.gate_id and is_due(
            engine.workspace, datetime.fromisoformat(listed.updated_at), now
        ):
            record = read_record(engine.sessions.repository.folders.root / listed.id)
            # Reviewers cannot see a direct message, and its card says so already.
            reachable = record and not record.lost and not record.channel.startswith("D")
            if record and reachable and record.live and record.reminded != record.live.ts:
                found.append((listed.id, listed.gate_id))
    return found


def is_due(workspace: Workspace, since: datetime, now: datetime) -> bool:
    """Whether it is working time now, and enough of that has passed."""
    review, zone = workspace.review, workspace.zone
    since, now = since.astimezone(zone), now.astimezone(zone)
    opens, closes = review.hours
    wanted, day = timedelta(hours=review.remind_after_hours), now.date()
    while day >= since.date():
        midnight = datetime.combine(day, time(), zone)
        start, end = midnight + opens, midnight + closes
        working = _DAYS[day.weekday()] in review.working_days
        if day == now.date() and not (working and start <= now < end):
            return False
        if working:
            wanted -= max(min(end, now) - max(start, since), timedelta())
        if wanted <= timedelta():
            return True
        day -= timedelta(days=1)
    return False
