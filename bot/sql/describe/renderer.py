"""Values in plain words. Whatever has no wording that is sure to be true is shown as SQL."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.labels import Naming
from bot.sql.describe.row_meaning import aggregates, multiplies, plain_keys, rows_of
from bot.sql.describe.value_types import Kind, kind_of
from bot.sql.dialects import dialect_of
from bot.sql.query import Query
from bot.sql.syntax.aggregates import window_of
from bot.sql.syntax.navigate import body_of, clause, source_of

Wording = Callable[["Words", Any], "Value | None"]
"""Words for one class of node, or None to leave it to SQL."""

MOST_DEPTH = 12
"""Deeper than this, words are no easier to follow than SQL."""

_INTERNAL_ARGS = {"typed", "safe", "big_int", "is_nvl", "is_null", "casts_non_integer_decimals"}
_INTERNAL_ARGS |= {"input_type_preserved", "unabbreviate"}
_SELF_CONTAINED = (
    *(exp.Column, exp.Literal, exp.Boolean, exp.Null, exp.Paren, exp.Neg, exp.Interval),
    *(exp.CurrentDate, exp.CurrentTimestamp),
)
_RUNS_ON = (
    *(exp.Round, exp.Cast, exp.Coalesce, exp.Nullif, exp.Case, exp.If, exp.Window, exp.Filter),
    *(exp.Predicate, exp.Connector, exp.Not, exp.Lower, exp.Upper, exp.Subquery),
)


class Words:
    def __init__(self, query: Query, wordings: dict[type[exp.Expr], Wording]) -> None:
        self.query, self.names = query, Naming(query)
        self.dialect = dialect_of(query.catalogue.dialect)
        self._wordings = wordings
        self._depth = 0
        self._input_rows: dict[int, Value] = {}

    def value(self, node: exp.Expr) -> Value:
        return self._worded(node) or self.names.sql(node)

    def operand(self, node: exp.Expr) -> Value:
        """The wording for beside a symbol, in brackets if it has several words."""
        return self._bracketed(node, not isinstance(node, _SELF_CONTAINED))

    def inner(self, node: exp.Expr) -> Value:
        """The wording for inside another phrase, in brackets if it ends in a qualification."""
        node = node.unnest() if isinstance(node, exp.Paren) else node
        return self._bracketed(node, isinstance(node, _RUNS_ON))

    def kind(self, node: exp.Expr) -> Kind:
        return kind_of(node, self.query)

    def input_row(self, select: exp.Expr) -> Value:
        """What one row is before any grouping."""
        if id(select) not in self._input_rows:
            self._input_rows[id(select)] = self._input_row(select)
        return self._input_rows[id(select)]

    def _input_row(self, select: exp.Expr) -> Value:
        rows = rows_of(select, self.query)
        found, things = rows.sources, [self.names.source(source) for source in rows.sources]
        if len(found) != 1 and rows.outer:
            return phrase("combination of {things} (or row kept without a match)", things=things)
        if len(found) != 1:
            return phrase("combination of {things}", things=things)
        body = body_of(found[0], self.dialect.name)
        if isinstance(body, exp.Select) and (unit := self.result_row(body)):
            return unit
        return self.names.row(found[0])

    def result_row(self, select: exp.Select) -> Value | None:
        """What one row of the result is; None for a single row and for what has no short name."""
        keys, distinct = plain_keys(select), clause(select, "distinct")
        if keys is None or multiplies(select) or not clause(select, "from_"):
            return None
        if distinct:
            on = clause(distinct, "on")
            keys = on.expressions if on else [output.unalias() for output in select.selects]
        if keys:
            things = self._things(keys)
            return (
                things[0] if len(things) == 1 else phrase("combination of {things}", things=things)
            )
        return None if aggregates(select) else self.input_row(select)

    def counted_rows(self, call: exp.Expr) -> Value:
        """The rows that an aggregate sees, in the plural."""
        select = call.parent_select
        found = rows_of(select, self.query).sources if select else ()
        if not select or not found or (window_of(call) and aggregates(select)):
            return phrase("rows")
        things = [self.names.source(source) for source in found]
        if len(found) > 1 and rows_of(select, self.query).outer:
            return phrase("combinations of {things} (and rows kept without a match)", things=things)
        if len(found) > 1:
            return phrase("combinations of {things}", things=things)
        return self.names.row(found[0], plural=True)

    def _things(self, keys: Sequence[exp.Expr]) -> list[Value]:
        """Labels for group keys. A table replaces its columns if they include its primary key."""
        things: list[Value] = []
        for key in keys:
            table = self.query.table_of(key)
            source = source_of(key) if isinstance(key, exp.Column) else None
            own = {k.name for k in keys if isinstance(k, exp.Column) and source_of(k) is source}
            whole = table and table.primary_key and set(table.primary_key) <= own
            thing = self._key(key)
            if whole and source:
                thing = self.names.row(source)
            if thing not in things:
                things.append(thing)
        return things

    def _key(self, key: exp.Expr) -> Value:
        select = key.parent_select
        own = self.names.bare(key) if isinstance(key, exp.Column) else ""
        for output in select.selects if select else ():
            if output.unalias() == key and (name := self.names.output(output)) not in ("", own):
                return phrase("“{text}”", text=name)
        return self.value(key) if own else phrase("value of {value}", value=self.inner(key))

    def _worded(self, node: exp.Expr) -> Value | None:
        wording = self._wordings.get(type(node))
        if wording is None or self._depth >= MOST_DEPTH:
            return None
        self._depth += 1
        try:
            return wording(self, node)
        finally:
            self._depth -= 1

    def _bracketed(self, node: exp.Expr, needed: bool) -> Value:
        words = self._worded(node)
        if words is None:
            words, needed = self.names.sql(node), isinstance(node, exp.Binary | exp.Predicate)
        return bracket(words) if needed else words


def bracket(words: Value) -> Phrase:
    return phrase("({words})", words=words)


def only(node: exp.Expr, *names: str) -> bool:
    """Whether `node` has no options beyond `names`, so that wording those is complete."""
    return all(
        name in names or name in _INTERNAL_ARGS for name, value in node.args.items() if value
    )


def either(options: Sequence[Value]) -> Value:
    if len(options) == 1:
        return options[0]
    return phrase("{most} or {last}", most=series(options[:-1]), last=options[-1])


def series(items: Sequence[Value]) -> Value:
    """Joins items with commas, by halves so that a long list does not nest deeply."""
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    return phrase("{first}, {second}", first=series(items[:half]), second=series(items[half:]))
