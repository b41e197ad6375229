"""Tells from a query which of its columns are computed figures, and which identify the rows."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.syntax.aggregates import combines_rows
from bot.sql.syntax.navigate import clause, definition, group_keys, unbracketed

Role: TypeAlias = Literal["aggregate", "group", "identifier", "unknown"]

_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.Ntile)
_PICKS = (exp.Min, exp.Max, exp.AnyValue, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue)
"""These return one of their inputs, which can also be a name or a date."""


@dataclass(frozen=True)
class Output:
    role: Role = "unknown"
    sorts: bool = False
    """The rows are ordered by it."""


def outputs(query: Query, width: int) -> list[Output]:
    """The role of each column of the result. For a UNION, the first branch decides."""
    top = select = unbracketed(query.resolved)
    while isinstance(select, exp.SetOperation | exp.Subquery):
        select = select.this
    if not isinstance(select, exp.Select) or select.is_star or len(select.selects) != width:
        return [Output()] * width
    order = clause(top, "order")
    keys = [ordered.this for ordered in order.expressions] if order else []
    names = {key.name for key in keys if isinstance(key, exp.Column) and not key.table}
    finder = _RoleFinder(query)
    return [
        Output(finder.role(each.unalias()), each.alias in names or each.unalias() in keys)
        for each in select.selects
    ]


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
