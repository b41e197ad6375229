"""The list behind Go back: the cards that this person saw, each by the phase that it reopens."""

from collections.abc import Iterator

from bot.phrases import Phrase, phrase
from bot.workflow.definition import RouteCard, Workflow
from bot.workflow.gate_builders import decision
from bot.workflow.gates import Gate, Option
from bot.workflow.records import THOTH, Entry, Record
from bot.workflow.state import State, rank
from bot.workflow.switches import is_switch
from bot.workflow.tasks import TASKS


def picker(workflow: Workflow, state: State, under: Gate) -> Gate:
    """Lists the cards. A script may name any other phase so far too."""
    seen = dict(_seen(workflow, state, under))
    reopenings = [
        Option(p.id, seen.get(p.id, p.name), (decision("phase_reopened", p.id, p.id, None),))
        for p in workflow.phases[: rank(under.place)]
    ]
    stay = Option("cancel", phrase("Stay here"), (Entry(type="picker_closed"),))
    return Gate(
        under.id,
        "select",
        "back",
        under.phase,
        phrase("Go back to where? What was decided from there on is undone."),
        (*(option for option in reopenings if option.id in seen), stay),
        under.revises,
        through=under.through,
        unlisted=tuple(option for option in reopenings if option.id not in seen),
    )


def _seen(workflow: Workflow, state: State, under: Gate) -> Iterator[tuple[str, Phrase]]:
    """Yields a phase and a label for the open card, and for each earlier one that they saw.

    The asker has followed the whole thread. Anyone else was called in for the cards they answered.
    """
    route, person = workflow.route(state.route), state.moved.actor
    answered = [
        record
        for record in state.standing
        if record.actor != THOTH and rank(record.phase) <= rank(under.place)
        if person in (state.asker, record.actor)
    ]
    if under.kind == "repeat" or any(record.repeats for record in answered):
        yield workflow.phases[0].id, phrase("The start, to review it afresh")
    # For each, whether it was a gate of its own even if a card covers its phase.
    places = [(r.phase or "", _had_own_gate(r, route.is_quick)) for r in answered if not r.repeats]
    declined = bool(state.facts("clarify").declined)
    if under.kind != "repeat":
        places.append((under.phase, declined or under.kind in ("clarification", "memory")))
    own = {phase for phase, alone in places if alone or not route.card(phase)}
    yield from ((phase, workflow.phase(phase).name) for phase in own)
    for card in route.cards:
        if phases := [phase for phase, alone in places if not alone and phase in card.phases]:
            start = min(phases, key=rank)
            if own & set(card.phases):
                start = _revised_in(workflow, card) or start
            yield start, Phrase(card.label or card.asks)


def _had_own_gate(record: Record, quick: bool) -> bool:
    if record.type == "concept_clarified":
        return not (record.data.get("assumed") or is_switch(record))
    return not quick and record.phase == "F2"


def _revised_in(workflow: Workflow, card: RouteCard) -> str | None:
    """The phase that brings the card back without asking its clarifications again."""
    phase = workflow.phase_of(TASKS[card.shows].revises)
    return phase.id if phase else None
