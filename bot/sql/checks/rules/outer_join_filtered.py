"""Finds a WHERE, or a later inner join, that turns an outer join into an inner one."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.dependencies import ROW, Grain
from bot.sql.checks.analysis.expressions import COMPARISONS, unparen
from bot.sql.checks.analysis.lineage import is_optional
from bot.sql.checks.analysis.select_blocks import Block, BlockSource
from bot.sql.checks.findings import Finding, Severity
from bot.sql.checks.fixes import EditableQuery, NoFix, both, fix
from bot.sql.checks.format import names_in, plain_sql, row_count, source_name
from bot.sql.checks.probes import Inquiry, count, rows
from bot.sql.syntax.navigate import conjuncts, joined_sources

_TESTS = (*COMPARISONS, exp.Like, exp.ILike, exp.In, exp.Between, exp.RegexpLike, exp.Column)
_TOLERANT = (exp.Coalesce, exp.Case, exp.If, exp.Is, exp.Concat, exp.ConcatWs, exp.Query)


def outer_join_filtered(block: Block) -> Iterator[Inquiry]:
    for source in filter(is_optional, block.sources.values()):
        filters = [part for part in block.filters if _rejects(part, source.alias)]
        marker = _marker(block, source)
        if not marker or block.under_exists or _is_required(block, source):
            continue
        if filters:
            yield _dropped(block, source, filters, marker)
        elif source.side == "LEFT" and (chain := _joined_to(block, source)):
            yield _dropped_by_join(block, source, chain, marker)


def _rejects(condition: exp.Expr, alias: str) -> bool:
    """Whether the condition cannot hold when all the source's columns are NULL."""
    condition = unparen(condition)
    if isinstance(condition, exp.Or):
        return all(_rejects(part, alias) for part in condition.flatten())
    if isinstance(condition, exp.And):
        return any(_rejects(part, alias) for part in conjuncts(condition))
    while isinstance(condition, exp.Not | exp.Escape):
        condition = unparen(condition.this)
    if isinstance(condition, exp.In):
        condition = exp.EQ(this=condition.this.copy())
    nodes = condition.dfs(prune=lambda node: isinstance(node, _TOLERANT))
    return isinstance(condition, _TESTS) and any(
        isinstance(node, exp.Column) and node.table == alias for node in nodes
    )


def _is_required(block: Block, source: BlockSource) -> bool:
    """Whether an IS NOT NULL explicitly requires a match."""
    for part in block.filters:
        test = unparen(part.this) if isinstance(part, exp.Not) else part
        wanted = isinstance(part, exp.Not) != bool(test.args.get("negate"))
        is_null_test = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
        if is_null_test and wanted and block.aliases(test) == {source.alias}:
            return True
    return False


def _marker(block: Block, source: BlockSource) -> exp.Column | None:
    """A column that is NULL exactly where the source found no match."""
    ons = [part for other in block.sources.values() if other.side for part in other.conditions]
    tests = [part for part in source.conditions + ons if _rejects(part, source.alias)]
    columns = (column for part in tests for column in block.columns(part))
    return next((column for column in columns if column.table == source.alias), None)


