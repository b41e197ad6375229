"""Finds the period and the values that the rows behind a column of the result are limited to.

A period is given only if it holds for the whole column. In doubt there is none.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from bot.sql.catalogue import Column, Table
from bot.sql.output_roles import behind, stored_column
from bot.sql.periods import DateFilter, date_filters
from bot.sql.query import Query
from bot.sql.syntax.aggregates import combines_rows, is_aggregate
from bot.sql.syntax.navigate import (
    body_of,
    clause,
    conjuncts,
    definitions,
    equated,
    joined_sources,
    outputs_at,
    source_of,
    sources,
)
from bot.text.tokens import name_stems, stems

_MOST_VISITS = 2000
_NO_EVENTS = stems("update modified load sync ingest etl delete birth dob born nascita hire expire")
_Conditions = tuple[exp.Expr, ...]


@dataclass(frozen=True)
class ScopePeriod:
    first: date | None
    last: date | None
    name: str
    """Of the date column."""
    stored: tuple[Table, Column] | None
    dates_the_figure: bool
    """The column is the date of what is measured: an order's date, not its customer's birthday."""


@dataclass(frozen=True)
class OutputScope:
    period: ScopePeriod | None = None
    values: tuple[tuple[Column, tuple[str, ...]], ...] = ()
    """Each stored column that must equal one of some constants."""


@dataclass(frozen=True)
class _Input:
    """A stored column that a value is computed from, or a count of rows."""

    table: Table | None
    conditions: _Conditions


class _TooIntricate(Exception):
    pass


def scope_of(values: Sequence[exp.Expr], query: Query, today: date) -> OutputScope:
    """The scope of an output's `values`. A SELECT among them stands for its rows."""
    tracer = _Tracer(query)
    try:
        inputs = [found for value in values for found in tracer.output(value, ())]
    except (_TooIntricate, RecursionError):
        return OutputScope()
    if not inputs:
        return OutputScope()
    measured = [each.table for each in inputs if each.table]
    periods = [_period(each.conditions, measured, query, today) for each in inputs]
    first, *others = (dict(_equalities(each.conditions, query)) for each in inputs)
    shared = (pair for pair in first.items() if all(pair in other.items() for other in others))
    return OutputScope(
        periods[0] if periods.count(periods[0]) == len(periods) else None, tuple(shared)
    )


class _Tracer:
    def __init__(self, query: Query) -> None:
        self._query, self._dialect, self._visits = query, query.catalogue.dialect, 0

    def output(self, value: exp.Expr, outer: _Conditions) -> Iterator[_Input]:
        if isinstance(value, exp.Select):
            yield _Input(None, (*outer, *self._kept_by(value)))
        elif select := value.parent_select:
            yield from self._inputs(value, (*outer, *self._kept_by(select)))

    def _inputs(self, node: exp.Expr, conditions: _Conditions) -> Iterator[_Input]:
        self._visit()
        if isinstance(node, exp.Column):
            conditions = (*conditions, *_outer_join_conditions(node))
            if table := self._query.table_of(node):
                yield _Input(table, conditions)
            for value in definitions(node, self._dialect):
                yield from self.output(value, conditions)
        elif isinstance(node, exp.Query):
            for value in outputs_at(node, 0):
                yield from self.output(value, ())
        elif isinstance(node, exp.Filter):
            yield from self._inputs(node.this, (*conditions, *conjuncts(node.expression)))
        elif choice := _only_choice(node):
            conditions = (*conditions, *conjuncts(choice.this))
            found = list(self._inputs(choice.args["true"], conditions))
            yield from found or [_Input(None, conditions)]
        else:
            parts = [node.this] if isinstance(node, exp.Window) else node.iter_expressions()
            kept = (part for part in parts if not isinstance(part, exp.Predicate))
            found = [each for part in kept for each in self._inputs(part, conditions)]
            yield from found or ([_Input(None, conditions)] if combines_rows(node) else [])

    def _kept_by(self, select: exp.Expr) -> Iterator[exp.Expr]:
        """The conditions that every row of a SELECT meets, with those of the steps it reads."""
        self._visit()
        yield from conjuncts(clause(select, "where"))
        joined = joined_sources(select)
        if any(join and join.side in ("RIGHT", "FULL") for _, join in joined):
            return
        for source, join in joined:
            if join and (join.side or join.is_semi_or_anti_join):
                continue
            yield from conjuncts(join and clause(join, "on"))
            body = body_of(source, self._dialect)
            # Totals that are joined side by side each have a period of their own.
            if isinstance(body, exp.Select) and (len(joined) == 1 or not is_grouped(body)):
                yield from self._kept_by(body)

    def _visit(self) -> None:
        self._visits += 1
        if self._visits > _MOST_VISITS:
            raise _TooIntricate


