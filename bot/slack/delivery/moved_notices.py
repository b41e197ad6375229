"""What a thread shows once its review has moved: a link, and nothing of the review."""

from bot.phrases import phrase
from bot.slack.audience import REASONS, Reason
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.thread_state import Retiring, ThreadRecord
from bot.slack.render.blocks import PEOPLE, Content, link, paragraph, with_mentions


def announcement(delivery: SessionDelivery, reason: Reason) -> str:
    """Words why a review leaves its channel, with a placeholder for the people who go along."""
    where = phrase("The review goes on in a direct message with {people}.", people=PEOPLE)
    return f"🔒 {delivery.say(REASONS[reason])} {delivery.say(where)}"


def left_behind(delivery: SessionDelivery, old: ThreadRecord) -> list[Retiring]:
    """Lists the messages of the old thread that are to link to the new one."""
    text = "↪️ " + delivery.say(phrase("This review goes on in another thread."))
    left = [
        Retiring(channel=old.channel, ts=ts, text=text, holds_data=False)
        for ts in (old.status, old.live and old.live.ts)
        if ts
    ]
    if old.announcement and old.diverted:
        left.append(
            Retiring(
                channel=old.channel,
                ts=old.announcement,
                text=announcement(delivery, old.diverted),
                holds_data=False,
                people=old.moved_with,
            )
        )
    return left


async def notice(delivery: SessionDelivery, old: Retiring) -> Content:
    """Draws such a message. Slack opens the link only for those who are in that conversation."""
    record = delivery.record
    spans = with_mentions(old.text, old.people)
    if record.ts and (url := await delivery.context.api.permalink(record.channel, record.ts)):
        spans += [" ", link(url, delivery.say(phrase("Open the thread")))]
    summary = delivery.say(phrase("This review goes on in another thread."))
    return Content(summary, [paragraph(*spans)])
