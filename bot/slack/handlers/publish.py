"""Moves a private session to a channel, once its asker has seen what that will show."""

import asyncio

from bot.errors import InputError
from bot.phrases import Language, phrase
from bot.review.session import Session
from bot.slack.block_ids import Ref
from bot.slack.handlers.questions import new_thread
from bot.slack.render import documents
from bot.slack.render.blocks import Json, actions, button, fitted, paragraph
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.store.folders import UnknownSession
from bot.store.manifest import Thread
from bot.workflow.document_parts import Bullets, Code, Part, TablePart, Text
from bot.workflow.permissions import Actor, PermissionDenied
from bot.workflow.records import THOTH

routes = Router()

_ROWS = 5


def offer(request: SlackRequest, session: Session) -> list[Json]:
    """The button, for the asker alone."""
    if request.user != session.state.asker:
        return []
    label = request.say(phrase("Move it to this channel…"))
    ref = Ref(request.engine.workspace.name, session.id)
    return [actions(ref.block("publish"), button(label, "publish"))]


async def destination(request: SlackRequest) -> Thread:
    """A new thread where the request was made, if that serves the session's workspace."""
    thread = await new_thread(request)
    served = request.context.registry.engine_for(thread.channel) is request.engine
    if not served and not thread.channel.startswith("D"):
        raise InputError(phrase("This channel is not connected to that session's data."))
    return thread


async def _movable(request: SlackRequest) -> tuple[Session, Actor, Thread]:
    assert request.ref
    actor, session = await request.actor(), await request.engine.read(request.ref.session)
    if actor.id != session.state.asker:
        raise PermissionDenied(phrase("Only the person who asked can move a private session."))
    if not await may_take_along(request, session, actor):
        raise UnknownSession(session.id)
    if session.read_only:
        raise InputError(session.read_only)
    thread = await destination(request)
    await request.context.audiences.check(request.engine, thread.channel)()
    return session, actor, thread


async def may_take_along(request: SlackRequest, session: Session, actor: Actor) -> bool:
    """Not from a private channel that they have left, unless Thoth has lost it as well."""
    people, thread = request.context.people, session.manifest.thread
    if thread is None or await people.can_see(actor, thread):
        return True
    return not (await people.channel(thread.channel)).joined


@routes.on("click", "publish")
async def preview(request: SlackRequest) -> None:
    session, _, _ = await _movable(request)
    warning = phrase(
        "Everyone who can read this channel will see the question, the open card and any result. "
        "Colleagues among them can also read its documents and its full record, with everything "
        "below, and what it settles may be offered to them. This cannot be undone."
    )
    shown = await asyncio.to_thread(_contents, session, request.language)
    intro = paragraph("⚠️ ", request.say(warning))
    blocks = fitted(
        lambda scale: [intro, *documents.full(shown, request.language, scale)], view=True
    )
    await request.open_form(
        "publish", phrase("Move to this channel"), blocks, phrase("Move"), seen=len(session.records)
    )


@routes.on("submission", "publish", durable=True)
async def publish(request: SlackRequest) -> None:
    session, actor, thread = await _movable(request)
    if session.manifest.thread and session.manifest.thread.channel == thread.channel:
        return
    if len(session.records) != request.kept["seen"]:
        raise InputError(phrase("The session has changed since. Look at what will be shown again."))
    await asyncio.to_thread(request.engine.sessions.take_up, session.id, thread, actor)
    request.context.proceed(request.engine, session.id)


def _contents(session: Session, language: Language) -> list[Part]:
    shown: list[Part] = [Text(text=session.manifest.question)]
    said = (
        session.redaction.text(text)
        for record in session.records
        if record.actor != THOTH
        for text in (record.detail, record.rationale)
        if text
    )
    if items := tuple(dict.fromkeys(said)):
        shown.append(Bullets(title=language.say(phrase("Corrections and choices")), items=items))
    if result := session.result:
        shown.append(Text(text=result.sentence))
        shown.append(
            TablePart(columns=result.columns, rows=result.rows[:_ROWS], total=result.total)
        )
    if session.sql:
        shown.append(Code(text=session.redaction.text(session.sql)))
    for document in session.documents():
        shown += [Text(text=f"{document.phase_title}: {document.view.lead}"), *document.view.parts]
    return shown
