"""Opens sessions: from a mention, a direct message, the command, or a follow-up."""

from difflib import get_close_matches

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.slack.block_ids import Ref
from bot.slack.inbound.message_text import split_sql
from bot.slack.render.blocks import (
    VALUE,
    Content,
    Json,
    actions,
    button,
    entry,
    paragraph,
    text_box,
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
    """A thread without a `ts` is opened by the delivery."""
    engine, actor = request.engine, await request.actor()
    if not await request.context.is_served(engine, thread.channel):
        raise InputError(phrase("This channel is not connected to that session's data."))
    question, sql = split_sql(text)
    if sql and not question:
        question = request.say(phrase("Review this query."))
    session = await engine.start(
        question, actor, sql=sql, thread=thread, origin=origin, follows=follows
    )
    request.context.proceed(engine, session.id, session)
    return session


async def new_thread(request: SlackRequest) -> Thread:
    """In the request's channel; from Home or any direct message, in the one with the bot."""
    people = request.context.people
    if request.channel[:1] in ("", "D"):
        return Thread(channel=await people.direct(request.user), ts="", private=True)
    channel = await people.channel(request.channel)
    if not channel.joined:
        raise InputError(phrase("Thoth is not in this channel. Add it with “/invite @Thoth”."))
    return Thread(channel=request.channel, ts="", private=channel.private)


def ask_anyway(request: SlackRequest, text: str) -> list[Json]:
    """For words that were taken for a subcommand, but may have been a question."""
    if not (engine := request.known_engine) or length(text) > VALUE:
        return []
    offer = button(request.say(phrase("Ask it as a question")), "ask", value=text)
    return [actions(Ref(engine.workspace.name).block("ask"), offer)]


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


@routes.result_button
def follow_up_button(engine: ReviewService, session: Session) -> list[Json]:
    return [button(engine.language.say(phrase("Ask a follow-up")), "follow_up")]


@routes.on("click", "follow_up")
async def follow_up_form(request: SlackRequest) -> None:
    _, actor = await request.session()
    request.engine.sessions.rules.check_ask(actor)
    box = entry(
        "text",
        request.say(phrase("What should be different this time?")),
        text_box(),
        hint=request.say(phrase("For example: now by country. What was agreed here carries over.")),
    )
    await request.open_form("follow_up", phrase("Ask a follow-up"), [box], phrase("Ask"))


@routes.on("submission", "follow_up", durable=True)
async def follow_up_entered(request: SlackRequest) -> None:
    session, _ = await request.session()
    await follow_up(request, session, request.entered("text") or "", f"view {request.view['id']}")


async def follow_up(request: SlackRequest, parent: Session, text: str, origin: str) -> None:
    thread = parent.manifest.thread or await new_thread(request)
    private = thread.private or (await request.context.people.channel(thread.channel)).private
    beside = Thread(channel=thread.channel, ts="", private=private)
    await ask(request, text, beside, origin, parent.id)
