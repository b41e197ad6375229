"""The one draft query, from the model or from a person. F4 to F7 are all derived from it."""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from pydantic import BaseModel, Field

from bot.errors import OutsideError, SqlError
from bot.model.client import ModelError, Request, Turn
from bot.model.replies import unfenced
from bot.phases import prompts, withholding
from bot.phases.agreements import ignored
from bot.phases.bench import Bench
from bot.phases.outcome import Outcome, Page
from bot.phases.reporting import examine, stored
from bot.phrases import Phrase, phrase
from bot.sql.checks.findings import Report
from bot.sql.linking import link
from bot.sql.query import Query, load, prepare
from bot.sql.repair import advice, repair
from bot.sql.steps import steps
from bot.store.documents import Documents
from bot.workflow.proposals import Checks, Facts
from bot.workflow.state import REPEAT
from bot.workflow.views import Code, View
from bot.workflow.works import findings

MOST_REPAIRS = 3
_TRIAL_SECONDS = 5
_LONGEST_REPLY = 4000
_PASTED_FENCE = re.compile(r"\A\s*```\w*[ \t]*(?=\r?\n)(.*)```\s*\Z", re.DOTALL)


class Draft(BaseModel):
    sql: str = Field(min_length=1)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(sql=unfenced(text))


@dataclass(frozen=True)
class _Candidate:
    query: Query
    held: Phrase | None
    changes: tuple[Phrase, ...] = ()
    report: Report | None = None
    unmet: tuple[str, ...] = ()
    """Agreed meanings that it does not follow."""
    respelled: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.query.text.rstrip() + "\n"

    @property
    def hash(self) -> str:
        """That of the stored file, so that any tool can hold `sql_final.sql` against the ledger."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def warnings(self) -> list[str]:
        found = self.report.findings if self.report else ()
        return [*self.unmet, *(f.hint or f.kind for f in found if f.severity == "warning")]


async def own_draft(bench: Bench, sql: str) -> Outcome:
    """A person's SQL is guarded and planned, and never repaired. Raises `SqlError`."""
    return _outcome(bench, await _own(bench, sql), "person")


async def check_own(bench: Bench, sql: str) -> Checks:
    candidate = await _own(bench, sql)
    if not candidate.held:
        await _try_out(bench, candidate)
    return stored(bench, await examine(bench, candidate.query, not candidate.held))


async def _own(bench: Bench, sql: str) -> _Candidate:
    catalogue = await bench.tools.library.catalogue(bench.doing)
    functions = bench.tools.workspace.database.functions
    query = await asyncio.to_thread(prepare, _PASTED_FENCE.sub(r"\1", sql), catalogue, functions)
    return _Candidate(query, await _held(bench, query))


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
    candidate = await _own(bench, sql)
    if any((f.kind, f.fix_sql) == ("unknown_value", sql) for f in findings(bench.state)):
        respelled = withholding.respelling(await bench.query(), candidate.query)
        candidate = replace(candidate, respelled=respelled)
    return _outcome(bench, candidate, "person")


async def _repeated(bench: Bench) -> Outcome:
    """The text that was approved, guarded again and not regenerated."""
    text = Documents(bench.folder).read(bench.state.proposals[REPEAT].document.file).decode()
    catalogue = await bench.tools.library.catalogue(bench.doing)
    query = await asyncio.to_thread(load, text, catalogue, bench.tools.workspace.database.functions)
    return _outcome(bench, _Candidate(query, None), "person")


async def _best_candidate(bench: Bench) -> _Candidate:
    """Ask, check, and ask again with what was wrong. Warnings get one more try."""
    request = await _request(bench)
    opening, best, failure = request.turns, None, None
    seen: set[str] = set()
    for attempt in range(1 + MOST_REPAIRS):
        bench.doing(phrase("Correcting the query") if attempt else phrase("Writing the query"))
        try:
            sql = (await bench.ask(request)).sql
        except ModelError:
            if best:
                return best
            raise
        try:
            candidate = await _candidate(bench, withholding.restore(bench, sql))
        except SqlError as error:
            if best:
                return best
            failure, problem = error, await _advice(bench, error, sql)
        else:
            problem = _objection(bench, candidate)
            if not problem:
                candidate = await _examined(bench, candidate)
                if best or not candidate.warnings:
                    return min(best or candidate, candidate, key=lambda c: len(c.warnings))
                best, problem = candidate, _doubts(bench, candidate)
            elif attempt:
                return best or candidate
        turns = (
            *opening,
            Turn("assistant", sql),
            Turn("user", f"{withholding.hide(bench, problem)}\nReply with the corrected SQL only."),
        )
        # At temperature 0, a model that has repeated itself once would do so for ever.
        request = replace(
            request, turns=turns, temperature=0.7 if sql in seen else request.temperature
        )
        seen.add(sql)
    if best:
        return best
    raise OutsideError(
        phrase(
            "The model could not write a query that works. The last problem: {problem}",
            problem=failure.message if failure else "",
        )
    )


