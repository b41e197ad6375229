"""What a query says of its own columns: which are computed figures, and which name the rows."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.syntax.aggregates import combines_rows
from bot.sql.syntax.navigate import clause, definition, unbracketed

Role: TypeAlias = Literal["aggregate", "group", "identifier", "unknown"]

_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.Ntile)
_PICKS = (exp.Min, exp.Max, exp.AnyValue, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue)
"""These hand on one of their values, which may as well be a name or a date."""


@dataclass(frozen=True)
class Output:
    role: Role = "unknown"
    sorts: bool = False
    """The rows are ordered by it."""


def outputs(query: Query, width: int) -> list[Output]:
    """One for each column of the result. A union is read by its first branch."""
    top = select = unbracketed(query.resolved)
    while isinstance(select, exp.SetOperation | exp.Subquery):
        select = select.this
    if not isinstance(select, exp.Select) or select.is_star or len(select.selects) != width:
        return [Output()] * width
    order = clause(top, "order")
    keys = [ordered.this for ordered in order.expressions] if order else []
    names = {key.name for key in keys if isinstance(key, exp.Column) and not key.table}
    reader = _Reader(query)
    return [
        Output(reader.role(each.unalias()), each.alias in names or each.unalias() in keys)
        for each in select.selects
    ]


class _Reader:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._known: dict[int, Role] = {}

    def role(self, node: exp.Expr) -> Role:
        if id(node) not in self._known:
            self._known[id(node)] = "unknown"  # a recursive step leads back to itself
            role = self._of_value(node)
            group = clause(node.parent_select, "group") if node.parent_select else None
            keys = group.walk(prune=_is_key) if group else ()
            grouped = role != "identifier" and any(key == node for key in keys)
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


def _is_key(node: exp.Expr) -> bool:
    return not isinstance(node, exp.Group | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple)


def _gives_no_value(node: exp.Expr) -> bool:
    return isinstance(node, exp.Order | exp.Predicate) or node.arg_key == "partition_by"
