"""The tasks that `workflow.yaml` may name, and the inputs whose change makes each run again.

The file and the ledger call a task's name its `work`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from bot.workflow.proposals import Checks, Proposal, StoredFinding
from bot.workflow.records import digest
from bot.workflow.state import State, rank


@dataclass(frozen=True)
class TaskSpec:
    after: tuple[str, ...]
    """The tasks and gates that must come before it."""
    inputs: Callable[[State], object]
    revises: str = "draft"
    """The task that is redone when a person corrects this one's document."""


def _draft(state: State) -> object:
    # Its sequence number, not its hash: even the same SQL, given again, gets fresh rows and checks.
    return state.proposed_at.get("draft")


def _approval(state: State) -> object:
    return state.sql_approval and state.sql_approval.seq


def _request(state: State) -> object:
    requests = state.decided("datamart_requested", state.hash_of("draft"))
    return _approval(state), [record.seq for record in requests]


def _summary(state: State) -> object:
    return state.hash_of("clarify"), [meaning.stored for meaning in state.clarified]


def _recall(state: State) -> object:
    return state.hash_of("summarise"), sum(rank(phase) <= 2 for phase in state.reopened)


def _rewrite(state: State) -> object:
    return state.hash_of("summarise"), [meaning.stored for meaning in state.remembered]


def _report(state: State) -> object:
    return state.proposed_at.get("check"), current(state, "run") and state.proposed_at["run"]


TASKS = {
    "clarify": TaskSpec((), lambda state: None, "clarify"),
    "summarise": TaskSpec(("clarify", "clarification"), _summary, "clarify"),
    "recall": TaskSpec(("summarise",), _recall, "clarify"),
    "rewrite": TaskSpec(("summarise",), _rewrite, "rewrite"),
    "draft": TaskSpec(("rewrite",), lambda state: (state.hash_of("rewrite"), *state.examples)),
    "check": TaskSpec(("draft",), _draft),
    "link": TaskSpec(("draft",), _draft),
    "synthesise": TaskSpec(("draft",), _draft),
    "plan": TaskSpec(("draft",), _draft),
    "test": TaskSpec(("plan",), _draft),
    "preview": TaskSpec(("draft",), _draft),
    "report": TaskSpec(("check",), _report),
    "run": TaskSpec(("sql",), _approval),
    "build": TaskSpec(("run", "datamart"), _request, "build"),
    "deliver": TaskSpec(("build",), lambda state: state.proposed_at.get("build"), "build"),
}


def basis(state: State, work: str) -> str:
    return digest(TASKS[work].inputs(state))[:16]


def current(state: State, work: str) -> Proposal | None:
    """The task's proposal, unless its inputs have changed since."""
    proposal = state.proposals.get(work)
    return proposal if proposal and proposal.basis == basis(state, work) else None


def latest_checks(state: State) -> Checks | None:
    """The checks of the current draft. Those that waited for approval come with the result."""
    for work in ("run", "check"):
        proposal = current(state, work)
        if proposal and proposal.facts.checks:
            return proposal.facts.checks
    return None


def findings(state: State) -> tuple[StoredFinding, ...]:
    checks = latest_checks(state)
    return checks.findings if checks else ()
