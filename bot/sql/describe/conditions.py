"""Wordings for conditions."""

from __future__ import annotations

import re
from collections.abc import Callable

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.renderer import Wording, Words, bracket, either, only
from bot.sql.describe.values import inline
from bot.sql.syntax.navigate import clause, conjuncts


def _comparison(words: Words, node: exp.Binary) -> Value | None:
    sides = (node.left, node.right)
    if any(isinstance(side, exp.Null | exp.Any | exp.All) for side in sides):
        return None
    left, right = (words.inner(side) for side in sides)
    if isinstance(node, exp.EQ):
        return phrase("{left} is {right}", left=left, right=right)
    if isinstance(node, exp.NEQ):
        return phrase("{left} is not {right}", left=left, right=right)
    if "time" in map(words.kind, sides):
        return {
            "gt": phrase("{left} is after {right}", left=left, right=right),
            "gte": phrase("{left} is at or after {right}", left=left, right=right),
            "lt": phrase("{left} is before {right}", left=left, right=right),
            "lte": phrase("{left} is at or before {right}", left=left, right=right),
        }[node.key]
    return {
        "gt": phrase("{left} is more than {right}", left=left, right=right),
        "gte": phrase("{left} is at least {right}", left=left, right=right),
        "lt": phrase("{left} is less than {right}", left=left, right=right),
        "lte": phrase("{left} is at most {right}", left=left, right=right),
    }[node.key]


def _is(words: Words, node: exp.Is, negated: bool = False) -> Value | None:
    if not isinstance(node.expression, exp.Null):
        return None
    if negated != bool(node.args.get("negate")):
        return phrase("{value} is not missing", value=words.inner(node.this))
    return phrase("{value} is missing", value=words.inner(node.this))


def _between(words: Words, node: exp.Between, negated: bool = False) -> Value | None:
    if not only(node, "this", "low", "high"):
        return None
    value, low, high = (words.inner(node.args[name]) for name in ("this", "low", "high"))
    if negated:
        return phrase("{value} is outside {low} to {high}", value=value, low=low, high=high)
    return phrase("{value} is from {low} to {high} inclusive", value=value, low=low, high=high)


def _in(words: Words, node: exp.In, negated: bool = False) -> Value | None:
    value = words.inner(node.this)
    if isinstance(query := clause(node, "query"), exp.Query):
        simple = inline(words, query)
        others = bracket(simple) if simple else words.names.part(query)
        if negated:
            return phrase("{value} is not found in {others}", value=value, others=others)
        return phrase("{value} is found in {others}", value=value, others=others)
    if not node.expressions or node.find(exp.Null, exp.Query):
        return None
    options = either([words.inner(option) for option in node.expressions])
    if negated:
        return phrase("{left} is not {right}", left=value, right=options)
    return phrase("{left} is {right}", left=value, right=options)


def _exists(words: Words, node: exp.Exists, negated: bool = False) -> Value | None:
    if not isinstance(node.this, exp.Query):
        return None
    rows = inline(words, node.this, rows_only=True) or words.names.part(node.this)
    if negated:
        return phrase("there is no row of {rows}", rows=rows)
    return phrase("there is a row of {rows}", rows=rows)


def _like(words: Words, node: exp.Like | exp.ILike, negated: bool = False) -> Value | None:
    pattern = node.expression.name if node.expression.is_string else ""
    simple = re.fullmatch(r"(%?)([^%_\\]+)(%?)", pattern)
    if not simple:
        return None
    forms = _like_forms(words.inner(node.this), simple[2])[simple[1], simple[3]]
    said = forms[negated != bool(node.args.get("negate"))]
    if isinstance(node, exp.ILike) or (words.dialect.like_ignores_case and pattern.isascii()):
        return phrase("{condition} (in any letter case)", condition=said)
    return said


def _like_forms(value: Value, text: str) -> dict[tuple[str, str], tuple[Phrase, Phrase]]:
    return {
        ("%", "%"): (
            phrase("{value} contains “{text}”", value=value, text=text),
            phrase("{value} does not contain “{text}”", value=value, text=text),
        ),
        ("", "%"): (
            phrase("{value} starts with “{text}”", value=value, text=text),
            phrase("{value} does not start with “{text}”", value=value, text=text),
        ),
        ("%", ""): (
            phrase("{value} ends with “{text}”", value=value, text=text),
            phrase("{value} does not end with “{text}”", value=value, text=text),
        ),
        ("", ""): (
            phrase("{value} reads “{text}”", value=value, text=text),
            phrase("{value} does not read “{text}”", value=value, text=text),
        ),
    }


def _not(words: Words, node: exp.Not) -> Value | None:
    inner = node.this.unnest() if isinstance(node.this, exp.Paren) else node.this
    if wording := _NEGATABLE.get(type(inner)):
        return wording(words, inner, True)
    return phrase("it is false that {condition}", condition=words.inner(inner))


def _part(words: Words, node: exp.Expr) -> Value:
    """Brackets keep “and” and “or” from running into each other."""
    node = node.unnest() if isinstance(node, exp.Paren) else node
    runs_on = isinstance(node, exp.Connector) or node.find(exp.Exists)
    return bracket(words.value(node)) if runs_on else words.value(node)


def all_of(words: Words, conditions: list[exp.Expr]) -> Value:
    if len(conditions) == 1:
        return words.value(conditions[0])
    return [_part(words, condition) for condition in conditions]


_NEGATABLE: dict[type[exp.Expr], Callable[..., Value | None]] = {
    exp.Is: _is,
    exp.Between: _between,
    exp.In: _in,
    exp.Exists: _exists,
    exp.Like: _like,
    exp.ILike: _like,
}
CONDITIONS: dict[type[exp.Expr], Wording] = {
    **dict.fromkeys((exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE), _comparison),
    **_NEGATABLE,
    exp.Not: _not,
    exp.And: lambda words, node: all_of(words, conjuncts(node)),
    exp.Or: lambda words, node: either([_part(words, option) for option in node.flatten()]),
}
