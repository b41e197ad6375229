"""Ratios of whole numbers on the engines that drop their decimals."""

import re
from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.expressions import bare, has_aggregate, holder, within
from bot.sql.checks.analysis.lineage import sort_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.fixes import fix, operand
from bot.sql.checks.format import named, shown, spelled
from bot.sql.checks.probes import Answer, Asking, Inquiry, ask, rows, variant
from bot.sql.syntax.aggregates import is_aggregate

GLANCE = 200


def integer_division(block: Block) -> Iterator[Inquiry]:
    if not block.dialect.integer_division:
        return
    for node in block.find(exp.Div):
        sorts = {sort_of(block, node.this), sort_of(block, node.expression)}
        possible = {"integer", "unknown", *(["text"] if block.dialect.dynamic_types else [])}
        if sorts <= possible and not _is_meant(block, node):
            yield _truncated(block, node)


def _is_meant(block: Block, node: exp.Div) -> bool:
    """Decades, quarters and other buckets are made by dropping the decimals."""
    parent, divisor = holder(node), bare(node.expression)
    if isinstance(parent, exp.Floor | exp.Mod | exp.Trunc):
        return True
    if isinstance(parent, exp.Cast) and sort_of(block, parent) == "integer":
        return True
    remainders = {(bare(mod.this), bare(mod.expression)) for mod in block.find(exp.Mod)}
    if (bare(node.this), divisor) in remainders:  # hours beside the minutes left over
        return True
    if not divisor.is_int:
        return False
    if isinstance(parent, exp.Mul) and divisor in (bare(parent.this), bare(parent.expression)):
        return True
    is_offset = isinstance(bare(node.this), exp.Add | exp.Sub) and bare(node.this).expression.is_int
    is_grouped = any(inner == node for group in block.groups for inner in group.find_all(exp.Div))
    return is_grouped or (
        is_offset and node.find(exp.TimeToStr, exp.Extract, exp.Month) is not None
    )


def _truncated(block: Block, node: exp.Div) -> Inquiry:
    zero = exp.Literal.number(0)
    divisor = exp.Nullif(this=node.expression.copy(), expression=zero)
    quotient = exp.Div(
        this=operand(node.this), expression=divisor, typed=True, safe=node.args.get("safe")
    )
    parts = [node.this, node.expression, quotient]
    glance = yield from _values(block, node, parts, GLANCE)
    example = _example(glance)
    if example is None and len(glance) >= GLANCE:
        example = _example((yield from _values(block, node, parts, None)))
    if example is None:
        return None
    top, bottom, cut = example
    message = phrase(
        "{name} divides whole numbers, and this database drops the decimals: {top} ÷ {bottom} "
        "gives {cut} instead of {exact}.",
        name=named(block, node),
        top=top,
        bottom=bottom,
        cut=cut,
        exact=shown(top / bottom),
    )

    needs_cast = block.dialect.arithmetic_keeps_scale

    def exact(written: exp.Expr) -> exp.Expr:
        if needs_cast:
            return exp.Cast(this=written, to=exp.DataType.build("DOUBLE"))
        return exp.Mul(this=written, expression=exp.Literal.number("1.0"))

    repair = fix(block, phrase("Keep the decimals"), lambda draft: draft.swap(node.this, exact))
    remedy = "CAST the numerator to DOUBLE" if needs_cast else "Multiply by 1.0 first"
    hint = f"{spelled(block, node)} is an integer division, which drops the decimals. {remedy}."
    return Finding("integer_division", "warning", message, block.step, repair, hint)


def _values(block: Block, node: exp.Div, parts: list[exp.Expr], most: int | None) -> Asking[Answer]:
    """The first values of the division, or else one that has a remainder."""
    outputs = [exp.alias_(part, f"_probe_{number}") for number, part in enumerate(parts)]
    clause = block.clause_of(node)
    per_row = clause in ("where", "joins", "group") or any(
        within(node, other) for other in block.find(exp.Func) if is_aggregate(other)
    )
    if per_row or not (block.aggregated or has_aggregate(node)):
        where = [part for part in block.filters if not within(node, part)]
        sql = rows(block, ", ".join(map(block.sql, outputs)), where=where)
    elif block.borrowed:
        groups = ", ".join(map(block.sql, [*block.groups, *block.runs]))
        sql = rows(block, ", ".join(map(block.sql, outputs))) + (groups and f" GROUP BY {groups}")
    else:
        select = variant(block)
        select.set(
            "expressions", [*outputs, *(exp.alias_(a, "_folded") for a in block.aggregates[:1])]
        )
        for key in ("order", "limit", "offset", "distinct", "qualify"):
            select.set(key, None)
        if clause == "having":
            select.set("having", None)
        sql = block.sql(select)
    if most:
        return (yield from ask(block, f"{sql} LIMIT {most}", most))
    remainder = "ABS(_probe_0 - _probe_2 * _probe_1) >= 1"
    listed = "_probe_0, _probe_1, _probe_2"
    return (
        yield from ask(block, f"SELECT {listed} FROM ({sql}) AS ratios WHERE {remainder} LIMIT 1")
    )


def _example(answer: Answer) -> tuple[int, int, int] | None:
    for top, bottom, cut, *_ in answer:
        a, b = _whole(top), _whole(bottom)
        if isinstance(cut, int) and a is not None and b and a % b:
            return a, b, cut
    return None


def _whole(value: object) -> int | None:
    """SQLite also divides digits that are stored as text."""
    if isinstance(value, str) and re.fullmatch("-?[0-9]{1,18}", value):
        return int(value)
    return value if isinstance(value, int) else None
