"""Reads a block's ORDER BY, LIMIT and OFFSET, and probes a range of its rows."""

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.probes import ProbeRows, Probing, Undecided, ask


def may_cut_rows(block: Block) -> bool:
    return bool(block.limit) and not block.under_exists and not block.is_total


def order_keys(block: Block) -> list[exp.Expr]:
    order = block.node.args.get("order")
    keys = [ordered.this for ordered in order.expressions] if order else []
    return [
        block.output_named(key)
        for key in keys
        if not key.is_string and not isinstance(key, exp.Null)
    ]


def offset_of(block: Block) -> int:
    offset = block.node.args.get("offset")
    if offset and not offset.expression.is_int:
        raise Undecided(phrase("The number of rows to skip is not a plain number."))
    return int(offset.expression.name) if offset else 0


def ask_page(block: Block, select: exp.Expr, skip: int, take: int) -> Probing[ProbeRows]:
    select.set("limit", exp.Limit(expression=exp.Literal.number(take)))
    select.set("offset", exp.Offset(expression=exp.Literal.number(skip)) if skip else None)
    return (yield from ask(block, block.sql(select), take))
