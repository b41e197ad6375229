"""The team's memories: adding, listing, retiring, certifying and sharing them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bot.errors import InputError
from bot.memory.record import Memory
from bot.phrases import Phrase, phrase
from bot.review.session import Session
from bot.slack.block_ids import Ref
from bot.slack.command_words import states_a_fact
from bot.slack.handlers.rules import offer_rule
from bot.slack.render import lists
from bot.slack.render.blocks import (
    PEOPLE,
    Content,
    Json,
    Span,
    actions,
    aside,
    asking_first,
    bold,
    button,
    fitted,
    link,
    paragraph,
    quote,
    with_mentions,
)
from bot.slack.render.text import clip, head, length
from bot.slack.requests import SlackRequest
from bot.slack.router import Router, anything
from bot.store.manifest import Thread
from bot.workflow.permissions import Actor, PermissionDenied

routes = Router()

_PAGE = 6
_LONGEST_SEARCH = 120
"""So that a row's `block_id` can hold it."""
_LONGEST_LINK = 300
_WEB_ADDRESS = re.compile(r"https://[\w./?&=%#-]+", re.ASCII)
_UNDO = re.compile(r"(?:^|\s)(?:--?|[—–])?(?:undo|annulla)(?=\s|$)", re.I)
"""Phones turn two hyphens into a dash."""
_FOR_GOOD = {
    "memory_retire": (
        phrase("Retire this memory?"),
        phrase("It will never be offered again. This cannot be undone."),
    ),
    "memory_share": (
        phrase("Share this memory?"),
        phrase("Everyone who may ask will be able to read it. This cannot be undone."),
    ),
}


def _one_word(words: str) -> bool:
    return len(words.split()) == 1


@routes.command(
    "remember TEXT", phrase("Add a fact to the team's memory"), states_a_fact, durable=True
)
async def remember(request: SlackRequest) -> None:
    actor, place = await request.actor(), await request.context.directory.channel(request.channel)
    thread = Thread(channel=request.channel, ts="", private=place.private)
    added = await request.service.remember(request.text, actor, thread)
    said = [phrase("Remembered.") if added.new else phrase("That is remembered already.")]
    if added.memory.private_to:
        said.append(phrase("It stays in this conversation unless you share it."))
    if added.conflicts:
        said.append(phrase("It conflicts with what follows it here. Retire whichever is wrong."))
    shown = [added.memory, *added.conflicts[: _PAGE - 1]]
    await request.tell_data(_chosen(request, actor, said, shown))
    offer_rule(request, request.text, is_correction=False)


@routes.command("memories [WORDS]", phrase("List what the team has settled"), anything)
async def list_command(request: SlackRequest) -> None:
    await request.tell_data(await _page(request, head(request.text, _LONGEST_SEARCH), 0))


@routes.on("click", "memory_page")
async def turn_page(request: SlackRequest) -> None:
    start, _, words = request.text.partition(" ")
    await request.tell_data(await _page(request, words, int(start)), replace=True)


@routes.on("click", "memory_rows")
async def redraw_chosen(request: SlackRequest) -> None:
    actor, found = await request.actor(), []
    for id in request.text.split("/"):
        with suppress(InputError):
            found.append(await request.service.memories.get(id, actor))
    said = phrase("As it stands now:") if found else phrase("There are none.")
    await request.tell_data(_chosen(request, actor, [said], found), replace=True)


@routes.command("retire ID", phrase("Withdraw a memory"), _one_word)
async def retire_form(request: SlackRequest) -> None:
    actor, memories = await request.actor(), request.service.memories
    memory = await memories.get(request.text.strip("`"), actor)
    memories.check_retire(actor, memory)
    question, effect = map(request.say, _FOR_GOOD["memory_retire"])
    blocks = [quote([question], clip(memory.text, 1000)), paragraph(effect)]
    request.ref = Ref(request.service.workspace.name)
    await request.open_form(
        "memory_retire", phrase("Retire"), blocks, phrase("Retire"), id=memory.id
    )


@routes.on("submission", "memory_retire", durable=True)
@routes.on("click", "memory_retire", durable=True)
async def retire(request: SlackRequest) -> None:
    id = request.kept.get("id") or request.text
    memory = await request.service.memories.retire(id, await request.actor())
    request.acknowledge()
    await request.tell_data(phrase("Retired: {text}", text=clip(memory.text, 300)))


