"""Withdrawing an answer that proved wrong, and keeping one that a retraction put in doubt."""

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.handlers.sessions import done
from bot.slack.render.blocks import paragraph
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import names_session, target_session
from bot.workflow.permissions import Actor

routes = Router()


routes.result_button("keep", phrase("Keep"), lambda session: session.state.flagged)
routes.result_button("retract", phrase("Retract"))


async def _answer(request: SlackRequest) -> tuple[Session, Actor]:
    """Finds the session, refusing the button of a result that has been replaced."""
    session, actor = await target_session(request)
    if request.gate_id and session.state.proposed_at.get("run", 0) > int(request.gate_id):
        raise InputError(phrase("A newer result has replaced this one. Use that one's button."))
    return session, actor


@routes.on("click", "retract")
@routes.command("retract ID", phrase("Mark an answer as wrong"), names_session)
async def retraction_form(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    request.service.rules.check_retract(actor, session.state)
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
    why = request.text_input(phrase("What is wrong with it?"), optional=True)
    blocks = [paragraph(request.say(effect)), why]
    await request.open_form("retract", phrase("Retract this answer"), blocks, phrase("Retract"))


@routes.on("submission", "retract", durable=True)
async def withdraw(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    outcome = await request.service.retract(session.id, actor, request.entered("text") or "")
    for changed in (*outcome.retracted, *outcome.flagged):
        request.proceed(changed.id)


@routes.on("click", "keep")
@routes.command("keep ID", phrase("Keep a flagged answer"), names_session)
async def keeping_form(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    request.service.rules.check_keep(actor, session.state)
    if session.state.retracted:
        raise InputError(phrase("This answer is retracted already."))
    if not (session.state.flags or session.state.cleared):
        raise InputError(phrase("This answer is not flagged, so there is nothing to decide."))
    effect = phrase(
        "This takes the doubt off the answer and its follow-ups, and their schedules go on. "
        "It cannot be undone, though you can still retract the answer."
    )
    blocks = [paragraph(request.say(effect))]
    await request.open_form("keep", phrase("Keep this answer"), blocks, phrase("Keep"))


@routes.on("submission", "keep", durable=True)
async def keep_answer(request: SlackRequest) -> None:
    session, actor = await _answer(request)
    for kept in await request.service.keep(session.id, actor):
        request.proceed(kept.id)
    if not request.gate_id:
        await done(
            request, phrase("This answer was looked at again and kept. Its schedules go on.")
        )
