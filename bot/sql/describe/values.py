"""Wordings for constants, arithmetic, aggregates and subqueries, and the table of all values."""

from __future__ import annotations

from sqlglot import exp

from bot.phrases import Value, phrase
from bot.sql.describe.dates import DATES
from bot.sql.describe.renderer import Wording, Words, bracket, only, series
from bot.sql.describe.row_meaning import aggregates, rows_of
from bot.sql.describe.sorting import window
from bot.sql.describe.value_types import is_whole
from bot.sql.syntax.aggregates import window_of
from bot.sql.syntax.navigate import clause, conjuncts, sources, unbracketed

_SYMBOLS = {exp.Add: "+", exp.Sub: "−", exp.Mul: "×", exp.Div: "÷"}


def _literal(words: Words, node: exp.Literal) -> Value:
    if not node.is_string:
        return node.name
    return phrase("“{text}”", text=node.name) if node.name else phrase("empty text")


def _arithmetic(words: Words, node: exp.Binary) -> Value:
    def side(operand: exp.Expr) -> Value:
        # The parser has already put tighter operators lower, so these need no brackets.
        return words.value(operand) if type(operand) in _SYMBOLS else words.operand(operand)

    left, right = side(node.left), side(node.right)
    if isinstance(node, exp.Div) and is_whole(node, words.query):
        return phrase("the whole part of ({left} ÷ {right})", left=left, right=right)
    return phrase("{left} {symbol} {right}", left=left, symbol=_SYMBOLS[type(node)], right=right)


def _count(words: Words, node: exp.Count) -> Value | None:
    value = node.this
    if not only(node, "this"):
        return None
    if isinstance(value, exp.Distinct):
        values = [words.inner(inner) for inner in value.expressions]
        return phrase("the number of different values of {values}", values=values)
    rows = words.counted_rows(node)
    if value is None or isinstance(value, exp.Star | exp.Literal) or never_missing(words, value):
        return phrase("the number of {rows}", rows=rows)
    return phrase(
        "the number of {rows} that have a value for {value}", rows=rows, value=words.inner(value)
    )


def never_missing(words: Words, node: exp.Expr) -> bool:
    column = words.query.column_of(node) if isinstance(node, exp.Column) else None
    select = node.parent_select
    return bool(
        column and not column.nullable and select and not rows_of(select, words.query).outer
    )


def _argument(words: Words, node: exp.Expr) -> Value:
    if isinstance(node.this, exp.Distinct):
        values = [words.inner(value) for value in node.this.expressions]
        return phrase("the different values of {values}", values=values)
    return words.inner(node.this)


def _sum(words: Words, node: exp.Sum) -> Value | None:
    return (
        phrase("the sum of {value}", value=_argument(words, node)) if only(node, "this") else None
    )


def _average(words: Words, node: exp.Avg) -> Value | None:
    select = node.parent_select
    if not only(node, "this") or not select:
        return None
    value, unit = _argument(words, node), None
    if not isinstance(node.this, exp.Distinct) and not (window_of(node) and aggregates(select)):
        unit = words.input_row(select) if sources(select) else None
    if unit is None:
        return phrase("the average of {value}", value=value)
    return phrase("the average of {value} per {unit}", value=value, unit=unit)


def _extreme(words: Words, node: exp.Min | exp.Max) -> Value | None:
    if not only(node, "this") or isinstance(node.this, exp.Distinct):
        return None
    value, top = words.inner(node.this), isinstance(node, exp.Max)
    if not isinstance(node.this, exp.Column):
        value = phrase("value of {value}", value=value)
    lowest, highest = {
        "time": (
            phrase("the earliest {value}", value=value),
            phrase("the latest {value}", value=value),
        ),
        "text": (
            phrase("the alphabetically first {value}", value=value),
            phrase("the alphabetically last {value}", value=value),
        ),
    }.get(words.kind(node.this), (None, None))
    if top:
        return highest or phrase("the highest {value}", value=value)
    return lowest or phrase("the lowest {value}", value=value)


def _filtered(words: Words, node: exp.Filter) -> Value:
    value, condition = words.value(node.this), words.value(node.expression.this)
    return phrase("{value}, taking only rows where {condition}", value=value, condition=condition)


def _round(words: Words, node: exp.Round) -> Value | None:
    places = clause(node, "decimals") or exp.Literal.number(0)
    if not only(node, "this", "decimals") or not (
        isinstance(places, exp.Literal) and places.is_int
    ):
        return None
    value = words.inner(node.this)
    if places.name == "0":
        return phrase("{value}, rounded to a whole number", value=value)
    if places.name == "1":
        return phrase("{value}, rounded to one decimal", value=value)
    return phrase("{value}, rounded to {places} decimals", value=value, places=places.name)


