"""F5: the draft in plain words."""

from bot.phases.context import WorkContext
from bot.phases.outcome import Outcome, markdown_page
from bot.phrases import phrase
from bot.sql.describe.query import synthesise as describe
from bot.sql.usage import link
from bot.workflow.document_parts import Text, View


async def synthesise(context: WorkContext) -> Outcome:
    query = await context.query()
    synthesis = describe(query)
    tables = [table.name for table in link(query).tables]
    source = Text(text=context.say(phrase("From {tables}", tables=tables)), quiet=True)
    view = View(
        lead=context.say(synthesis.grain),
        parts=(
            *context.bullets(phrase("Figures"), synthesis.measures),
            *context.bullets(phrase("Filters"), synthesis.filters),
            *context.bullets(phrase("Order"), synthesis.order),
            *context.bullets(phrase("Assumptions"), synthesis.assumptions),
            *([source] if tables else []),
        ),
    )
    return Outcome(markdown_page(view))
