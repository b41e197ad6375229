"""Posts the explanation that follows the result of a question which asks why."""

import secrets
import time

from bot.errors import ThothError
from bot.review.changes import wants_explanation
from bot.slack.delivery import files
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.post_once import Attempt, post_once
from bot.slack.delivery.thread_state import Upload
from bot.slack.render.blocks import Content
from bot.slack.render.changes import explanation


async def post_explanation(delivery: SessionDelivery, upload: Upload) -> list[files.Outgoing]:
    """Posts the explanation, or why there is none, exactly once. Returns its chart."""
    service, context, record = delivery.service, delivery.context, delivery.record
    if not wants_explanation(await service.read(delivery.id)):
        return []
    try:
        report = await service.changes.explain(delivery.id)
        content, chart = explanation(report, service.language), report.waterfall
    except ThothError as error:
        content, chart = Content(service.language.say(error.message)), None
    tried = upload.attempt is not None
    upload.attempt = upload.attempt or Attempt(
        key=secrets.token_hex(8), channel=record.channel, thread=record.ts, at=int(time.time())
    )
    await post_once(
        context.api,
        context.me.user,
        upload.attempt,
        content,
        delivery.check(record.channel),
        delivery.save,
        tried_before=tried,
    )
    return await files.drawn(chart, service.language)
