"""Asks the model whether the data can answer a question, and which of its words are ambiguous."""

from collections.abc import Sequence

from pydantic import BaseModel

from bot.drafting import brief
from bot.drafting.context import DraftContext
from bot.model.types import ModelRequest, Turn
from bot.phrases import phrase


class OfferedReading(BaseModel):
    label: str
    columns: list[str]
    rule: str = ""


class OfferedAmbiguity(BaseModel):
    term: str
    readings: list[OfferedReading]
    several_can_hold: bool = False


class Assessment(BaseModel):
    answerable: bool
    missing: str = ""
    nearest_question: str = ""
    ambiguities: list[OfferedAmbiguity] = []


_ANSWERABLE = (
    "Can the tables answer this question? If so, leave the texts empty. If not, put the word of "
    "the question that no table holds in `missing`, and the closest question that they can "
    "answer in `nearest_question`."
)
_AMBIGUITIES = (
    "Under `ambiguities`, list only words of the question whose readings give different results "
    "and that nothing above settles; usually there are none. Give each reading, likeliest first, "
    "a short `label` for a person who knows no SQL, its `columns` as table.column, and its `rule`."
)


async def assess_with_model(context: DraftContext, asked: Sequence[str]) -> Assessment:
    state, earlier = context.state, context.state.opening.inherited
    known = await brief.gather(context, brief.whole_question(state))
    language = brief.LANGUAGES[context.services.language.code]
    settled = [meaning.instruction for meaning in state.clarified]
    text = brief.paragraphs(
        known.background,
        f"Earlier question: {earlier.question}" if earlier else None,
        f"Question: {state.opening.question}",
        brief.listed("Settled:", settled + brief.corrections(state, "clarify")),
        brief.listed("Already being asked about:", asked),
        "A person rejected your last assessment. Look again." if state.rejected("clarify") else "",
        _ANSWERABLE,
        f"{_AMBIGUITIES} Write labels and questions in {language}.",
    )
    context.doing(phrase("Checking that the data can answer this"))
    return await context.ask(ModelRequest(known.system, (Turn("user", text),), Assessment, 900))
