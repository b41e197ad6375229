"""Finds a LIMIT without an order that leaves rows out."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.limits import ask_page, may_cut_rows, offset_of, order_keys
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.probes import Inquiry, Probing, exists, probe_copy, rows


def unordered_limit(block: Block) -> Iterator[Inquiry]:
    if may_cut_rows(block) and not order_keys(block) and not _inherits_order(block):
        yield _arbitrary(block, block.limit or 0)


def _inherits_order(block: Block) -> bool:
    inners = (
        block.branches
        if isinstance(block.node, exp.Subquery)
        else [source.inner for source in block.sources.values()]
    )
    inner = inners[0] if len(inners) == 1 else None
    if not inner or block.aggregated or not block.dialect.keeps_subquery_order:
        return False
    return bool(order_keys(inner)) or _inherits_order(inner)


def _leaves_rows_out(block: Block, limit: int) -> Probing[bool]:
    ties = filter(block.correlated, block.filters)
    by_equality = all(isinstance(tie, exp.EQ) for tie in ties)
    keeps_rows = not block.aggregated and not block.node.args.get("distinct")
    if block.correlation_keys and by_equality and keeps_rows:
        counted = (
            f"DISTINCT {block.sql(block.outputs[0])}" if limit == len(block.outputs) == 1 else "*"
        )
        runs = ", ".join(map(block.sql, block.correlation_keys))
        crowded = f"{rows(block)} GROUP BY {runs} HAVING COUNT({counted}) > {limit}"
        return (yield from exists(block, crowded))
    select, skip = probe_copy(block), offset_of(block)
    if limit == 1 and not skip and isinstance(select, exp.Select):
        select.set("distinct", exp.Distinct())  # any one of equal rows will do
        return len((yield from ask_page(block, select, 0, 2))) > 1
    return bool((yield from ask_page(block, select, 0 if skip else limit, 1)))


def _arbitrary(block: Block, limit: int) -> Inquiry:
    if not (yield from _leaves_rows_out(block, limit)):
        return None
    message = (
        phrase("One row is kept out of several, with no order to say which, so it is arbitrary.")
        if limit == 1
        else phrase(
            "{number} rows are kept out of more, with no order to say which, so the choice is "
            "arbitrary.",
            number=limit,
        )
    )
    hint = "LIMIT has no ORDER BY, so its rows are arbitrary. Order by what the question ranks by."
    return Finding("unordered_limit", "warning", message, block.step, hint=hint)
