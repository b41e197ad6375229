"""Builds the request for a draft, and the parts that any such request has."""

from dataclasses import replace
from typing import Self

from pydantic import BaseModel, Field

from bot.drafting import brief
from bot.drafting.context import DraftContext
from bot.model.structured_output import unfenced
from bot.model.types import Model, ModelRequest, Turn
from bot.workflow.state import State

_LONGEST_REPLY = 4000
_RETRY_TEMPERATURE = 0.5


class SqlReply(BaseModel):
    sql: str = Field(min_length=1)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(sql=unfenced(text))


async def draft_request(
    context: DraftContext, style: str = "", *, terse: bool = False
) -> ModelRequest[SqlReply]:
    state, dialect = context.state, brief.dialect_name(context.services)
    known = await draft_brief(context, terse=terse)
    text = brief.paragraphs(
        known.background,
        *state.examples,
        query_to_replace(context) or query_to_build_on(state),
        f"Question: {question(state)}",
        requirements(state),
        style,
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


async def draft_brief(context: DraftContext, *, terse: bool) -> brief.Brief:
    state = context.state
    about = " ".join([brief.whole_question(state), *corrections(state)])
    return await brief.gather(context, about, chosen_tables(state), terse=terse)


def reply_tokens(model: Model) -> int:
    return min(model.context_tokens // 8, _LONGEST_REPLY)


def question(state: State) -> str:
    return state.facts("rewrite").question or state.opening.question


def corrections(state: State) -> list[str]:
    return brief.corrections(state, "clarify", "rewrite", "draft")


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


def chosen_tables(state: State) -> list[str]:
    """Returns the tables that the latest correction named. A later correction may need others."""
    latest = [r for r in state.corrections if r.type == "correction_given"][-1:]
    return (latest[0].data.get("tables") if latest else None) or []


def wants_another(state: State) -> bool:
    """Whether a person has retried or rejected, so that the same reply again would not help."""
    return state.moved.type == "retry_requested" or bool(state.rejected("draft"))