def is_grouped(select: exp.Select) -> bool:
    parts = (part for output in select.selects for part in output.walk())
    return bool(clause(select, "group")) or any(map(is_aggregate, parts))


def _outer_join_conditions(column: exp.Column) -> list[exp.Expr]:
    source = source_of(column)
    select = source and source.parent_select
    joins = (join for each, join in joined_sources(select) if each is source) if select else ()
    return [part for join in joins if join and join.side for part in conjuncts(clause(join, "on"))]


def _only_choice(node: exp.Expr) -> exp.Expr | None:
    """The branch of a CASE or an IF whose other rows add nothing."""
    if isinstance(node, exp.Case) and len(node.args["ifs"]) == 1 and not node.this:
        choice, other = node.args["ifs"][0], clause(node, "default")
    elif isinstance(node, exp.If) and not isinstance(node.parent, exp.Case):
        choice, other = node, clause(node, "false")
    else:
        return None
    is_zero = other and other.is_number and not other.to_py() and not node.find_ancestor(exp.Avg)
    return choice if other is None or isinstance(other, exp.Null) or is_zero else None


def _period(
    conditions: _Conditions, measured: Sequence[Table], query: Query, today: date
) -> ScopePeriod | None:
    filters = date_filters(conditions, query, today)
    keys = {_identity(each.column, query) for each in filters}
    if len(keys) != 1:
        return None
    read = {id(condition) for each in filters for condition in each.conditions}
    if any(id(c) not in read and _narrows(c, keys, query) for c in conditions):
        return None
    first = max((each.first for each in filters if each.first), default=None)
    last = min((each.last for each in filters if each.last), default=None)
    if first and last and first > last:
        return None
    stored = stored_column(filters[0].column, query)
    name = stored[1].name if stored else filters[0].column.name
    return ScopePeriod(first, last, name, stored, _dates_the_figure(filters[0], measured, query))


def _identity(column: exp.Column, query: Query) -> tuple[str, ...]:
    stored = stored_column(column, query)
    return (stored[0].schema, stored[0].name, stored[1].name) if stored else (column.name,)


def _narrows(condition: exp.Expr, keys: set[tuple[str, ...]], query: Query) -> bool:
    """Whether a condition that is no span of days restricts the period's column further."""
    if isinstance(condition, exp.Is | exp.Not) and condition.find(exp.Null):
        return False
    columns = list(condition.find_all(exp.Column))
    # A comparison with another table's column joins the two, as with the month's exchange rate.
    if len({column.table for column in columns}) > 1 and not condition.find(exp.Or, exp.Query):
        return False
    parts = (part for column in columns for part in behind(column, query).find_all(exp.Column))
    return any(_identity(part, query) in keys for part in parts)


def _dates_the_figure(found: DateFilter, measured: Sequence[Table], query: Query) -> bool:
    stored = stored_column(found.column, query)
    if stored is None:
        return False
    table, column = stored
    if column.name != (_event_date(table) or column.name) or _is_no_event(column):
        return False
    select = behind(found.column, query).parent_select
    joined = (query.table_of(source) for source in (sources(select) if select else ()))
    rivals = [other for other in measured if _event_date(other)]
    rivals = rivals or [
        other for other in joined if other and other != table and _event_date(other)
    ]
    return table in rivals or all(_is_finer(table, other) for other in rivals)


def _is_finer(table: Table, other: Table) -> bool:
    """Whether the table records the more frequent event, as orders do beside customers."""
    if any(key.target_table == table.name for key in other.foreign_keys):
        return False
    refers = any(key.target_table == other.name for key in table.foreign_keys)
    return refers or (table.row_count or 0) > (other.row_count or math.inf)


def _event_date(table: Table) -> str | None:
    if table.dates:
        return table.dates.column
    dated = (c for c in table.columns if c.holds_dates or _is_date_type(c.type))
    return next((column.name for column in dated if not _is_no_event(column)), None)


def _is_date_type(name: str) -> bool:
    return name.lower().startswith(("date", "timestamp"))


def _is_no_event(column: Column) -> bool:
    return not _NO_EVENTS.isdisjoint(name_stems(column.name))


def _equalities(conditions: _Conditions, query: Query) -> Iterator[tuple[Column, tuple[str, ...]]]:
    for condition in conditions:
        if isinstance(condition, exp.EQ | exp.In) and not equated(condition):
            options = condition.expressions or [clause(condition, "expression")]
            stored = stored_column(condition.this, query)
            if stored and all(isinstance(option, exp.Literal) for option in options):
                yield stored[1], tuple(option.name for option in options if option)
