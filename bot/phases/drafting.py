"""The one draft query, from the model or from a person. F4 to F7 are all derived from it."""

import asyncio
from dataclasses import replace
from typing import Literal, Self

from pydantic import BaseModel, Field

from bot.errors import OutsideError, SqlError
from bot.knowledge.fit.misfits import KIND as MISMATCH
from bot.model.client import Model, ModelError, Request, Turn
from bot.model.replies import unfenced
from bot.phases import prompts, withholding
from bot.phases.bench import Bench
from bot.phases.candidates import (
    Candidate,
    examined,
    from_model,
    from_person,
    try_out,
    without_slips,
)
from bot.phases.outcome import Outcome, Page
from bot.phases.reporting import examine, stored
from bot.phrases import phrase
from bot.sql.linking import link
from bot.sql.query import load
from bot.sql.repair import advice
from bot.sql.steps import steps
from bot.store.documents import Documents
from bot.workflow.proposals import Checks, Facts
from bot.workflow.state import REPEAT
from bot.workflow.views import Code, View
from bot.workflow.works import findings

MOST_REPAIRS = 3
_LONGEST_REPLY = 4000
_MOST_HINTS = 3


class Draft(BaseModel):
    sql: str = Field(min_length=1)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(sql=unfenced(text))


async def own_draft(bench: Bench, sql: str) -> Outcome:
    """A person's SQL is guarded and planned, and never repaired. Raises `SqlError`."""
    return _outcome(bench, await from_person(bench, sql), "person")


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
    candidate = await _best_candidate(bench)
    outcome = _outcome(bench, candidate, "model")
    if chosen := _tables_not_kept_to(bench, candidate):
        notice = phrase("The model did not keep to the chosen tables: {tables}.", tables=chosen)
        return replace(outcome, notices=(*outcome.notices, bench.say(notice)))
    return outcome


async def _fixed(bench: Bench, sql: str) -> Outcome:
    candidate = await from_person(bench, sql)
    if any((f.kind, f.fix_sql) == ("unknown_value", sql) for f in findings(bench.state)):
        respelled = withholding.respelling(await bench.query(), candidate.query)
        candidate = replace(candidate, respelled=respelled)
    if any(finding.kind == MISMATCH for finding in findings(bench.state)):
        candidate = await examined(bench, candidate)
    return _outcome(bench, candidate, "person")


async def _repeated(bench: Bench) -> Outcome:
    """The text that was approved, guarded again and not regenerated."""
    text = Documents(bench.folder).read(bench.state.proposals[REPEAT].document.file).decode()
    catalogue = await bench.tools.library.catalogue(bench.doing)
    query = await asyncio.to_thread(load, text, catalogue, bench.tools.workspace.database.functions)
    return _outcome(bench, Candidate(query, None), "person")


async def _best_candidate(bench: Bench) -> Candidate:
    """Ask, check, and ask again with what was wrong. Warnings get one more try."""
    request = first = await _request(bench)
    best, failure, seen = None, None, set[str]()
    for attempt in range(1 + MOST_REPAIRS):
        bench.doing(phrase("Correcting the query") if attempt else phrase("Writing the query"))
        try:
            sql = (await bench.ask(request)).sql
        except ModelError:
            if best:
                return best
            raise
        try:
            candidate = await from_model(bench, withholding.restore(bench, sql))
        except SqlError as error:
            if best:
                return best
            failure, request = error, await _after_failure(bench, first, sql, error)
        else:
            candidate = await without_slips(bench, await examined(bench, candidate))
            if objection := _objection(bench, candidate):
                if attempt:
                    return best or candidate
                request = _answering(bench, first, sql, objection)
            elif best or not candidate.warnings:
                return min(best or candidate, candidate, key=lambda c: len(c.warnings))
            else:
                best, request = candidate, await _after_warnings(bench, first, sql, candidate)
        # At temperature 0, a model that has repeated itself once would do so for ever.
        if sql in seen or (attempt and first.examples):
            request = replace(request, temperature=0.7)
        seen.add(sql)
    if best:
        return best
    raise OutsideError(
        phrase(
            "The model could not write a query that works. The last problem: {problem}",
            problem=failure.message if failure else "",
        )
    )


def _answering(bench: Bench, first: Request[Draft], sql: str, problem: str) -> Request[Draft]:
    reply = Turn("user", f"{withholding.hide(bench, problem)}\nReply with the corrected SQL only.")
    return replace(first, turns=(*first.turns, Turn("assistant", sql), reply))


