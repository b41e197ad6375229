"""Builds each kind of gate, with its options and the entries that each option records."""

from collections.abc import Sequence
from dataclasses import replace

from bot.phrases import Phrase, phrase
from bot.workflow.answer_status import standing_warnings
from bot.workflow.definition import Phase, PhaseStep, RouteCard
from bot.workflow.gates import Gate, Option
from bot.workflow.proposals import Ambiguity, Reading, StoredFinding
from bot.workflow.records import DecisionType, Entry
from bot.workflow.state import State
from bot.workflow.tasks import TASKS, findings

FIXED_DATES = "fixed_dates"
"""The kind of warning that a datamart of a relative period gets."""
REDRAFT = "redraft"
"""The id of the option that fixes it."""
_MOST_FIXES = 6
_RECORDED = {"assumptions", "memory", "example"}
"""The fields of a reading that the decision for it holds."""
_USE_RELATIVE_DATES = (
    "Write no fixed dates for the period: work its bounds out from the current date, in SQL."
)


def decision(type: DecisionType, subject: str, phase: str, document_hash: str | None) -> Entry:
    return Entry(type=type, subject=subject, phase=phase, document_hash=document_hash)


def clarification(state: State, phase: Phase, ambiguity: Ambiguity) -> Gate:
    entry = decision("concept_clarified", ambiguity.term, phase.id, ambiguity.key)
    return Gate(
        state.gate_id,
        "multiselect" if ambiguity.multiple else "select",
        "clarification",
        phase.id,
        ambiguity.question,
        tuple(_reading(reading, entry) for reading in state.readings(ambiguity)),
        revises="clarify",
        shows="clarify",
        part=ambiguity.key,
        document_hash=ambiguity.key,
    )


def memory(state: State, phase: Phase, step: PhaseStep) -> Gate:
    shown = state.hash_of(step.shows)
    applied = {record.subject for record in state.decided("memory_applied", shown)}
    options = []
    for reading in state.facts(step.shows).choices:
        option = _reading(reading, decision("memory_applied", reading.id, phase.id, shown))
        if shown in state.assumed:
            option = replace(option, recommended=reading in state.applied_memories)
        if reading.id in applied:
            option = Option(option.id, option.label, (), True, option.detail)
        options.append(option)
    return Gate(
        state.gate_id,
        "multiselect",
        "memory",
        phase.id,
        Phrase(step.asks),
        tuple(options),
        revises=TASKS[step.shows].revises,
        shows=step.shows,
        document_hash=shown,
        closing=(decision("phase_approved", phase.id, phase.id, shown),),
        allow_empty=True,
        count_label=phrase("memories to apply"),
        confirm_label=phrase("Apply the selected memories"),
    )


def _reading(reading: Reading, entry: Entry) -> Option:
    return Option(
        reading.id,
        reading.label,
        (for_reading(entry, reading),),
        reading.recommended,
        reading.detail,
        reading.excludes,
        reading.figure,
    )


def for_reading(entry: Entry, reading: Reading, **marks: object) -> Entry:
    """The decision for this reading. `marks` say how it came about."""
    data = reading.model_dump(mode="json", include=_RECORDED, exclude_defaults=True)
    filled = {"detail": reading.label, "data": {"assumptions": [], **data, **marks}}
    return entry.model_copy(update=filled)


def confirmation(state: State, step: PhaseStep, approval: Entry) -> Gate:
    """The gate of one approval on the full route."""
    assert step.gate and approval.phase
    title = Phrase(step.asks)
    shown = findings(state) if step.warns else ()
    if step.shows == "run" and step.warns:
        shown = result_findings(state)
    if step.shows == "build" and (checks := state.facts("build").checks):
        shown = checks.findings
    name = approval.subject if step.gate == "cte_result" else None
    if name:
        names = list(state.facts("draft").steps)
        title = phrase(
            "Is step {number} of {count} right?", number=names.index(name) + 1, count=len(names)
        )
        shown = tuple(finding for finding in findings(state) if finding.step == name)
    revises = TASKS[step.shows].revises
    options = _approve_or_reject(state, [approval], revises, shown)
    if step.shows == "summarise" and state.facts("clarify").declined:
        title = phrase("This data does not seem to hold the answer. End here?")
        approve, reject = options
        options = (
            Option(approve.id, phrase("Agree and end"), approve.entries, recommended=True),
            Option(reject.id, phrase("Try anyway"), reject.entries),
        )
    if any(finding.kind == FIXED_DATES for finding in shown):
        approve, *others = options
        redraft = Entry(type="correction_given", subject="draft", detail=_USE_RELATIVE_DATES)
        options = (
            replace(approve, label=phrase("Approve with fixed dates")),
            Option(REDRAFT, phrase("Redraft to follow the calendar"), (redraft,)),
            *others,
        )
    if step.shows == "link" and state.facts("link").choices:
        picker = Entry(type="picker_opened", subject="tables")
        options += (Option("tables", phrase("Change tables"), (picker,)),)
    return Gate(
        state.gate_id,
        "confirm",
        step.gate,
        approval.phase,
        title,
        options,
        revises,
        step=name,
        shows=step.shows,
        part=name,
        document_hash=approval.document_hash,
        findings=shown,
    )


