"""Who may know of a schedule: those who can see the conversation that it posts in."""

from bot.schedules.schedule import Schedule
from bot.slack.context import BotContext
from bot.store.manifest import Thread
from bot.workflow.permissions import Actor


async def can_see(context: BotContext, actor: Actor, schedule: Schedule) -> bool:
    if schedule.channel is None:
        return False
    thread = Thread(channel=schedule.channel, ts="", private=False)
    return await context.people.can_see(actor, thread)
