"""Finds negated filters that also drop the rows with no value."""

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
from bot.sql.checks.analysis.lineage import may_be_missing
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.fixes import EditableQuery, fix, is_missing
from bot.sql.checks.format import label_of, plain_sql, row_count
from bot.sql.checks.probes import Inquiry, count, rows


def null_excluded(block: Block) -> Iterator[Inquiry]:
    for node in block.find(exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike):
        is_exclusion = block.clause_of(node) == "where" and negated(node)
        if not is_exclusion or not _is_filter(with_negation(node)):
            continue
        sides = [node.this, *filter(None, [node.expression])]
        values = [*node.expressions, *(side for side in sides if not block.columns(side))]
        # Whoever excludes "" or 0 wants the rows that have a value.
        if any(is_null(v) or (isinstance(v, exp.Literal) and not v.name.strip()) for v in values):
            continue
        if any(value.is_int and value.name == "0" for value in values):
            continue
        columns = [c for side in sides if not side.find(exp.Query) for c in block.columns(side)]
        if len({column.table for column in columns}) == 1 and not block.correlated(node):
            for side in sides:
                if block.columns(side) and not side.find(exp.Query):
                    yield _left_out(block, node, side)


def _is_filter(node: exp.Expr) -> bool:
    parent = parent_of(node)
    while isinstance(parent, exp.And | exp.Or):
        parent = parent_of(parent)
    return isinstance(parent, exp.Where)


def _left_out(block: Block, node: exp.Expr, value: exp.Expr) -> Inquiry:
    if not may_be_missing(block, value) or isinstance(unparen(value), exp.Tuple):
        return None
    test = with_negation(node)
    part = next(part for part in block.filters if within(test, part))
    rest = [other for other in block.filters if other is not part]
    lenient = part.transform(lambda n: exp.true() if n == test else n)
    conditions = [block.sql(is_missing(value))]
    if part is not test:
        conditions += [block.sql(lenient), f"CASE WHEN {block.sql(part)} THEN 1 ELSE 0 END = 0"]
    lost = yield from count(block, rows(block, where=rest, also=conditions))
    if not lost:
        return None
    message = phrase(
        "The filter “{filter}” also leaves out {rows} where {name} is missing.",
        filter=plain_sql(block, test),
        rows=row_count(lost),
        name=label_of(block, value),
    )

    def edit(editable: EditableQuery) -> None:
        missing = is_missing(editable[value])
        editable.swap(test, lambda written: exp.Or(this=written, expression=missing))

    hint = (
        f"{plain_sql(block, test)} also drops rows where {plain_sql(block, value)} is NULL. If "
        f"they belong in the answer, add OR {plain_sql(block, value)} IS NULL."
    )
    offered = fix(block, phrase("Keep the rows with no value"), edit)
    return Finding("null_excluded", "warning", message, block.step, offered, hint)
