"""Tells from a query which of its columns are computed figures, and which identify the rows."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlglot import exp

from bot.sql.catalogue import Column, Table
from bot.sql.query import Query
from bot.sql.syntax.aggregates import combines_rows
from bot.sql.syntax.navigate import clause, definition, group_keys, outputs_at, unbracketed

Role: TypeAlias = Literal["aggregate", "group", "identifier", "unknown"]

_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.Ntile)
_PICKS = (exp.Min, exp.Max, exp.AnyValue, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue)
"""These return one of their inputs, which can also be a name or a date."""


@dataclass(frozen=True)
class Output:
    role: Role = "unknown"
    sorts: bool = False
    """The rows are ordered by it."""
    leads: Literal["highest", "lowest"] | None = None
    """Which end comes first, if it is the first key of the order."""
    values: tuple[exp.Expr, ...] = ()
    """Its expression in each branch of a UNION. Empty if the columns cannot be known."""


def outputs(query: Query, width: int) -> list[Output]:
    """The role of each column of the result. For a UNION, the first branch decides."""
    top, select = unbracketed(query.resolved), first_select(query)
    if select is None or select.is_star or len(select.selects) != width:
        return [Output()] * width
    order = clause(top, "order")
    keys = order.expressions if order else []
    finder, found = _RoleFinder(query), []
    for place, each in enumerate(select.selects):
        own = [key for key in keys if _stands_for(key.this, each)]
        leads: Literal["highest", "lowest"] | None = None
        if own and own[0] is keys[0]:
            leads = "highest" if own[0].args.get("desc") else "lowest"
        values = tuple(outputs_at(top, place))
        found.append(Output(finder.role(each.unalias()), bool(own), leads, values))
    return found


def first_select(query: Query) -> exp.Select | None:
    select: exp.Expr = query.resolved
    while isinstance(select, exp.SetOperation | exp.Subquery):
        select = select.this
    return select if isinstance(select, exp.Select) else None


def keeps_only_some(query: Query) -> Literal["first", "other"] | None:
    """Whether rows are dropped by their place: all but the `first` of the result, or otherwise."""
    top = unbracketed(query.resolved)
    cuts = list(top.find_all(exp.Limit, exp.Fetch, exp.Offset, *_RANKS))
    # A rank that is only shown drops nothing.
    cuts = [cut for cut in cuts if not _is_shown_rank(cut, top)]
    if not cuts:
        return None
    is_first = cuts[0] is clause(top, "limit") or _keeps_top_ranks(cuts[0], top, query)
    return "first" if len(cuts) == 1 and is_first else "other"


def _keeps_top_ranks(rank: exp.Expr, top: exp.Query, query: Query) -> bool:
    """Whether an overall rank is only capped, and goes by the first key of the result's order."""
    window, order = rank.parent, clause(top, "order")
    own = window and clause(window, "order")
    if not (order and own and isinstance(window, exp.Window)) or window.args.get("partition_by"):
        return False
    tests = [
        test
        for test in top.find_all(exp.Predicate)
        if any(behind(side, query) is window for side in test.iter_expressions())
    ]
    capped = all(
        isinstance(test, exp.LT | exp.LTE)
        and test.expression.is_int
        and isinstance(test.parent, exp.Where | exp.Qualify | exp.And)
        for test in tests
    )
    ranked, key = own.expressions[0], order.expressions[0]
    shown = next((each.unalias() for each in top.selects if _stands_for(key.this, each)), None)
    same = shown is not None and behind(shown, query) == behind(ranked.this, query)
    return (
        bool(tests)
        and capped
        and same
        and bool(key.args.get("desc")) == bool(ranked.args.get("desc"))
    )


def behind(value: exp.Expr, query: Query) -> exp.Expr:
    """The expression that a value stands for, through brackets and the steps that pass it on."""
    seen = set()
    while id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, exp.Paren):
            value = value.this
        elif isinstance(value, exp.Column):
            value = definition(value, query.catalogue.dialect) or value
    return value


def stored_column(value: exp.Expr, query: Query) -> tuple[Table, Column] | None:
    """The table and column whose values `value` gives unchanged."""
    return query.stored_column(behind(value, query))


def _stands_for(key: exp.Expr, output: exp.Expr) -> bool:
    if isinstance(key, exp.Column) and not key.table:
        return key.name == output.alias
    if key.is_int:
        return key.name == str((output.index or 0) + 1)
    value = output.unalias()
    return key in (value, value.this if isinstance(value, exp.Round) else value)


def _is_shown_rank(node: exp.Expr, top: exp.Query) -> bool:
    return isinstance(node, _RANKS) and node.parent_select is top and not clause(top, "qualify")


class _RoleFinder:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._known: dict[int, Role] = {}

    def role(self, node: exp.Expr) -> Role:
        if id(node) not in self._known:
            self._known[id(node)] = "unknown"  # a recursive step leads back to itself
            role = self._of_value(node)
            plain = node.unnest() if isinstance(node, exp.Paren) else node
            grouped = role != "identifier" and plain in group_keys(node.parent_select)
            self._known[id(node)] = "group" if grouped else role
        return self._known[id(node)]

    def _of_value(self, node: exp.Expr) -> Role:
        if isinstance(node, exp.Window) and isinstance(node.this, _RANKS):
            return "identifier"
        if isinstance(node, exp.Column):
            return self._of_column(node)
        for part in node.walk(prune=_gives_no_value):
            if _gives_no_value(part):
                continue
            if combines_rows(part) and not isinstance(part, _PICKS):
                return "aggregate"
            if isinstance(part, exp.Column) and self._of_column(part) == "aggregate":
                return "aggregate"
        return "unknown"

    def _of_column(self, column: exp.Column) -> Role:
        if table := self._query.table_of(column):
            keys = (table.primary_key, *(key.columns for key in table.foreign_keys))
            return "identifier" if any(column.name in key for key in keys) else "unknown"
        inner = definition(column, self._query.catalogue.dialect)
        return self.role(inner) if inner else "unknown"


def _gives_no_value(node: exp.Expr) -> bool:
    return isinstance(node, exp.Order | exp.Predicate) or node.arg_key == "partition_by"
