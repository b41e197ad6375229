"""Just enough about types to choose between “highest”, “latest” and “Z to A”."""

import re
from typing import Literal

from sqlglot import exp

from bot.sql.origins import definition
from bot.sql.query import Query

Kind = Literal["whole", "number", "time", "text", "unknown"]

_TYPES: tuple[tuple[str, Kind], ...] = (
    (r"date|time", "time"),
    (r"^u?(tiny|small|medium|big|huge)?int(eger|\d+)?\b", "whole"),
    (r"char|text|string|clob", "text"),
    (r"real|floa|doub|dec|num", "number"),
)


def kind_of(node: exp.Expr, query: Query) -> Kind:
    while True:
        if isinstance(node, exp.Sum) and query.catalogue.dialect == "postgres":
            return "number"  # the sum of BIGINTs is NUMERIC there
        if isinstance(node, exp.Paren | exp.Min | exp.Max | exp.Sum | exp.Alias):
            node = node.this
        elif isinstance(node, exp.Column) and (behind := definition(node, query.catalogue.dialect)):
            if behind.parent_select is node.parent_select:
                return "unknown"
            node = behind
        else:
            return _own_kind(node, query)


def _own_kind(node: exp.Expr, query: Query) -> Kind:
    if isinstance(node, exp.Count) or (isinstance(node, exp.Literal) and node.is_int):
        return "whole"
    if node.is_string:
        return "time" if re.match(r"\d{4}-\d\d(-\d\d|$)", node.name) else "text"
    if isinstance(
        node, exp.CurrentDate | exp.CurrentTimestamp | exp.DateTrunc | exp.TimestampTrunc
    ):
        return "time"
    if isinstance(node, exp.TimeToStr) and node.text("format") in ("%Y", "%Y-%m", "%Y-%m-%d"):
        return "time"
    column = query.column_of(node) if isinstance(node, exp.Column) else None
    name = column.type if column else node.to.this.name if isinstance(node, exp.Cast) else ""
    return next((kind for pattern, kind in _TYPES if re.search(pattern, name.lower())), "unknown")
