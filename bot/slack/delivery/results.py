"""A result's message: drawn for its post, and edited whenever its standing changes."""

import asyncio

from bot.files.atomic import Damaged
from bot.phrases import phrase
from bot.review.outbox_messages import OutboxMessage
from bot.review.session import Session
from bot.slack.audience import AudienceNotCleared
from bot.slack.delivery import post_once
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.thread_state import PostedResult
from bot.slack.render import results
from bot.slack.render.blocks import Content, paragraph
from bot.workflow.answer_status import result_standing
from bot.workflow.records import digest

_ONLY_READING = ("result_sql", "export")
_WITHOUT_DATA = {
    "approved": phrase("This result is no longer shown here."),
    "flagged": phrase("This result was put in doubt. It is no longer shown here."),
    "replaced": phrase("This result was replaced, and its approval no longer counts."),
    "retracted": phrase("This answer was retracted. Do not rely on it."),
}


async def draw(round: SessionDelivery, session: Session, message: OutboxMessage) -> Content:
    """Raises `Damaged`."""
    context, engine, seq = round.context, round.engine, message.seq
    result = await asyncio.to_thread(session.read_result, message.files["result"])
    buttons = [b for offer in context.result_buttons for b in offer(engine, session)]
    if result_standing(session.state, seq) in ("replaced", "retracted"):
        buttons = [button for button in buttons if button["action_id"] in _ONLY_READING]
    return await asyncio.to_thread(
        results.answer,
        result,
        await context.people.name(result.approved_by),
        round.ref(str(seq)),
        buttons,
        engine.language,
        session.cautions(seq),
    )


def note_posted(round: SessionDelivery, session: Session, seq: int) -> None:
    record, shows = round.record, _shows(session, seq)
    record.results.append(
        PostedResult(channel=record.channel, thread=record.ts, seq=seq, shows=shows)
    )


def note_unrecorded(round: SessionDelivery, session: Session) -> None:
    """Results that the thread may hold, though its record is older than that list, or was lost."""
    record = round.record
    known = {r.seq for r in record.results if (r.channel, r.thread) == (record.channel, record.ts)}
    runs = (r for r in session.records if (r.type, r.subject) == ("document_proposed", "run"))
    for seq in (run.seq + run.more for run in runs):
        if record.ts and seq <= record.done[0] and seq not in known:
            record.results.append(PostedResult(channel=record.channel, thread=record.ts, seq=seq))


def outdated(round: SessionDelivery, session: Session) -> list[PostedResult]:
    if session.damage:
        return []
    return [r for r in round.record.results if r.shows != _shows(session, r.seq)]


async def amend(round: SessionDelivery, session: Session, posted: PostedResult) -> None:
    """Raises `SlackFault` if it is worth trying again."""
    told = await asyncio.to_thread(
        round.engine.sessions.repository.messages, session, posted.seq - 1
    )
    message = next((m for m in told if (m.seq, m.kind) == (posted.seq, "result")), None)
    if message and not posted.ts:
        posted.ts = await post_once.find(round, posted.channel, posted.thread, message)
    if message and posted.ts and not await _redraw(round, session, posted, message):
        words = round.engine.language.say(_WITHOUT_DATA[result_standing(session.state, posted.seq)])
        content = Content(words, [paragraph("⚠️ ", words)])
        await post_once.edit(round, posted.channel, posted.ts, content, None)
    posted.shows = _shows(session, posted.seq)
    await round.save()


async def _redraw(
    round: SessionDelivery, session: Session, posted: PostedResult, message: OutboxMessage
) -> bool:
    """False if the message cannot be shown whole, or may not be."""
    thread = session.manifest.thread
    if thread and thread.private and thread.channel != posted.channel:
        # What was said after the review went private, such as a retraction's reason, stays there.
        return False
    try:
        content = await draw(round, session, message)
        check = round.check(posted.channel)
        return await post_once.edit(round, posted.channel, posted.ts, content, check)
    except (Damaged, AudienceNotCleared):
        return False


def _shows(session: Session, seq: int) -> str:
    remarks = [*session.cautions(seq), *session.warnings]
    if result_standing(session.state, seq) == "replaced":
        remarks = session.cautions(seq)
    return digest(remarks)[:16] if remarks else ""
