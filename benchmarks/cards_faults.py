"""Plants one fault in a query, of a kind that the words of its question let a reader notice."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.syntax.generate import write
from bot.text.periods import shifted
from bot.text.tokens import name_stems, text_stems

Change = tuple[exp.Expr, exp.Expr]
"""A node of the query's tree, and what takes its place."""

NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
OTHER_AGGREGATES = {
    exp.Avg: (r"average|mean|median|rating", exp.Max),
    exp.Sum: (r"total|how much|units|gmv|receipts", exp.Avg),
    exp.Max: (r"highest|largest|max|most|greatest|latest|longest", exp.Min),
    exp.Min: (r"lowest|smallest|min|least|earliest|shortest", exp.Max),
}
OTHER_OPERATORS = {exp.EQ: exp.NEQ, exp.GT: exp.LT, exp.LT: exp.GT, exp.GTE: exp.LTE}


def says(question: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})", question, re.I))


def filters(query: Query, question: str) -> Iterator[Change]:
    """Drops or reverses a condition on a value that the question names, or moves its number."""
    named = {int(n) for n in re.findall(r"\b\d{1,3}\b", question)}
    named |= {number for word, number in NUMBERS.items() if says(question, rf"{word}\b")}
    for node in query.tree.find_all(exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Like, exp.ILike):
        value = node.expression
        if value.is_int and int(value.name) in named:
            yield value, exp.Literal.number(int(value.name) * 2 + 1)
        text = value.name.strip("%") if value.is_string else ""
        if text[2:] and text[0].isalpha() and says(question, re.escape(text)):
            yield node, exp.true()
            if other := OTHER_OPERATORS.get(type(node)):
                yield node, other(this=node.this.copy(), expression=value.copy())
    if says(question, r"not\b|no\b|never|without|n't"):
        for node in query.tree.find_all(exp.Not):
            if node.find(exp.Select):
                yield node, node.this.copy()


def periods(query: Query, question: str) -> Iterator[Change]:
    """Moves or drops one end of a period, or changes its length."""
    for node in query.tree.find_all(exp.GTE, exp.LT):
        value = node.expression
        if says(question, r"20\d\d") and re.fullmatch(r"20\d\d-\d\d-01", value.name):
            for months in (1, -1, 3, -3):
                day = shifted(date.fromisoformat(value.name), months, "month")
                yield value, exp.Literal.string(day.isoformat())
            yield node, exp.true()
    for node in query.tree.find_all(exp.Interval):
        if node.name.isdigit() and says(question, rf"{node.name}\b"):
            yield node.this, exp.Literal.string(int(node.name) * 2)


def measures(query: Query, question: str) -> Iterator[Change]:
    """Takes another aggregate than the question asks for, or the other end of a ranking."""
    for node in query.tree.find_all(*OTHER_AGGREGATES):
        words, other = OTHER_AGGREGATES[type(node)]
        if says(question, words) and not isinstance(node.parent, exp.Window):
            yield node, other(this=node.this.copy())
    if says(question, r"top|most|best|highest|largest|longest|biggest"):
        for node in query.tree.find_all(exp.Ordered):
            holder = node.parent.parent if node.parent else None
            if holder and (holder.args.get("limit") or isinstance(holder.this, exp.Rank)):
                down = not node.args.get("desc")
                yield node, exp.Ordered(this=node.this.copy(), desc=down, nulls_first=not down)


def groupings(query: Query, question: str) -> Iterator[Change]:
    """Groups by years for months, by another column or without one, or ranks across groups."""
    for node in query.tree.find_all(exp.Literal):
        coarser = {"%Y-%m": "%Y", "start of month": "start of year"}.get(node.name)
        if coarser and says(question, "month") and not node.find_ancestor(exp.Join):
            yield node, exp.Literal.string(coarser)
    for node in query.tree.find_all(exp.Window):
        if any(is_named(key.name, question) for key in node.args.get("partition_by") or ()):
            whole = node.copy()
            whole.set("partition_by", None)
            yield node, whole
    yield from other_keys(query, question)
    for group in query.tree.find_all(exp.Group):
        for key in group.expressions:
            if is_named(key.name, question) and group.expressions[1:]:
                yield (
                    group,
                    exp.Group(expressions=[k.copy() for k in group.expressions if k is not key]),
                )


def other_keys(query: Query, question: str) -> Iterator[Change]:
    for group in query.resolved.find_all(exp.Group):
        for key in group.expressions:
            table = query.table_of(key) if isinstance(key, exp.Column) else None
            if table is None or not is_named(key.name, question):
                continue
            for column in table.columns:
                if re.search("text|char", column.type, re.I) and not is_named(
                    column.name, question
                ):
                    yield query.tree, renamed(query.tree, key.name, column.name)


def renamed(tree: exp.Expr, old: str, new: str) -> exp.Expr:
    copy = tree.copy()
    for column in copy.find_all(exp.Column):
        if column.name.lower() == old.lower():
            column.set("this", exp.to_identifier(new))
    return copy


def is_named(column: str, question: str) -> bool:
    return bool((set(name_stems(column)) - {"id", "code"}) & text_stems(question))


KINDS: dict[str, Callable[[Query, str], Iterator[Change]]] = {
    "filter": filters,
    "period": periods,
    "measure": measures,
    "grouping": groupings,
}


def faulty(query: Query, question: str, kind: str) -> Iterator[str]:
    """Texts of the query with one fault each. They may fail to run, or give the same rows."""
    for old, new in KINDS[kind](query, question):
        tree = new
        if old is not query.tree:
            tree = query.tree.copy()
            twin = next(b for a, b in zip(query.tree.walk(), tree.walk(), strict=True) if a is old)
            twin.replace(new)
        yield write(tree, query.catalogue.dialect)
