"""Finds ratios of whole numbers on the engines that drop their decimals."""

import re
from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.expressions import (
    function_name,
    has_aggregate,
    parent_of,
    unparen,
    within,
)
from bot.sql.checks.analysis.lineage import defined, type_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.fixes import fix, operand
from bot.sql.checks.format import display_value, name_of, plain_sql
from bot.sql.checks.probes import Inquiry, ProbeRows, Probing, ask, probe_copy, rows
from bot.sql.syntax.aggregates import is_aggregate
from bot.text.tokens import name_words

FIRST_ROWS = 200
_YEARS = {"12", "365", "366", "10000", "31536000", "31557600"}
"""What months, days, dates written as numbers and seconds are divided by to give an age."""
_WHOLE_NAMES = {"age", "bucket", "band", "bin", "bracket", "decade", "century", "quarter", "tier"}
_WHOLE_NAMES |= {"whole", "full", "completed", "index", "idx", "position", "pos", "mid", "middle"}
_WHOLE_NAMES |= {"eta", "fascia", "classe", "decennio", "trimestre", "interi", "posizione"}
_TIME_SPANS = {"datediff", "timestampdiff", "unixepoch", "julianday", "timetostr", "extract"}
_TO_TIMES = {"unixtotime", "date", "datetime", "to_timestamp", "from_unixtime", "timetostr"}


def integer_division(block: Block) -> Iterator[Inquiry]:
    if not block.dialect.integer_division:
        return
    for node in block.find(exp.Div):
        types = {type_of(block, node.this), type_of(block, node.expression)}
        possible = {"integer", "unknown", *(["text"] if block.dialect.dynamic_types else [])}
        if types <= possible and not _is_meant(block, node):
            yield _truncated(block, node)


def _is_meant(block: Block, node: exp.Div) -> bool:
    """Whether the decimals are dropped on purpose, as for decades, quarters and other buckets."""
    parent, divisor = parent_of(node), unparen(node.expression)
    if isinstance(parent, exp.Floor | exp.Mod | exp.Trunc):
        return True
    if isinstance(parent, exp.Cast) and type_of(block, parent) == "integer":
        return True
    remainders = {(unparen(mod.this), unparen(mod.expression)) for mod in block.find(exp.Mod)}
    if (unparen(node.this), divisor) in remainders:  # hours beside the minutes left over
        return True
    if _is_position(block, node):
        return True
    if not divisor.is_int:
        return False
    if _counts_whole_units(block, node) or _is_grouped_later(block, node):
        return True
    if isinstance(parent, exp.Mul) and divisor in (
        unparen(parent.this),
        unparen(parent.expression),
    ):
        return True
    top = unparen(node.this)
    is_offset = isinstance(top, exp.Add | exp.Sub) and top.expression.is_int
    is_grouped = any(inner == node for group in block.groups for inner in group.find_all(exp.Div))
    return is_grouped or (
        is_offset and node.find(exp.TimeToStr, exp.Extract, exp.Month) is not None
    )


def _is_position(block: Block, node: exp.Div) -> bool:
    """Whether it is the number of a row, as that of a median is."""
    if node.find_ancestor(exp.Offset, exp.Limit):
        return True
    for reader, use in _uses(block, node):
        test = use.find_ancestor(exp.Predicate, exp.Select)
        sides = test.iter_expressions() if isinstance(test, exp.Predicate) else ()
        made = (defined(reader, side)[1] for side in sides if not within(use, side))
        if any(side.find(exp.RowNumber, exp.Rank, exp.DenseRank) for side in made):
            return True
    return False


def _uses(block: Block, node: exp.Div) -> Iterator[tuple[Block, exp.Expr]]:
    """The division itself, and each column of a later step that holds its outcome."""
    yield block, node
    for reader in block.outline.blocks if block.clause_of(node) == "expressions" else ():
        for column in reader.find(exp.Column) if reader is not block else ():
            if within(node, defined(reader, column)[1]):
                yield reader, column


def _is_grouped_later(block: Block, node: exp.Div) -> bool:
    later = ((reader, use) for reader, use in _uses(block, node) if reader is not block)
    return not has_aggregate(node) and any(r.clause_of(use) == "group" for r, use in later)


