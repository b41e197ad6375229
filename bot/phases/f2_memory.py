"""F2: what earlier sessions settled. Sessions leave no memories yet, so there are no candidates."""

from bot.phases.bench import Bench
from bot.phases.outcome import Outcome, markdown_page
from bot.workflow.views import View


async def recall(bench: Bench) -> Outcome:
    return Outcome(markdown_page(View(lead="")))
