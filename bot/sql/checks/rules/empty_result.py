"""Finds a step or a result without rows, and the filter that removed the last of them."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.checks.analysis.lineage import is_optional
from bot.sql.checks.analysis.select_blocks import Block, BlockSource
from bot.sql.checks.findings import Finding, Severity
from bot.sql.checks.fixes import both
from bot.sql.checks.format import names_in, plain_sql, row_count, source_name
from bot.sql.checks.probes import Inquiry, Probing, ask, ask_source, count, exists, probe_copy, rows
from bot.sql.checks.rules.tie_at_limit import seen_rows

_HINT = "Check it against the question; no rows may also be the true answer."


def empty_result(block: Block) -> Iterator[Inquiry]:
    """A step that the result needs rows from is probed only when the result has none."""
    outline = block.outline
    final = outline.block(outline.root)
    is_step = any(outline.block(step.this) is block for step in outline.steps)
    if block is final:
        yield _empty(block, "warning")
    elif is_step and not any(_needs(other, block) for other in _other_steps(block)):
        yield _empty(block, "note")


def _other_steps(block: Block) -> list[Block]:
    outline = block.outline
    nodes = [outline.root, *(step.this for step in outline.steps)]
    return [top for node in nodes if (top := outline.block(node)) and top is not block]


def _needs(reader: Block, block: Block) -> bool:
    return any(source.inner is block for source in _required(reader))


def _required(block: Block) -> list[BlockSource]:
    """The sources without whose rows the block has none."""
    sources = block.sources.values()
    return [s for s in sources if not is_optional(s) and not (s.join and s.join.kind == "ANTI")]


def _has_rows(block: Block) -> Probing[bool]:
    """Whether the block has rows or, for a grand total, whether any row goes into it."""
    if block.limit == 0:
        return False
    late = any(block.node.args.get(key) for key in ("having", "qualify", "offset"))
    if block.outputs and not late:
        sources = list(block.sources.values())
        only = sources[0].inner if len(sources) == 1 and not sources[0].table else None
        if only and not block.filters and not only.outer_columns:
            return only.is_total or (yield from _has_rows(only))
        return (yield from exists(block, rows(block)))
    select = probe_copy(block)
    select.set("order", None)
    select.set("limit", exp.Limit(expression=exp.Literal.number(1)))
    return bool((yield from ask(block, block.sql(select))))


def _empty(block: Block, severity: Severity) -> Inquiry:
    if (yield from seen_rows(block)) or (yield from _has_rows(block)):
        return (yield from _empty_totals(block))
    if block.is_total and all(isinstance(node, exp.Count) for node in block.aggregates):
        severity = "note"  # a count of 0 is an answer
    block, cause, hint = yield from _cause(block)
    return Finding("empty_result", severity, cause, block.step, hint=f"{hint} {_HINT}")


def _empty_totals(block: Block) -> Inquiry:
    """Finds a total over no rows among the sources, which still gives the block one row."""
    for source in _required(block):
        inner = None if source.table else source.inner
        if inner is None or inner.outer_columns:
            continue
        if found := (
            yield from _empty(inner, "warning") if inner.is_total else _empty_totals(inner)
        ):
            return found
    return None


def _cause(block: Block) -> Probing[tuple[Block, Phrase, str]]:
    while isinstance(block.node, exp.Union) and isinstance(block.node.this, exp.Union):
        block = block.branches[0]  # every branch of an empty UNION is empty
    for branch in block.branches[: 2 if isinstance(block.node, exp.Intersect) else 1]:
        if not branch.is_total and not (yield from _has_rows(branch)):
            return (yield from _cause(branch))
    if isinstance(block.node, exp.Intersect | exp.Except):
        message = phrase("No rows are left once the two lists are compared with each other.")
        return block, message, f"The {block.node.key.upper()} leaves no rows."
    for source in _required(block):
        inner = source.inner if not source.table else None
        if inner and not inner.outer_columns and not inner.is_total:
            if not (yield from _has_rows(inner)):
                return (yield from _cause(inner))
        elif source.table and not (yield from ask_source(source, "1", (), "LIMIT 1")):
            message = phrase("There are no rows: {table} is empty.", table=source_name(source))
            return block, message, f"{source.label} is empty."
    found = yield from _filter_alone(block)
    found = found or (yield from _emptying_join(block)) or (yield from _emptying_filter(block))
    unexplained = phrase("There are no rows."), "The query returns no rows."
    return block, *(found or unexplained)


def _filter_alone(block: Block) -> Probing[tuple[Phrase, str] | None]:
    """Finds a filter that no row of its own table passes, without running the joins."""
    for source in _required(block) if len(block.sources) > 1 else ():
        alone = exp.Select(from_=exp.From(this=source.without_joins()))
        own = [part for part in block.conditions if block.aliases(part) == {source.alias}]
        for part in own if source.table and not any(s.side for s in block.sources.values()) else ():
            if not (yield from exists(block, rows(block, where=[part], sources=alone))):
                before = yield from count(block, rows(block, where=(), sources=alone))
                return _removed(block, part, before)
    return None


def _emptying_join(block: Block) -> Probing[tuple[Phrase, str] | None]:
    joins = block.node.args.get("joins") or []
    if not joins or (yield from exists(block, rows(block, where=()))):
        return None
    for number, join in enumerate(joins, start=1):
        select = block.node.copy()
        select.set("joins", select.args["joins"][:number])
        source = next(source for source in block.sources.values() if source.join is join)
        if join.args.get("on") and not (
            yield from exists(block, rows(block, where=(), sources=select))
        ):
            message = phrase(
                "No rows are left: none has a match in {table}.",
                table=source_name(source),
            )
            return message, f"The join with {source.label} leaves no rows."
    return None


def _emptying_filter(block: Block) -> Probing[tuple[Phrase, str] | None]:
    if not block.outputs:
        return None
    # Conditions between tables come first, or the rows counted would be all combinations.
    filters = sorted(block.filters, key=lambda part: len(block.aliases(part)) < 2)
    for number, part in enumerate(filters):
        if not (yield from exists(block, rows(block, where=filters[: number + 1]))):
            before = yield from count(block, rows(block, where=filters[:number]))
            return _removed(block, part, before)
    having = block.clause("having")
    for number, part in enumerate(having):
        if not (yield from exists(block, _groups(block, having[: number + 1]))):
            return _removed(block, part, (yield from count(block, _groups(block, having[:number]))))
    return None


def _groups(block: Block, having: list[exp.Expr]) -> str:
    group = block.node.args.get("group")
    sql = rows(block, "COUNT(*) AS n") + (f" {block.sql(group)}" if group else "")
    return sql + (f" HAVING {block.sql(both(*(part.copy() for part in having)))}" if having else "")


def _removed(block: Block, part: exp.Expr, before: int) -> tuple[Phrase, str]:
    message = phrase(
        "No rows are left: the filter on {names} removed the last of them ({rows}).",
        names=names_in(block, part) or phrase("the figure"),
        rows=row_count(before),
    )
    return message, f"The condition {plain_sql(block, part)} leaves no rows."
