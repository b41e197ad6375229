"""Withdrawing an answer that proved wrong, and keeping one that a retraction put in doubt."""

import asyncio

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.retract import keep, retract
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.slack.render.blocks import Json, button, entry, paragraph, text_box
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import aim, names_session
from bot.workflow.permissions import Actor

routes = Router()


@routes.result_button
def retract_button(engine: ReviewService, session: Session) -> list[Json]:
    say = engine.language.say
    keeping = [button(say(phrase("Keep")), "keep")] if session.state.flagged else []
    return [*keeping, button(say(phrase("Retract")), "retract")]


async def _answer(request: SlackRequest) -> tuple[Session, Actor]:
    """The button of a result that a correction has replaced must not act on the newer one."""
    aim(request)
    session, actor = await request.session()
    if request.gate_id and session.state.proposed_at.get("run", 0) > int(request.gate_id):
        raise InputError(phrase("A newer result has replaced this one. Use that one's button."))
    return session, actor


@routes.on("click", "retract")
@routes.command("retract ID", phrase("Mark an answer as wrong"), names_session)
async def retraction_form(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    request.engine.sessions.rules.check_retract(actor, session.state)
    if session.state.retracted:
        raise InputError(phrase("This answer is retracted already."))
    effect = phrase(
        "This marks the answer as wrong in its thread, and withdraws its memories, repeats and "
        "schedules. Its follow-ups are flagged. It cannot be undone."
    )
    if session.state.repeating:
        effect = phrase(
            "This marks the repeat as wrong and withdraws its schedules. The original is flagged, "
            "for its approver to decide. It cannot be undone."
        )
    why = entry("text", request.say(phrase("What is wrong with it?")), text_box(), optional=True)
    blocks = [paragraph(request.say(effect)), why]
    await request.open_form("retract", phrase("Retract this answer"), blocks, phrase("Retract"))


@routes.on("submission", "retract", durable=True)
async def withdraw(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    repository, reason = request.engine.sessions.repository, request.entered("text") or ""
    done = await asyncio.to_thread(retract, repository, session.id, actor, reason)
    for changed in (*done.retracted, *done.flagged):
        request.context.proceed(request.engine, changed.id)


@routes.on("click", "keep", durable=True)
@routes.command("keep ID", phrase("Keep a flagged answer"), names_session, durable=True)
async def keep_answer(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    for kept in await asyncio.to_thread(
        keep, request.engine.sessions.repository, session.id, actor
    ):
        request.context.proceed(request.engine, kept.id)
    if request.kind == "command":
        await request.tell(phrase("This answer was looked at again and kept. Its schedules go on."))
