"""Offers the approved query of a question that was asked before.

A memory's file only points the way, since people may edit it. The statement and its approval are
taken from the ledger of the session that approved it.
"""

import asyncio
import hashlib
import logging
from collections.abc import Iterator
from datetime import date

from bot.config.workspace import Workspace
from bot.errors import ThothError
from bot.knowledge.memory.memory import Mark, Memory
from bot.knowledge.memory.sameness import wording
from bot.model.client import Usage
from bot.phases.bench import Bench
from bot.phases.departures import departures
from bot.phases.f3_rewrite import spelled_out
from bot.phases.moving_dates import Moved, move_dates
from bot.phases.outcome import Outcome, Page
from bot.phases.periods import periods
from bot.phases.remembering import private_channel, provenance, with_names
from bot.phrases import Phrase, phrase
from bot.review.journal import Files, Journal
from bot.review.leaving import answered_question
from bot.review.proposing import proposed
from bot.review.retracting import note_repeat
from bot.review.session import Session
from bot.sql.describe import summary
from bot.sql.query import Query, load
from bot.store.manifest import Thread
from bot.workflow.planner import Task
from bot.workflow.proposals import Citation, Facts
from bot.workflow.records import Entry
from bot.workflow.state import REPEAT, State
from bot.workflow.views import Code, Text, View

log = logging.getLogger(__name__)


async def offer(
    journal: Journal, bench: Bench, thread: Thread | None
) -> tuple[Entry, Files] | None:
    """None whenever there is a doubt: the question then gets an ordinary review."""
    try:
        found = await asyncio.to_thread(_approved, journal, bench.state, thread)
        outcome = found and await _proposal(bench, *found)
        if not (found and outcome):
            return None
        await asyncio.to_thread(note_repeat, found[1], bench.session)
    except ThothError as error:
        log.info("No repeat was offered (%s).", type(error).__name__)
        return None
    return proposed(Task(REPEAT, journal.workflow.phases[0].id), "", outcome, Usage())


def _approved(
    journal: Journal, state: State, thread: Thread | None
) -> tuple[Memory, Session] | None:
    question = state.opening.question
    known = journal.memory.view(state.asker, private_channel(thread))
    memory = next(iter(known.answers(question)), None)
    if memory is None:
        return None
    origin = journal.read(memory.source.session)
    approval = origin.state.sql_approval
    if origin.damage or origin.status != "finalized" or origin.state.retracted or not approval:
        return None
    if (origin.sql or "").split() != memory.sql.split():
        return None
    if wording(answered_question(origin.state)) != wording(question):
        return None
    enough = journal.rules.would_accept(origin.state, memory.source.by_reviewer)
    return (memory, origin) if enough else None


async def _proposal(bench: Bench, memory: Memory, origin: Session) -> Outcome | None:
    tools, approval, said = bench.tools, origin.state.sql_approval, said_in(origin.state)
    assert approval and origin.sql
    then = drafted_on(origin, tools.workspace)
    moved = move_dates(origin.sql, tools.warehouse.dialect, said, then, bench.today)
    if moved is None:
        return None
    catalogue = await tools.library.catalogue()
    query = await asyncio.to_thread(load, moved.sql, catalogue, tools.workspace.database.functions)
    await tools.warehouse.plan(query.text, session=bench.session)
    citation = Citation(
        memory=memory.id,
        session=origin.id,
        seq=approval.seq,
        record_hash=approval.hash,
        statement_hash=approval.document_hash or "",
        actor=approval.actor,
        at=approval.at,
        moved=moved.dates,
    )
    warnings = [w["message"] for w in approval.data.get("warnings", ())]
    warnings += [finding.message for finding in await departures(bench, query)]
    approved = Mark(by=approval.actor, at=approval.at)
    shown = await with_names(bench, memory.model_copy(update={"approved": approved}))
    view = _view(bench, shown, query, list(_dates(said, moved, bench.today)), warnings)
    hash = hashlib.sha256(moved.sql.encode()).hexdigest()
    facts = Facts(citation=citation, respelled=origin.state.facts("draft").respelled)
    return Outcome(Page(hash, moved.sql, ".sql", view), facts)


def said_in(state: State) -> str:
    """What people wrote, as opposed to what the model or the calendar made of it."""
    earlier = state.opening.inherited
    return "\n".join(
        [
            earlier.question if earlier else "",
            state.opening.question,
            *(record.detail or "" for record in state.corrections),
            *(meaning.instruction for meaning in (*state.clarified, *state.remembered)),
        ]
    )


def drafted_on(origin: Session, workspace: Workspace) -> date:
    """The day on which its relative dates were worked out."""
    record = origin.records[origin.state.proposed_at.get("rewrite", 1) - 1]
    return record.at.astimezone(workspace.zone).date()


def _dates(said: str, moved: Moved, today: date) -> Iterator[Phrase]:
    yield from map(spelled_out, dict.fromkeys(periods(said, today)))
    for old, new in moved.dates.items():
        yield phrase("In the query, {old} became {new}", old=old, new=new)
    if moved.dates:
        yield phrase("Nothing else in the query has changed.")


def _view(
    bench: Bench, memory: Memory, query: Query, dates: list[Phrase], warnings: list[str]
) -> View:
    source = " · ".join(filter(None, (bench.say(provenance(bench, memory)), memory.source.link)))
    return View(
        lead=bench.say(summary(query)),
        parts=(
            Text(text=source),
            *bench.bullets(phrase("Agreed meanings"), memory.agreed),
            *bench.bullets(phrase("Dates"), dates),
            *bench.bullets(phrase("Warnings"), dict.fromkeys(warnings)),
            Code(title="SQL", text=query.text, folded=True),
        ),
    )
