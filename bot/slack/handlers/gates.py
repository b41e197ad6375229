"""Answers to gates, and stopping and resuming the work between them."""

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.cards import Card
from bot.review.session import Session
from bot.slack.handlers.rules import offer_rule
from bot.slack.render.blocks import aside
from bot.slack.render.card_controls import MOST_TICKS, ticks_block
from bot.slack.render.text import line
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.workflow.gates import GateAnswer
from bot.workflow.permissions import Actor

routes = Router()


async def open_card(request: SlackRequest) -> tuple[Session, Actor, Card]:
    """The card that was clicked, if it is still open and this person may answer it."""
    session, actor = await request.session()
    try:
        request.service.gate_for(session, request.gate_id, actor)
    except InputError:
        request.context.deliveries.deliver(request.service, session.id)
        raise
    card = await request.service.content.card(session)
    assert card, "an open gate has a card"
    return session, actor, card


async def _answer(request: SlackRequest, answer: GateAnswer) -> None:
    assert request.ref
    service, id, actor = request.service, request.ref.session, await request.actor()
    try:
        session = await service.answer(id, answer, actor)
    except InputError:
        # The thread may be behind, as when the session was archived at the terminal.
        request.context.deliveries.deliver(service, id)
        raise
    request.proceed(id, session)
    offer_rule(request, answer.text)


@routes.on("click", "choice", durable=True)
async def choose(request: SlackRequest) -> None:
    choice = request.name.partition(":")[2]
    if choice != "reject":
        await _answer(request, GateAnswer(request.gate_id, (choice,)))
        return
    _, _, card = await open_card(request)
    label = next((option.label for option in card.options if option.id == choice), card.title)
    hint = phrase("Thoth will propose something else. A reason helps it.")
    box = request.text_input(phrase("What is wrong with it?"), hint, optional=True)
    await request.open_form("reject", label, [box], phrase("Send"))


@routes.on("submission", "reject", durable=True)
async def reject(request: SlackRequest) -> None:
    await _answer(request, GateAnswer(request.gate_id, ("reject",), text=request.entered("text")))


@routes.on("click", "submit", durable=True)
async def confirm_ticks(request: SlackRequest) -> None:
    """Submits the sender's ticks. Boxes that Slack does not report keep their initial state."""
    assert request.ref
    _, _, card = await open_card(request)
    chosen = []
    for number, option in enumerate(card.options):
        boxes = request.state.get(ticks_block(request.ref, number), {}).get("ticks", {})
        ticked = boxes.get("selected_options") if number < MOST_TICKS else None
        if option.recommended if ticked is None else any(t["value"] == option.id for t in ticked):
            chosen.append(option.id)
    if not chosen and not card.allow_empty:
        labels = [line(option.label, 75) for option in card.options[:MOST_TICKS]]
        raise InputError(phrase("Tick at least one of: {choices}.", choices=", ".join(labels)))
    await _answer(request, GateAnswer(request.gate_id, tuple(chosen)))


@routes.on("click", "back", "exit", durable=True)
async def control(request: SlackRequest) -> None:
    await _answer(
        request, GateAnswer(request.gate_id, None, "back" if request.name == "back" else "exit")
    )


@routes.on("click", "freetext")
async def correction_form(request: SlackRequest) -> None:
    _, _, card = await open_card(request)
    meaning = card.kind == "clarification"
    label = phrase("What do you mean by it?") if meaning else phrase("What should be different?")
    hint = phrase("Thoth works this in and asks again. Nothing is approved yet.")
    blocks = [aside(line(f"{card.title} {card.lead}", 400)), request.text_input(label, hint)]
    await request.open_form("freetext", "Other — specify", blocks, phrase("Send"))


@routes.on("submission", "freetext", durable=True)
async def correct(request: SlackRequest) -> None:
    await _answer(request, GateAnswer(request.gate_id, None, "freetext", request.entered("text")))


@routes.on("click", "stop", durable=True)
async def stop(request: SlackRequest) -> None:
    session, actor = await request.session()
    await request.service.stop(session.id, actor)
    request.proceed(session.id)
