"""Reminds reviewers of gates that have waited. It keeps no timers, so a restart loses none."""

from datetime import datetime, time, timedelta

from bot.config.workspace import Workspace
from bot.slack.channels import is_direct
from bot.slack.context import BotContext
from bot.slack.delivery.thread_state import read_record
from bot.slack.delivery.turn import BLOCKED

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


async def remind(context: BotContext) -> None:
    for service in context.registry:
        for listed in await service.listing.awaited():
            record = await read_record(service.folder(listed.id))
            if not (listed.gate_id and record and record.live) or record.lost:
                continue
            since = datetime.fromisoformat(listed.updated_at)
            # Reviewers cannot see a direct message, and its card says so already.
            unreminded = record.reminded != record.live.ts and not is_direct(record.channel)
            if unreminded and is_due(service.workspace, since, service.clock()):
                context.deliveries.deliver(service, listed.id, remind_of=listed.gate_id)
            elif record.audience.startswith(BLOCKED) and not is_direct(record.channel):
                # Slack reports no change of a user group, and new rules come with a restart.
                context.deliveries.deliver(service, listed.id)


async def look_again(context: BotContext, channel: str) -> None:
    """Has the cards that wait for reviewers in a channel follow a change of its members."""
    for service in context.registry:
        for listed in await service.listing.awaited():
            if listed.channel == channel:
                context.deliveries.deliver(service, listed.id)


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
