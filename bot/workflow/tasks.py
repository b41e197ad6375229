"""The works that `workflow.yaml` may name: what each is made from, and so when it is stale."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.workflow.proposals import Checks, Proposal, StoredFinding
from bot.workflow.records import digest
from bot.workflow.state import State, rank


@dataclass(frozen=True)
class Work:
    after: tuple[str, ...]
    """The works and gates that must come before it."""
    inputs: Callable[[State], object]
    revises: str = "draft"
    """The work that is redone when a person corrects this one's document."""


def _draft(state: State) -> object:
    # Its place, not its hash: even the same SQL, given again, gets fresh rows and checks.
    return state.proposed_at.get("draft")


def _approval(state: State) -> object:
    return state.sql_approval and state.sql_approval.seq


def _request(state: State) -> object:
    requests = state.decided("datamart_requested", state.hash_of("draft"))
    return _approval(state), [record.seq for record in requests]


def _summary(state: State) -> object:
    return state.hash_of("clarify"), [meaning.model_dump() for meaning in state.clarified]


def _recall(state: State) -> object:
    return state.hash_of("summarise"), sum(rank(phase) <= 2 for phase in state.reopened)


def _rewrite(state: State) -> object:
    return state.hash_of("summarise"), [meaning.model_dump() for meaning in state.remembered]


def _report(state: State) -> object:
    return state.proposed_at.get("check"), current(state, "run") and state.proposed_at["run"]


WORKS = {
    "clarify": Work((), lambda state: None, "clarify"),
    "summarise": Work(("clarify", "clarification"), _summary, "clarify"),
    "recall": Work(("summarise",), _recall, "clarify"),
    "rewrite": Work(("summarise",), _rewrite, "rewrite"),
    "draft": Work(("rewrite",), lambda state: (state.hash_of("rewrite"), *state.examples)),
    "check": Work(("draft",), _draft),
    "link": Work(("draft",), _draft),
    "synthesise": Work(("draft",), _draft),
    "plan": Work(("draft",), _draft),
    "test": Work(("plan",), _draft),
    "preview": Work(("draft",), _draft),
    "report": Work(("check",), _report),
    "run": Work(("sql",), _approval),
    "build": Work(("run", "datamart"), _request, "build"),
    "deliver": Work(("build",), lambda state: state.proposed_at.get("build"), "build"),
}


def basis(state: State, work: str) -> str:
    return digest(WORKS[work].inputs(state))[:16]


def current(state: State, work: str) -> Proposal | None:
    """The work's proposal, unless what it was made from has changed."""
    proposal = state.proposals.get(work)
    return proposal if proposal and proposal.basis == basis(state, work) else None


def latest_checks(state: State) -> Checks | None:
    """Of the current draft. Checks that had to wait for approval come with the result."""
    for work in ("run", "check"):
        proposal = current(state, work)
        if proposal and proposal.facts.checks:
            return proposal.facts.checks
    return None


def findings(state: State) -> tuple[StoredFinding, ...]:
    checks = latest_checks(state)
    return checks.findings if checks else ()
