"""Finds a LIMIT that cuts through rows of equal rank."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.dependencies import Grain
from bot.sql.checks.analysis.limits import ask_page, may_cut_rows, offset_of, order_keys
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.format import display_value, name_of
from bot.sql.checks.probes import Inquiry, ProbeRows, Probing, Undecided, probe_copy

MOST_TIED = 50


def tie_at_limit(block: Block) -> Iterator[Inquiry]:
    if _may_tie(block):
        yield _tied(block, order_keys(block), block.limit or 0)


def seen_rows(block: Block) -> Probing[bool]:
    """Whether the probe for ties, which runs anyway, saw any row."""
    is_plain = block.outputs and not block.outer_columns and not block.node.args.get("offset")
    if not is_plain or not _may_tie(block):
        return False
    select = probe_copy(block, *order_keys(block))
    return bool((yield from _around_cut(block, select, block.limit or 0)))


def _may_tie(block: Block) -> bool:
    keys = order_keys(block)
    is_ranked = bool(keys) and not any(key.find(exp.Rand) for key in keys)
    return may_cut_rows(block) and is_ranked and not _determines_every_row(block, keys)


def _determines_every_row(block: Block, keys: list[exp.Expr]) -> bool:
    if any(isinstance(key, exp.Var) for key in keys):  # ORDER BY ALL
        return True
    if not block.sources:
        return False
    grain = Grain(block)
    facts = [grain.fact(key) for key in keys]
    rest = [list(map(grain.fact, nodes)) for nodes in (block.groups, block.outputs) if nodes]
    known = grain.closure(facts)
    return any(all(map(known.holds, wanted)) for wanted in rest)


def _around_cut(block: Block, select: exp.Expr, limit: int) -> Probing[ProbeRows]:
    before = min(limit, MOST_TIED)
    return ask_page(block, select, offset_of(block) + limit - before, before + MOST_TIED + 1)


def _tied(block: Block, keys: list[exp.Expr], limit: int) -> Inquiry:
    width = len(block.names)
    if block.outputs:
        select, places = probe_copy(block, *keys), list(range(width, width + len(keys)))
    elif all(isinstance(key, exp.Column) and key.name in block.names for key in keys):
        select, places = probe_copy(block), [block.names.index(key.name) for key in keys]
    else:
        raise Undecided(phrase("The order is not by columns of the result."))
    shown_before = min(limit, MOST_TIED)
    answer = yield from _around_cut(block, select, limit)
    if len(answer) <= shown_before:
        return None
    if block.outputs:  # outputs that cannot be known beforehand shift the places
        places = [place - width + len(answer[0]) - len(keys) for place in places]
    last = [answer[shown_before - 1][place] for place in places]
    tied = [(n, row) for n, row in enumerate(answer) if [row[place] for place in places] == last]
    left_out = [row for n, row in tied if n >= shown_before]
    if not left_out or all(row == tied[0][1] for _, row in tied):
        return None
    others = (
        phrase("1 more row")
        if len(left_out) == 1
        else phrase("{number} more rows", number=len(left_out))
        if len(left_out) <= MOST_TIED
        else phrase("over {number} more rows", number=MOST_TIED)
    )
    message = phrase(
        "The last row kept ties on {name} ({value}) with {others}. Which of them are kept is "
        "arbitrary.",
        name=[name_of(block, key) for key in keys],
        value=[display_value(value) for value in last],
        others=others,
    )
    hint = "LIMIT cuts through a tie. Add a tie-breaker to ORDER BY, or keep all the tied rows."
    return Finding("tie_at_limit", "note", message, block.step, hint=hint)
