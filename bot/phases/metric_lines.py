"""The short explanation of a query that gives one of the team's metrics."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace

from sqlglot import exp

from bot.catalogue.metric_words import composition
from bot.dbt.metrics import Metric
from bot.drafting.metric_checks import metrics_given
from bot.phases.context import WorkContext
from bot.phrases import Language, phrase
from bot.sql.describe.query import Explanation, explain
from bot.sql.describe.sentences import in_short, sentence
from bot.sql.describe.words import Fact
from bot.sql.for_reading import for_reading
from bot.sql.periods import date_filters
from bot.sql.query import Query
from bot.sql.syntax.navigate import conjuncts, equated
from bot.text.names import in_words, lowered
from bot.text.period_words import during

_PERIOD_VALUES = {
    "first": phrase("Each period shows the value on its first day."),
    "last": phrase("Each period shows the value on its last day."),
    "average": phrase("Each period shows the average of its days."),
}


async def summary_line(context: WorkContext, query: Query) -> str:
    """Names the team's metrics that a query gives. Empty if it gives none."""
    given, metrics = (
        await metrics_given(context, query),
        await context.services.catalogues.metrics(),
    )
    return " ".join(_named(m, metrics.by_name, context.services.language) for m in given.values())


async def card_lines(context: WorkContext, query: Query, told: Explanation) -> list[str]:
    """The explanation's lines for a card, after one for each of the team's metrics."""
    given = await metrics_given(context, query)
    if not given:
        return told.brief
    metrics, language = await context.services.catalogues.metrics(), told.language
    lines = [_named(metric, metrics.by_name, language) for metric in given.values()]
    if not metrics.spans_time(given.values()):
        return [*lines, *told.brief]
    # The steps that join a calendar to shift or accumulate a figure would only obscure it.
    labels = context.state.facts("draft").labels.columns
    keys = [
        lowered(labels[name].label) if name in labels else in_words(name.rpartition("__")[2])
        for name in query.resolved.named_selects
        if name not in given
    ]
    grouping = [Fact("grouping", language.say(keys))] if keys else []
    facts = await asyncio.to_thread(_limits, query, language)
    said = in_short([*grouping, *facts], language)
    if query.resolved.find(exp.Window):
        running = {metric.period_value for metric in given.values() if metric.kind == "cumulative"}
        said += [language.say(_PERIOD_VALUES[one]) for one in _PERIOD_VALUES if one in running]
    return [*lines, " ".join(said)]


def _named(metric: Metric, known: Mapping[str, Metric], language: Language) -> str:
    name = language.say(phrase("The team's metric “{name}”", name=metric.label))
    said = [" ".join(metric.description.split()), composition(metric, known, language)]
    first, *rest = list(filter(None, said)) or [""]
    return " ".join(map(sentence, [f"{name}: {first}" if first else name, *rest]))


def _limits(query: Query, language: Language) -> list[Fact]:
    """The periods, filters and limits of all steps, without what ties rows to the calendar."""
    tree = for_reading(query).resolved.copy()
    for join in tree.find_all(exp.Join):
        tests = conjuncts(join.args.get("on"))
        if tests and not join.side and not any(map(equated, tests)):
            own = [t for t in tests if len({c.table for c in t.find_all(exp.Column)}) < 2]
            join.set("on", exp.and_(*own) if own else None)
    told = explain(replace(query, resolved=tree), language)
    spans = [
        span
        for where in query.resolved.find_all(exp.Where)
        for span in date_filters(conjuncts(where), query)
    ]
    periods = {(span.first, span.last) for span in spans}
    is_one = len(periods) == 1
    facts = [Fact("period", language.say(during(*periods.pop())))] if is_one else []
    kinds = ("condition", "filter", "pick") if is_one else ("period", "condition", "filter", "pick")
    of_steps = re.escape(language.say(phrase("step {number}", number=""))) + r"\d"
    facts += [
        fact
        for step in told.steps
        for fact in step.facts
        if fact.kind in kinds and not re.search(of_steps, fact.text)
    ]
    return list({fact.text: fact for fact in facts}.values())
