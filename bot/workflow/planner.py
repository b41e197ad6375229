"""Decides what a session needs next: a task, a person's answer, or a ledger entry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from bot.workflow import gate_builders, going_back, reuse, switches
from bot.workflow.answer_status import standing_warnings
from bot.workflow.definition import Phase, PhaseStep, Workflow
from bot.workflow.gates import Gate
from bot.workflow.proposals import Ambiguity, StoredFinding
from bot.workflow.records import DecisionType, Entry, digest
from bot.workflow.state import State
from bot.workflow.tasks import current


@dataclass(frozen=True)
class Task:
    work: str
    phase: str


@dataclass(frozen=True)
class Next:
    """At most one of `task`, `gate` and `entries` is set; none once the session has ended."""

    phase: str | None
    """The first phase that lacks an approval."""
    task: Task | None = None
    gate: Gate | None = None
    entries: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class _Approval:
    """A person's decision, which a gate of its own or a route's card asks for."""

    step: PhaseStep
    entry: Entry


@dataclass(frozen=True)
class _Assumed:
    """A note to append at once, since the tasks after it build on it."""

    entry: Entry


_Need: TypeAlias = Task | Gate | _Approval | _Assumed | Entry

_APPROVALS: dict[str, DecisionType] = {
    "phase": "phase_approved",
    "cte_plan": "cte_plan_approved",
    "sql": "sql_approved",
}
_NOT_REPEATED = ("clarify", "summarise", "recall", "rewrite", "test", "preview", "build", "deliver")


def plan(workflow: Workflow, state: State) -> Next:
    """The session's next step. Closing a session does not change it, so it can be resumed."""
    if state.status in ("finalized", "declined"):
        return Next(None)
    found = _first_need(workflow, state)
    gate = found.gate
    if found.task and state.failure:
        gate = gate_builders.error(
            state, found.task.phase, found.task.work, state.failure.detail or ""
        )
    if gate and state.picker == "back":
        gate = going_back.picker(workflow, state, gate)
    elif gate and state.picker == "tables":
        gate = gate_builders.tables(state, gate)
    elif gate and switches.can_switch_at(gate):
        gate = replace(gate, switchable=switches.switchable(workflow, state))
    if gate and (flag := state.flagged):
        warning = StoredFinding(kind="flagged", severity="warning", message=flag.detail or "")
        gate = replace(gate, findings=(warning, *gate.findings))
    return Next(found.phase, gate=gate) if gate else found


def _first_need(workflow: Workflow, state: State) -> Next:
    if repeat := reuse.repeat_gate(workflow, state):
        return Next(repeat.phase, gate=repeat)
    route = workflow.route(state.route)
    gathered: list[Entry] = []
    for phase in workflow.phases:
        card = None if state.facts("clarify").declined else route.card(phase.id)
        repeated = reuse.skips_phase(workflow, state, phase.id)
        quick = card is not None and card.kind == "quick"
        for need in _repeat_needs(state, phase) if repeated else _needs(state, phase, quick):
            first = gathered[0].phase if gathered else phase.id
            if isinstance(need, Gate):
                return Next(first, gate=need)
            if isinstance(need, _Assumed):
                return Next(first, entries=(need.entry,))
            if isinstance(need, Task):
                # These tasks wait until the card's approvals have been given.
                if need.work not in ("run", "build", "deliver") or not gathered:
                    return Next(first, task=need)
            elif isinstance(need, Entry):
                if not (card and gathered):
                    return Next(first, entries=(need,))
                gathered.append(need)
            elif card:
                gathered.append(need.entry)
            else:
                return Next(first, gate=gate_builders.confirmation(state, need.step, need.entry))
        if card and gathered and phase.id == card.phases[-1]:
            return Next(gathered[0].phase, gate=gate_builders.route_card(state, card, gathered))
        if state.facts("clarify").declined:
            return Next(None, entries=(Entry(type="session_declined"),))
    return Next(None, entries=(Entry(type="session_finalized"),))


def _needs(state: State, phase: Phase, quick: bool) -> Iterator[_Need]:
    """What the phase lacks, in order. Whatever follows a `Task` may rely on it being done."""
    own_sql = phase.skip_when == "own_sql" and state.opening.own_sql
    no_steps = phase.skip_when == "no_steps" and not state.facts("draft").steps
    if phase.skip_when and (own_sql or no_steps):
        yield from _skip(state, phase, phase.skip_when)
        return
    for step in phase.steps:
        if step.work == "deliver" and not state.facts("build").joins_project:
            continue
        if step.work:
            if step.work in state.pending or not current(state, step.work):
                yield Task(step.work, phase.id)
        elif step.gate == "datamart":
            statement = state.hash_of("draft")
            finish = gate_builders.decision("phase_approved", phase.id, phase.id, statement)
            if _has(state, finish):
                return
            if quick:
                yield _Approval(step, finish)
                return
            if not state.decided("datamart_requested", statement):
                yield gate_builders.datamart(state, phase, step)
        elif quick:
            yield from _quick_needs(state, phase, step)
        else:
            yield from _gate_needs(state, phase, step)


