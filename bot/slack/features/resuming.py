"""Resumes a session, and gives it a thread if it has none that its reviewers can reach."""

import asyncio
from dataclasses import replace

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.delivery.record import read_record
from bot.slack.drawing.blocks import Content, link, paragraph
from bot.slack.features import home
from bot.slack.features.asking import new_thread
from bot.slack.finding import aim
from bot.slack.requests import Request
from bot.slack.routes import Routes, anything
from bot.workflow.permissions import Actor

routes = Routes()


@routes.on("click", "resume", durable=True)
@routes.command(
    "resume ID",
    phrase("Go on with a session, also one begun in the terminal."),
    anything,
    durable=True,
)
async def resume(request: Request) -> None:
    aim(request)
    engine = request.engine
    session, actor, lost = await _session(request)
    in_thread = bool(request.thread)
    if not in_thread and (lost or _is_out_of_reach(request, session)):
        await _move(request, session, actor)
        return
    await asyncio.to_thread(engine.sessions.resume, session.id, actor, again=not in_thread)
    request.desk.proceed(engine, session.id)
    if not request.channel:
        await home.publish(request)
    elif not in_thread and (thread := session.manifest.thread):
        words = request.say(phrase("“{name}” goes on in its thread.", name=session.manifest.name))
        url = await request.desk.permalink(thread.channel, thread.ts)
        await request.tell(Content(words, [paragraph(link(url, words) if url else words)]))


async def _session(request: Request) -> tuple[Session, Actor, bool]:
    """Also whether its thread is lost. Then nobody can be shown to be in it, so the asker is."""
    assert request.ref
    actor, session = await request.actor(), await request.engine.read(request.ref.session)
    record = await asyncio.to_thread(read_record, session.directory)
    if record and record.lost and actor.id == session.state.asker:
        return session, actor, True
    session, actor = await request.session()
    thread = session.manifest.thread
    return session, actor, bool(record and record.lost and thread and not thread.private)


def _is_out_of_reach(request: Request, session: Session) -> bool:
    thread = session.manifest.thread
    if thread is None:
        return True
    into_channel = request.kind == "command" and not request.channel.startswith("D")
    return thread.channel.startswith("D") and into_channel


async def _move(request: Request, session: Session, actor: Actor) -> None:
    engine, old = request.engine, session.manifest.thread
    # Only the command takes a private session into a channel: a menu gives no warning of that.
    keep_private = old is not None and old.private and request.kind != "command"
    thread = await new_thread(replace(request, channel="") if keep_private else request)
    served = request.desk.fleet.engine_for(thread.channel) is engine
    if not served and not thread.channel.startswith("D"):
        raise InputError(phrase("This channel is not connected to that session's data."))
    await asyncio.to_thread(engine.sessions.take_up, session.id, thread, actor)
    request.desk.proceed(engine, session.id)
    if not request.channel:
        await home.publish(request)