def _counts_whole_units(block: Block, node: exp.Div) -> bool:
    """Whether it is an age, a named bucket, whole units of time, or is only held against one."""
    parent, top, divisor = parent_of(node), unparen(node.this), unparen(node.expression).name
    if has_aggregate(node):
        return False
    rounds_up = isinstance(top, exp.Add) and top.expression.name == str(int(divisor) - 1)
    same_either_way = isinstance(parent, exp.GTE | exp.LT) and parent.expression.is_int
    if rounds_up or same_either_way or (parent and function_name(parent) in _TO_TIMES):
        return True
    output = node.find_ancestor(exp.Alias, exp.Select)
    if isinstance(output, exp.Alias) and _WHOLE_NAMES.intersection(name_words(output.alias)):
        return True
    made = [top, *(defined(block, column)[1] for column in block.columns(top))]
    is_time = any(
        function_name(part) in _TIME_SPANS or type_of(block, part) in ("date", "moment")
        for value in made
        for part in value.walk()
    )
    return is_time and (divisor in _YEARS or not node.find_ancestor(exp.AggFunc))


def _truncated(block: Block, node: exp.Div) -> Inquiry:
    zero = exp.Literal.number(0)
    divisor = exp.Nullif(this=node.expression.copy(), expression=zero)
    quotient = exp.Div(
        this=operand(node.this), expression=divisor, typed=True, safe=node.args.get("safe")
    )
    parts = [node.this, node.expression, quotient]
    first_rows = yield from _values(block, node, parts, FIRST_ROWS)
    example = _example(first_rows)
    if example is None and len(first_rows) >= FIRST_ROWS:
        example = _example((yield from _values(block, node, parts, None)))
    if example is None:
        return None
    top, bottom, cut = example
    message = phrase(
        "{name} divides whole numbers, and this database drops the decimals: {top} ÷ {bottom} "
        "gives {cut} instead of {exact}.",
        name=name_of(block, node),
        top=top,
        bottom=bottom,
        cut=cut,
        exact=display_value(top / bottom),
    )

    needs_cast = block.dialect.arithmetic_keeps_scale

    def exact(written: exp.Expr) -> exp.Expr:
        if needs_cast:
            return exp.Cast(this=written, to=exp.DataType.build("DOUBLE"))
        return exp.Mul(this=written, expression=exp.Literal.number("1.0"))

    offered = fix(
        block, phrase("Keep the decimals"), lambda editable: editable.swap(node.this, exact)
    )
    remedy = "CAST the numerator to DOUBLE" if needs_cast else "Multiply by 1.0 first"
    hint = f"{plain_sql(block, node)} is an integer division, which drops the decimals. {remedy}."
    return Finding("integer_division", "warning", message, block.step, offered, hint)


def _values(
    block: Block, node: exp.Div, parts: list[exp.Expr], most: int | None
) -> Probing[ProbeRows]:
    """The first values of the division, or else one that has a remainder."""
    outputs = [exp.alias_(part, f"_probe_{number}") for number, part in enumerate(parts)]
    clause = block.clause_of(node)
    per_row = clause in ("where", "joins", "group") or any(
        within(node, other) for other in block.find(exp.Func) if is_aggregate(other)
    )
    if per_row or not (block.aggregated or has_aggregate(node)):
        where = [part for part in block.filters if not within(node, part)]
        sql = rows(block, ", ".join(map(block.sql, outputs)), where=where)
    elif block.outer_columns:
        groups = ", ".join(map(block.sql, [*block.groups, *block.correlation_keys]))
        sql = rows(block, ", ".join(map(block.sql, outputs))) + (groups and f" GROUP BY {groups}")
    else:
        select = probe_copy(block)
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


def _example(answer: ProbeRows) -> tuple[int, int, int] | None:
    for top, bottom, cut, *_ in answer:
        a, b = _whole(top), _whole(bottom)
        if isinstance(cut, int) and a is not None and b and a % b:
            return a, b, cut
    return None


def _whole(value: object) -> int | None:
    """A value as an integer, also from digits stored as text, which SQLite divides too."""
    if isinstance(value, str) and re.fullmatch("-?[0-9]{1,18}", value):
        return int(value)
    return value if isinstance(value, int) else None
