"""Resumes a session, and gives it a thread if it has none that its reviewers can reach."""

from dataclasses import replace

from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.channels import is_direct
from bot.slack.delivery.thread_state import read_record
from bot.slack.handlers import publish
from bot.slack.render.blocks import Content, link, paragraph
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import names_session, take_session_id
from bot.store.manifest import Thread
from bot.workflow.permissions import Actor

routes = Router()


@routes.on("click", "resume", durable=True)
@routes.command(
    "resume ID",
    phrase("Go on with a session, also one begun in the terminal."),
    names_session,
    durable=True,
)
async def resume(request: SlackRequest) -> None:
    await take_session_id(request)
    session, actor, lost = await _session(request)
    in_thread = bool(request.thread)
    thread = session.manifest.thread
    private = thread is not None and await request.context.directory.is_private(thread)
    moving = not in_thread and (lost or thread is None)
    if moving:
        thread = await publish.destination(replace(request, channel="") if private else request)
        await request.service.move(session.id, thread, actor)
    else:
        await request.service.resume(session.id, actor, again=not in_thread)
    request.proceed(session.id)
    if request.channel and thread and not in_thread and (private or not moving):
        await request.tell(await _thread_link(request, session, thread, private=private))


async def _thread_link(
    request: SlackRequest, session: Session, thread: Thread, *, private: bool
) -> Content:
    name, offer = session.manifest.name, []
    words = request.say(phrase("“{name}” goes on in its thread.", name=name))
    if private and request.channel != thread.channel and not is_direct(request.channel):
        words = request.say(phrase("“{name}” is private, so it goes on in private.", name=name))
        offer = publish.offer(request, session)
    url = await request.context.permalink(thread.channel, thread.ts)
    return Content(words, [paragraph(link(url, words) if url else words), *offer])


async def _session(request: SlackRequest) -> tuple[Session, Actor, bool]:
    """Reads the session and tells if its thread is lost, which lets the asker resume anywhere."""
    assert request.ref
    actor, session = await request.actor(), await request.service.read(request.ref.session)
    record = await read_record(session.directory)
    if record and record.lost and actor.id == session.state.asker:
        return session, actor, True
    session, actor = await request.session()
    thread = session.manifest.thread
    return session, actor, bool(record and record.lost and thread and not thread.private)
