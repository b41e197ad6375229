"""How the model is asked for the draft, and asked again."""

import asyncio
from dataclasses import replace
from typing import Self

from pydantic import BaseModel, Field

from bot.catalogue.privacy.gateway import is_named
from bot.drafting import brief, redaction
from bot.drafting.candidate import Candidate
from bot.errors import SqlError
from bot.model.structured_output import unfenced
from bot.model.types import Model, ModelRequest, Turn
from bot.phases.context import WorkContext
from bot.sql.repair.pipeline import advice

VARIED = 0.7
"""The temperature at which a model gives another answer to the same request."""
_LONGEST_REPLY = 4000
_MOST_HINTS = 3


class SqlReply(BaseModel):
    sql: str = Field(min_length=1)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(sql=unfenced(text))


def reply_room(model: Model) -> int:
    return min(model.context_tokens // 8, _LONGEST_REPLY)


def chosen_tables(context: WorkContext) -> list[str]:
    """Those of the latest correction, if it named them. A later one may need others."""
    latest = [r for r in context.state.corrections if r.type == "correction_given"][-1:]
    return (latest[0].data.get("tables") if latest else None) or []


async def first_request(context: WorkContext) -> ModelRequest[SqlReply]:
    state, earlier = context.state, context.state.opening.inherited
    agreed = state.facts("rewrite")
    question = agreed.question or state.opening.question
    corrections = brief.corrections(state, "clarify", "rewrite", "draft")
    about = " ".join([brief.whole_question(state), *corrections])
    briefing = await brief.brief(context, about, chosen_tables(context))
    examples = await brief.examples(context.services)
    before = f"The query for an earlier question, to build on:\n{earlier.sql}" if earlier else ""
    if "draft" in state.pending and "draft" in state.proposals:
        rejected = state.hash_of("draft") in state.rejected("draft")
        verdict = "was rejected. Write a different one" if rejected else "needs correcting"
        if corrections or not examples:
            before = f"This query {verdict}:\n{context.statement()}"
    text = brief.paragraphs(
        briefing.background,
        *state.examples,
        before,
        question if examples else f"Question: {question}",
        brief.listed("Agreed meanings:", agreed.instructions),
        brief.listed("Corrections, all of which must hold:", corrections),
        None if context.services.model.small else _style(context),
        None if examples else brief.task(context.services),
    )
    # A reviewer's "try again" must be able to give something else.
    again = state.moved.type == "retry_requested" or bool(state.rejected("draft"))
    # A small model that runs on is going round in circles, and every token is slow.
    room = reply_room(context.services.model) // (2 if examples else 1)
    return ModelRequest(
        briefing.system,
        (Turn("user", text),),
        SqlReply,
        room,
        (0.8 if examples else 0.5) if again else 0,
        plain=True,
        examples=examples,
    )


def answering(
    context: WorkContext, first: ModelRequest[SqlReply], sql: str, problem: str
) -> ModelRequest[SqlReply]:
    reply = Turn("user", f"{problem}\nReply with the corrected SQL only.")
    return replace(first, turns=(*first.turns, Turn("assistant", sql), reply))


async def afresh(
    context: WorkContext, first: ModelRequest[SqlReply], hints: list[str]
) -> ModelRequest[SqlReply]:
    """A small model copies a faulty query that it is shown, so it gets only the lesson."""
    asked = await context.services.catalogues.asked(brief.whole_question(context.state))
    lesson = " ".join(dict.fromkeys([*filter(None, [asked.pointers()]), *hints]))
    text = f"{first.turns[0].text}\n{lesson}".rstrip()
    return replace(
        first, turns=(Turn("user", text),), temperature=first.temperature if lesson else VARIED
    )


async def after_failure(
    context: WorkContext, first: ModelRequest[SqlReply], sql: str, error: SqlError
) -> ModelRequest[SqlReply]:
    if first.examples:
        return await afresh(context, first, [])
    catalogue = await context.services.catalogues.catalogue()
    return answering(context, first, sql, await asyncio.to_thread(advice, error, sql, catalogue))


async def after_warnings(
    context: WorkContext, first: ModelRequest[SqlReply], sql: str, candidate: Candidate
) -> ModelRequest[SqlReply]:
    problems, gateway = candidate.warnings, await context.services.catalogues.gateway()
    # A finding shows people how a personal value is spelled, if the query all but has it.
    said = redaction.typed(context.state)
    guesses = [
        value for value in gateway.personal_in_sql(candidate.text) if not is_named(value, said)
    ]
    if gateway.sends_values and candidate.report and not guesses:
        values = (f for f in candidate.report.findings if f.kind == "unknown_value")
        problems += [str(finding.message) for finding in values]
    if first.examples:
        return await afresh(context, first, problems[:_MOST_HINTS])
    doubts = brief.listed("The query runs, but its result looks wrong:", problems)
    return answering(context, first, sql, doubts)


def _style(context: WorkContext) -> str:
    return (
        f"Today is {context.today}. If the question takes several steps, give each a CTE with a "
        "telling name. Give the result's columns names that a person can read."
    )
