"""The team's metrics as the front ends list them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.catalogue.metric_words import composition
from bot.catalogue.metrics import NO_METRICS, TeamMetrics, dimension_label
from bot.dbt.metric_compiler import METRIC_TIME, MetricDimension, MetricRequest
from bot.dbt.metrics import Metric
from bot.errors import InputError
from bot.phrases import Language, phrase
from bot.review.service import ReviewService
from bot.sql.team_rules.apply import apply_rules
from bot.text.names import capitalised, lowered


@dataclass(frozen=True)
class ListedMetric:
    name: str
    label: str
    description: str
    """The team's, or else how it follows from other metrics."""
    dimensions: tuple[MetricDimension, ...]
    questions: tuple[str, ...]
    """Some that can be asked of it."""


@dataclass(frozen=True)
class MetricList:
    metrics: tuple[ListedMetric, ...]
    notice: str
    """Why there are none, or why they cannot be compiled."""


async def list_metrics(service: ReviewService) -> MetricList:
    metrics, language = await service.catalogues.metrics(), service.language
    if not metrics.by_name:
        return MetricList((), language.say(NO_METRICS))

    def listing() -> MetricList:
        found = (
            listed(metrics, metrics.by_name[name], language) for name in sorted(metrics.by_name)
        )
        return MetricList(tuple(found), language.say(metrics.fault() or ""))

    return await asyncio.to_thread(listing)


def listed(metrics: TeamMetrics, metric: Metric, language: Language) -> ListedMetric:
    """Blocks while MetricFlow loads. A metric that it cannot compile has no dimensions."""
    try:
        dimensions = tuple(metrics.dimensions(metric).values())
    except InputError:
        dimensions = ()
    questions = [phrase("{metric} by month", metric=metric.label)]
    if not metrics.spans_time([metric]):
        questions.insert(0, phrase("{metric} last month", metric=metric.label))
        kinds = [one for one in dimensions if metrics.is_category(one)]
        questions += [
            phrase("{metric} by {name}", metric=metric.label, name=lowered(dimension_label(one)))
            for one in kinds[:1]
        ]
    text = " ".join(metric.description.split())
    text = text or capitalised(composition(metric, metrics.by_name, language))
    return ListedMetric(
        metric.name, metric.label, text, dimensions, tuple(map(language.say, questions))
    )


def dimension_words(dimensions: Sequence[MetricDimension]) -> list[str]:
    return [lowered(dimension_label(one)) for one in dimensions if one.name != METRIC_TIME]


async def metric_sql(service: ReviewService, name: str, by: Sequence[str]) -> str:
    """The guarded SQL of a metric, under the team's rules. Raises `InputError`."""
    metrics, rules = await service.catalogues.metrics(), await service.services.team_rules.bound()
    request = MetricRequest((name,), tuple(dict.fromkeys(one.strip().lower() for one in by)))
    query = await asyncio.to_thread(metrics.query, request)
    functions = service.workspace.database.functions
    return (await asyncio.to_thread(apply_rules, query, rules, functions)).text
