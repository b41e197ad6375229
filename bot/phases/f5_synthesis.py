"""F5: the draft in plain words."""

from bot.phases.context import Bench
from bot.phases.outcome import Outcome, markdown_page
from bot.phrases import phrase
from bot.sql.describe.query import synthesise as describe
from bot.sql.usage import link
from bot.workflow.document_parts import Text, View


async def synthesise(bench: Bench) -> Outcome:
    query = await bench.query()
    synthesis = describe(query)
    tables = [table.name for table in link(query).tables]
    source = Text(text=bench.say(phrase("From {tables}", tables=tables)), quiet=True)
    view = View(
        lead=bench.say(synthesis.grain),
        parts=(
            *bench.bullets(phrase("Figures"), synthesis.measures),
            *bench.bullets(phrase("Filters"), synthesis.filters),
            *bench.bullets(phrase("Order"), synthesis.order),
            *bench.bullets(phrase("Assumptions"), synthesis.assumptions),
            *([source] if tables else []),
        ),
    )
    return Outcome(markdown_page(view))
