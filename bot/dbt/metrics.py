"""Reads the metrics of a dbt project from its YAML or its manifests, without MetricFlow."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bot.dbt.files import entries, text_at
from bot.text.names import name_in_words

_REFERENCE = re.compile(r"""{{-?\s*(?:Time)?(?:Dimension|Entity)\(\s*['"](\w+)['"].*?}}""", re.S)
_MODEL = re.compile(r"""['"]([^'"]+)['"]""")
_DEEPEST = 8

_Node = dict[str, Any]


@dataclass(frozen=True)
class MetricInput:
    name: str
    alias: str = ""
    is_filtered: bool = False
    offset: str = ""
    """How far back it looks, such as `1 month`."""
    offset_to: str = ""
    """The unit at whose start it is taken."""


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    description: str
    definition: str
    """Its whole formula with its filters, in table and column names. Empty if unknown."""
    kind: str = "simple"
    inputs: tuple[MetricInput, ...] = ()
    """The metrics that it is worked out from."""
    expression: str = ""
    """Of a derived metric, over its inputs."""
    window: str = ""
    """What a cumulative metric covers, such as `7 days`."""
    since: str = ""
    """The unit at whose start a cumulative metric begins again."""
    period_value: str = "first"
    """Which of its days' values it has for a longer period: `first`, `last` or `average`."""

    @property
    def meaning(self) -> str:
        """The description and the definition, for a model."""
        defined = self.definition and f"Defined in dbt as {self.definition}."
        return " ".join(filter(None, (self.description, defined)))


def read_metrics(contents: Iterable[_Node]) -> dict[str, Metric]:
    """The metrics in YAML files or a manifest, by name."""
    return _Reader(list(contents)).metrics()


class _Reader:
    def __init__(self, contents: list[_Node]) -> None:
        self._models = [m for content in contents for m in entries(content, "semantic_models")]
        self._measures = {
            text_at(measure, "name"): (model, measure)
            for model in self._models
            for measure in entries(model, "measures")
        }
        self._metrics: dict[str, _Node] = {
            name: {**measure, "type": "simple", "type_params": {"measure": name}}
            for name, (_, measure) in self._measures.items()
            if str(measure.get("create_metric")).lower() == "true"
        }
        self._metrics |= {text_at(m, "name"): m for c in contents for m in entries(c, "metrics")}

    def metrics(self) -> dict[str, Metric]:
        return {
            name: Metric(
                name,
                _label(name, text_at(node, "label")),
                text_at(node, "description"),
                self._definition(node),
                text_at(node, "type").lower() or "simple",
                tuple(map(_metric_input, _inputs(node))),
                text_at(node.get("type_params"), "expr"),
                *_accumulation(_mapping(node.get("type_params"))),
            )
            for name, node in self._metrics.items()
            if name
        }

    def _definition(self, metric: _Node, depth: int = 0) -> str:
        given, kind = _mapping(metric.get("type_params")), text_at(metric, "type").lower()
        if depth > _DEEPEST:
            return ""
        inputs = [(one, self._input(one, depth)) for one in _inputs(metric)]
        if kind == "ratio":
            text = " divided by ".join(f"({defined})" for _, defined in inputs)
        elif kind == "derived":
            parts = (f"{text_at(one, 'alias') or _name(one)} is ({d})" for one, d in inputs)
            text = f"{text_at(given, 'expr')}, in which {' and '.join(parts)}"
        else:
            text = self._measure(given.get("measure")) or "".join(d for _, d in inputs)
        if text and kind == "cumulative":
            window, since, _ = _accumulation(given)
            span = f"since the start of the {since}" if since else "over all time"
            text += f", accumulated {f'over the last {window}' if window else span}"
        return text and self._filtered(text, metric)

    def _input(self, given: object, depth: int) -> str:
        text = self._definition(self._metrics.get(_name(given), {}), depth + 1) or _name(given)
        one = _metric_input(given)
        text += f", {one.offset} earlier" if one.offset else ""
        text += f", at the start of the {one.offset_to}" if one.offset_to else ""
        return self._filtered(text, given)

    def _measure(self, given: object) -> str:
        if _name(given) not in self._measures:
            return ""
        model, measure = self._measures[_name(given)]
        how = text_at(measure, "agg").lower().replace("_", " ")
        if share := _mapping(measure.get("agg_params")).get("percentile"):
            how += f" {share}"
        text = f"the {how} of {_in_table(model, measure)}"
        time = text_at(measure, "agg_time_dimension")
        time = time or text_at(model.get("defaults"), "agg_time_dimension")
        if dated := _find(model, time):
            text += f" dated by {_in_table(model, dated)}"
        if latest := _mapping(measure.get("non_additive_dimension")):
            text += f", at the {latest.get('window_choice')} {latest.get('name')} only"
        return self._filtered(text, given)

    def _filtered(self, text: str, holder: object) -> str:
        given = _mapping(holder).get("filter") or []
        listed = given.get("where_filters", []) if isinstance(given, dict) else given
        templates = (
            one if isinstance(one, str) else text_at(one, "where_sql_template")
            for one in (listed if isinstance(listed, list) else [listed])
        )
        tests = [" ".join(_REFERENCE.sub(self._column, one).split()) for one in templates]
        joined = " and ".join(f"({test})" if len(tests) > 1 else test for test in tests)
        return f"{text}, only where {joined}" if tests else text

    def _column(self, reference: re.Match[str]) -> str:
        """The column behind a name such as `order__status`."""
        entity, name = ["", *reference[1].split("__")][-2:]
        for model in self._models:
            own = text_at(model, "primary_entity") == entity or any(
                text_at(e, "name") == entity and text_at(e, "type").lower() != "foreign"
                for e in entries(model, "entities")
            )
            if own and (found := _find(model, name)):
                return _in_table(model, found)
        return reference[1]


def _label(name: str, given: str) -> str:
    return given if given and given != name else name_in_words(name)


def _mapping(given: object) -> _Node:
    return given if isinstance(given, dict) else {}


def _name(given: object) -> str:
    return given if isinstance(given, str) else text_at(given, "name")


def _inputs(metric: _Node) -> list[object]:
    given = _mapping(metric.get("type_params"))
    listed = found if isinstance(found := given.get("metrics"), list) else []
    summed = _mapping(given.get("cumulative_type_params")).get("metric")
    return list(filter(None, [given.get("numerator"), given.get("denominator"), summed, *listed]))


def _metric_input(given: object) -> MetricInput:
    own = _mapping(given)
    offsets = _window(own.get("offset_window")), text_at(own, "offset_to_grain")
    return MetricInput(_name(given), text_at(own, "alias"), bool(own.get("filter")), *offsets)


def _find(model: _Node, name: str) -> _Node | None:
    listed = entries(model, "dimensions", "entities")
    return next((one for one in listed if text_at(one, "name") == name), None)


def _in_table(model: _Node, element: _Node) -> str:
    """A measure or a dimension as SQL, with the table that it is read from."""
    table = text_at(model.get("node_relation"), "alias")
    table = table or [text_at(model, "name"), *_MODEL.findall(text_at(model, "model"))][-1]
    sql = " ".join((text_at(element, "expr") or text_at(element, "name")).split())
    return f"{table}.{sql}" if sql.isidentifier() else f"({sql}) in {table}"


def _window(given: object) -> str:
    if isinstance(given, dict):
        return f"{given.get('count')} {given.get('granularity')}"
    return given if isinstance(given, str) else ""


def _accumulation(given: _Node) -> tuple[str, str, str]:
    """A cumulative metric's `window`, `since` and `period_value`."""
    own = _mapping(given.get("cumulative_type_params"))
    since = text_at(own, "grain_to_date") or text_at(given, "grain_to_date")
    return (
        _window(own.get("window") or given.get("window")),
        since,
        text_at(own, "period_agg").lower() or "first",
    )
