"""Decides what a session needs next: a task, a person's answer, or a ledger entry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from bot.workflow import gate_builders, reuse
from bot.workflow.definition import Phase, PhaseStep, Route, Workflow
from bot.workflow.gates import Gate
from bot.workflow.proposals import StoredFinding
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
    step: PhaseStep
    entry: Entry


_Need: TypeAlias = Task | Gate | _Approval | Entry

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
        gate = gate_builders.back(workflow, gate)
    elif gate and state.picker == "tables":
        gate = gate_builders.tables(state, gate)
    if gate and (flag := state.flagged):
        warning = StoredFinding(kind="flagged", severity="warning", message=flag.detail or "")
        gate = replace(gate, findings=(warning, *gate.findings))
    return Next(found.phase, gate=gate) if gate else found


def _first_need(workflow: Workflow, state: State) -> Next:
    if repeat := reuse.repeat_gate(workflow, state):
        return Next(repeat.phase, gate=repeat)
    route = workflow.routes.get(state.route, Route())
    gathered: list[Entry] = []
    for phase in workflow.phases:
        card = None if state.facts("clarify").declined else route.card(phase.id)
        repeated = reuse.skips_phase(workflow, state, phase.id)
        for need in _repeat_needs(state, phase) if repeated else _needs(state, phase):
            first = gathered[0].phase if gathered else phase.id
            if isinstance(need, Gate):
                return Next(first, gate=need)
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
            return Next(gathered[0].phase, gate=gate_builders.express(state, card, gathered))
        if state.facts("clarify").declined:
            return Next(None, entries=(Entry(type="session_declined"),))
    return Next(None, entries=(Entry(type="session_finalized"),))


def _needs(state: State, phase: Phase) -> Iterator[_Need]:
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
            if _has(state, gate_builders.decision("phase_approved", phase.id, phase.id, statement)):
                return
            if not state.decided("datamart_requested", statement):
                yield gate_builders.datamart(state, phase, step)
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
