"""Offers the approved query of a question that was asked before, and checks it again when taken.

People may edit a memory's file, so it only names the session. The statement and its approval are
read from that session's ledger.
"""

import asyncio
import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from bot.config.workspace import Workspace
from bot.drafting.definition_warnings import departures
from bot.drafting.view_fingerprints import view_fingerprints
from bot.errors import InputError, ThothError
from bot.memory.equivalence import wording
from bot.memory.record import Mark, Memory
from bot.memory.shift_dates import Followed, follow, said_in
from bot.memory.validity import relies_on_withdrawn
from bot.model.types import Usage
from bot.phases.code_meanings import code_meanings
from bot.phases.context import WorkContext
from bot.phases.memory_lookup import private_channel, provenance, with_names
from bot.phases.outcome import DocumentVersion, Outcome
from bot.phases.source_session import answers_its_question
from bot.phrases import Phrase, phrase
from bot.review.card_changes import read_view
from bot.review.memory_sync import answered_question
from bot.review.repository import Files, SessionRepository
from bot.review.session import Session
from bot.review.store_proposal import proposed
from bot.sql.describe.query import explain
from bot.sql.query import Query, load
from bot.store.folders import UnknownSession
from bot.store.manifest import Thread
from bot.warehouse.adapters.registry import open_warehouse
from bot.workflow.answer_status import standing_warnings
from bot.workflow.document_parts import Code, Text, View
from bot.workflow.planner import Task
from bot.workflow.proposals import Citation, Facts
from bot.workflow.records import Entry
from bot.workflow.reuse import cited_anew
from bot.workflow.state import REPEAT, State

log = logging.getLogger(__name__)


async def offer(
    repository: SessionRepository, context: WorkContext, thread: Thread | None
) -> tuple[Entry, Files] | None:
    """Proposes an earlier approved query. Returns None in any doubt, for an ordinary review."""
    try:
        found = await asyncio.to_thread(_approved, repository, context.state, thread)
        outcome = found and await _proposal(context, *found)
    except ThothError as error:
        log.info("No repeat was offered (%s).", type(error).__name__)
        return None
    return _entry(repository, outcome) if outcome else None


def take(
    repository: SessionRepository, held: Session, entries: Sequence[Entry]
) -> tuple[list[Entry], Files]:
    """Builds the entries for approving a repeat, which may be long after its card was drawn.

    Dates follow the calendar. If they cannot, nothing is approved and the card asks again.
    """
    offered, workspace = held.state.proposals[REPEAT], repository.workspace
    citation = offered.facts.citation
    assert citation
    origin = _still_offered(repository, citation)
    today = repository.clock().astimezone(workspace.zone).date()
    if offered.facts.dates_fixed or today == drafted_on(held, workspace):
        return list(entries), {}
    followed = _followed(origin, workspace, open_warehouse(workspace).dialect, today)
    if followed.kind == "stuck":
        sql = held.files.read(offered.document.file).decode()
        facts = offered.facts.model_copy(update={"dates_fixed": True})
        view = read_view(held.files, offered.document)
        entry, files = _entry(repository, Outcome(_page(sql, view), facts))
        return [entry], files
    page = _page(followed.sql, View(lead="", parts=(Code(text=followed.sql),)))
    if page.hash == offered.document.hash:
        return list(entries), {}
    citation = citation.model_copy(update={"moved": followed.dates})
    notice = phrase(
        "The calendar has moved since this was offered, and the dates with it: {periods}",
        periods=[period.spelled_out for period in followed.periods],
    )
    facts = offered.facts.model_copy(update={"citation": citation})
    entry, files = _entry(
        repository, Outcome(page, facts, notices=(repository.language.say(notice),))
    )
    return [entry, *(cited_anew(e, citation, page.hash) for e in entries)], files


def drafted_on(session: Session, workspace: Workspace) -> date:
    """Finds the day on which the session's relative dates were worked out."""
    state = session.state
    offered = 1 if state.facts(REPEAT).dates_fixed else state.proposed_at.get(REPEAT, 1)
    record = session.records[state.proposed_at.get("rewrite", offered) - 1]
    return record.at.astimezone(workspace.zone).date()


