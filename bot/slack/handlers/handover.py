"""Handing a gate to another reviewer, putting a question to the asker, and answering it."""

from bot.errors import InputError
from bot.phrases import phrase
from bot.slack import list_places
from bot.slack.handlers.gates import open_card
from bot.slack.render.blocks import input_block, quote
from bot.slack.render.text import clip, is_person
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.workflow.permissions import PermissionDenied

routes = Router()

_MOST_QUESTIONS = 10


@routes.on("click", "hand_over")
async def hand_over_form(request: SlackRequest) -> None:
    await open_card(request)
    picker = input_block(
        "person",
        request.say(phrase("Who should decide this?")),
        {"type": "users_select"},
        hint=request.say(phrase("They are notified in the thread.")),
    )
    await request.open_form("hand_over", phrase("Hand over"), [picker], phrase("Hand over"))


@routes.on("submission", "hand_over", durable=True)
async def hand_over(request: SlackRequest) -> None:
    service, directory = request.service, request.context.directory
    session, actor, _ = await open_card(request)
    if not (chosen := request.entered("person", "selected_user")):
        raise InputError(phrase("Pick a person."))
    if session.state.handed_to == chosen:
        return
    try:
        to = await directory.actor(chosen, service.rules)
    except PermissionDenied:
        raise PermissionDenied(
            phrase("That person cannot approve this. Pick a reviewer.")
        ) from None
    if not await directory.can_see(to, session.manifest.thread):
        raise InputError(phrase("That person cannot see this conversation. Pick someone in it."))
    await request.service.hand_over(session.id, request.gate_id, actor, to)
    request.proceed(session.id)


@routes.on("click", "ask_asker")
async def question_form(request: SlackRequest) -> None:
    session, actor, _ = await open_card(request)
    if actor.id == session.state.asker:
        raise InputError(phrase("You asked this yourself. To reach a reviewer, mention them here."))
    if not is_person(session.state.asker):
        raise InputError(phrase("This was asked in the terminal, so Thoth cannot reach who asked."))
    hint = phrase("The asker is notified in the thread. The card stays open.")
    box = request.text_input(phrase("What do you need to know?"), hint)
    await request.open_form("ask_asker", phrase("Ask the asker"), [box], phrase("Send"))


@routes.on("submission", "ask_asker", durable=True)
async def question(request: SlackRequest) -> None:
    session, actor = await request.session()
    text, last = (request.entered("text") or "").strip(), session.records[-1]
    if (last.type, last.actor, last.detail) != ("asker_questioned", actor.id, text):
        await request.service.question_asker(session.id, actor, text)
    request.proceed(session.id)


@routes.on("click", "answer_question")
async def answer_form(request: SlackRequest) -> None:
    session, actor = await request.session()
    request.service.check_answerable(session, actor)
    blocks = []
    for asked in session.state.questions[-_MOST_QUESTIONS:]:
        name = await request.context.directory.name(asked.actor)
        intro = request.say(phrase("{person} asked:", person=name))
        blocks.append(quote([intro], clip(asked.detail or "", 3000)))
    hint = phrase("Your answer is posted in the thread. It does not change the query.")
    blocks.append(request.text_input(phrase("Your answer"), hint))
    kept = list_places.for_form(request)
    await request.open_form(
        "answer_question", phrase("Your answer"), blocks, phrase("Send"), **kept
    )


@routes.on("submission", "answer_question", durable=True)
async def answer(request: SlackRequest) -> None:
    session, actor = await request.session()
    text, origin = request.entered("text") or "", f"view {request.view['id']}"
    await request.service.answer_question(session.id, actor, text, origin)
    request.proceed(session.id)