def _repeat_needs(state: State, phase: Phase) -> Iterator[_Need]:
    """The tasks of a phase that a repeat skips: the query's documents, checks and run."""
    for step in phase.steps:
        due = step.work in state.pending or not current(state, step.work or "")
        if step.work and step.work not in _NOT_REPEATED and due:
            yield Task(step.work, phase.id)


def _gate_needs(state: State, phase: Phase, step: PhaseStep) -> Iterator[_Need]:
    if step.gate == "clarification":
        for ambiguity in state.facts(step.shows).ambiguities:
            if not state.decided("concept_clarified", ambiguity.key):
                yield gate_builders.clarification(state, phase, ambiguity)
    elif step.gate == "memory":
        if not state.facts(step.shows).choices:
            yield from _skip(state, phase, "no_memories")
        elif not _has(state, (gate := gate_builders.memory(state, phase, step)).closing[0]):
            yield gate
    else:
        for entry in _approvals(state, phase, step):
            if not _has(state, entry):
                yield _Approval(step, entry)


def _quick_needs(state: State, phase: Phase, step: PhaseStep) -> Iterator[_Need]:
    """What a gate step needs where a quick card stands in for it."""
    if step.gate == "clarification":
        for ambiguity in state.facts(step.shows).ambiguities:
            if not state.decided("concept_clarified", ambiguity.key):
                yield from _assumed_readings(state, phase, step, ambiguity)
    elif step.gate == "memory" and state.facts(step.shows).choices:
        yield from _assumed_memories(state, phase, step)
    elif step.shows == "run" and _has_unseen_warning(
        state, approval := _approvals(state, phase, step)[0]
    ):
        yield gate_builders.confirmation(state, step.model_copy(update={"warns": True}), approval)
    else:
        yield from _gate_needs(state, phase, step)


def _assumed_readings(
    state: State, phase: Phase, step: PhaseStep, ambiguity: Ambiguity
) -> Iterator[_Need]:
    likely = switches.likely_readings(state, ambiguity)
    if not likely:
        yield gate_builders.clarification(state, phase, ambiguity)
    else:
        yield from _unless_noted(state, switches.assume_readings(ambiguity, likely, phase.id))
    entry = gate_builders.decision("concept_clarified", ambiguity.term, phase.id, ambiguity.key)
    for reading in likely:
        yield _Approval(step, gate_builders.for_reading(entry, reading, assumed=True))


def _assumed_memories(state: State, phase: Phase, step: PhaseStep) -> Iterator[_Need]:
    gate = gate_builders.memory(state, phase, step)
    if _has(state, gate.closing[0]):
        return
    yield from _unless_noted(state, switches.assume_memories(state, phase.id))
    for option in gate.options:
        yield from (_Approval(step, entry) for entry in option.entries if option.recommended)
    yield _Approval(step, gate.closing[0])


def _unless_noted(state: State, note: Entry) -> Iterator[_Assumed]:
    noted = state.assumed.get(note.document_hash or "")
    if noted is None or noted.data["ids"] != note.data["ids"]:
        yield _Assumed(note)


def _has_unseen_warning(state: State, approval: Entry) -> bool:
    """Whether the result has a warning that its approval, given in advance, did not show."""
    given = [
        r
        for r in state.decided(approval.type, approval.document_hash)
        if r.subject == approval.subject
    ]
    if not (given and current(state, "run")):
        return False
    seen = {shown["message"] for record in given for shown in record.data.get("warnings", ())}
    return any(warning.message not in seen for warning in standing_warnings(state))


def _approvals(state: State, phase: Phase, step: PhaseStep) -> list[Entry]:
    if step.gate == "cte_result":
        steps = state.facts("draft").steps.items()
        return [
            gate_builders.decision("cte_approved", name, phase.id, hash) for name, hash in steps
        ]
    # A result's approval covers the statement, not the rows, so a card can give it in advance.
    shown = state.hash_of("draft" if step.shows == "run" else step.shows)
    return [gate_builders.decision(_APPROVALS[step.gate or ""], phase.id, phase.id, shown)]


def _skip(state: State, phase: Phase, why: str) -> Iterator[Entry]:
    entry = gate_builders.decision("phase_skipped", phase.id, phase.id, digest(why))
    if not _has(state, entry):
        yield entry.model_copy(update={"detail": why})


def _has(state: State, entry: Entry) -> bool:
    return any(r.subject == entry.subject for r in state.decided(entry.type, entry.document_hash))
