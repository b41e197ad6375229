"""The gate for a question that was approved before. Approving it skips every phase."""

from collections.abc import Sequence

from bot.phrases import Phrase, phrase
from bot.text.names import in_words
from bot.workflow.definition import Phase, Workflow
from bot.workflow.gate_builders import decision
from bot.workflow.gates import Gate, Option
from bot.workflow.proposals import WORKSPACE, Citation
from bot.workflow.records import Entry, digest
from bot.workflow.state import REPEAT, State, rank

OPENS = "opens"
"""In an approval's data: the approver also opened the changed parameters to everyone."""


def repeat_gate(workflow: Workflow, state: State) -> Gate | None:
    citation, running = state.facts(REPEAT).citation, workflow.phase_of("run")
    if not (state.repeat_open and citation and running and workflow.repeat):
        return None
    statement = state.hash_of(REPEAT)
    approvals = cited_approvals(workflow.phases, running.id, citation, statement)
    fixed = state.facts(REPEAT).dates_fixed
    outdated = phrase(
        "Time has passed, and this query's dates cannot follow the calendar. "
        "Run it with its old dates, or have it drafted again?"
    )
    run = phrase("Run it with its old dates") if fixed else phrase("Run it again")
    varied = phrase("A verified answer fits this question, with the changes below. Run it?")
    asks = varied if citation.changed else Phrase(workflow.repeat.asks)
    if citation.actor == WORKSPACE and not citation.changed:
        asks = phrase("The team has a verified answer to this question. Run it?")
    if asks != Phrase(workflow.repeat.asks) and not fixed:
        run = phrase("Run it")
    checks = state.facts(REPEAT).checks
    return Gate(
        state.gate_id,
        "confirm",
        REPEAT,
        workflow.phases[0].id,
        outdated if fixed else asks,
        (
            Option("approve", run, approvals, recommended=not fixed),
            Option(
                "reject",
                phrase("Review it afresh"),
                (Entry(type="repeat_declined", subject="clarify"),),
                recommended=fixed,
            ),
            *([_opening(citation, approvals)] if citation.openable and not fixed else []),
        ),
        revises="clarify",
        shows=REPEAT,
        document_hash=statement,
        findings=checks.findings if checks else (),
    )


def _opening(citation: Citation, approvals: Sequence[Entry]) -> Option:
    names = [in_words(column.rpartition(".")[2]) for column in citation.openable]
    label = phrase("Run it, and from now on let anyone change: {names}", names=names)
    marked = (
        entry.model_copy(update={"data": entry.data | {OPENS: True}}) if entry.repeats else entry
        for entry in approvals
    )
    return Option("open", label, tuple(marked))


def cited_approvals(
    phases: Sequence[Phase], running: str, citation: Citation, statement: str | None
) -> tuple[Entry, ...]:
    """Skips these phases, and cites the earlier approval in the one that runs the query."""
    approval = cited_anew(
        decision("sql_approved", running, running, statement), citation, statement
    )
    skips = [
        decision("phase_skipped", phase.id, phase.id, digest(REPEAT)).model_copy(
            update={"detail": REPEAT}
        )
        for phase in phases
    ]
    at = rank(running) - 1
    return (*skips[:at], approval, *skips[at:])


def cited_anew(entry: Entry, citation: Citation, statement: str | None) -> Entry:
    """Points an `sql_approved` entry at this statement and citation. Others are unchanged."""
    if entry.type != "sql_approved":
        return entry
    data = entry.data | {"repeats": citation.model_dump(mode="json")}
    return entry.model_copy(
        update={"document_hash": statement, "detail": _citation_text(citation), "data": data}
    )


def skips_phase(workflow: Workflow, state: State, phase: str) -> bool:
    """Whether a repeat skips the phase. Once the query is changed, only F1 to F3 are skipped."""
    rewriting = workflow.phase_of("rewrite")
    skipped = {record.subject for record in state.decided("phase_skipped", digest(REPEAT))}
    if rewriting is None or rank(phase) > rank(rewriting.id):
        return state.repeating is not None and phase in skipped
    return rewriting.id in skipped


def _citation_text(citation: Citation) -> str:
    source = (
        f"Repeats the query verified by the workspace ({citation.session})"
        if citation.actor == WORKSPACE
        else f"Repeats the query that {citation.actor} approved on {citation.at:%Y-%m-%d} "
        f"(session {citation.session}, record {citation.seq})"
    )
    moved = [f"{old} to {new}" for old, new in citation.moved.items()]
    if values := [f"{c.column} from {c.old} to {c.new}" for c in citation.changed if c.column]:
        return f"{source}, with only these changed: {', '.join([*values, *moved])}."
    return source + (
        f", with only these dates moved: {', '.join(moved)}." if moved else ", unchanged."
    )
