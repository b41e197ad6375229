"""Finds a LIMIT without an order that leaves rows out."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.limits import ask_page, may_cut_rows, offset_of, order_keys
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.probes import Inquiry, Probing, exists, probe_copy, rows

_ANY = (
    r"any|some|a few|samples?|examples?|random\w*|arbitrary|whichever|qualsiasi|qualunque|qualche|"
    r"alcun[ei]|esempio?|campione|a caso"
)
_RANKS = (
    r"top|bottom|most|least|first|last|best|worst|\w{3,}est|recent\w*|max\w*|min|minimum|rank\w*|"
    r"piu|meno|prim[aeio]|ultim[aeio]|miglior\w|peggior\w|maggior\w|minor\w|principal\w"
)


def unordered_limit(block: Block) -> Iterator[Inquiry]:
    asked = block.outline.asked
    wants_any = asked.says(_ANY) and not asked.says(_RANKS) and not _is_looked_up(block)
    if may_cut_rows(block) and not (wants_any or order_keys(block) or _inherits_order(block)):
        yield _arbitrary(block, block.limit or 0)


def _is_looked_up(block: Block) -> bool:
    """Whether it is a subquery that gives a value to the query around it."""
    parent = block.parent
    return parent is not None and parent.clause_of(block.node) not in ("from_", "with_")


def _is_a_look(block: Block) -> bool:
    """Whether it only shows some rows, with no figure or word that suggests a ranking."""
    outline = block.outline
    has_figures = any(other.aggregated for other in outline.blocks)
    return block is outline.final and not has_figures and not outline.asked.says(_RANKS)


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
    return Finding(
        "unordered_limit",
        "note" if _is_a_look(block) else "warning",
        message,
        block.step,
        hint=hint,
    )
