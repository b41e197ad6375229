"""The document on a repeat's card: where the answer comes from, and what changed in it."""

import re
from collections.abc import Collection, Iterator, Sequence

from bot.memory.outdated_words import OutdatedWords
from bot.memory.record import Mark
from bot.phases.context import WorkContext
from bot.phases.memory_lookup import provenance, with_names
from bot.phases.metric_lines import summary_line
from bot.phrases import Value, phrase
from bot.review.parameters import BoundAnswer
from bot.review.verified import Verified
from bot.sql.describe.query import explain
from bot.text.period_words import spelled_out
from bot.workflow.document_parts import Code, Text, View
from bot.workflow.proposals import Checks, Citation
from bot.workflow.tasks import latest_checks


def outdated_by(citation: Citation) -> OutdatedWords:
    return OutdatedWords(list(citation.moved), [one.old for one in citation.changed])


async def repeat_view(
    context: WorkContext,
    verified: Verified,
    bound: BoundAnswer,
    citation: Citation,
    warnings: Sequence[str],
    checks: Checks | None,
) -> View:
    outdated = outdated_by(citation)
    reworded = (_with_new_values(line, citation) for line in verified.memory.agreed)
    agreed = [line for line in reworded if not outdated.appear_in(line)]
    judged = checks or (verified.origin and latest_checks(verified.origin.state)) or Checks()
    in_force = {rule.id for rule in await context.services.team_rules.bound()}
    source = await _source(context, verified, citation)
    if citation.changed:
        question = verified.question
        source = context.say(
            phrase("For “{question}” · {source}", question=question, source=source)
        )
    return View(
        lead=await summary_line(context, bound.query)
        or explain(bound.query, context.services.language).summary,
        parts=(
            Text(text=source),
            *context.bullets(phrase("What is different"), _changes(bound)),
            *context.bullets(phrase("Agreed meanings"), agreed),
            *context.bullets(phrase("Team rules"), _rule_lines(judged, in_force)),
            *context.bullets(phrase("Dates"), () if citation.changed else _dates(bound)),
            *context.bullets(phrase("Warnings"), dict.fromkeys(warnings)),
            Code(title="SQL", text=bound.query.text, folded=True),
        ),
    )


def _with_new_values(line: str, citation: Citation) -> str:
    for one in citation.changed:
        if one.column:
            line = one.new.join(re.split(rf"(?<!\w){re.escape(one.old)}(?!\w)", line))
    return line


def _rule_lines(checks: Checks, in_force: Collection[str]) -> list[str]:
    return [line for id, line in checks.rules.items() if line and id in in_force]


async def _source(context: WorkContext, verified: Verified, citation: Citation) -> str:
    if verified.origin is None:
        return context.say(phrase("Verified by the workspace"))
    approved = Mark(by=citation.actor, at=citation.at)
    memory = await with_names(context, verified.memory.model_copy(update={"approved": approved}))
    return " · ".join(filter(None, (context.say(provenance(context, memory)), memory.source.link)))


def _changes(bound: BoundAnswer) -> Iterator[Value]:
    for one in bound.changed:
        yield phrase("“{new}” instead of “{old}”", old=one.old, new=one.new)
    if bound.changed:
        yield from (spelled_out(period) for period in bound.dates.periods)
        yield phrase("Nothing else in the query has changed.")


def _dates(bound: BoundAnswer) -> Iterator[Value]:
    yield from (spelled_out(period) for period in bound.dates.periods)
    for old, new in bound.dates.dates.items():
        yield phrase("In the query, {old} became {new}", old=old, new=new)
    if bound.dates.dates:
        yield phrase("Nothing else in the query has changed.")
