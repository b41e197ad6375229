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
from bot.drafting.prompts import VARIED, Draft
from bot.drafting.view_fingerprints import view_fingerprints
from bot.errors import OutsideError, SqlError
from bot.model.types import ModelError, Request, UnusableReply
from bot.phases.context import Bench
from bot.phases.outcome import Outcome, Page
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


async def own_draft(bench: Bench, sql: str) -> Outcome:
    """A person's SQL is guarded and planned, and never repaired. Raises `SqlError`."""
    return await _outcome(bench, await from_person(bench, sql), "person")


async def check_own(bench: Bench, sql: str) -> Checks:
    candidate = await from_person(bench, sql)
    await try_out(bench, candidate)
    return stored(bench, await examine(bench, candidate.query, not candidate.held))


async def draft(bench: Bench) -> Outcome:
    feedback = bench.state.pending.get("draft", [])
    if feedback and feedback[-1].type == "fix_requested":
        return await _fixed(bench, feedback[-1].data["sql"])
    if bench.state.repeating and not feedback:
        return await _repeated(bench)
    request = await prompts.first_request(bench)
    candidate = await _best_candidate(bench, request)
    candidate = await second_opinion.confirmed(
        bench, request, candidate, partial(_objection, bench)
    )
    outcome = await _outcome(bench, candidate, "model")
    if chosen := _tables_not_kept_to(bench, candidate):
        notice = phrase("The model did not keep to the chosen tables: {tables}.", tables=chosen)
        return replace(outcome, notices=(*outcome.notices, bench.say(notice)))
    return outcome


async def over_redefined_views(bench: Bench) -> Outcome | None:
    """The same text as a new draft, if a view under it has changed. That voids its approvals."""
    query, drafted = await bench.query(), bench.state.facts("draft")
    if not bench.state.redefined(await view_fingerprints(bench.tools.warehouse, query)):
        return None
    held = (await from_person(bench, query.text)).held
    candidate = await examined(bench, Candidate(query, held))
    return await _outcome(bench, candidate, drafted.author or "person")


async def _fixed(bench: Bench, sql: str) -> Outcome:
    candidate = await from_person(bench, sql)
    if any((f.kind, f.fix_sql) == ("unknown_value", sql) for f in findings(bench.state)):
        respelled = redaction.respelling(await bench.query(), candidate.query)
        candidate = replace(candidate, respelled=respelled)
    return await _outcome(bench, await examined(bench, candidate), "person")


async def _repeated(bench: Bench) -> Outcome:
    """The text that was approved, guarded again and not regenerated."""
    text = Documents(bench.folder).read(bench.state.proposals[REPEAT].document.file).decode()
    catalogue = await bench.tools.library.catalogue(bench.doing)
    query = await asyncio.to_thread(load, text, catalogue, bench.tools.workspace.database.functions)
    return await _outcome(bench, Candidate(query, None), "person")


async def _best_candidate(bench: Bench, first: Request[Draft]) -> Candidate:
    """Ask, check, and ask again with what was wrong. Warnings get one more try."""
    request, best, failure, seen = first, None, None, set[str]()
    ran_on = False
    for attempt in range(1 + MOST_REPAIRS):
        bench.doing(phrase("Correcting the query") if attempt else phrase("Writing the query"))
        try:
            sql = (await bench.ask(request)).sql
        except ModelError as error:
            if best:
                return best
            if ran_on or not (first.examples and isinstance(error, UnusableReply)):
                raise
            ran_on, request = True, await prompts.afresh(bench, first, [])
            request = replace(request, temperature=VARIED) if attempt else request
            continue
        try:
            candidate = await from_reply(bench, sql)
        except SqlError as error:
            if best:
                return best
            failure, request = error, await prompts.after_failure(bench, first, sql, error)
        else:
            if objection := _objection(bench, candidate):
                if attempt:
                    return best or candidate
                request = prompts.answering(bench, first, sql, objection)
            elif best or not candidate.warnings:
                return min(best or candidate, candidate, key=lambda c: len(c.warnings))
            else:
                best = candidate
                request = await prompts.after_warnings(bench, first, sql, candidate)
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


def _objection(bench: Bench, candidate: Candidate) -> str:
    """What people have already said against this query, if anything."""
    state = bench.state
    if candidate.hash in state.rejected("draft"):
        return "That is the query that was rejected. Answer the question in another way."
    if chosen := _tables_not_kept_to(bench, candidate):
        return f"The query must use these tables and no others: {', '.join(chosen)}."
    if "draft" in state.pending and candidate.hash == state.hash_of("draft"):
        return f"Nothing changed. Apply this: {state.pending['draft'][-1].detail}"
    return ""


def _tables_not_kept_to(bench: Bench, candidate: Candidate) -> list[str]:
    chosen = prompts.chosen_tables(bench)
    return [] if {table.name for table in link(candidate.query).tables} == set(chosen) else chosen


async def _outcome(
    bench: Bench, candidate: Candidate, author: Literal["model", "person"]
) -> Outcome:
    views = await view_fingerprints(bench.tools.warehouse, candidate.query)
    facts = Facts(
        author=author,
        steps={step.name: step.digest for step in steps(candidate.query)},
        held=candidate.held and bench.say(candidate.held),
        repairs=tuple(map(bench.say, candidate.changes)),
        respelled={**redaction.respelled(bench.state), **candidate.respelled},
        checks=candidate.checks(bench),
        views=views,
    )
    view = View(lead="", parts=(Code(text=candidate.text),))
    notices: tuple[str, ...] = (facts.held,) if facts.held else ()
    if changed := bench.state.redefined(views):
        again = phrase(
            "The definition of {views} has changed since this query was drafted, or was not "
            "recorded then. The query needs a new review.",
            views=changed,
        )
        notices += (bench.say(again),)
    return Outcome(Page(candidate.hash, candidate.text, ".sql", view), facts, notices=notices)