def _dropped(
    block: Block, source: BlockSource, filters: list[exp.Expr], marker: exp.Column
) -> Inquiry:
    order = list(block.sources)
    before = order[: order.index(source.alias)]
    kept = before if source.side in ("LEFT", "FULL") else order[len(before) + 1 :]
    shown = [*block.outputs, *block.groups]
    if not any(block.aliases(node) & set(kept) for node in shown):
        return None
    grain = Grain(block, filtered=False, by_data=False)
    others = [(unit, ROW) for unit in grain.units if unit[0] in kept]
    is_lookup = not any(unit[0] == source.alias for unit in grain.undetermined(others))
    movable = source.side == "LEFT" and all(
        block.aliases(part) <= {*before, source.alias} for part in filters
    )
    # In the ON of a lookup, "country = 'Italy'" would bring back the rows of other countries.
    movable = movable and not (is_lookup and _looked_up(source))
    select = block.node.copy()
    for node, join in joined_sources(select):
        if movable and join and node.alias == source.alias:
            join.set("on", both(join.args.get("on"), *(part.copy() for part in filters)))
    rest = [part for part in block.filters if not any(part is own for own in filters)]
    unmatched = [f"{block.sql(marker)} IS NULL"]
    lost = yield from count(block, rows(block, where=rest, also=unmatched, sources=select))
    if not lost:
        return None
    partners = {
        alias
        for part in block.conditions
        if source.alias in block.aliases(part)
        for alias in block.aliases(part)
    }
    table = block.sources[next((alias for alias in kept if alias in partners), kept[0])]
    message = phrase(
        "The query sets out to keep rows of {table} that have no match in {other}, but the filter "
        "on {names} removes them: {rows} in all.",
        table=source_name(table),
        other=source_name(source),
        names=names_in(block, filters[0]),
        rows=row_count(lost),
    )
    hint = (
        f"The WHERE condition {plain_sql(block, filters[0])} on {source.label} undoes the outer "
        "join. Move it into the ON clause to keep unmatched rows, or use an inner join."
    )

    def edit(editable: EditableQuery) -> None:
        join = editable[source.join] if source.join else None
        if join is None or not join.args.get("on"):
            raise NoFix
        join.set("on", both(join.args["on"], *(editable.take(part) for part in filters)))

    offered = fix(block, phrase("Keep the rows without a match"), edit) if movable else None
    severity: Severity = "warning" if movable or source.side != "LEFT" else "note"
    return Finding("outer_join_filtered", severity, message, block.step, offered, hint)


def _looked_up(source: BlockSource) -> bool:
    """Whether the source is a table that the others refer to, rather than figures about them."""
    inner = source.inner
    return inner is None or not inner.aggregated


def _joined_to(block: Block, source: BlockSource) -> list[BlockSource]:
    """The later inner joins that need a row of `source`, directly or through one another."""
    sources, chain = list(block.sources.values()), [source]
    for later in sources[sources.index(source) + 1 :]:
        is_inner = later.join and not later.side and later.join.kind in ("", "INNER")
        # Within brackets, the inner join comes first and the outer one still holds.
        is_outside = later.join and later.join.parent is block.node
        needs = any(_rejects(part, s.alias) for part in later.conditions for s in chain)
        if is_inner and is_outside and needs:
            chain.append(later)
    # With a filter on them, the joins are there to pick rows.
    picks = any(_rejects(part, s.alias) for part in block.filters for s in chain)
    return [] if picks else chain[1:]


def _dropped_by_join(
    block: Block, source: BlockSource, chain: list[BlockSource], marker: exp.Column
) -> Inquiry:
    order = list(block.sources)
    partners = {alias for part in source.conditions for alias in block.aliases(part)}
    kept = [alias for alias in order[: order.index(source.alias)] if alias in partners]
    if not any(block.aliases(node) & set(kept) for node in (*block.outputs, *block.groups)):
        return None

    def loosen(join: exp.Expr) -> None:
        join.set("kind", None)
        join.set("side", "LEFT")

    select = block.node.copy()
    for node, join in joined_sources(select):
        if join and any(node.alias == later.alias for later in chain):
            loosen(join)
    unmatched = [f"{block.sql(marker)} IS NULL"]
    lost = yield from count(block, rows(block, also=unmatched, sources=select))
    if not lost:
        return None
    message = phrase(
        "The query sets out to keep rows of {table} that have no match in {other}, but matching "
        "with {later} removes them: {rows} in all.",
        table=source_name(block.sources[kept[0]]),
        other=source_name(source),
        later=source_name(chain[0]),
        rows=row_count(lost),
    )
    hint = (
        f"The inner join with {chain[0].label} undoes the outer join with {source.label}. "
        "Make both LEFT JOINs to keep unmatched rows, or both inner joins."
    )

    def edit(editable: EditableQuery) -> None:
        for later in chain:
            if later.join is None or len(later.conditions) > 1:
                raise NoFix  # a further condition would stop picking rows
            loosen(editable[later.join])

    offered = fix(block, phrase("Keep the rows without a match"), edit)
    return Finding("outer_join_filtered", "warning", message, block.step, offered, hint)
