"""Infers rough types, enough to word an order (“highest”, “latest”, “Z to A”) or a division."""

import re
from typing import Literal

from sqlglot import exp

from bot.sql.dialects import dialect_of
from bot.sql.query import Query
from bot.sql.syntax.navigate import definition

Kind = Literal["whole", "number", "time", "text", "unknown"]

_TYPES: tuple[tuple[str, Kind], ...] = (
    (r"date|time", "time"),
    (r"^u?(tiny|small|medium|big|huge)?int(eger|\d+)?\b", "whole"),
    (r"char|text|string|clob", "text"),
    (r"real|floa|doub|dec|num", "number"),
)
_KEEP_WHOLE = (
    *(exp.Paren, exp.Neg, exp.Abs, exp.Add, exp.Sub, exp.Mul, exp.Mod, exp.Coalesce, exp.Nullif),
    *(exp.Sum, exp.Min, exp.Max, exp.Distinct),
)


def kind_of(node: exp.Expr, query: Query) -> Kind:
    while True:
        if isinstance(node, exp.Paren | exp.Min | exp.Max | exp.Sum | exp.Alias):
            node = node.this
        elif isinstance(node, exp.Column) and (behind := definition(node, query.catalogue.dialect)):
            if behind.parent_select is node.parent_select:
                return "unknown"
            node = behind
        else:
            return _own_kind(node, query)


def is_whole(value: exp.Expr, query: Query) -> bool:
    """Whether the engine is sure to hold `value` as an integer."""
    sums_widen = dialect_of(query.catalogue.dialect).unbounded_decimals
    stack, seen = [(value, False)], set()
    while stack:
        node, summed = stack.pop()
        if (id(node), summed) in seen or isinstance(node, exp.Null):
            continue
        seen.add((id(node), summed))
        big = isinstance(node, exp.Count | exp.Sum) or _type_name(node, query) in ("bigint", "int8")
        if sums_widen and summed and big:
            return False
        parts = _made_of(node, query)
        if not parts and _own_kind(node, query) != "whole":
            return False
        stack += [(part, summed or isinstance(node, exp.Sum)) for part in parts]
    return True


def _made_of(node: exp.Expr, query: Query) -> list[exp.Expr]:
    """The values that make `node` an integer if they all are."""
    if isinstance(node, exp.Column):
        behind = definition(node, query.catalogue.dialect)
        return [behind] if behind else []
    if isinstance(node, exp.Case):
        results = [branch.args["true"] for branch in node.args["ifs"]]
        return [*results, *filter(None, [node.args.get("default")])]
    if isinstance(node, exp.Window | exp.Filter):
        return [node.this]
    divides = isinstance(node, exp.Div) and node.args.get("typed")
    return list(node.iter_expressions()) if divides or isinstance(node, _KEEP_WHOLE) else []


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
    name = _type_name(node, query)
    return next((kind for pattern, kind in _TYPES if re.search(pattern, name)), "unknown")


def _type_name(node: exp.Expr, query: Query) -> str:
    column = query.column_of(node) if isinstance(node, exp.Column) else None
    name = column.type if column else node.to.this.name if isinstance(node, exp.Cast) else ""
    return name.lower()
