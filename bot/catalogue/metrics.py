"""The team's dbt metrics on this warehouse: what they can be asked by, and their queries."""

import re
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from bot.catalogue.metric_queries import dimension_named, metric_query
from bot.catalogue.privacy.gateway import Gateway
from bot.dbt.descriptions import DbtNotes
from bot.dbt.metric_compiler import METRIC_TIME, MetricCompiler, MetricDimension, MetricRequest
from bot.dbt.metrics import Metric
from bot.errors import ConfigError, InputError, SqlError
from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue
from bot.sql.query import Query
from bot.sql.traced_figures import Formula, formula
from bot.text.names import name_in_words
from bot.text.tokens import STOP_WORDS, name_words, stem, terms

NO_METRICS = phrase("This workspace has no metrics. They come from its dbt_project.")
_NAMES_LISTED = 20


class TeamMetrics:
    """Its methods block, and the first that needs MetricFlow takes seconds to load it."""

    def __init__(
        self, dbt: DbtNotes, catalogue: Catalogue, functions: Sequence[str], gateway: Gateway
    ) -> None:
        self.by_name = dbt.metrics
        self._manifest, self._manifest_fault = dbt.semantic_manifest, dbt.semantic_fault
        self._catalogue, self._functions = catalogue, functions
        self._compiler: MetricCompiler | ConfigError | None = None
        self._is_personal = gateway.is_personal
        self._lock = threading.Lock()
        self._dimensions: dict[str, dict[str, MetricDimension]] = {}
        self._formulas: dict[str, list[Formula]] = {}

    def fault(self) -> Phrase | str | None:
        """Why no metric can be compiled, if so."""
        try:
            self._loaded()
        except ConfigError as error:
            return error.message
        return None

    def find(self, name: str) -> Metric:
        """The metric with this name or label, in any letter case. Raises `SqlError`."""
        wanted = name.strip().casefold()
        found = [m for m in self.by_name.values() if m.name.casefold() == wanted]
        found += [m for m in self.by_name.values() if m.label.casefold() == wanted]
        if found:
            return found[0]
        if not self.by_name:
            raise SqlError(NO_METRICS)
        raise SqlError(
            phrase(
                "The team has no metric “{name}”. Its metrics include: {known}.",
                name=name[:100],
                known=", ".join(get_close_matches(wanted, self.by_name, _NAMES_LISTED, 0)),
            )
        )

    def named_in(self, text: str) -> list[Metric]:
        """The metrics that a text names. "Revenue growth" does not also name "revenue"."""
        said = terms(text)
        spans: list[tuple[Metric, set[int]]] = []
        for metric in self.by_name.values():
            for words in {name_of(metric.name), name_of(metric.label)} - {()}:
                for at in range(len(said) - len(words) + 1):
                    run = said[at : at + len(words)]
                    if all(any(term.means(word) for term in run) for word in words):
                        spans.append((metric, {term.position for term in run}))
        whole = (metric for metric, own in spans if not any(own < other for _, other in spans))
        return list(dict.fromkeys(whole))

    def dimensions(self, metric: Metric) -> dict[str, MetricDimension]:
        """By name, without those that read what is hidden. Raises `InputError`."""
        if metric.name not in self._dimensions:
            found = self._loaded().dimensions(metric.name)
            self._dimensions[metric.name] = {d.name: d for d in found if self._is_readable(d)}
        return self._dimensions[metric.name]

    def shared_dimensions(self, metrics: Sequence[Metric]) -> dict[str, MetricDimension]:
        first, *others = map(self.dimensions, metrics)
        return {name: one for name, one in first.items() if all(name in own for own in others)}

    def query(self, request: MetricRequest) -> Query:
        """Compiles and guards a request. Raises `InputError`."""
        metrics = list(dict.fromkeys(map(self.find, request.metrics)))
        dimensions = self.shared_dimensions(metrics)
        self._check_accumulation(metrics, request, dimensions)
        named = replace(request, metrics=tuple(metric.name for metric in metrics))
        return metric_query(self._loaded(), named, dimensions, self._catalogue, self._functions)

    def plain_query(self, metric: Metric) -> Query:
        """The metric with no filter, by time only if it needs that. Raises `InputError`."""
        with suppress(SqlError):
            return self.query(MetricRequest((metric.name,)))
        return self.query(MetricRequest((metric.name,), (METRIC_TIME,)))

    def formulas(self, metric: Metric) -> list[Formula]:
        """How MetricFlow works it out, in all and by time. Raises `InputError`."""
        if metric.name not in self._formulas:
            queries = [self.plain_query(metric)]
            with suppress(InputError):
                queries.append(self.query(MetricRequest((metric.name,), (METRIC_TIME,))))
            self._formulas[metric.name] = [formula(q.resolved.selects[-1], q) for q in queries]
        return self._formulas[metric.name]

    def spans_time(self, metrics: Iterable[Metric]) -> bool:
        """Whether any of them accumulates over time, or looks at an earlier period."""
        return any(
            metric.kind == "cumulative" or any(one.offset or one.offset_to for one in metric.inputs)
            for metric in self._with_inputs(metrics)
        )

    def is_category(self, dimension: MetricDimension) -> bool:
        """Whether it is a column of text that is not personal, and so suits a breakdown."""
        table = (
            self._catalogue.find(dimension.table[1], dimension.table[0])
            if dimension.table
            else None
        )
        column = table.column(dimension.sql) if table else None
        if not (table and column and re.search("char|text|string|enum", column.type, re.I)):
            return False
        return not self._is_personal(table, column)

    def is_open(self, metric: Metric) -> bool:
        """Whether its definition names no hidden column."""
        said = {word.casefold() for word in re.findall(r"\w+", metric.definition)}
        tables = (table for word in said for table in self._catalogue.named(word))
        return not any(name.casefold() in said for t in tables for name in t.hidden_columns)

    def _loaded(self) -> MetricCompiler:
        with self._lock:
            if self._manifest is None:
                raise ConfigError(self._manifest_fault or NO_METRICS)
            if self._compiler is None:
                try:
                    self._compiler = MetricCompiler(self._manifest, self._catalogue.dialect)
                except ConfigError as error:
                    self._compiler = error
            if isinstance(self._compiler, ConfigError):
                raise ConfigError(self._compiler.message)
            return self._compiler

    def _is_readable(self, dimension: MetricDimension) -> bool:
        if dimension.table is None:
            return True
        schema, name = dimension.table
        # A table that is only in another schema gets its own message when a query reads it.
        tables = (
            [own] if (own := self._catalogue.find(name, schema)) else self._catalogue.named(name)
        )
        words = {word.casefold() for word in re.findall(r"\w+", dimension.sql)}
        hidden = (column.casefold() for table in tables for column in table.hidden_columns)
        return bool(tables) and words.isdisjoint(hidden)

    def _with_inputs(self, metrics: Iterable[Metric]) -> list[Metric]:
        found = list(metrics)
        for metric in found:
            inputs = (self.by_name.get(one.name) for one in metric.inputs)
            found += [one for one in inputs if one and one not in found]
        return found

    def _check_accumulation(
        self,
        metrics: Sequence[Metric],
        request: MetricRequest,
        dimensions: dict[str, MetricDimension],
    ) -> None:
        """Refuses what MetricFlow would answer with the sum of each day's running total."""
        grains = (dimension_named(one.dimension, dimensions)[1] for one in request.filters)
        is_dated = request.start or request.end or any(grains)
        by_time = any(name.startswith(METRIC_TIME) for name in request.by)
        accumulates = any(one.kind == "cumulative" for one in self._with_inputs(metrics))
        if is_dated and accumulates and not by_time:
            raise SqlError(
                phrase(
                    "A cumulative metric has a value for each day. Group it by metric_time, and "
                    "for its value on one day make that day the period."
                )
            )


def name_of(text: str) -> tuple[str, ...]:
    """The stems by which a name or a label is recognised."""
    return tuple(stem(word) for word in name_words(text) if word not in STOP_WORDS and word[1:])


def dimension_label(dimension: MetricDimension) -> str:
    """`customer__country` reads “Customer country”, unless the team has labelled it."""
    entity, name = ["", *dimension.name.split("__")][-2:]
    is_clear = dimension.grain or entity in name or name.startswith(("is_", "has_"))
    return dimension.label or name_in_words(name if is_clear else f"{entity}_{name}")