@routes.command(
    "certify ID [--undo]",
    phrase("Make a memory the team's definition, or undo that"),
    lambda words: _one_word(_UNDO.sub("", words)),
    durable=True,
)
@routes.on("click", "memory_certify", "memory_uncertify", durable=True)
async def certify(request: SlackRequest) -> None:
    actor, id, undo = await request.actor(), request.text, request.name == "memory_uncertify"
    if request.kind == "command":
        id, undo = _UNDO.sub("", id).strip("` "), bool(_UNDO.search(id))
    memory = await request.service.memories.certify(id, actor, certified=not undo)
    text = clip(memory.text, 300)
    said = phrase("Now the team's definition: {text}", text=text)
    if undo:
        said = phrase("No longer the team's definition: {text}", text=text)
    await request.tell_data(said)


@routes.on("click", "memory_share", durable=True)
async def share(request: SlackRequest) -> None:
    memory = await request.service.memories.share(request.text, await request.actor())
    await request.tell_data(phrase("Shared with the team: {text}", text=clip(memory.text, 300)))


def _can_be_shared(session: Session) -> bool:
    thread, state = session.manifest.thread, session.state
    return bool(thread and thread.private and not (state.shared or state.repeating))


routes.result_button("share_session", phrase("Share with the team"), _can_be_shared)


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
    await request.service.memories.share_session(session.id, actor)
    await request.tell(phrase("What this review settles is shared with the team."))


async def _page(request: SlackRequest, words: str, start: int) -> Content:
    actor, memories = await request.actor(), request.service.memories
    found = await memories.find(actor, words)
    start, pages = lists.paged("memory_page", start, _PAGE, len(found), request.language, words)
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
    if await memories.faults():
        said.append(
            phrase("Some memory files cannot be read. `tht memory list` tells an admin which.")
        )
    return _drawn(request, actor, said, shown, f"memory_page {start} {words}", pages)


def _chosen(
    request: SlackRequest, actor: Actor, said: Sequence[Phrase], memories: Sequence[Memory]
) -> Content:
    """Draws a few memories that are no page of the list."""
    ids = "/".join(memory.id for memory in memories)
    place = f"memory_rows {ids}" if length(ids) <= _LONGEST_SEARCH else "memory_page 0"
    return _drawn(request, actor, said, memories, place)


def _drawn(
    request: SlackRequest,
    actor: Actor,
    said: Sequence[Phrase],
    memories: Sequence[Memory],
    place: str,
    pages: Sequence[Json] = (),
) -> Content:
    title, ref = " ".join(map(request.say, said)), Ref(request.service.workspace.name)

    def draw(scale: float) -> list[Json]:
        blocks = [paragraph(title)]
        for number, memory in enumerate(memories):
            text = bold(clip(memory.text, max(400 * scale, 60)))
            blocks += [paragraph(text, *_origin(request, memory)), aside(_labels(request, memory))]
            if buttons := _buttons(request, actor, memory):
                blocks.append(actions(ref.block(f"memory{number}", place), *buttons))
        return blocks + ([actions(ref.block("pages"), *pages)] if pages else [])

    return Content(title, fitted(draw))


def _origin(request: SlackRequest, memory: Memory) -> list[Span]:
    spans: list[Span] = []
    if (mark := memory.approved).by and mark.at:
        day = f"{mark.at.astimezone(request.service.workspace.zone):%Y-%m-%d}"
        words = request.say(phrase("Approved by {who} on {day}", who=PEOPLE, day=day))
        spans += ["\n", *with_mentions(words, [mark.by])]
    if _WEB_ADDRESS.fullmatch(address := memory.source.link) and len(address) <= _LONGEST_LINK:
        spans += [" · ", link(address, request.say(phrase("Thread")))]
    return spans


def _labels(request: SlackRequest, memory: Memory) -> str:
    labels = (
        memory.id,
        memory.sql and phrase("Approved query"),
        memory.certified and phrase("Team definition"),
        memory.retired and phrase("Retired"),
        memory.private_to and phrase("Private: only you see it"),
    )
    return " · ".join(request.say(label) for label in labels if label)


def _buttons(request: SlackRequest, actor: Actor, memory: Memory) -> list[Json]:
    admin = request.service.rules.is_admin(actor)
    offers = (
        (bool(memory.private_to), phrase("Share with the team"), "memory_share"),
        (
            admin and not (memory.certified or memory.private_to),
            phrase("Certify"),
            "memory_certify",
        ),
        (admin and bool(memory.certified), phrase("Undo certifying"), "memory_uncertify"),
        (request.service.memories.may_retire(actor, memory), phrase("Retire"), "memory_retire"),
    )
    drawn = {
        name: button(request.say(label), name, value=memory.id)
        for may, label, name in offers
        if may and not memory.retired
    }
    return [
        asking_first(control, *_FOR_GOOD[name], request.language) if name in _FOR_GOOD else control
        for name, control in drawn.items()
    ]
