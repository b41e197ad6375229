"""Posts a message exactly once, although Slack has no idempotency key.

The caller saves a key first, and the key goes along as the message's metadata. After a crash or a
lost reply, the conversation is searched for that key before anything is sent again.
"""

from collections.abc import AsyncIterator, Awaitable, Callable

from pydantic import BaseModel

from bot.slack.api import Api, Check, SlackFault
from bot.slack.render.blocks import Content, Json

_EVENT = "thoth_post"
_CLOCK_SKEW = 600


class Attempt(BaseModel):
    key: str
    channel: str
    thread: str = ""
    """Empty for a post in the channel itself."""
    at: int
    """When it was first tried, in seconds of the epoch."""


async def post_once(
    api: Api,
    user: str,
    attempt: Attempt,
    content: Content,
    check: Check | None,
    save: Callable[[], Awaitable[object]],
    *,
    tried_before: bool = False,
) -> str:
    """Posts as the bot `user`, and returns the `ts`. `save` must store the attempt."""
    if tried_before and (ts := await find_posted(api, user, attempt)):
        return ts
    await save()
    metadata = {"event_type": _EVENT, "event_payload": attempt.model_dump()}
    return await api.post(attempt.channel, content, attempt.thread, metadata, check=check)


async def find_posted(api: Api, user: str, attempt: Attempt) -> str | None:
    """Finds the `ts` of the message, if the attempt reached Slack."""
    async for message, payload in own_posts(api, user, attempt.channel, attempt.thread, attempt.at):
        if payload.get("key") == attempt.key:
            return str(message["ts"])
    return None


async def own_posts(
    api: Api, user: str, channel: str, thread: str, since: int = 0
) -> AsyncIterator[tuple[Json, Json]]:
    """Yields the bot's messages in a thread, or in a channel since then, with their metadata."""
    messages = api.pages(
        "conversations.replies" if thread else "conversations.history",
        "messages",
        channel=channel,
        ts=thread or None,
        oldest=None if thread else str(since - _CLOCK_SKEW),
        include_all_metadata=True,
    )
    try:
        async for message in messages:
            if isinstance(message, dict) and message.get("user") == user:
                yield message, (message.get("metadata") or {}).get("event_payload") or {}
    except SlackFault as fault:
        # A conversation that is gone holds nothing, and the next post will report why.
        if fault.transient:
            raise