async def _afresh(bench: Bench, first: Request[Draft], hints: list[str]) -> Request[Draft]:
    """A small model copies a faulty query that it is shown, so it gets only the lesson."""
    asked = await bench.tools.library.asked(prompts.whole_question(bench.state))
    lesson = " ".join(dict.fromkeys([*filter(None, [asked.pointers()]), *hints]))
    text = f"{first.turns[0].text}\n{withholding.hide(bench, lesson)}".rstrip()
    return replace(
        first, turns=(Turn("user", text),), temperature=first.temperature if lesson else 0.7
    )


async def _after_failure(
    bench: Bench, first: Request[Draft], sql: str, error: SqlError
) -> Request[Draft]:
    if first.examples:
        return await _afresh(bench, first, [])
    catalogue = await bench.tools.library.catalogue()
    return _answering(bench, first, sql, await asyncio.to_thread(advice, error, sql, catalogue))


async def _after_warnings(
    bench: Bench, first: Request[Draft], sql: str, candidate: Candidate
) -> Request[Draft]:
    problems = candidate.warnings
    if bench.tools.workspace.database.send_values and candidate.report:
        values = (f for f in candidate.report.findings if f.kind == "unknown_value")
        problems += [str(finding.message) for finding in values]
    if first.examples:
        return await _afresh(bench, first, problems[:_MOST_HINTS])
    doubts = prompts.listed("The query runs, but its result looks wrong:", problems)
    return _answering(bench, first, sql, doubts)


async def _request(bench: Bench) -> Request[Draft]:
    state, earlier = bench.state, bench.state.opening.inherited
    agreed = state.facts("rewrite")
    question = agreed.question or state.opening.question
    corrections = prompts.corrections(state, "clarify", "rewrite", "draft")
    about = " ".join([prompts.whole_question(state), *corrections])
    briefing = await prompts.brief(bench, about, _chosen_tables(bench) or ())
    examples = await prompts.examples(bench.tools)
    before = f"The query for an earlier question, to build on:\n{earlier.sql}" if earlier else ""
    if "draft" in state.pending and "draft" in state.proposals:
        rejected = state.hash_of("draft") in state.rejected("draft")
        verdict = "was rejected. Write a different one" if rejected else "needs correcting"
        if corrections or not examples:
            before = f"This query {verdict}:\n{bench.statement()}"
    text = prompts.paragraphs(
        briefing.background,
        *state.examples,
        withholding.hide(bench, before),
        question if examples else f"Question: {question}",
        prompts.listed("Agreed meanings:", agreed.instructions),
        prompts.listed("Corrections, all of which must hold:", corrections),
        None if bench.tools.model.small else _style(bench),
        None if examples else prompts.task(bench.tools),
    )
    # A reviewer's "try again" must be able to give something else.
    again = state.moved.type == "retry_requested" or bool(state.rejected("draft"))
    # A small model that runs on is going round in circles, and every token is slow.
    room = reply_room(bench.tools.model) // (2 if examples else 1)
    return Request(
        briefing.system,
        (Turn("user", text),),
        Draft,
        room,
        (0.8 if examples else 0.5) if again else 0,
        plain=True,
        examples=examples,
    )


def reply_room(model: Model) -> int:
    return min(model.context_tokens // 8, _LONGEST_REPLY)


def _style(bench: Bench) -> str:
    return (
        f"Today is {bench.today}. If the question takes several steps, give each a CTE with a "
        "telling name. Give the result's columns names that a person can read."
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
    chosen = _chosen_tables(bench) or []
    return [] if {table.name for table in link(candidate.query).tables} == set(chosen) else chosen


def _chosen_tables(bench: Bench) -> list[str] | None:
    """Those of the latest correction, if it named them. A later one may need others."""
    latest = [r for r in bench.state.corrections if r.type == "correction_given"][-1:]
    return latest[0].data.get("tables") if latest else None


def _outcome(bench: Bench, candidate: Candidate, author: Literal["model", "person"]) -> Outcome:
    facts = Facts(
        author=author,
        steps={step.name: step.digest for step in steps(candidate.query)},
        held=candidate.held and bench.say(candidate.held),
        repairs=tuple(map(bench.say, candidate.changes)),
        respelled={**withholding.respelled(bench.state), **candidate.respelled},
        checks=candidate.checks(bench),
    )
    view = View(lead="", parts=(Code(text=candidate.text),))
    notices = (facts.held,) if facts.held else ()
    return Outcome(Page(candidate.hash, candidate.text, ".sql", view), facts, notices=notices)
