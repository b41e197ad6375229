"""A top-N with no order, and one that cuts through a tie."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.dependencies import Grain
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.format import named, shown
from bot.sql.checks.probes import Answer, Asking, Inquiry, Undecided, ask, exists, rows, variant

MOST_TIED = 50


def unordered_limit(block: Block) -> Iterator[Inquiry]:
    if _cuts(block) and not _keys(block) and not _inherits_order(block):
        yield _arbitrary(block, block.limit or 0)


def tie_at_limit(block: Block) -> Iterator[Inquiry]:
    if _may_tie(block):
        yield _tied(block, _keys(block), block.limit or 0)


def seen_rows(block: Block) -> Asking[bool]:
    """Whether the probe for ties, which runs anyway, saw any row."""
    if not block.outputs or block.borrowed or not _may_tie(block) or block.node.args.get("offset"):
        return False
    return bool((yield from _around_cut(block, variant(block, *_keys(block)), block.limit or 0)))


def _may_tie(block: Block) -> bool:
    keys = _keys(block)
    is_random = any(key.find(exp.Rand) for key in keys)
    return _cuts(block) and bool(keys) and not is_random and not _decides_every_row(block, keys)


def _around_cut(block: Block, select: exp.Expr, limit: int) -> Asking[Answer]:
    before = min(limit, MOST_TIED)
    return _window(block, select, _offset(block) + limit - before, before + MOST_TIED + 1)


def _cuts(block: Block) -> bool:
    is_one_row = block.aggregated and not block.groups
    return bool(block.limit) and not block.only_tested and not is_one_row


def _keys(block: Block) -> list[exp.Expr]:
    order = block.node.args.get("order")
    keys = [ordered.this for ordered in order.expressions] if order else []
    return [
        block.meaning(key) for key in keys if not key.is_string and not isinstance(key, exp.Null)
    ]


def _inherits_order(block: Block) -> bool:
    inners = (
        block.branches
        if isinstance(block.node, exp.Subquery)
        else [source.inner for source in block.sources.values()]
    )
    inner = inners[0] if len(inners) == 1 else None
    if not inner or block.aggregated or not block.dialect.keeps_subquery_order:
        return False
    return bool(_keys(inner)) or _inherits_order(inner)


def _decides_every_row(block: Block, keys: list[exp.Expr]) -> bool:
    if any(isinstance(key, exp.Var) for key in keys):  # ORDER BY ALL
        return True
    if not block.sources:
        return False
    grain = Grain(block)
    facts = [grain.fact(key) for key in keys]
    rest = [
        [grain.fact(node) for node in nodes] for nodes in (block.groups, block.outputs) if nodes
    ]
    known = grain.closure(facts)
    return any(all(map(known.holds, wanted)) for wanted in rest)


def _offset(block: Block) -> int:
    offset = block.node.args.get("offset")
    if offset and not offset.expression.is_int:
        raise Undecided(phrase("The number of rows to skip is not a plain number."))
    return int(offset.expression.name) if offset else 0


def _window(block: Block, select: exp.Expr, skip: int, take: int) -> Asking[Answer]:
    select.set("limit", exp.Limit(expression=exp.Literal.number(take)))
    select.set("offset", exp.Offset(expression=exp.Literal.number(skip)) if skip else None)
    return (yield from ask(block, block.sql(select), take))


def _leaves_rows_out(block: Block, limit: int) -> Asking[bool]:
    ties = filter(block.correlated, block.filters)
    by_equality = all(isinstance(tie, exp.EQ) for tie in ties)
    if block.runs and by_equality and not block.aggregated and not block.node.args.get("distinct"):
        counted = (
            f"DISTINCT {block.sql(block.outputs[0])}" if limit == len(block.outputs) == 1 else "*"
        )
        runs = ", ".join(map(block.sql, block.runs))
        crowded = f"{rows(block)} GROUP BY {runs} HAVING COUNT({counted}) > {limit}"
        return (yield from exists(block, crowded))
    select, skip = variant(block), _offset(block)
    if limit == 1 and not skip and isinstance(select, exp.Select):
        select.set("distinct", exp.Distinct())  # any one of equal rows will do
        return len((yield from _window(block, select, 0, 2))) > 1
    return bool((yield from _window(block, select, 0 if skip else limit, 1)))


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


def _tied(block: Block, keys: list[exp.Expr], limit: int) -> Inquiry:
    width = len(block.names)
    if block.outputs:
        select, places = variant(block, *keys), list(range(width, width + len(keys)))
    elif all(isinstance(key, exp.Column) and key.name in block.names for key in keys):
        select, places = variant(block), [block.names.index(key.name) for key in keys]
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
        name=[named(block, key) for key in keys],
        value=[shown(value) for value in last],
        others=others,
    )
    hint = "LIMIT cuts through a tie. Add a tie-breaker to ORDER BY, or keep all the tied rows."
    return Finding("tie_at_limit", "note", message, block.step, hint=hint)
