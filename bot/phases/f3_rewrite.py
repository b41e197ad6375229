"""F3: the question restated so that it stands alone.

The meanings and dates are listed by code under the model's sentence, so none can get lost in it.
"""

import re

from pydantic import BaseModel, Field

from bot.drafting import brief
from bot.model.types import ModelRequest, Turn
from bot.phases.context import WorkContext
from bot.phases.outcome import Outcome, markdown_page
from bot.phrases import Phrase, phrase
from bot.text.periods import Period, relative_periods
from bot.workflow import assumptions
from bot.workflow.answers import TEXT_LIMIT
from bot.workflow.document_parts import View
from bot.workflow.meanings import agreed_meanings
from bot.workflow.proposals import Facts

_WORD = re.compile(r"\w+")
_KEPT_SHARE = 0.6


class Restatement(BaseModel):
    question: str = Field(min_length=1)


async def rewrite(context: WorkContext) -> Outcome:
    state = context.state
    meanings = [*state.clarified, *state.remembered]
    corrections = brief.corrections(state, "clarify", "rewrite")
    question = state.opening.question
    to_weave_in = meanings and not context.services.model.small
    if to_weave_in or corrections or state.opening.inherited or state.rejected("rewrite"):
        question = await _restated(context, [f"{m.term}: {m.label}" for m in meanings], corrections)
    # A correction may have taken a period away, so the first wording cannot bring it back.
    said = " ".join(corrections) or state.opening.question
    dates = relative_periods(question, context.today) or relative_periods(said, context.today)
    agreed: list[Phrase | str] = [
        *agreed_meanings(state),
        *(meaning.label for meaning in state.remembered),
        *(period.spelled_out for period in dates),
    ]
    parts = (
        *context.bullets(phrase("Agreed meanings"), agreed),
        *context.bullets(phrase("Corrections"), corrections),
    )
    assumptions = (*(meaning.instruction for meaning in meanings), *map(_instruction, dates))
    facts = Facts(question=question, instructions=assumptions)
    return Outcome(markdown_page(View(lead=question, parts=parts)), facts)


async def _restated(context: WorkContext, meanings: list[str], corrections: list[str]) -> str:
    state, earlier = context.state, context.state.opening.inherited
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
    if corrections or rejected or _faithful(state.opening.question, restated, bool(earlier)):
        return restated or state.opening.question
    return brief.whole_question(state)


def _faithful(question: str, restated: str, follow_up: bool) -> bool:
    """A weak model drops conditions. Then the asker's own words are the better question."""
    before = {
        word for word in _WORD.findall(question.casefold()) if len(word) > 3 or word.isdigit()
    }
    after = set(_WORD.findall(restated.casefold()))
    kept = {word for word in before if any(other.startswith(word[:5]) for other in after)}
    if any(word.isdigit() for word in before - after) or re.search(r"\bSELECT\b", restated):
        return False
    return len(kept) >= (_KEPT_SHARE / 2 if follow_up else _KEPT_SHARE) * len(before)


def _instruction(period: Period) -> str:
    return assumptions.period(period.words, period.first, period.after)
