"""Finds the SQL in a definition's words, and tells whether a query computes the same formula."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from statistics import fmean
from typing import Any

from sqlglot import exp

from bot.errors import SqlError
from bot.sql.catalogue import Table
from bot.sql.checks.analysis.expressions import parent_of
from bot.sql.checks.analysis.lineage import defined, origin
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.analysis.stored_columns import with_views
from bot.sql.syntax.navigate import alternatives
from bot.sql.syntax.parse import parse

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|\d+(?:\.\d+)?|(?:"[^"]+"|[^\W\d]\w*)(?:\.(?:"[^"]+"|\w+))*|[<>!]=|<>|\S"""
)
_SYMBOLS = dict(
    zip(["minus", "meno", "−", "plus", "più", "times", "×", "÷"], "---++**/", strict=True)
)
_SQL_WORDS = frozenset(
    [
        "sum",
        "avg",
        "count",
        "min",
        "max",
        "distinct",
        "coalesce",
        "nullif",
        "abs",
        "round",
        "lower",
        "upper",
        "in",
        "not",
        "is",
        "null",
        "true",
        "false",
        "like",
        "ilike",
        "between",
        "or",
        "+",
        "-",
        "*",
        "/",
        "(",
        ")",
        ",",
        "=",
        "<>",
        "!=",
        "<",
        ">",
        "<=",
        ">=",
    ]
)
_LEAVES_OUT = re.compile(
    r"\b(exclud\w+|without|except|never|not|\w+n't|ignor\w+|leaves? out|"
    r"esclu\w+|senza|tranne|mai|non)\b",
    re.IGNORECASE,
)
_DOES_NOT_COUNT = re.compile(
    r"\s*(\w+\s+){0,2}((not|never|\w+n't|non) (count|includ|cont)|excluded|esclus)", re.IGNORECASE
)
_MOST_TOKENS = 60
_ARITHMETIC: dict[type, Callable[[Any, Any], float]] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: lambda a, b: a / b if b else math.nan,
}
_AGGREGATES: dict[type, Callable[[Sequence[float]], float]] = {
    exp.Sum: sum,
    exp.Avg: fmean,
    exp.Min: min,
    exp.Max: max,
}
_UNCHANGED = (
    exp.Paren,
    exp.Cast,
    exp.Round,
    exp.Nullif,
    exp.Filter,
    exp.Window,
    exp.Alias,
    exp.Lag,
)
_ROWS = 3

_Values = tuple[float, ...]
"""An expression's value in each made-up row, or its one value if it is aggregated."""
FindColumn = Callable[[str], tuple[Table, str] | None]


def sql_in(text: str, dialect: str, find: FindColumn) -> Iterator[exp.Expr]:
    """The formulas and conditions that a sentence spells out with real columns.

    A condition after words such as "without" is negated, so each holds for the rows that count.
    """
    text = re.sub(r"(?i)\b(divided by|diviso)\b", "/", text).replace("`", "")
    tokens, at, end = list(_TOKEN.finditer(text)), 0, 0
    words = [_SYMBOLS.get(token[0].casefold(), token[0]) for token in tokens]
    while at < len(tokens):
        node, length = _longest(words[at : at + _MOST_TOKENS], dialect, find)
        if node:
            before, end = text[end : tokens[at].start()], tokens[at + length - 1].end()
            clause = re.split(r"[.;,:]\s", before)[-1]
            is_out = _LEAVES_OUT.search(clause) or _DOES_NOT_COUNT.match(text, end)
            yield exp.Not(this=exp.Paren(this=node)) if is_out and is_condition(node) else node
        at += length


def is_condition(node: exp.Expr) -> bool:
    return isinstance(node.unnest(), exp.Predicate | exp.Not | exp.Connector)


