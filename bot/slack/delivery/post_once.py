"""Posts a message exactly once, though Slack has no key for that.

The intent is saved first and sent along as metadata. If the outcome is unknown, after a lost
reply or a crash, the thread is searched for it before anything else is posted.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from bot.review.outbox_messages import OutboxMessage
from bot.slack.api import Check, SlackFault
from bot.slack.audience import LOOK_UPS, REASONS, AudienceNotCleared
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.thread_state import Live, Post, Retiring, Role
from bot.slack.render.blocks import Content, Json

log = logging.getLogger(__name__)

_EVENT = "thoth_post"


def place_of(message: OutboxMessage) -> tuple[int, int]:
    return message.seq, int(message.key.rpartition("-")[2])


async def send(round: SessionDelivery, role: Role, content: Content, **fields: object) -> None:
    """`fields` are those of `Post`. Raises `SlackFault` or `AudienceNotCleared`."""
    record = round.record
    place = {"channel": record.channel, "thread": record.ts}
    own = {"key": secrets.token_hex(8), "session": round.id, "role": role, "at": int(time.time())}
    post = record.sending = Post.model_validate(place | own | fields)
    await round.save()
    metadata = {"event_type": _EVENT, "event_payload": post.model_dump()}
    check = None if role == "diverted" else round.check(post.channel)
    try:
        ts = await round.context.api.post(post.channel, content, post.thread, metadata, check=check)
    except AudienceNotCleared:
        record.sending = None
        raise
    except SlackFault as fault:
        if not fault.unsure or fault.method in LOOK_UPS:
            record.sending = None
        raise
    await _landed(round, post, ts)


async def edit(
    round: SessionDelivery, channel: str, ts: str, content: Content, check: Check | None
) -> bool:
    """False for a message that is gone, or can no longer be edited."""
    try:
        await round.context.api.once(
            "chat.update", check, channel=channel, ts=ts, **content.arguments
        )
    except SlackFault as fault:
        if fault.passing:
            raise
        log.info("A message of session %s was not edited: %s", round.id, fault.code)
        return False
    return True


async def find(round: SessionDelivery, channel: str, thread: str, message: OutboxMessage) -> str:
    """The `ts` of the post that told this message. Empty if there is none."""
    async for post, posted in _own_posts(round, channel, thread, 0):
        if post.role == "said" and (post.seq, post.index) == place_of(message):
            return str(posted["ts"])
    return ""


async def recover(round: SessionDelivery) -> None:
    """Find out what became of a post whose outcome is unknown."""
    if (post := round.record.sending) is None:
        return
    async for found, message in _own_posts(round, post.channel, post.thread, post.at):
        if found.key == post.key:
            await _landed(round, post, message["ts"])
    round.record.sending = None


async def rebuild(round: SessionDelivery) -> None:
    """Learn from the thread itself what a lost record said."""
    record = round.record
    async for post, message in _own_posts(round, record.channel, record.ts, 0):
        has_controls = any(block["type"] == "actions" for block in message.get("blocks", ()))
        if post.role == "live" and record.live:
            record.retiring.append(Retiring(channel=post.channel, ts=record.live.ts, text="…"))
        if post.role != "root":
            await _landed(round, post, message["ts"])
        if post.role == "live" and not has_controls:
            record.live = None
        record.linked = True


async def _landed(round: SessionDelivery, post: Post, ts: str) -> None:
    record = round.record
    if post.role == "root":
        await asyncio.to_thread(_give_thread, round, post.channel, ts)
        record.ts = ts
    elif post.role == "link":
        record.linked = True
    elif post.role == "status":
        record.status, record.status_shown = ts, post.shows
    elif post.role == "live":
        record.live, record.notes = Live(ts=ts, shows=post.shows), []
        record.audience = post.audience
    elif post.role == "reminder":
        record.reminded = post.shows
    elif post.role == "diverted":
        record.diverted = next(reason for reason in REASONS if reason == post.shows)
    record.done = max(record.done, (post.seq, post.index))
    record.sending = record.lost = None


def _give_thread(round: SessionDelivery, channel: str, ts: str) -> None:
    repository = round.engine.sessions.repository
    with repository.holding(round.id) as held:
        thread = held.manifest.thread
        if thread and (thread.channel, thread.ts) == (channel, ""):
            repository.relabel(held, thread=thread.model_copy(update={"ts": ts}))


async def _own_posts(
    round: SessionDelivery, channel: str, thread: str, since: int
) -> AsyncIterator[tuple[Post, Json]]:
    context = round.context
    try:
        async for message, payload in context.api.posted_by(
            context.me.user, channel, thread, since
        ):
            with suppress(ValueError):
                if (post := Post.model_validate(payload)).session == round.id:
                    yield post, message
    except SlackFault as fault:
        # A conversation that is gone holds nothing, and the next post will say why.
        if fault.passing:
            raise
