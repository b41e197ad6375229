"""Asks the model to restate a question so that it stands alone."""

import re

from pydantic import BaseModel, Field

from bot.drafting import brief
from bot.drafting.context import DraftContext
from bot.model.types import ModelRequest, Turn
from bot.phrases import phrase
from bot.workflow.answers import TEXT_LIMIT
from bot.workflow.state import State

_WORD = re.compile(r"\w+")
_KEPT_SHARE = 0.6


class Restatement(BaseModel):
    question: str = Field(min_length=1)


def must_restate(state: State) -> bool:
    """Whether the asker's words cannot stand: they follow up, or were corrected or rejected."""
    corrections = brief.corrections(state, "clarify", "rewrite")
    return bool(corrections or state.opening.inherited or state.rejected("rewrite"))


async def restate_with_model(context: DraftContext) -> str:
    """Returns the model's wording, or the asker's own if the model's drops part of it."""
    state, earlier = context.state, context.state.opening.inherited
    meanings = [f"{m.term}: {m.label}" for m in (*state.clarified, *state.remembered)]
    corrections = brief.corrections(state, "clarify", "rewrite")
    rejected = state.facts("rewrite").question if state.rejected("rewrite") else None
    language = brief.LANGUAGES[context.services.language.code]
    text = brief.paragraphs(
        f"Earlier question: {earlier.question}" if earlier else None,
        f"{'Follow-up' if earlier else 'Question'}: {state.opening.question}",
        brief.listed("Meanings:", meanings),
        brief.listed("Corrections, which override the question:", corrections),
        rejected and f"This wording was rejected: {rejected}",
        f"Restate all of this as one question in {language} that stands alone. "
        "Keep every name, number and time period. Add nothing, and write no SQL.",
    )
    context.doing(phrase("Restating the question"))
    system = await brief.prefix(context.services)
    room = 150 + len(text) // 2
    request = ModelRequest(system, (Turn("user", text),), Restatement, room, 0.7 if rejected else 0)
    restated = " ".join((await context.ask(request)).question.split())[:TEXT_LIMIT]
    if corrections or rejected or keeps_words(state.opening.question, restated, bool(earlier)):
        return restated or state.opening.question
    return brief.whole_question(state)


def keeps_words(question: str, restated: str, follow_up: bool) -> bool:
    """Whether the restatement keeps all of the question's numbers and most of its words."""
    before = {
        word for word in _WORD.findall(question.casefold()) if len(word) > 3 or word.isdigit()
    }
    after = set(_WORD.findall(restated.casefold()))
    kept = {word for word in before if any(other.startswith(word[:5]) for other in after)}
    if any(word.isdigit() for word in before - after) or re.search(r"\bSELECT\b", restated):
        return False
    return len(kept) >= (_KEPT_SHARE / 2 if follow_up else _KEPT_SHARE) * len(before)