def result_findings(state: State) -> tuple[StoredFinding, ...]:
    """The findings of the latest checks, and any other warning that still applies."""
    found = findings(state)
    said = {finding.message for finding in found}
    return (*found, *(w for w in standing_warnings(state) if w.message not in said))


def route_card(state: State, card: RouteCard, entries: Sequence[Entry]) -> Gate:
    """One gate for all the decisions that the card's phases still need."""
    revises = TASKS[card.shows].revises
    shown = findings(state) if card.warns else ()
    expand = Entry(type="route_changed", subject="full")
    approved = [entry.phase for entry in entries if entry.type == "sql_approved"]
    return Gate(
        state.gate_id,
        "confirm",
        card.kind,
        entries[0].phase or card.phases[0],
        Phrase(card.asks),
        (
            *_approve_or_reject(state, entries, revises, shown),
            Option("expand", phrase("Review step by step"), (expand,)),
        ),
        revises,
        through=next(iter(approved), card.phases[-1]) if card.kind == "quick" else None,
        shows=card.shows,
        details=card.details,
        document_hash=state.hash_of(revises),
        findings=shown,
    )


def _approve_or_reject(
    state: State, approvals: Sequence[Entry], revises: str, shown: Sequence[StoredFinding]
) -> tuple[Option, ...]:
    rejection = Entry(
        type="proposal_rejected", subject=revises, data={"proposal": state.hash_of(revises)}
    )
    return (
        Option("approve", phrase("Approve"), _with_warnings(approvals, shown), recommended=True),
        Option("reject", phrase("Reject"), (rejection,)),
        *_fixes(shown),
    )


def _with_warnings(approvals: Sequence[Entry], shown: Sequence[StoredFinding]) -> tuple[Entry, ...]:
    warnings = [{"kind": f.kind, "message": f.message} for f in shown if f.severity == "warning"]
    return tuple(
        entry.model_copy(update={"data": {"warnings": warnings}})
        if entry.type.endswith("_approved")
        else entry
        for entry in approvals
    )


def _fixes(shown: Sequence[StoredFinding]) -> list[Option]:
    """An option for each fix, those of warnings first."""
    fixes: dict[str, StoredFinding] = {}
    for finding in sorted(shown, key=lambda finding: finding.severity != "warning"):
        if finding.fix_sql and finding.fix_label:
            fixes.setdefault(finding.fix_sql, finding)
    return [
        Option(
            f"fix{number}",
            f.fix_label or "",
            (Entry(type="fix_requested", subject="draft", detail=f.fix_label, data={"sql": sql}),),
        )
        for number, (sql, f) in enumerate(list(fixes.items())[:_MOST_FIXES], 1)
    ]


def datamart(state: State, phase: Phase, step: PhaseStep) -> Gate:
    statement = state.hash_of("draft")
    shown = result_findings(state) if step.warns else ()
    finish = _with_warnings([decision("phase_approved", phase.id, phase.id, statement)], shown)
    options = [Option("skip", phrase("Correct, finish"), finish, recommended=True)]
    if any(later.work == "build" for later in phase.steps):
        request = decision("datamart_requested", phase.id, phase.id, statement)
        options.append(Option("build", phrase("Build a datamart"), (request,)))
    return Gate(
        state.gate_id,
        "select",
        "datamart",
        phase.id,
        Phrase(step.asks),
        (*options, *_fixes([finding for finding in shown if finding.severity == "warning"])),
        revises="draft",
        shows=step.shows,
        document_hash=statement,
        findings=shown,
    )


def error(state: State, phase: str, work: str, reason: str) -> Gate:
    retry = Option("retry", phrase("Retry"), (Entry(type="retry_requested", subject=work),), True)
    title = phrase("This did not work. What next?")
    return Gate(
        state.gate_id, "select", "error", phase, title, (retry,), TASKS[work].revises, reason=reason
    )


def tables(state: State, under: Gate) -> Gate:
    """The checklist of tables. The ticked ones are recorded together, as one correction."""
    options = tuple(
        Option(table.id, table.label, (), table.recommended, table.detail)
        for table in state.facts("link").choices
    )
    title = phrase("Which tables should the query use?")
    return Gate(under.id, "multiselect", "tables", under.phase, title, options, under.revises)
