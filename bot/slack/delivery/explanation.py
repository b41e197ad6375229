"""Posts the explanation that follows the result of a question which asks why.

Every posted explanation is edited when its answer stops counting, or counts again.
"""

import secrets
import time
from contextlib import suppress

from bot.errors import ThothError
from bot.review.changes import wants_explanation
from bot.review.session import Session
from bot.slack.audience import AudienceNotCleared
from bot.slack.delivery import files, results, thread_posts
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.post_once import Attempt, own_posts, post_once
from bot.slack.delivery.thread_state import PostedExplanation, Upload
from bot.slack.render.blocks import Content
from bot.slack.render.changes import cautioned, explanation, without_cautions
from bot.workflow.answer_status import result_standing
from bot.workflow.records import digest


async def post_explanation(delivery: SessionDelivery, upload: Upload) -> list[files.Outgoing]:
    """Posts the explanation, or why there is none, exactly once. Returns its chart."""
    service, context, record = delivery.service, delivery.context, delivery.record
    if not wants_explanation(session := await service.read(delivery.id)):
        return []
    report = None
    try:
        report = await service.changes.explain(delivery.id)
        content, chart = explanation(report, service.language), report.waterfall
    except ThothError as error:
        content, chart = Content(service.language.say(error.message)), None
    tried = upload.attempt is not None
    upload.attempt = upload.attempt or Attempt(
        key=secrets.token_hex(8), channel=record.channel, thread=record.ts, at=int(time.time())
    )
    ts = await post_once(
        context.api,
        context.me.user,
        upload.attempt,
        content,
        delivery.check(record.channel),
        delivery.save,
        tried_before=tried,
    )
    if report and all(known.ts != ts for known in record.explanations):
        record.explanations.append(posted_at(session, record.channel, record.ts, ts))
    return await files.drawn(chart, service.language)


def posted_at(session: Session, channel: str, thread: str, ts: str) -> PostedExplanation:
    """Describes the posted explanation of the session's latest result."""
    seq = session.state.proposed_at["run"]
    return PostedExplanation(channel=channel, thread=thread, seq=seq, ts=ts)


def outdated(delivery: SessionDelivery, session: Session) -> list[PostedExplanation]:
    known = () if session.damage else delivery.record.explanations
    return [posted for posted in known if posted.shows != _shows(session, posted.seq)]


async def amend(delivery: SessionDelivery, session: Session, posted: PostedExplanation) -> None:
    """Raises `SlackFault` if it is worth trying again."""
    if not await _redraw(delivery, session, posted):
        words = delivery.say(results.WITHOUT_DATA[result_standing(session.state, posted.seq)])
        content = cautioned([], [words])
        await thread_posts.edit(delivery, posted.channel, posted.ts, content, None)
    posted.shows = _shows(session, posted.seq)
    await delivery.save()


async def _redraw(delivery: SessionDelivery, session: Session, posted: PostedExplanation) -> bool:
    """Keeps the words that Slack holds. Returns False if they are gone or may not be shown."""
    if session.withheld or results.is_left_behind(session, posted):
        return False
    context, since = delivery.context, int(float(posted.ts))
    posts = own_posts(context.api, context.me.user, posted.channel, posted.thread, since)
    for message in [message async for message, _ in posts if message["ts"] == posted.ts]:
        if blocks := without_cautions(message.get("blocks", [])):
            content = cautioned(blocks, session.cautions(posted.seq))
            with suppress(AudienceNotCleared):
                check = delivery.check(posted.channel)
                return await thread_posts.edit(delivery, posted.channel, posted.ts, content, check)
    return False


def _shows(session: Session, seq: int) -> str:
    cautions = session.cautions(seq)
    return digest(cautions)[:16] if cautions else ""
