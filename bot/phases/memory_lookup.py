"""The memories that a session may use, and the remembered meanings that F1 recommends."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from bot.catalogue.privacy.gateway import sends_values
from bot.memory.conflicts import topic_of
from bot.memory.equivalence import senses, usage
from bot.memory.recall import VisibleMemories
from bot.memory.record import Memory
from bot.memory.validity import missing_names
from bot.phases.context import WorkContext
from bot.phrases import Phrase, phrase
from bot.store.manifest import Thread, read_manifest
from bot.text.tokens import EQUIVALENT
from bot.workflow.assumptions import claims
from bot.workflow.definition import QUICK_ROUTE
from bot.workflow.proposals import Ambiguity, Reading

_MOST_ADDED = 3


def private_channel(thread: Thread | None) -> str | None:
    return thread.channel or "unknown" if thread and thread.private else None


async def visible_memories(context: WorkContext) -> VisibleMemories:
    """The memories that may be shown in this session's thread and sent to the model."""

    def look() -> VisibleMemories:
        place = private_channel(read_manifest(context.folder).thread)
        return context.services.memory.view(context.state.asker, place, with_answers=True)

    known = await asyncio.to_thread(look)
    if sends_values(context.services.workspace):
        return known
    return replace(known, memories=tuple(m for m in known.memories if not m.stored_values))


def provenance(context: WorkContext, memory: Memory) -> Phrase:
    mark = memory.certified or memory.approved
    day = mark.at and f"{mark.at.astimezone(context.services.workspace.zone):%Y-%m-%d}"
    if not (mark.by and day):
        return phrase("Team definition" if memory.certified else "Written in the team's files")
    if memory.certified:
        return phrase("Team definition, certified by {who} on {day}", who=mark.by, day=day)
    return phrase("Approved by {who} on {day}", who=mark.by, day=day)


async def with_names(context: WorkContext, memory: Memory) -> Memory:
    """A copy for display, with people's names in place of their ids."""
    if (name_of := context.services.name_of) is None:
        return memory
    marks = {"approved": memory.approved, "certified": memory.certified}
    named = {
        key: mark.model_copy(update={"by": await name_of(mark.by)})
        for key, mark in marks.items()
        if mark and mark.by
    }
    return memory.model_copy(update=named)


async def is_defined(context: WorkContext, words: str) -> bool:
    """Whether a memory defines these words, so that the question need not be declined."""
    said = senses(words)
    return any(
        usage(m.subject, said) >= EQUIVALENT for m in (await visible_memories(context)).memories
    )


async def with_memories(
    context: WorkContext, ambiguities: Sequence[Ambiguity]
) -> tuple[Ambiguity, ...]:
    if not ambiguities:
        return ()
    known, catalogue = (
        await visible_memories(context),
        await context.services.catalogues.catalogue(),
    )
    recalled = []
    for ambiguity in ambiguities:
        valid = [m for m in known.about(topic_of(ambiguity)) if not missing_names(m, catalogue)]
        named = [await with_names(context, memory) for memory in valid[:_MOST_ADDED]]
        recalled.append(_recalled(context, ambiguity, named))
    return tuple(recalled)


def _recalled(context: WorkContext, ambiguity: Ambiguity, memories: list[Memory]) -> Ambiguity:
    """Puts remembered readings first. If they conflict, only a certified one is recommended."""
    others = list(ambiguity.readings)
    remembered: list[Reading] = []
    favourite = len(memories) == 1 or sum(bool(m.certified) for m in memories) == 1
    for number, memory in enumerate(memories):
        source = provenance(context, memory)
        note = (
            phrase("Remembered. {source}", source=source)
            if len(memories) == 1
            else phrase("Conflicts with another memory. {source}", source=source)
        )
        readings = _readings_of(memory, others)
        others = [reading for reading in others if reading not in readings]
        remembered += [
            reading.model_copy(
                update={
                    "memory": memory.id,
                    "detail": " · ".join(filter(None, (context.say(note), reading.detail))),
                    "recommended": number == 0 if favourite else reading.recommended,
                }
            )
            for reading in readings or [_reading(memory, f"m{number + 1}")]
        ]
    if favourite:
        others = [reading.model_copy(update={"recommended": False}) for reading in others]
    # On the quick route nobody would be asked, so even a certified memory must not win unseen.
    is_unseen = len(memories) > 1 and context.state.route == QUICK_ROUTE
    disputed = is_unseen or (bool(memories) and not favourite)
    return ambiguity.model_copy(update={"readings": (*remembered, *others), "disputed": disputed})


def _readings_of(memory: Memory, others: list[Reading]) -> list[Reading]:
    """The readings that together say exactly what the memory says, if there are any."""
    said = claims(memory.assumed)
    same = [reading for reading in others if claims(reading.assumptions) <= said]
    return same if len(same) == len(said) else []


def _reading(memory: Memory, id: str) -> Reading:
    return Reading(id=id, label=memory.text, assumptions=memory.assumed, columns=memory.columns)
