"""Assumed readings and memories, and the options that switch them at a later gate."""

from collections.abc import Iterator, Sequence

from bot.phrases import Phrase, phrase
from bot.workflow.definition import Workflow
from bot.workflow.drafts import ReadingFigure
from bot.workflow.gate_builders import decision, for_reading
from bot.workflow.gates import Gate, Option, Switchable
from bot.workflow.meanings import statement
from bot.workflow.proposals import Ambiguity, Reading
from bot.workflow.records import Entry
from bot.workflow.state import State
from bot.workflow.tasks import current

MEMORIES = "memories"
"""The subject of the `choice_assumed` note that lists the applied memories."""


def likely_readings(state: State, ambiguity: Ambiguity) -> list[Reading]:
    """The readings to assume. Empty if a person must be asked."""
    remembered = {reading.memory for reading in ambiguity.readings if reading.memory}
    if ambiguity.disputed or len(remembered) > 1 or ambiguity.key in state.typed:
        return []
    likely = [reading for reading in ambiguity.readings if reading.recommended]
    return likely if ambiguity.multiple else likely[:1]


def assume_readings(ambiguity: Ambiguity, readings: Sequence[Reading], phase: str) -> Entry:
    return Entry(
        type="choice_assumed",
        subject=ambiguity.term,
        phase=phase,
        document_hash=ambiguity.key,
        data={"ids": [reading.id for reading in readings]},
    )


def assume_memories(state: State, phase: str, **changed: bool) -> Entry:
    """Applies the suggested memories that have no rival, and those that a person has put on.

    What people switched is carried from note to note, since the list may be proposed again.
    """
    notes = [note for note in state.assumed.values() if "switched" in note.data]
    switched = (max(notes, key=lambda note: note.seq).data["switched"] if notes else {}) | changed
    choices = state.facts("recall").choices
    ids = [m.id for m in choices if switched.get(m.id, m.recommended and not m.excludes)]
    return Entry(
        type="choice_assumed",
        subject=MEMORIES,
        phase=phase,
        document_hash=state.hash_of("recall"),
        data={"ids": ids, "switched": switched},
    )


def can_switch_at(gate: Gate) -> bool:
    if gate.kind == "repeat" or gate.shows == "build":
        return False
    return gate.widget == "confirm" or gate.kind == "datamart"


def switchable(workflow: Workflow, state: State) -> tuple[Switchable, ...]:
    """The readings that hold and, on a quick route, the memories."""
    clarifying, recalling = workflow.phase_of("clarify"), workflow.phase_of("recall")
    found = [*_ambiguities(state, clarifying.id)] if clarifying else []
    if recalling and workflow.route(state.route).is_quick and current(state, "recall"):
        found += _memories(state, recalling.id)
    return tuple(found)


def _ambiguities(state: State, phase: str) -> Iterator[Switchable]:
    for number, ambiguity in enumerate(state.facts("clarify").ambiguities, 1):
        chosen, figures = state.chosen(ambiguity), _figures(state, ambiguity)
        decided = state.decided("concept_clarified", ambiguity.key)
        only_assumed = all(record.data.get("assumed") for record in decided)
        # What the model assumed for its own draft says nothing about SQL that a person has edited.
        if not chosen or (state.authors and only_assumed and not figures):
            continue
        options = {
            reading.id: Option(
                f"switch{number}-{reading.id}",
                reading.label,
                _switch(ambiguity, chosen, reading, phase),
                detail=reading.detail,
                figure=figures.get(reading.id),
            )
            for reading in state.readings(ambiguity)
        }
        yield Switchable(
            statement(ambiguity.term, [reading.label for reading in chosen], ambiguity),
            tuple(options.values()),
            tuple(options[reading.id].id for reading in chosen),
            source=next((reading.detail for reading in chosen if reading.memory), ""),
        )


def _figures(state: State, ambiguity: Ambiguity) -> dict[str, ReadingFigure]:
    """The figures for the current draft or, before there is one, those that F1 found."""
    if draft := current(state, "draft"):
        return draft.facts.figures.get(ambiguity.key, {})
    if "draft" in state.proposals:
        return {}
    return {reading.id: reading.figure for reading in ambiguity.readings if reading.figure}


def _switch(
    ambiguity: Ambiguity, chosen: Sequence[Reading], picked: Reading, phase: str
) -> tuple[Entry, ...]:
    """The decisions for picking a reading. Where several can hold, it is added or taken away."""
    after = [picked]
    if ambiguity.multiple:
        others = [r for r in chosen if r != picked and r.id not in picked.excludes]
        after = others if picked in chosen and others else [*others, picked]
    entry = decision("concept_clarified", ambiguity.term, phase, ambiguity.key)
    was = [reading.id for reading in chosen]
    differs = after != list(chosen)
    return tuple(for_reading(entry, reading, switched=differs, was=was) for reading in after)


def _memories(state: State, phase: str) -> Iterator[Switchable]:
    applied = {memory.id for memory in state.applied_memories}
    shown = state.hash_of("recall")
    # A decision cannot be taken back by a note, so the phase is opened again.
    decided = state.decided("memory_applied", shown) or state.decided("phase_approved", shown)
    reopen = (decision("phase_reopened", phase, phase, None),) if decided else ()

    def option(id: str, label: Phrase, memory: Reading, on: bool) -> Option:
        rivals = dict.fromkeys(memory.excludes if on else (), False)
        note = assume_memories(state, phase, **rivals, **{memory.id: on})
        update = {"detail": memory.label, "data": {**note.data, "applied": on}}
        return Option(id, label, (*reopen, note.model_copy(update=update)))

    for number, memory in enumerate(state.facts("recall").choices, 1):
        on = option(f"memory{number}-on", phrase("Apply it"), memory, True)
        off = option(f"memory{number}-off", phrase("Take it off"), memory, False)
        holds = memory.id in applied
        if memory.example and not (holds or memory.recommended):
            continue  # The query of a loosely related question settles nothing about this one.
        yield Switchable(
            memory.label,
            (on, off),
            (on.id if holds else off.id,),
            "memory" if holds else "unused_memory",
            memory.detail,
        )


def is_switch(entry: Entry) -> bool:
    """Whether a person switched a reading or a memory with it."""
    if entry.type == "choice_assumed":
        return "applied" in entry.data
    # `switched` is false where they picked the reading that held already.
    return entry.type == "concept_clarified" and "switched" in entry.data