async def _request(bench: Bench) -> Request[Draft]:
    state, earlier = bench.state, bench.state.opening.inherited
    agreed = state.facts("rewrite")
    question = agreed.question or state.opening.question
    corrections = prompts.corrections(state, "clarify", "rewrite", "draft")
    about = " ".join([prompts.whole_question(state), *corrections])
    briefing = await prompts.brief(bench, about, _chosen_tables(bench) or ())
    before = f"The query for an earlier question, to build on:\n{earlier.sql}" if earlier else ""
    if "draft" in state.pending and "draft" in state.proposals:
        rejected = state.hash_of("draft") in state.rejected("draft")
        verdict = "was rejected. Write a different one" if rejected else "needs correcting"
        before = f"This query {verdict}:\n{bench.statement()}"
    examples = await prompts.examples(bench.tools)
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
    room = min(bench.tools.model.context_tokens // (16 if examples else 8), _LONGEST_REPLY)
    return Request(
        briefing.system,
        (Turn("user", text),),
        Draft,
        room,
        0.5 if again else 0,
        plain=True,
        examples=examples,
    )


def _style(bench: Bench) -> str:
    return (
        f"Today is {bench.today}. If the question takes several steps, give each a CTE with a "
        "telling name. Give the result's columns names that a person can read."
    )


async def _candidate(bench: Bench, sql: str) -> _Candidate:
    bench.doing(phrase("Checking the query"))
    catalogue = await bench.tools.library.catalogue()
    functions = bench.tools.workspace.database.functions
    repaired = await asyncio.to_thread(repair, sql, catalogue, functions)
    candidate = _Candidate(repaired.query, await _held(bench, repaired.query), repaired.changes)
    if not candidate.held:
        await _try_out(bench, candidate)
    return candidate


async def _try_out(bench: Bench, candidate: _Candidate) -> None:
    """Some faults show only on real rows. Being slow is not one of them."""
    with suppress(OutsideError):
        await bench.tools.warehouse.run(
            candidate.text,
            purpose="trial",
            session=bench.session,
            max_rows=1,
            timeout=_TRIAL_SECONDS,
        )


async def _advice(bench: Bench, error: SqlError, sql: str) -> str:
    return await asyncio.to_thread(advice, error, sql, await bench.tools.library.catalogue())


async def _examined(bench: Bench, candidate: _Candidate) -> _Candidate:
    report = await examine(bench, candidate.query, not candidate.held)
    unmet = (f"It ignores this: {r.instruction}" for r in ignored(bench.state, candidate.query))
    return replace(candidate, report=report, unmet=tuple(unmet))


def _objection(bench: Bench, candidate: _Candidate) -> str:
    """What people have already said against this query, if anything."""
    state = bench.state
    if candidate.hash in state.rejected("draft"):
        return "That is the query that was rejected. Answer the question in another way."
    if chosen := _tables_not_kept_to(bench, candidate):
        return f"The query must use these tables and no others: {', '.join(chosen)}."
    if "draft" in state.pending and candidate.hash == state.hash_of("draft"):
        return f"Nothing changed. Apply this: {state.pending['draft'][-1].detail}"
    return ""


def _tables_not_kept_to(bench: Bench, candidate: _Candidate) -> list[str]:
    chosen = _chosen_tables(bench) or []
    return [] if {table.name for table in link(candidate.query).tables} == set(chosen) else chosen


def _chosen_tables(bench: Bench) -> list[str] | None:
    """Those of the latest correction, if it named them. A later one may need others."""
    latest = [r for r in bench.state.corrections if r.type == "correction_given"][-1:]
    return latest[0].data.get("tables") if latest else None


def _doubts(bench: Bench, candidate: _Candidate) -> str:
    problems = candidate.warnings
    if bench.tools.workspace.database.send_values and candidate.report:
        values = (f for f in candidate.report.findings if f.kind == "unknown_value")
        problems += [str(finding.message) for finding in values]
    return prompts.listed("The query runs, but its result looks wrong:", problems)


async def _held(bench: Bench, query: Query) -> Phrase | None:
    plan = await bench.tools.warehouse.plan(query.text, session=bench.session)
    if plan.heavy and plan.rows:
        return phrase(
            "This query is heavy: the warehouse expects to handle about {rows} rows. "
            "No part of it runs until the SQL is approved.",
            rows=plan.rows,
        )
    return bench.held_by_policy


def _outcome(bench: Bench, candidate: _Candidate, author: Literal["model", "person"]) -> Outcome:
    facts = Facts(
        author=author,
        steps={step.name: step.digest for step in steps(candidate.query)},
        held=candidate.held and bench.say(candidate.held),
        repairs=tuple(map(bench.say, candidate.changes)),
        respelled={**withholding.respelled(bench.state), **candidate.respelled},
        checks=candidate.report and stored(bench, candidate.report),
    )
    view = View(lead="", parts=(Code(text=candidate.text),))
    notices = (facts.held,) if facts.held else ()
    return Outcome(Page(candidate.hash, candidate.text, ".sql", view), facts, notices=notices)
