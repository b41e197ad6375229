"""Finds filters for "not this" that also drop the rows with no value."""

import re
from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.expressions import (
    is_null,
    negated,
    parent_of,
    unparen,
    with_negation,
    within,
)
from bot.sql.checks.analysis.lineage import may_be_missing, origin, type_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.fixes import EditableQuery, fix, is_missing
from bot.sql.checks.format import name_of, plain_sql, row_count
from bot.sql.checks.probes import Inquiry, count, rows
from bot.text.tokens import name_words

_PLACEHOLDER = re.compile(r"\s*|0|-1|9999-.*|0000-.*|n/?a|unknown|none|null|-|sconosciuto", re.I)
_NO = {"0", "n", "no", "f", "false"}
_FLAG_WORDS = {"is", "has", "flag", "flg", "fl", "deleted", "test", "internal", "cancelled"}
_FLAG_WORDS |= {"canceled", "archived", "annullato", "annullata", "eliminato", "cancellato"}


def null_excluded(block: Block) -> Iterator[Inquiry]:
    for node in block.find(exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike):
        if negated(node) and _filter_around(block, with_negation(node)):
            for side in _excluded_from(block, node):
                yield _left_out(block, with_negation(node), side)
    for test, flag in _unset_flags(block):
        if _filter_around(block, test) and not block.correlated(test):
            yield _left_out(block, test, flag)


def _excluded_from(block: Block, node: exp.Expr) -> list[exp.Expr]:
    """The sides of a negated comparison that may be missing."""
    sides = [node.this, *filter(None, [node.expression])]
    values = [*node.expressions, *(side for side in sides if not block.columns(side))]
    # Whoever excludes "", 0 or "unknown" wants the rows that have a value.
    texts = (block.sql(v).strip("'") for v in values if isinstance(v, exp.Literal | exp.Neg))
    if any(map(is_null, values)) or any(map(_PLACEHOLDER.fullmatch, texts)):
        return []
    own = [side for side in sides if block.columns(side) and not side.find(exp.Query)]
    tables = {column.table for side in own for column in block.columns(side)}
    in_where = block.clause_of(node) == "where" or any(_is_flag(block, side) for side in own)
    return own if len(tables) == 1 and in_where and not block.correlated(node) else []


def _unset_flags(block: Block) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    """Each test such as `NOT flag`, `flag = false` or `flag = 'N'`, with its flag."""
    for node in block.find(exp.Not):
        inner = unparen(node.this)
        for part in inner.flatten() if isinstance(inner, exp.Or) else [inner]:
            if isinstance(part, exp.Column | exp.Cast) and not negated(node):
                yield node, part
    for test in block.find(exp.EQ, exp.Is):
        for flag, value in (test.this, test.expression), (test.expression, test.this):
            is_false = isinstance(value, exp.Boolean) and not value.this
            is_no = isinstance(value, exp.Literal) and value.name.lower() in _NO
            if negated(test) or not block.columns(flag) or flag.find(exp.Query, exp.AggFunc):
                continue
            if is_false or (is_no and _is_flag(block, flag)):
                yield test, flag


def _is_flag(block: Block, node: exp.Expr) -> bool:
    found = origin(block, node, views=True)
    if found is None or type_of(block, node) in ("date", "moment", "fraction"):
        return False
    declared = found.column.type.lower() if found.column else ""
    words = name_words(found.node.name)
    is_named = bool(_FLAG_WORDS.intersection([*words[:1], *words[-1:]])) and words[-1] != "count"
    return declared.startswith(("bool", "tinyint(1)", "bit")) or is_named


def _filter_around(block: Block, test: exp.Expr) -> exp.Expr | None:
    """The condition that holds a test and that rows must pass, for the query or for one figure."""
    part, parent = test, parent_of(test)
    while isinstance(parent, exp.And | exp.Or):
        part, parent = parent, parent_of(parent)
    if isinstance(parent, exp.Join) or block.clause_of(test) == "where":
        is_inner = isinstance(parent, exp.Where) or (
            isinstance(parent, exp.Join) and not parent.side
        )
        return next((p for p in block.conditions if within(test, p)), None) if is_inner else None
    if isinstance(parent, exp.If):
        choice = parent.parent if isinstance(parent.parent, exp.Case) else parent
        other = choice.args.get("default") or choice.args.get("false") or exp.Null()
        picks = len(choice.args.get("ifs") or [parent]) == 1 and (
            is_null(other) or other.name == "0"
        )
        parent = parent_of(choice) if picks and part.arg_key == "this" else None
    # Beside a figure for the other rows, it is one column of a breakdown.
    tested = block.columns(test)
    is_alone = all(within(c, test) for c in block.find(exp.Column) if c in tested)
    return part if isinstance(parent, exp.Where | exp.AggFunc | exp.Distinct) and is_alone else None


def _left_out(block: Block, test: exp.Expr, value: exp.Expr) -> Inquiry:
    part = _filter_around(block, test)
    if not part or not may_be_missing(block, value) or isinstance(unparen(value), exp.Tuple):
        return None
    rest = [other for other in block.filters if other is not part]
    lenient = part.transform(lambda n: exp.true() if n == test else n)
    conditions = [block.sql(is_missing(value))]
    if part is not test:
        conditions += [block.sql(lenient), f"CASE WHEN {block.sql(part)} THEN 1 ELSE 0 END = 0"]
    sources = block.node.copy()
    for join in sources.args.get("joins") or []:
        if on := join.args.get("on"):
            join.set("on", on.transform(lambda node: exp.true() if node == part else node))
    lost = yield from count(block, rows(block, where=rest, also=conditions, sources=sources))
    if not lost:
        return None
    message = phrase(
        "The filter on {name} also leaves out {rows} where that was never filled in.",
        rows=row_count(lost),
        name=name_of(block, value),
    )

    def edit(editable: EditableQuery) -> None:
        missing = is_missing(editable[value])
        if isinstance(test, exp.Not) and isinstance(unparen(test.this), exp.Or):
            editable.swap(value, lambda flag: exp.Coalesce(this=flag, expressions=[exp.false()]))
        else:
            editable.swap(test, lambda written: exp.Or(this=written, expression=missing))

    hint = (
        f"{plain_sql(block, test)} also drops rows where {plain_sql(block, value)} is NULL. If "
        f"they belong in the answer, add OR {plain_sql(block, value)} IS NULL."
    )
    offered = fix(block, phrase("Keep the rows with no value"), edit)
    return Finding("null_excluded", "warning", message, block.step, offered, hint)
