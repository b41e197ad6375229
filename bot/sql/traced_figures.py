"""A figure's formula, traced through steps and subqueries, for comparing two queries' figures."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.syntax.aggregates import is_aggregate
from bot.sql.syntax.navigate import body_of, clause, conjuncts, definition, equated, joined_sources
from bot.sql.usage import in_catalogue_names

_FACTORS = (1, 100)
"""These turn a figure into a decimal or a percentage, and leave it the same figure."""
_PASSING = (exp.Max, exp.FirstValue, exp.LastValue)
_DATE = re.compile(r"'\d{4}-\d\d-\d\d")
_DEEPEST = 60


@dataclass(frozen=True)
class Aggregate:
    function: str
    value: str
    """In the catalogue's names. Empty where rows are counted."""
    conditions: frozenset[str]
    """All that its rows meet, without the equalities that join tables."""
    tables: frozenset[str]


@dataclass(frozen=True)
class Calculation:
    name: str
    operands: tuple["Formula", ...] = ()


Formula = Aggregate | Calculation


def formula(node: exp.Expr, query: Query, depth: int = 0) -> Formula:
    """The formula of a value of `query.resolved`, without rounding, casts and zero guards."""
    node = _core(node, query)
    if depth > _DEEPEST:
        return Calculation("?")
    call = node.this if isinstance(node, exp.Filter | exp.Window) else node
    passes = isinstance(call, _PASSING) or (isinstance(call, exp.Avg) and call is not node)
    if passes and isinstance(call.this, exp.Column):
        inner = formula(call.this, query, depth + 1)
        if any(aggregates(inner)):
            return inner
    if is_aggregate(call):
        return _aggregate(call, node.expression if call is not node else None, query)
    if not node.find(exp.Column, exp.AggFunc):
        return Calculation(in_catalogue_names(query, node))
    operands = (formula(one, query, depth + 1) for one in node.iter_expressions())
    return Calculation(node.key, tuple(operands))


def figures(query: Query) -> set[Formula]:
    """The formula of every figure that is worked out anywhere in a query."""
    nodes = query.resolved.find_all(exp.Func, exp.Binary, exp.Filter)
    whole = (n for n in nodes if not isinstance(n, exp.Predicate | exp.Connector))
    found = (formula(node, query) for node in whole if not isinstance(node.parent, exp.Filter))
    return {one for one in found if any(aggregates(one))}


def aggregates(found: Formula) -> Iterator[Aggregate]:
    if isinstance(found, Aggregate):
        yield found
    else:
        for operand in found.operands:
            yield from aggregates(operand)


def follows(found: Formula, defined: Formula) -> bool:
    """Whether it is the defined figure, over the same rows or over a part of them.

    Where it aggregates one table twice, as a ratio does, both must be over the same part. Only
    their periods may differ.
    """
    if not _has_shape(found, defined):
        return False
    pairs = list(zip(aggregates(found), aggregates(defined), strict=True))
    required = frozenset[str]().union(*(own.conditions for _, own in pairs))
    further: dict[frozenset[str], set[str]] = {}
    for one, own in pairs:
        added = {text for text in one.conditions - required if not _DATE.search(text)}
        if further.setdefault(own.tables, added) != added:
            return False
    return True


def as_ratios(found: Formula, filled: Container[str]) -> Formula:
    """Each average as a sum divided by a count. `filled` are the values that are never NULL."""
    if isinstance(found, Calculation):
        return replace(found, operands=tuple(as_ratios(one, filled) for one in found.operands))
    if found.function != "avg":
        return found
    present = () if found.value in filled else [f"{found.value} IS NOT NULL"]
    count = Aggregate("count", "", found.conditions.union(present), found.tables)
    return Calculation("div", (replace(found, function="sum"), count))


def _has_shape(found: Formula, defined: Formula) -> bool:
    if isinstance(found, Aggregate) and isinstance(defined, Aggregate):
        return (
            (found.function, found.value) == (defined.function, defined.value)
            and found.conditions >= defined.conditions
            and found.tables >= defined.tables
        )
    if isinstance(found, Calculation) and isinstance(defined, Calculation):
        alike = (found.name, len(found.operands)) == (defined.name, len(defined.operands))
        return alike and all(map(_has_shape, found.operands, defined.operands))
    return False


def _number(node: exp.Expr | None) -> float | None:
    return float(node.name) if isinstance(node, exp.Literal) and node.is_number else None


