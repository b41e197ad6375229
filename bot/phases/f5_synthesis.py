"""F5: the draft in plain words, in short for the card and in full one tap away."""

from dataclasses import replace

from bot.phases.context import WorkContext
from bot.phases.explained import explanation
from bot.phases.metric_lines import card_lines
from bot.phases.outcome import Outcome, markdown_page
from bot.phases.paraphrase import paraphrased
from bot.phrases import phrase
from bot.sql.describe.fingerprint import fingerprint
from bot.sql.describe.query import Explanation
from bot.sql.describe.sentences import in_full
from bot.sql.query import Query
from bot.workflow.document_parts import Bullets, Part, Text, View
from bot.workflow.state import State

_LONGEST_LEAD = 200


async def synthesise(context: WorkContext) -> Outcome:
    query = await context.query()
    told = await explanation(context, query)
    lines, whole = await card_lines(context, query, told), _whole(context, told)
    lead = lines.pop(0) if len(told.steps) == 1 and len(lines[0]) <= _LONGEST_LEAD else ""
    brief = [Text(text="\n".join(lines))] if lines else []
    verified = await paraphrased(context, query)
    page = markdown_page(View(lead="", parts=whole), _hash(context.state, query))
    return Outcome(
        replace(page, view=View(lead=lead, parts=(*brief, *verified, *whole), abridged=True))
    )


def _whole(context: WorkContext, told: Explanation) -> tuple[Part, ...]:
    parts: list[Part] = []
    for number, step in enumerate(told.steps, 1):
        title = phrase("How it is worked out")
        if len(told.steps) > 1:
            title = phrase("Step {number}", number=number)
            title = phrase("{name}: {value}", name=title, value=step.title) if step.title else title
        items = tuple(in_full(step.facts, told.language))
        parts.append(Bullets(title=context.say(title), items=items, folded=True))
    if told.tables:
        source = context.say(phrase("From {tables}", tables=told.tables))
        parts.append(Text(text=source, quiet=True, folded=True))
    return tuple(parts)


def _hash(state: State, query: Query) -> str:
    """Covers the calculation, not its wording.

    Older sessions hashed the wording. Theirs is kept for as long as the statement is the same.
    """
    statement, earlier = state.hash_of("draft"), state.hash_of("synthesise")
    previewed_since = state.proposed_at.get("preview", 0) > state.proposed_at.get("synthesise", 0)
    same = [*state.written_by] == [statement] or (
        previewed_since and state.hash_of("preview") == statement
    )
    return earlier if earlier and same else fingerprint(query)
