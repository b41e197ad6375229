"""The parts that any request for a query has, whichever drafter makes it."""

from typing import Self

from pydantic import BaseModel, Field

from bot.drafting import brief
from bot.model.structured_output import unfenced
from bot.model.types import Model
from bot.text.why import asks_why
from bot.workflow.state import State

_LONGEST_REPLY = 4000


class SqlReply(BaseModel):
    sql: str = Field(min_length=1)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(sql=unfenced(text))


def reply_tokens(model: Model) -> int:
    return min(model.context_tokens // 8, _LONGEST_REPLY)


def corrections(state: State) -> list[str]:
    return brief.corrections(state, "clarify", "rewrite", "draft")


def if_asked_why(state: State) -> str:
    """Asks for the figure alone if the question asks why it changed, and is otherwise empty."""
    if not asks_why(state.opening.question):
        return ""
    return (
        "The question asks why a figure changed. Once your query is approved, code compares it "
        "with the period before and finds the segments that account for the change. So do not "
        "decline, compare periods or break the figure down, and do not take the change for a fact. "
        "Draft that one figure as a single row, filtered by a range on its date column to the "
        "period asked about (the later of two; the last whole month if none is named). Avoid "
        "COUNT(DISTINCT) where a plain count gives the same."
    )


def chosen_tables(state: State) -> list[str]:
    """Returns the tables that the latest correction named. A later correction may need others."""
    latest = [r for r in state.corrections if r.type == "correction_given"][-1:]
    return (latest[0].data.get("tables") if latest else None) or []


def wants_another(state: State) -> bool:
    """Whether a person has retried or rejected, so that the same reply again would not help."""
    return state.moved.type == "retry_requested" or bool(state.rejected("draft"))
