"""Wordings for sort keys and windows."""

from __future__ import annotations

from functools import cache

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.renderer import Words, only, series
from bot.sql.syntax.navigate import clause
from bot.sql.syntax.parse import parse


def _sorting(words: Words, ordered: exp.Expr) -> Value:
    """One key of an ORDER BY, with its direction."""
    if not only(ordered, "this", "desc", "nulls_first"):
        return words.names.sql(ordered)
    node, down = ordered.this, bool(ordered.args.get("desc"))
    value = None
    if isinstance(node, exp.Column) and not node.table:
        query = node.find_ancestor(exp.Query)
        output = next((o for o in query.selects if o.alias == node.name), None) if query else None
        if output is not None and (isinstance(query, exp.Select) or not words.names.output(output)):
            node, name = output.this, words.names.output(output)
            value = phrase("“{text}”", text=name) if name and type(node) is not exp.Column else None
    key = _direction(value or words.inner(node), words.kind(node), down)
    first = bool(ordered.args.get("nulls_first"))
    if first == _nulls_first_by_default(words.dialect.name, down):
        return key
    if first:
        return phrase("{key} with missing values first", key=key)
    return phrase("{key} with missing values last", key=key)


def sort_keys(words: Words, order: exp.Expr) -> Value:
    keys = [_sorting(words, ordered) for ordered in order.expressions]
    if len(keys) == 1:
        return keys[0]
    return phrase("{first}, then by {rest}", first=keys[0], rest=series(keys[1:]))


def _direction(value: Value, kind: str, down: bool) -> Phrase:
    if kind == "time" and down:
        return phrase("{value} (latest first)", value=value)
    if kind == "time":
        return phrase("{value} (earliest first)", value=value)
    if kind == "text" and down:
        return phrase("{value} (Z to A)", value=value)
    if kind == "text":
        return phrase("{value} (A to Z)", value=value)
    if down:
        return phrase("{value} (highest first)", value=value)
    return phrase("{value} (lowest first)", value=value)


@cache
def _nulls_first_by_default(dialect: str, down: bool) -> bool:
    tree = parse("SELECT 1 ORDER BY x" + " DESC" * down, dialect)
    return bool(tree.args["order"].expressions[0].args.get("nulls_first"))


def window(words: Words, node: exp.Window) -> Value | None:
    if not only(node, "this", "partition_by", "order", "over"):
        return None
    order = clause(node, "order")
    value = _in_order(words, node.this, sort_keys(words, order)) if order else None
    if not order and isinstance(node.this, exp.Sum | exp.Count | exp.Avg | exp.Min | exp.Max):
        value = words.value(node.this)
    if value is None:
        return None
    if groups := [words.inner(key) for key in node.args.get("partition_by") or []]:
        return phrase("{value}, among the rows with the same {groups}", value=value, groups=groups)
    return value if order else phrase("{value}, over all rows", value=value)


def _in_order(words: Words, call: exp.Expr, order: Value) -> Value | None:
    if isinstance(call, exp.RowNumber):
        return phrase("the position when sorted by {order}", order=order)
    if isinstance(call, exp.Rank):
        return phrase("the rank by {order}, with gaps after ties", order=order)
    if isinstance(call, exp.DenseRank):
        return phrase("the rank by {order}, without gaps after ties", order=order)
    if not only(call, "this", "offset") or not call.this:
        return None
    if clause(call, "offset") not in (None, exp.Literal.number(1)):
        return None
    value = words.inner(call.this)
    if isinstance(call, exp.Lag):
        return phrase("{value} in the previous row by {order}", value=value, order=order)
    if isinstance(call, exp.Lead):
        return phrase("{value} in the next row by {order}", value=value, order=order)
    if isinstance(call, exp.Sum):
        return phrase("the running total of {value} by {order}", value=value, order=order)
    return None
