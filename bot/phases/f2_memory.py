"""F2: what earlier sessions settled that bears on this question, as a checklist."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bot.catalogue.privacy.gateway import example_sql
from bot.config.workspace import Workspace
from bot.drafting import brief
from bot.errors import SqlError
from bot.memory.certified import bearing_on
from bot.memory.conflicts import topic, topic_of
from bot.memory.recall import RecalledMemory, VisibleMemories
from bot.memory.record import Memory
from bot.memory.validity import missing_names
from bot.phases.context import WorkContext
from bot.phases.memory_lookup import provenance, visible_memories, with_names
from bot.phases.outcome import Outcome, markdown_page
from bot.phases.source_session import answers_its_question, is_sound
from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue
from bot.sql.query import load
from bot.workflow.assumptions import claims, instruction
from bot.workflow.definition import QUICK_ROUTE
from bot.workflow.document_parts import Code, Text, View
from bot.workflow.proposals import Ambiguity, Facts, Reading
from bot.workflow.records import digest
from bot.workflow.state import REPEAT


async def recall(context: WorkContext) -> Outcome:
    found, known = context.state.facts("clarify"), await visible_memories(context)
    context.doing(phrase("Looking for earlier decisions"))
    followed = found.model_draft.memories if found.model_draft else ()
    rows = await _rows(context, known, found.ambiguities, (*followed, *found.settling))
    choices = tuple(_choice(context, row) for row in rows)
    hash = digest([(c.id, c.label, c.instruction, c.example) for c in choices])
    unread = phrase("Some memory files cannot be read. `tht memory list` tells an admin which.")
    return Outcome(
        markdown_page(_view(context, rows), hash),
        Facts(choices=choices),
        notices=(context.say(unread),) if known.faults else (),
    )


async def memories_to_tick(context: WorkContext, guesses: Sequence[Ambiguity]) -> list[Reading]:
    """Returns what the checklist will recommend, and the memories that settle these guesses."""
    known = await visible_memories(context)
    settling, is_unasked = [], context.state.route == QUICK_ROUTE
    for guess in guesses:
        about = known.about(topic_of(guess))
        undisputed = about if len(about) == 1 or is_unasked else [m for m in about if m.certified]
        settling += [memory.id for memory in undisputed if len(undisputed) == 1]
    rows = await _rows(context, known, (), settling)
    ticked = (row for row in rows if row.recommended and not (is_unasked and row.conflicts))
    return [_choice(context, row) for row in ticked]


async def _rows(
    context: WorkContext, known: VisibleMemories, asked: Sequence[Ambiguity], also: Sequence[str]
) -> list[RecalledMemory]:
    """The memories that bear on the question, and those with the ids in `also`, recommended."""
    state, workspace = context.state, context.services.workspace
    catalogue = await context.services.catalogues.catalogue()
    settled = [topic_of(ambiguity) for ambiguity in asked]
    inherited = {claims(meaning.assumptions) for meaning in state.clarified}
    declined = state.facts(REPEAT).citation
    room = context.drafter.longest_example

    def wanted(memory: Memory) -> bool:
        """Leaves out long examples, and whatever F1 has just asked or inherited."""
        if memory.sql:
            return len(memory.sql) <= room and not (declined and declined.memory == memory.id)
        is_asked = any(topic(memory).matches(subject) for subject in settled)
        return (memory.id in also or not is_asked) and claims(memory.assumed) not in inherited

    question = " ".join([brief.whole_question(state), *brief.corrections(state, "clarify")])
    certified = await asyncio.to_thread(bearing_on, question, known.memories, catalogue)
    rows = await asyncio.to_thread(
        known.relevant,
        question,
        wanted=wanted,
        missing=lambda memory: _missing(context, memory, catalogue),
        sound=partial(is_sound, workspace),
    )
    rows = await asyncio.to_thread(lambda: [_unticked_if_corrected(workspace, r) for r in rows])
    listed = {row.memory.id: row for row in rows}
    for memory in known.memories:
        row = listed.get(memory.id, RecalledMemory(memory, recommended=False))
        is_due = memory.id in also or memory in certified
        added = is_due and not (memory.sql or row.conflicts) and wanted(memory)
        if added and not _missing(context, memory, catalogue):
            listed[memory.id] = replace(row, recommended=True)
    return [replace(row, memory=await with_names(context, row.memory)) for row in listed.values()]


def _unticked_if_corrected(workspace: Workspace, row: RecalledMemory) -> RecalledMemory:
    """Unticks a query that someone corrected, since a model would copy the correction."""
    if not row.memory.sql or answers_its_question(workspace, row.memory):
        return row
    return replace(row, recommended=False, corrected=True)


def _missing(context: WorkContext, memory: Memory, catalogue: Catalogue) -> list[str]:
    missing = missing_names(memory, catalogue)
    if memory.sql and not missing:
        try:
            load(memory.sql, catalogue, context.services.workspace.database.functions)
        except SqlError:
            return [context.say(phrase("part of its query"))]
    return missing


def _statement(memory: Memory) -> Phrase | str:
    if memory.sql:
        return phrase("A query was approved for “{question}”", question=memory.text)
    return memory.text


def _choice(context: WorkContext, row: RecalledMemory) -> Reading:
    memory, source = row.memory, provenance(context, row.memory)
    if row.missing:
        source = phrase("Stale: {names} cannot be read. {source}", names=row.missing, source=source)
    elif row.corrected:
        source = phrase("It holds someone's own corrections. {source}", source=source)
    elif row.conflicts:
        source = phrase("Conflicts with another memory. {source}", source=source)
    return Reading(
        id=memory.id,
        label=context.say(_statement(memory)),
        detail=context.say(source),
        assumptions=() if memory.sql else memory.assumed,
        example=_example(context, memory) if memory.sql else "",
        recommended=row.recommended,
        memory=memory.id,
        excludes=row.conflicts,
    )


def _example(context: WorkContext, memory: Memory) -> str:
    sql = example_sql(context.services.workspace, memory.sql.strip())
    if memory.id in context.services.memory.listed:
        return (
            f'The verified query for "{memory.text}". If the question asks the same in other '
            f"words, copy it and change only dates and values. Otherwise it is an example:\n{sql}"
        )
    return f'An approved query for another question, "{memory.text}", as an example:\n{sql}'


def _view(context: WorkContext, rows: Sequence[RecalledMemory]) -> View:
    """The document above the checklist: the memories' conflicts, sources and queries."""
    by_id = {row.memory.id: row.memory for row in rows}
    conflicts = [
        phrase("“{one}” or “{other}”", one=row.memory.text, other=by_id[id].text)
        for row in rows
        for id in row.conflicts
        if row.memory.id < id
    ]
    examples = [
        Code(title=row.memory.text, text=row.memory.sql, folded=True)
        for row in rows
        if row.memory.sql and not row.missing
    ]
    use = Text(text=context.say(phrase("A ticked query serves as an example.")), quiet=True)
    return View(
        lead="",
        parts=(
            *context.bullets(phrase("These conflict, so tick one at most"), conflicts),
            *([use] if examples else []),
            *context.bullets(
                phrase("Sources"), (_source(context, r.memory) for r in rows), folded=True
            ),
            *examples,
        ),
    )


def _source(context: WorkContext, memory: Memory) -> str:
    rule = instruction(*memory.assumptions)
    said = (_statement(memory), rule, provenance(context, memory), memory.source.link)
    return " · ".join(context.say(part) for part in (memory.id, *said) if part)
