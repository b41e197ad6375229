"""Build a datamart, on a finished result: it opens a linked session in a thread of its own."""

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.handlers.questions import new_thread
from bot.slack.render.blocks import Content, link, paragraph
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.store.manifest import Thread

routes = Router()


def _has_no_datamart_gate(session: Session) -> bool:
    state = session.state
    if session.maker.workflow.phase_of("build") is None or state.flagged:
        return False
    return bool(session.is_quick or state.repeating) and not state.opening.for_datamart


routes.result_button("build_datamart", phrase("Build a datamart"), _has_no_datamart_gate)


@routes.on("click", "build_datamart", durable=True)
async def build_datamart(request: SlackRequest) -> None:
    source, actor = await request.session()
    service, context = request.service, request.context
    thread = source.manifest.thread or await new_thread(request)
    if not await context.is_served(service, thread.channel):
        raise InputError(phrase("This channel is not connected to that session's data."))
    private = await context.directory.is_private(thread)
    beside = Thread(channel=thread.channel, ts="", private=private)
    session = await service.start_datamart(source.id, actor, beside)
    request.proceed(session.id, session)
    if (begun := session.manifest.thread) and begun.ts:
        text = request.say(phrase("This datamart is already under way."))
        url = await context.permalink(begun.channel, begun.ts)
        await request.tell(Content(text, [paragraph(link(url, text) if url else text)]))