def _longest(words: list[str], dialect: str, find: FindColumn) -> tuple[exp.Expr | None, int]:
    """The longest expression that these words begin with, and its length."""
    count = 0
    for word in words:
        is_value = word[0].isdigit() or (word[0] == "'" and len(word) > 1)
        continues = word.casefold() == "and" and "between" in map(str.casefold, words[:count])
        if not (is_value or continues or word.casefold() in _SQL_WORDS or find(word)):
            break
        count += 1
    for length in range(count, 2, -1):
        try:
            outputs = parse(f"SELECT ({' '.join(words[:length])})", dialect).expressions
        except SqlError:
            continue
        node = outputs[0].unnest()
        columns = [find(".".join(p.name for p in c.parts)) for c in node.find_all(exp.Column)]
        is_whole = is_condition(node) or isinstance(node, (*_ARITHMETIC, exp.Func))
        if is_whole and columns and all(columns) and not node.find(exp.Alias, exp.Tuple):
            return node.pop(), length
    return None, 1


def computes(outline: Outline, formula: exp.Expr, find: FindColumn) -> bool:
    """Whether some figure of the query equals the formula, however it is arranged.

    Both are worked out on made-up rows. Filters, rounding and missing values are left aside.
    """

    def written(node: exp.Column) -> _Values:
        found = find(".".join(part.name for part in node.parts))
        assert found
        return _made_up(f"{found[0].name}.{found[1]}")

    own = _value(formula, written)
    wanted = [own] if len(own) == 1 else [own, *((how(own),) for how in _AGGREGATES.values())]
    if any(divisor.expression.find(exp.Column) for divisor in formula.find_all(exp.Div)):
        wanted += [tuple(100 * value for value in values) for values in wanted]
    for block in with_views(outline):
        for node in block.find(*_ARITHMETIC, exp.Func):
            value = _in_block(block, node)
            if any(_are_close(value, one) for one in wanted) and _stands_alone(block, node, value):
                return True
    return False


def _stands_alone(block: Block, node: exp.Expr, value: _Values) -> bool:
    """Whether the value is not just a part of another formula."""
    around = parent_of(node)
    while isinstance(around, (*_UNCHANGED, exp.Coalesce)):
        node, around = around, parent_of(around)
    if around is None or type(around) not in _ARITHMETIC:
        return len(value) == 1 or type(around) not in _AGGREGATES
    if len(value) > 1:
        return False
    sides = (_in_block(block, side) for side in (around.this, around.expression))
    return isinstance(around, exp.Mul | exp.Div) or _are_close(*sides)


def _in_block(block: Block, node: exp.Expr, depth: int = 0) -> _Values:
    def stored(column: exp.Column) -> _Values:
        found = origin(block, column, views=True)
        home, made = defined(block, column, views=True)
        if found and found.table and isinstance(made, exp.Column):
            return _made_up(f"{found.table.name}.{found.node.name}")
        if isinstance(made, exp.Column) or depth > _MOST_TOKENS:
            return _made_up(column.name)
        return _in_block(home, made, depth + 1)

    return _value(node, stored)


def _value(node: exp.Expr, column: Callable[[exp.Column], _Values]) -> _Values:
    if isinstance(node, exp.Column):
        return column(node)
    if isinstance(node, exp.Literal) and node.is_number:
        return (float(node.name),)
    if isinstance(node, _UNCHANGED):
        return _value(node.this, column)
    if options := alternatives(node):
        return _value(next((o for o in options if o.find(exp.Column)), options[0]), column)
    if isinstance(node, exp.Neg):
        return tuple(-value for value in _value(node.this, column))
    if combine := _ARITHMETIC.get(type(node)):
        a, b = _value(node.this, column), _value(node.expression, column)
        return tuple(combine(a[n % len(a)], b[n % len(b)]) for n in range(max(len(a), len(b))))
    if aggregate := _AGGREGATES.get(type(node)):
        return (aggregate(_value(node.this, column)),)
    if isinstance(node, exp.Count) and not isinstance(node.this, exp.Distinct):
        return (float(_ROWS),)
    parts = [_value(part, column) for part in node.iter_expressions()]
    other = _made_up(f"{node.key} {node.name if node.is_leaf() else ''} {parts}")
    return (
        other if any(len(p) > 1 for p in parts) and not isinstance(node, exp.AggFunc) else other[:1]
    )


def _made_up(name: str) -> _Values:
    numbers = Random(name.casefold())
    return tuple(numbers.uniform(2, 9) for _ in range(_ROWS))


def _are_close(one: _Values, other: _Values) -> bool:
    return len(one) == len(other) and all(map(math.isclose, one, other))