def _approved(
    repository: SessionRepository, state: State, thread: Thread | None
) -> tuple[Memory, Session] | None:
    question = state.opening.question
    known = repository.memory.view(state.asker, private_channel(thread))
    answers = (m for m in known.answers(question) if answers_its_question(repository.workspace, m))
    if (memory := next(answers, None)) is None:
        return None
    origin = repository.read(memory.source.session)
    if not _stands(repository, memory, origin) or (origin.sql or "").split() != memory.sql.split():
        return None
    same = wording(answered_question(origin.state)) == wording(question)
    return (memory, origin) if same else None


def _still_offered(repository: SessionRepository, citation: Citation) -> Session:
    memories = repository.memory.everything().memories
    memory = next((memory for memory in memories if memory.id == citation.memory), None)
    with suppress(UnknownSession):
        origin = repository.read(citation.session)
        stands = memory and _stands(repository, memory, origin)
        if memory and stands and answers_its_question(repository.workspace, memory):
            return origin
    raise InputError(
        phrase("That earlier answer has been withdrawn since. Choose “Review it afresh”.")
    )


def _stands(repository: SessionRepository, memory: Memory, origin: Session) -> bool:
    state = origin.state
    if origin.damage or origin.status != "finalized" or state.retracted or state.flagged:
        return False
    enough = repository.rules.would_accept(state, memory.source.by_reviewer)
    return enough and not relies_on_withdrawn(state, repository.memory.store.read().memories)


async def _proposal(context: WorkContext, memory: Memory, origin: Session) -> Outcome | None:
    services, approval = context.services, origin.state.sql_approval
    assert approval
    followed = _followed(origin, services.workspace, services.warehouse.dialect, context.today)
    if followed.kind == "stuck" and drafted_on(origin, services.workspace) != context.today:
        return None
    catalogue, functions = (
        await services.catalogues.catalogue(),
        services.workspace.database.functions,
    )
    query = await asyncio.to_thread(load, followed.sql, catalogue, functions)
    views = await view_fingerprints(services.warehouse, query)
    if origin.state.redefined(views):
        return None
    await services.warehouse.plan(query, session=context.session)
    citation = Citation(
        memory=memory.id,
        session=origin.id,
        seq=approval.seq,
        record_hash=approval.hash,
        statement_hash=approval.document_hash or "",
        actor=approval.actor,
        at=approval.at,
        moved=followed.dates,
    )
    inherited = standing_warnings(origin.state)
    warnings = [finding.message for finding in (*inherited, *await departures(context, query))]
    approved = Mark(by=approval.actor, at=approval.at)
    shown = await with_names(context, memory.model_copy(update={"approved": approved}))
    facts = Facts(
        citation=citation,
        respelled=origin.state.facts("draft").respelled,
        warnings=tuple(
            w.model_copy(update={"fix_label": None, "fix_sql": None}) for w in inherited
        ),
        views=views,
        labels=origin.state.facts("draft").labels,
        code_meanings=await code_meanings(context.services, query),
    )
    view = _view(context, shown, query, list(_dates(followed)), warnings)
    return Outcome(_page(followed.sql, view), facts)


def _followed(origin: Session, workspace: Workspace, dialect: str, today: date) -> Followed:
    then = drafted_on(origin, workspace)
    return follow(origin.sql or "", dialect, said_in(origin.state), then, today)


def _page(sql: str, view: View) -> DocumentVersion:
    return DocumentVersion(hashlib.sha256(sql.encode()).hexdigest(), sql, ".sql", view)


def _entry(repository: SessionRepository, outcome: Outcome) -> tuple[Entry, Files]:
    return proposed(Task(REPEAT, repository.workflow.phases[0].id), "", outcome, Usage())


def _dates(followed: Followed) -> Iterator[Phrase]:
    yield from (period.spelled_out for period in followed.periods)
    for old, new in followed.dates.items():
        yield phrase("In the query, {old} became {new}", old=old, new=new)
    if followed.dates:
        yield phrase("Nothing else in the query has changed.")


def _view(
    context: WorkContext, memory: Memory, query: Query, dates: list[Phrase], warnings: list[str]
) -> View:
    source = " · ".join(
        filter(None, (context.say(provenance(context, memory)), memory.source.link))
    )
    return View(
        lead=explain(query, context.services.language).summary,
        parts=(
            Text(text=source),
            *context.bullets(phrase("Agreed meanings"), memory.agreed),
            *context.bullets(phrase("Dates"), dates),
            *context.bullets(phrase("Warnings"), dict.fromkeys(warnings)),
            Code(title="SQL", text=query.text, folded=True),
        ),
    )
