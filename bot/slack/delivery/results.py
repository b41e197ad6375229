"""Draws a result's message, and edits it when its status or its warnings change."""

import asyncio

from bot.files.atomic import Damaged
from bot.phrases import phrase
from bot.review.outbox_messages import OutboxMessage
from bot.review.session import Session
from bot.slack.audience import AudienceNotCleared
from bot.slack.channels import is_direct
from bot.slack.delivery import thread_posts
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.files import file_stem
from bot.slack.delivery.thread_state import PostedResult, Upload
from bot.slack.render import results
from bot.slack.render.blocks import Content, button, paragraph
from bot.workflow.answer_status import result_standing
from bot.workflow.document_parts import StoredResult
from bot.workflow.records import digest

_ONLY_READING = ("result_sql", "export")
WITHOUT_DATA = {
    "approved": phrase("This result is no longer shown here."),
    "flagged": phrase("This result was put in doubt. It is no longer shown here."),
    "replaced": phrase("This result was replaced, and its approval no longer counts."),
    "retracted": phrase("This answer was retracted. Do not rely on it."),
}


async def draw(delivery: SessionDelivery, session: Session, message: OutboxMessage) -> Content:
    """Raises `Damaged`."""
    context, service, seq = delivery.context, delivery.service, message.seq
    result = await service.content.result(session, message.files["result"])
    buttons = [
        button(delivery.say(b.label), b.action) for b in context.result_buttons if b.when(session)
    ]
    if result_standing(session.state, seq) in ("replaced", "retracted"):
        buttons = [drawn for drawn in buttons if drawn["action_id"] in _ONLY_READING]
    elif not await service.changes.applies(session):
        buttons = [drawn for drawn in buttons if drawn["action_id"] != "why"]
    return await asyncio.to_thread(
        results.answer,
        result,
        await context.directory.name(result.approved_by),
        delivery.ref(str(seq)),
        buttons,
        service.language,
        session.cautions(seq),
        "" if is_direct(delivery.record.channel) else session.state.asker,
    )


def upload_of(session: Session, message: OutboxMessage, result: StoredResult) -> Upload:
    """The files that go with a result: its chart if it suits one, and its CSV if it needs one."""
    csv = {f"{file_stem(session.manifest.name)}.csv": message.files["result.csv"]}
    return Upload(files=csv if result.needs_csv else {}, chart_of=message.files["result"])


def note_posted(delivery: SessionDelivery, session: Session, seq: int) -> None:
    record, shows = delivery.record, _shows(session, seq)
    record.results.append(
        PostedResult(channel=record.channel, thread=record.ts, seq=seq, shows=shows)
    )


def note_unrecorded(delivery: SessionDelivery, session: Session) -> None:
    """Adds results that the thread may hold but an older or rebuilt record does not list."""
    record = delivery.record
    known = {r.seq for r in record.results if (r.channel, r.thread) == (record.channel, record.ts)}
    runs = (r for r in session.records if (r.type, r.subject) == ("document_proposed", "run"))
    for seq in (run.seq + run.more for run in runs):
        if record.ts and seq <= record.done[0] and seq not in known:
            record.results.append(PostedResult(channel=record.channel, thread=record.ts, seq=seq))


def outdated(delivery: SessionDelivery, session: Session) -> list[PostedResult]:
    if session.damage:
        return []
    return [r for r in delivery.record.results if r.shows != _shows(session, r.seq)]


async def amend(delivery: SessionDelivery, session: Session, posted: PostedResult) -> None:
    """Raises `SlackFault` if it is worth trying again."""
    messages, _ = await delivery.service.content.outbox(session, posted.seq - 1)
    message = next((m for m in messages if (m.seq, m.kind) == (posted.seq, "result")), None)
    if message and not posted.ts:
        posted.ts = await thread_posts.find(delivery, posted.channel, posted.thread, message)
    if message and posted.ts and not await _redraw(delivery, session, posted, message):
        words = delivery.say(WITHOUT_DATA[result_standing(session.state, posted.seq)])
        content = Content(words, [paragraph("⚠️ ", words)])
        await thread_posts.edit(delivery, posted.channel, posted.ts, content, None)
    posted.shows = _shows(session, posted.seq)
    await delivery.save()


async def _redraw(
    delivery: SessionDelivery, session: Session, posted: PostedResult, message: OutboxMessage
) -> bool:
    """Redraws the result. Returns False if it cannot or may not be shown."""
    if is_left_behind(session, posted):
        return False
    try:
        content = await draw(delivery, session, message)
        check = delivery.check(posted.channel)
        return await thread_posts.edit(delivery, posted.channel, posted.ts, content, check)
    except (Damaged, AudienceNotCleared):
        return False


def is_left_behind(session: Session, posted: PostedResult) -> bool:
    """Whether the review went private elsewhere. What is said there, such as a reason, stays."""
    thread = session.manifest.thread
    return bool(thread and thread.private and thread.channel != posted.channel)


def _shows(session: Session, seq: int) -> str:
    remarks = [*session.cautions(seq), *session.warnings]
    if result_standing(session.state, seq) == "replaced":
        remarks = session.cautions(seq)
    return digest(remarks)[:16] if remarks else ""
