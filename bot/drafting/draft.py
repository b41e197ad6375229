"""The one draft query, from the model or from a person. F4 to F7 are all derived from it."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Literal

from bot.drafting import prompts, redaction, second_opinion
from bot.drafting.candidate import (
    Candidate,
    examined,
    from_person,
    from_reply,
    try_out,
)
from bot.drafting.check_report import examine, stored
from bot.drafting.prompts import VARIED, SqlReply
from bot.drafting.view_fingerprints import view_fingerprints
from bot.errors import OutsideError, SqlError
from bot.model.types import ModelError, ModelRequest, UnusableReply
from bot.phases.context import WorkContext
from bot.phases.outcome import DocumentVersion, Outcome
from bot.phrases import phrase
from bot.sql.query import load
from bot.sql.steps import steps
from bot.sql.usage import link
from bot.store.documents import Documents
from bot.workflow.document_parts import Code, View
from bot.workflow.proposals import Checks, Facts
from bot.workflow.state import REPEAT
from bot.workflow.tasks import findings

MOST_REPAIRS = 3


async def own_draft(context: WorkContext, sql: str) -> Outcome:
    """A person's SQL is guarded and planned, and never repaired. Raises `SqlError`."""
    return await _outcome(context, await from_person(context, sql), "person")


async def check_own(context: WorkContext, sql: str) -> Checks:
    candidate = await from_person(context, sql)
    await try_out(context, candidate)
    return stored(context, await examine(context, candidate.query, not candidate.held))


async def draft(context: WorkContext) -> Outcome:
    feedback = context.state.pending.get("draft", [])
    if feedback and feedback[-1].type == "fix_requested":
        return await _fixed(context, feedback[-1].data["sql"])
    if context.state.repeating and not feedback:
        return await _repeated(context)
    request = await prompts.first_request(context)
    candidate = await _best_candidate(context, request)
    candidate = await second_opinion.confirmed(
        context, request, candidate, partial(_objection, context)
    )
    outcome = await _outcome(context, candidate, "model")
    if chosen := _tables_not_kept_to(context, candidate):
        notice = phrase("The model did not keep to the chosen tables: {tables}.", tables=chosen)
        return replace(outcome, notices=(*outcome.notices, context.say(notice)))
    return outcome


async def over_redefined_views(context: WorkContext) -> Outcome | None:
    """The same text as a new draft, if a view under it has changed. That voids its approvals."""
    query, drafted = await context.query(), context.state.facts("draft")
    if not context.state.redefined(await view_fingerprints(context.services.warehouse, query)):
        return None
    held = (await from_person(context, query.text)).held
    candidate = await examined(context, Candidate(query, held))
    return await _outcome(context, candidate, drafted.author or "person")


async def _fixed(context: WorkContext, sql: str) -> Outcome:
    candidate = await from_person(context, sql)
    if any((f.kind, f.fix_sql) == ("unknown_value", sql) for f in findings(context.state)):
        respelled = redaction.respelling(await context.query(), candidate.query)
        candidate = replace(candidate, respelled=respelled)
    return await _outcome(context, await examined(context, candidate), "person")


async def _repeated(context: WorkContext) -> Outcome:
    """The text that was approved, guarded again and not regenerated."""
    text = Documents(context.folder).read(context.state.proposals[REPEAT].document.file).decode()
    catalogue = await context.services.catalogues.catalogue(context.doing)
    query = await asyncio.to_thread(
        load, text, catalogue, context.services.workspace.database.functions
    )
    return await _outcome(context, Candidate(query, None), "person")


async def _best_candidate(context: WorkContext, first: ModelRequest[SqlReply]) -> Candidate:
    """Ask, check, and ask again with what was wrong. Warnings get one more try."""
    request, best, failure, seen = first, None, None, set[str]()
    ran_on = False
    for attempt in range(1 + MOST_REPAIRS):
        context.doing(phrase("Correcting the query") if attempt else phrase("Writing the query"))
        try:
            sql = (await context.ask(request)).sql
        except ModelError as error:
            if best:
                return best
            if ran_on or not (first.examples and isinstance(error, UnusableReply)):
                raise
            ran_on, request = True, await prompts.afresh(context, first, [])
            request = replace(request, temperature=VARIED) if attempt else request
            continue
        try:
            candidate = await from_reply(context, sql)
        except SqlError as error:
            if best:
                return best
            failure, request = error, await prompts.after_failure(context, first, sql, error)
        else:
            if objection := _objection(context, candidate):
                if attempt:
                    return best or candidate
                request = prompts.answering(context, first, sql, objection)
            elif best or not candidate.warnings:
                return min(best or candidate, candidate, key=lambda c: len(c.warnings))
            else:
                best = candidate
                request = await prompts.after_warnings(context, first, sql, candidate)
        # At temperature 0, a model that has repeated itself once would do so for ever.
        if sql in seen or (attempt and first.examples):
            request = replace(request, temperature=VARIED)
        seen.add(sql)
    if best:
        return best
    raise OutsideError(
        phrase(
            "The model could not write a query that works. The last problem: {problem}",
            problem=failure.message if failure else "",
        )
    )


def _objection(context: WorkContext, candidate: Candidate) -> str:
    """What people have already said against this query, if anything."""
    state = context.state
    if candidate.hash in state.rejected("draft"):
        return "That is the query that was rejected. Answer the question in another way."
    if chosen := _tables_not_kept_to(context, candidate):
        return f"The query must use these tables and no others: {', '.join(chosen)}."
    if "draft" in state.pending and candidate.hash == state.hash_of("draft"):
        return f"Nothing changed. Apply this: {state.pending['draft'][-1].detail}"
    return ""


def _tables_not_kept_to(context: WorkContext, candidate: Candidate) -> list[str]:
    chosen = prompts.chosen_tables(context)
    return [] if {table.name for table in link(candidate.query).tables} == set(chosen) else chosen


async def _outcome(
    context: WorkContext, candidate: Candidate, author: Literal["model", "person"]
) -> Outcome:
    views = await view_fingerprints(context.services.warehouse, candidate.query)
    facts = Facts(
        author=author,
        steps={step.name: step.digest for step in steps(candidate.query)},
        held=candidate.held and context.say(candidate.held),
        repairs=tuple(map(context.say, candidate.changes)),
        respelled={**redaction.respelled(context.state), **candidate.respelled},
        checks=candidate.checks(context),
        views=views,
    )
    view = View(lead="", parts=(Code(text=candidate.text),))
    notices: tuple[str, ...] = (facts.held,) if facts.held else ()
    if changed := context.state.redefined(views):
        again = phrase(
            "The definition of {views} has changed since this query was drafted, or was not "
            "recorded then. The query needs a new review.",
            views=changed,
        )
        notices += (context.say(again),)
    return Outcome(
        DocumentVersion(candidate.hash, candidate.text, ".sql", view), facts, notices=notices
    )
