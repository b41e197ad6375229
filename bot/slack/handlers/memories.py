"""The team's memories: adding, listing, retiring, certifying and sharing them."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from bot.errors import OutsideError
from bot.memory.record import Memory
from bot.phrases import Phrase, phrase
from bot.review.memory_actions import MemoryActions
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import (
    PEOPLE,
    Content,
    Json,
    Span,
    actions,
    aside,
    bold,
    button,
    fitted,
    link,
    naming,
    paragraph,
)
from bot.slack.render.text import clip
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.store.manifest import Thread
from bot.workflow.permissions import Actor, PermissionDenied

routes = Router()

_PAGE = 6
_LONGEST_SEARCH = 200
_LONGEST_LINK = 300
_WEB_ADDRESS = re.compile(r"https://[\w./?&=%#-]+", re.ASCII)


def _memories(request: SlackRequest) -> MemoryActions:
    return MemoryActions(request.engine.sessions.repository)


def _one_word(words: str) -> bool:
    return len(words.split()) == 1


@routes.command("remember TEXT", phrase("Add a fact to the team's memory"), bool, durable=True)
async def remember(request: SlackRequest) -> None:
    actor, catalogue = await request.actor(), None
    place = await request.context.people.channel(request.channel)
    # The catalogue only adds the columns that the text names, so it can be done without.
    with suppress(OutsideError):
        catalogue = await request.engine.services.catalogues.catalogue()
    thread = Thread(channel=request.channel, ts="", private=place.private)
    added = await asyncio.to_thread(
        _memories(request).add, request.text, actor, thread=thread, catalogue=catalogue
    )
    said = [phrase("Remembered.") if added.new else phrase("That is remembered already.")]
    if added.memory.private_to:
        said.append(phrase("It stays in this conversation unless you share it."))
    if added.conflicts:
        said.append(phrase("It conflicts with what follows it here. Retire whichever is wrong."))
    shown = [added.memory, *added.conflicts[: _PAGE - 1]]
    await request.tell_data(_drawn(request, actor, said, shown))


@routes.command("memories [WORDS]", phrase("List what the team has settled"), lambda words: True)
async def memories(request: SlackRequest) -> None:
    await request.tell_data(await _page(request, request.text[:_LONGEST_SEARCH], 0))


@routes.on("click", "memory_page")
async def turn_page(request: SlackRequest) -> None:
    start, _, words = request.text.partition(" ")
    await request.tell_data(await _page(request, words, int(start)), replace=True)


@routes.command("retire ID", phrase("Withdraw a memory"), _one_word, durable=True)
@routes.on("click", "memory_retire", durable=True)
async def retire(request: SlackRequest) -> None:
    memory = await asyncio.to_thread(_memories(request).retire, request.text, await request.actor())
    said = phrase("Retired: {text}", text=clip(memory.text, 300))
    await request.tell_data(Content(request.say(said)))


@routes.command(
    "certify ID", phrase("Make a memory the team's definition"), _one_word, durable=True
)
@routes.on("click", "memory_certify", durable=True)
async def certify(request: SlackRequest) -> None:
    actor = await request.actor()
    memory = await asyncio.to_thread(_memories(request).certify, request.text, actor)
    said = phrase("Now the team's definition: {text}", text=clip(memory.text, 300))
    await request.tell_data(Content(request.say(said)))


@routes.on("click", "memory_share", durable=True)
async def share(request: SlackRequest) -> None:
    memory = await asyncio.to_thread(_memories(request).share, request.text, await request.actor())
    said = phrase("Shared with the team: {text}", text=clip(memory.text, 300))
    await request.tell_data(Content(request.say(said)))


@routes.result_button
def share_button(engine: ReviewService, session: Session) -> list[Json]:
    thread = session.manifest.thread
    if not (thread and thread.private) or session.state.shared or session.state.repeating:
        return []
    return [button(engine.language.say(phrase("Share with the team")), "share_session")]


@routes.on("click", "share_session")
async def consent_form(request: SlackRequest) -> None:
    session, actor = await request.session()
    if actor.id != session.state.asker:
        raise PermissionDenied(phrase("Only the person who asked can share this with the team."))
    terms = phrase(
        "Once this review is finished, your question, its meanings and corrections, its query and "
        "who approved it will be offered to colleagues who ask something like it. "
        "The rows and the rest of this conversation stay here."
    )
    blocks = [paragraph(request.say(terms))]
    await request.open_form("share_session", phrase("Share with the team"), blocks, phrase("Share"))


@routes.on("submission", "share_session", durable=True)
async def consent(request: SlackRequest) -> None:
    session, actor = await request.session()
    await asyncio.to_thread(_memories(request).share_session, session.id, actor)
    await request.tell(phrase("What this review settles is shared with the team."))


async def _page(request: SlackRequest, words: str, start: int) -> Content:
    actor, store = await request.actor(), _memories(request)
    found = await asyncio.to_thread(store.find, actor, words)
    start = max(min(start, (len(found) - 1) // _PAGE * _PAGE), 0)
    shown = found[start : start + _PAGE]
    said = [
        phrase(
            "Memories {first} to {last} of {count}",
            first=start + 1,
            last=start + len(shown),
            count=len(found),
        )
        if found
        else phrase("No memories. Finish a review, or send “/thoth remember” with a fact.")
    ]
    if await asyncio.to_thread(store.faults):
        said.append(
            phrase("Some memory files cannot be read. `tht memory list` tells an admin which.")
        )
    turns = [
        button(request.say(label), f"memory_page:{to}", value=f"{to} {words}")
        for label, to in ((phrase("Previous"), start - _PAGE), (phrase("Next"), start + _PAGE))
        if 0 <= to < len(found)
    ]
    return _drawn(request, actor, said, shown, turns)


def _drawn(
    request: SlackRequest,
    actor: Actor,
    said: Sequence[Phrase],
    memories: Sequence[Memory],
    turns: Sequence[Json] = (),
) -> Content:
    title, ref = " ".join(map(request.say, said)), Ref(request.engine.workspace.name)

    def draw(scale: float) -> list[Json]:
        blocks = [paragraph(title)]
        for number, memory in enumerate(memories):
            text = bold(clip(memory.text, max(400 * scale, 60)))
            blocks += [paragraph(text, *_origin(request, memory)), aside(_labels(request, memory))]
            if buttons := _buttons(request, actor, memory):
                blocks.append(actions(ref.block(f"memory{number}"), *buttons))
        return blocks + ([actions(ref.block("pages"), *turns)] if turns else [])

    return Content(title, fitted(draw))


def _origin(request: SlackRequest, memory: Memory) -> list[Span]:
    spans: list[Span] = []
    if (mark := memory.approved).by and mark.at:
        day = f"{mark.at.astimezone(request.engine.workspace.zone):%Y-%m-%d}"
        words = request.say(phrase("Approved by {who} on {day}", who=PEOPLE, day=day))
        spans += ["\n", *naming(words, [mark.by])]
    if _WEB_ADDRESS.fullmatch(address := memory.source.link) and len(address) <= _LONGEST_LINK:
        spans += [" · ", link(address, request.say(phrase("Thread")))]
    return spans


def _labels(request: SlackRequest, memory: Memory) -> str:
    labels = (
        memory.id,
        memory.sql and phrase("Approved query"),
        memory.certified and phrase("Team definition"),
        memory.private_to and phrase("Private: only you see it"),
    )
    return " · ".join(request.say(label) for label in labels if label)


def _buttons(request: SlackRequest, actor: Actor, memory: Memory) -> list[Json]:
    admin = request.engine.sessions.rules.is_admin(actor)
    offers = (
        (bool(memory.private_to), phrase("Share with the team"), "memory_share"),
        (
            admin and not (memory.certified or memory.private_to),
            phrase("Certify"),
            "memory_certify",
        ),
        (_memories(request).may_retire(actor, memory), phrase("Retire"), "memory_retire"),
    )
    return [button(request.say(label), name, value=memory.id) for may, label, name in offers if may]