def _core(node: exp.Expr, query: Query, *, of_rows: bool = False) -> exp.Expr:
    """Follows columns to their definitions. `of_rows` keeps all that changes a row's value."""
    for _ in range(_DEEPEST):
        inner: exp.Expr | None = None
        if isinstance(node, exp.Paren | exp.Alias):
            inner = node.this
        elif isinstance(node, exp.Column):
            inner = definition(node, query.catalogue.dialect)
        elif of_rows:
            break
        elif isinstance(node, exp.Cast | exp.Round):
            inner = node.this
        elif isinstance(node, exp.Nullif | exp.Coalesce):
            guards = node.expressions or [node.expression]
            inner = node.this if list(map(_number, guards)) == [0] else None
        elif isinstance(node, exp.Mul):
            rest = [side for side in (node.left, node.right) if _number(side) not in _FACTORS]
            inner = rest[0] if len(rest) == 1 else None
        if inner is None:
            break
        node = inner
    return node


def _aggregate(call: exp.Expr, kept: exp.Expr | None, query: Query) -> Formula:
    tests, tables = _rows_of(call.parent_select, query)
    tests += conjuncts(kept)
    function, value = call.key, call.this
    if isinstance(value, exp.Distinct):
        function, value = f"{function} distinct", value.expressions[0]
    value = _core(value or exp.Star(), query, of_rows=True)
    if isinstance(value, exp.Case) and not value.this and len(value.args["ifs"]) == 1:
        (branch,), rest = value.args["ifs"], value.args.get("default")
        if rest is None or isinstance(rest, exp.Null) or (function, _number(rest)) == ("sum", 0):
            tests += conjuncts(branch.this)
            value = _core(branch.args["true"], query, of_rows=True)
    if function == "sum" and isinstance(value, exp.Add | exp.Sub):
        sides = (_core(side, query, of_rows=True) for side in (value.left, value.right))
        return Calculation(
            value.key, tuple(_of(function, side, tests, tables, query) for side in sides)
        )
    return _of(function, value, tests, tables, query)


def _of(
    function: str, value: exp.Expr, met: list[exp.Expr], tables: set[str], query: Query
) -> Aggregate:
    tests = list(met)
    if function == "count" and not isinstance(value, exp.Star | exp.Literal):
        tests.append(value)
    if function == "count" or (function, _number(value)) == ("sum", 1):
        function, text = "count", ""
    else:
        text = in_catalogue_names(query, value)
    said = (_test(test, query, is_counted=test is value) for test in tests)
    return Aggregate(function, text, frozenset(filter(None, said)), frozenset(tables))


def _test(test: exp.Expr, query: Query, *, is_counted: bool) -> str:
    """A condition in one spelling. Empty if it always holds. A counted value must not be NULL."""
    test = _core(test, query, of_rows=True)
    negated = test.this.unnest() if isinstance(test, exp.Not) else None
    is_test = negated or (test if test.args.get("negate") else None)
    if isinstance(is_test, exp.Is) and isinstance(is_test.expression, exp.Null):
        test, is_counted = _core(is_test.this, query, of_rows=True), True
    if is_counted:
        table = query.table_of(test) if isinstance(test, exp.Column) else None
        column = table.column(test.name) if table else None
        if table and column and (not column.nullable or column.name in table.primary_key):
            return ""
        return f"{in_catalogue_names(query, test)} IS NOT NULL"
    if isinstance(test, exp.In) and len(test.expressions) == 1:
        return " = ".join(in_catalogue_names(query, n) for n in (test.this, *test.expressions))
    return in_catalogue_names(query, test).removesuffix(" = TRUE").removesuffix(" IS TRUE")


def _rows_of(select: exp.Expr | None, query: Query) -> tuple[list[exp.Expr], set[str]]:
    """The conditions that a SELECT's rows meet, and the tables that they come from."""
    tests: list[exp.Expr] = []
    tables: set[str] = set()
    waiting, seen = [select] if select else [], set[int]()
    while waiting:
        one = waiting.pop()
        tests += conjuncts(clause(one, "where"))
        for source, join in joined_sources(one):
            is_optional = bool(join and join.side)
            tests += conjuncts(clause(join, "on")) if join and not is_optional else []
            body = body_of(source, query.catalogue.dialect)
            if table := query.table_of(source):
                tables.add(query.catalogue.label(table))
            elif isinstance(body, exp.Select) and id(body) not in seen:
                seen.add(id(body))
                if is_optional:
                    found = map(query.table_of, body.find_all(exp.Table))
                    tables.update(query.catalogue.label(table) for table in found if table)
                else:
                    waiting.append(body)
    return [test for test in tests if not equated(test)], tables
