"""Builds a small model's request for a draft, and for a correction of it."""

from dataclasses import replace

from bot.drafting import brief
from bot.drafting.context import DraftContext
from bot.drafting.prompts import (
    SqlReply,
    chosen_tables,
    corrections,
    if_asked_why,
    reply_tokens,
    wants_another,
)
from bot.model.types import ModelRequest, Turn
from bot.workflow.state import State

_RETRY_TEMPERATURE = 0.5


async def draft_request(context: DraftContext) -> ModelRequest[SqlReply]:
    state, dialect = context.state, brief.dialect_name(context.services)
    known = await draft_brief(context)
    text = brief.paragraphs(
        known.background,
        *state.examples,
        query_to_replace(context) or query_to_build_on(state),
        f"Question: {question(state)}",
        requirements(state),
        if_asked_why(state),
        f"Write one {dialect} query that answers the question. Reply with the SQL only.",
    )
    return ModelRequest(
        known.system,
        (Turn("user", text),),
        SqlReply,
        reply_tokens(context.services.model),
        _RETRY_TEMPERATURE if wants_another(state) else 0,
        plain=True,
    )


def correction_request(
    first: ModelRequest[SqlReply], sql: str, problem: str
) -> ModelRequest[SqlReply]:
    """Continues the first request with the model's query and what is wrong with it."""
    reply = Turn("user", f"{problem}\nReply with the corrected SQL only.")
    return replace(first, turns=(*first.turns, Turn("assistant", sql), reply))


async def draft_brief(context: DraftContext) -> brief.Brief:
    state = context.state
    about = " ".join([brief.whole_question(state), *corrections(state)])
    return await brief.gather(context, about, chosen_tables(state), terse=True)


def question(state: State) -> str:
    return state.facts("rewrite").question or state.opening.question


def requirements(state: State) -> str:
    """Lists the agreed meanings and the corrections."""
    return brief.paragraphs(
        brief.listed("Agreed meanings:", state.facts("rewrite").instructions),
        brief.listed("Corrections, all of which must hold:", corrections(state)),
    )


def query_to_build_on(state: State) -> str:
    """Quotes the query of the session that this one follows, if any."""
    earlier = state.opening.inherited
    return f"The query for an earlier question, to build on:\n{earlier.sql}" if earlier else ""


def query_to_replace(context: DraftContext) -> str:
    """Quotes the current draft, if a person has rejected or corrected it."""
    state = context.state
    if "draft" not in state.pending or "draft" not in state.proposals:
        return ""
    rejected = state.hash_of("draft") in state.rejected("draft")
    verdict = "was rejected. Write a different one" if rejected else "needs correcting"
    return f"This query {verdict}:\n{context.statement()}"
