"""Reminds reviewers of gates that have waited. It keeps no timers, so a restart loses none."""

from datetime import datetime, time, timedelta

from bot.config.workspace import Workspace
from bot.slack.channels import is_direct
from bot.slack.context import BotContext
from bot.slack.delivery.thread_state import read_record

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


async def remind(context: BotContext) -> None:
    for service in context.registry:
        for listed in await service.listing.awaited():
            since = datetime.fromisoformat(listed.updated_at)
            if listed.gate_id and is_due(service.workspace, since, service.clock()):
                record = await read_record(service.folder(listed.id))
                # Reviewers cannot see a direct message, and its card says so already.
                reachable = record and not record.lost and not is_direct(record.channel)
                if record and reachable and record.live and record.reminded != record.live.ts:
                    context.deliveries.deliver(service, listed.id, remind_of=listed.gate_id)


def is_due(workspace: Workspace, since: datetime, now: datetime) -> bool:
    """Tells whether it is working time now, and enough working time has passed."""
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
