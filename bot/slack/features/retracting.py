"""Withdrawing an answer that proved wrong, from the button on its result."""

import asyncio

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.engine import Engine
from bot.review.retracting import retract
from bot.review.session import Session
from bot.slack.drawing.blocks import Json, button, entry, paragraph, text_box
from bot.slack.requests import Request
from bot.slack.routes import Routes
from bot.workflow.permissions import Actor

routes = Routes()


@routes.result_button
def retract_button(engine: Engine, session: Session) -> list[Json]:
    return [button(engine.language.say(phrase("Retract")), "retract")]


async def _answer(request: Request) -> tuple[Session, Actor]:
    """The button of a result that a correction has replaced must not withdraw the newer one."""
    session, actor = await request.session()
    request.engine.sessions.rules.check_manage(actor, session.state)
    if session.state.proposed_at.get("run", 0) > int(request.gate_id):
        raise InputError(phrase("A newer result has replaced this one. Use that one's button."))
    return session, actor


@routes.on("click", "retract")
async def retraction_form(request: Request) -> None:
    session, _ = await _answer(request)
    if session.state.retracted:
        raise InputError(phrase("This answer is retracted already."))
    effect = phrase(
        "This marks the answer as wrong in its thread, and withdraws its memories, repeats and "
        "schedules. It cannot be undone."
    )
    why = entry("text", request.say(phrase("What is wrong with it?")), text_box(), optional=True)
    blocks = [paragraph(request.say(effect)), why]
    await request.open_form("retract", phrase("Retract this answer"), blocks, phrase("Retract"))


@routes.on("submission", "retract", durable=True)
async def withdraw(request: Request) -> None:
    session, actor = await _answer(request)
    journal, reason = request.engine.sessions.journal, request.entered("text") or ""
    for retracted in await asyncio.to_thread(retract, journal, session.id, actor, reason):
        request.desk.proceed(request.engine, retracted.id)