def _cast(words: Words, node: exp.Cast) -> Value | None:
    if not only(node, "this", "to") or node.to.expressions:
        return None
    value = words.operand(node.this)
    if node.to.is_type("float", "double"):
        return phrase("{value} as a decimal number", value=value)
    if node.to.is_type("int", "bigint"):
        return phrase("{value} as a whole number", value=value)
    if node.to.is_type("date") and not words.dialect.dates_are_text:
        return value if node.this.is_string else phrase("the day of {value}", value=value)
    if node.to.is_type("decimal") and words.dialect.unbounded_decimals:
        return phrase("{value} as an exact number", value=value)
    return None


def _coalesce(words: Words, node: exp.Coalesce) -> Value | None:
    values = [words.inner(value) for value in (node.this, *node.expressions)]
    if len(values) == 2:
        return phrase("{value}, or {other} if that is missing", value=values[0], other=values[1])
    return phrase("the first of {values} that is not missing", values=values)


def _nullif(words: Words, node: exp.Nullif) -> Value:
    value, other = words.inner(node.this), words.inner(node.expression)
    return phrase("{value}, unless that is {other}", value=value, other=other)


def _case(words: Words, node: exp.Case | exp.If) -> Value:
    subject = node.this if isinstance(node, exp.Case) else None
    branches = []
    for branch in node.args["ifs"] if isinstance(node, exp.Case) else [node]:
        condition = words.value(branch.this)
        if subject:
            condition = phrase("{left} is {right}", left=words.inner(subject), right=condition)
        value = words.inner(branch.args["true"])
        branches.append(phrase("{value} if {condition}", value=value, condition=condition))
    rest = words.inner(clause(node, "default") or clause(node, "false") or exp.Null())
    return phrase("{cases}, otherwise {rest}", cases=series(branches), rest=rest)


def inline(words: Words, query: exp.Query, *, rows_only: bool = False) -> Value | None:
    """A subquery over one source, if it is simple enough to word inside a sentence."""
    select = unbracketed(query)
    if not isinstance(select, exp.Select) or not only(select, "expressions", "from_", "where"):
        return None
    if len(sources(select)) != 1 or not only(sources(select)[0], "this", "db", "alias"):
        return None
    said = table = words.names.source(sources(select)[0])
    if rows_only and aggregates(select):
        return None
    if not rows_only:
        values = [output.unalias() for output in select.selects]
        said = [words.inner(value) for value in values]
        if not any(_names_its_rows(value) for value in values):
            said = phrase("{values} in {table}", values=said, table=table)
    if conditions := [
        words.inner(c) if isinstance(c, exp.Or) else words.value(c)
        for c in conjuncts(clause(select, "where"))
    ]:
        return phrase("{rows} where {conditions}", rows=said, conditions=conditions)
    return said


def _names_its_rows(node: exp.Expr) -> bool:
    counts = isinstance(node, exp.Count | exp.Avg) and only(node, "this")
    return counts and not isinstance(node.this, exp.Distinct)


def _subquery(words: Words, node: exp.Query) -> Value:
    return inline(words, node) or phrase("the result of {part}", part=words.names.part(node))


VALUES: dict[type[exp.Expr], Wording] = {
    exp.Column: lambda words, node: None if node.is_star else words.names.column(node),
    exp.Literal: _literal,
    exp.Null: lambda words, node: phrase("no value"),
    exp.Boolean: lambda words, node: phrase("true") if node.this else phrase("false"),
    exp.Paren: lambda words, node: bracket(words.value(node.this)),
    exp.Neg: lambda words, node: phrase("−{value}", value=words.operand(node.this)),
    **dict.fromkeys(_SYMBOLS, _arithmetic),
    exp.Count: _count,
    exp.Sum: _sum,
    exp.Avg: _average,
    exp.Min: _extreme,
    exp.Max: _extreme,
    exp.Filter: _filtered,
    exp.Round: _round,
    exp.Cast: _cast,
    exp.Coalesce: _coalesce,
    exp.Nullif: _nullif,
    exp.Case: _case,
    exp.If: _case,
    exp.Lower: lambda words, node: phrase("{value} in lower case", value=words.operand(node.this)),
    exp.Upper: lambda words, node: phrase("{value} in capitals", value=words.operand(node.this)),
    **DATES,
    exp.Window: window,
    exp.Subquery: _subquery,
}
