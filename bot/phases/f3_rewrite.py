"""F3: restates the question so that it stands alone.

Code lists the agreed meanings and dates under it, so the model cannot leave one out.
"""

from bot.drafting import brief
from bot.phases.context import WorkContext
from bot.phases.outcome import Outcome, markdown_page
from bot.phrases import Value, phrase
from bot.text.period_words import spelled_out
from bot.text.periods import relative_periods
from bot.workflow.assumptions import DateRange
from bot.workflow.document_parts import View
from bot.workflow.meanings import agreed_meanings
from bot.workflow.proposals import Facts


async def rewrite(context: WorkContext) -> Outcome:
    state = context.state
    corrections = brief.corrections(state, "clarify", "rewrite")
    question = await context.drafter.restate(context)
    # A correction may have taken a period away, so the first wording cannot bring it back.
    said = " ".join(corrections) or state.opening.question
    dates = relative_periods(question, context.today) or relative_periods(said, context.today)
    agreed: list[Value] = [
        *agreed_meanings(state),
        *(meaning.label for meaning in state.remembered),
        *(spelled_out(period) for period in dates),
    ]
    parts = (
        *context.bullets(phrase("Agreed meanings"), agreed),
        *context.bullets(phrase("Corrections"), corrections),
    )
    facts = Facts(question=question, assumptions=(*state.assumptions, *map(DateRange.of, dates)))
    return Outcome(markdown_page(View(lead=question, parts=parts)), facts)
