"""Opens sessions: from a mention, a direct message, the command, or a follow-up."""

from difflib import get_close_matches

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.block_ids import Ref
from bot.slack.channels import is_direct
from bot.slack.inbound.message_text import split_sql
from bot.slack.render.blocks import (
    VALUE,
    Content,
    Json,
    actions,
    button,
    paragraph,
)
from bot.slack.render.text import length
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import names_session
from bot.store.manifest import Thread
from bot.workflow.records import digest

routes = Router()


async def ask(
    request: SlackRequest, text: str, thread: Thread, origin: str, follows: str | None = None
) -> Session:
    """Opens a session. If `thread` has no `ts`, the delivery posts its root message."""
    service, actor = request.service, await request.actor()
    if not await request.context.is_served(service, thread.channel):
        raise InputError(phrase("This channel is not connected to that session's data."))
    question, sql = split_sql(text)
    if sql and not question:
        question = request.say(phrase("Review this query."))
    session = await service.start(
        question, actor, sql=sql, thread=thread, origin=origin, follows=follows
    )
    request.proceed(session.id, session)
    return session


async def new_thread(request: SlackRequest) -> Thread:
    """Picks the request's channel or, from Home or a direct message, the one with the bot."""
    directory = request.context.directory
    if not request.channel or is_direct(request.channel):
        return Thread(channel=await directory.direct(request.user), ts="", private=True)
    channel = await directory.channel(request.channel)
    if not channel.joined:
        raise InputError(phrase("Thoth is not in this channel. Add it with “/invite @Thoth”."))
    return Thread(channel=request.channel, ts="", private=channel.private)


def ask_anyway(request: SlackRequest, text: str) -> list[Json]:
    """Draws a button for words that were taken for a subcommand, but may be a question."""
    if not (service := request.known_service) or length(text) > VALUE:
        return []
    offer = button(request.say(phrase("Ask it as a question")), "ask", value=text)
    return [actions(Ref(service.workspace.name).block("ask"), offer)]


@routes.on("command", "", durable=True)
async def question_command(request: SlackRequest) -> None:
    commands, words = request.context.routes.commands, request.text.split()
    if not words:
        await commands["help"].route.handler(request)
        return
    await request.actor()
    near = get_close_matches(words[0].casefold(), commands, 1, 0.7)
    if near and names_session(" ".join(words[1:])):
        usage = commands[near[0]].usage
        hint = request.say(phrase("Did you mean “/thoth {usage}”?", usage=usage))
        await request.tell(Content(hint, [paragraph(hint), *ask_anyway(request, request.text)]))
        return
    origin = f"command {request.payload['trigger_id']}"
    await ask(request, request.text, await new_thread(request), origin)


@routes.on("click", "ask", durable=True)
async def ask_offered(request: SlackRequest) -> None:
    await request.actor()
    offer = request.payload["container"].get("message_ts", "")
    origin = f"{request.channel}/{offer} {digest(request.text)}"
    await ask(request, request.text, await new_thread(request), origin)


routes.result_button("follow_up", phrase("Ask a follow-up"))


@routes.on("click", "follow_up")
async def follow_up_form(request: SlackRequest) -> None:
    _, actor = await request.session()
    request.service.rules.check_ask(actor)
    hint = phrase("For example: now by country. What was agreed here carries over.")
    box = request.text_input(phrase("What should be different this time?"), hint)
    await request.open_form("follow_up", phrase("Ask a follow-up"), [box], phrase("Ask"))


@routes.on("submission", "follow_up", durable=True)
async def follow_up_entered(request: SlackRequest) -> None:
    session, _ = await request.session()
    await follow_up(request, session, request.entered("text") or "", f"view {request.view['id']}")


async def follow_up(request: SlackRequest, parent: Session, text: str, origin: str) -> None:
    thread = parent.manifest.thread or await new_thread(request)
    private = await request.context.directory.is_private(thread)
    beside = Thread(channel=thread.channel, ts="", private=private)
    await ask(request, text, beside, origin, parent.id)
