"""Opens a session that builds a datamart from a finished one, whose approval it cites."""

import asyncio

from bot.drafting.view_fingerprints import view_fingerprints
from bot.errors import InputError
from bot.model.types import Usage
from bot.phases.context import WorkContext
from bot.phases.outcome import DocumentVersion, Outcome
from bot.phrases import phrase
from bot.review.repository import Files, SessionRepository
from bot.review.session import Session
from bot.review.store_proposal import proposed
from bot.review.verified import by_id
from bot.sql.query import load
from bot.workflow.answer_status import standing_warnings
from bot.workflow.answers import signed
from bot.workflow.document_parts import Code, View
from bot.workflow.gate_builders import decision
from bot.workflow.planner import Task
from bot.workflow.proposals import WORKSPACE, Citation, Facts
from bot.workflow.records import Entry
from bot.workflow.reuse import cited_approvals
from bot.workflow.state import REPEAT, rank


def check_source(source: Session) -> None:
    """Raises `InputError` unless a datamart can be built from this session."""
    if source.damage and source.read_only:
        raise InputError(source.read_only)
    if source.maker.workflow.phase_of("build") is None:
        raise InputError(phrase("This workflow builds no datamarts."))
    if source.status != "finalized" and not source.state.retracted:
        raise InputError(phrase("A datamart needs a finished answer. Finish this review first."))


async def cited_request(
    repository: SessionRepository, context: WorkContext, source: Session
) -> tuple[list[Entry], Files] | None:
    """The entries that lead straight to the build. None if the query needs a new review.

    It does if the approval would not be enough today, or a view under the query has changed.
    """
    workflow, services, state = repository.workflow, context.services, source.state
    running, building = workflow.phase_of("run"), workflow.phase_of("build")
    approval, sql = state.sql_approval, source.sql
    assert running and building and approval and sql
    catalogue = await services.catalogues.catalogue()
    query = await asyncio.to_thread(load, sql, catalogue, services.workspace.database.functions)
    views = await view_fingerprints(services.warehouse, query)
    if state.redefined(views) or not await asyncio.to_thread(_still_enough, repository, source):
        return None
    statement = approval.document_hash or ""
    citation = (None if approval.approves else state.repeating) or Citation(
        memory="",
        session=source.id,
        seq=approval.seq,
        record_hash=approval.hash,
        statement_hash=statement,
        actor=approval.actor,
        at=approval.at,
    )
    facts = Facts(
        citation=citation,
        respelled=state.facts("draft").respelled,
        warnings=tuple(w.without_fix() for w in standing_warnings(state)),
        views=views,
        labels=state.facts("draft").labels,
    )
    page = DocumentVersion(statement, sql, ".sql", View(lead="", parts=(Code(text=sql),)))
    offer, files = proposed(Task(REPEAT, workflow.phases[0].id), "", Outcome(page, facts), Usage())
    decisions = [
        *cited_approvals(workflow.phases[: rank(building.id) - 1], running.id, citation, statement),
        decision("datamart_requested", building.id, building.id, statement),
    ]
    return [offer, *signed(decisions, context.state.asker, None)], files


def _still_enough(repository: SessionRepository, source: Session) -> bool:
    """Whether today's rules accept the approval, which for a repeat is in the session it cites."""
    if (cited := source.state.repeating) and not cited.needs_approval:
        if cited.actor == WORKSPACE:
            return by_id(repository, cited.memory) is not None
        if not repository.folders.exists(cited.session):
            return False
        source = repository.read(cited.session)
    memories = repository.memory.everything().memories
    by_reviewer = any(m.source.by_reviewer for m in memories if m.source.session == source.id)
    return repository.rules.would_accept(source.state, by_reviewer)
