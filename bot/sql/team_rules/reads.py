"""Finds the places where a query reads rows that a rule covers."""

from collections.abc import Iterator

from sqlglot import exp

from bot.sql.catalogue import Table
from bot.sql.checks.analysis.expressions import negated, parent_of
from bot.sql.checks.analysis.lineage import is_optional
from bot.sql.checks.analysis.select_blocks import Block, BlockSource, Outline
from bot.sql.checks.analysis.stored_columns import is_tested, table_sources, uses
from bot.sql.checks.asked import mentions
from bot.sql.syntax.navigate import equated
from bot.sql.team_rules.bind import BoundRule, Owner, place


def covered(outline: Outline, rule: BoundRule) -> list[BlockSource]:
    """The covered tables that the query names, and the views with such a table under them."""
    found = []
    for source in _stored(outline):
        assert source.table
        is_over = source.inner and covered(source.inner.outline, rule)
        if (rule.covers(source.table) or is_over) and not _is_exempt(source.block, rule, []):
            found.append(source)
    return found


def to_filter(outline: Outline, rule: BoundRule) -> list[BlockSource]:
    """The covered sources, less those that a join to another one filters anyway."""
    sources = covered(outline, rule)
    lists = [source for source in sources if _lists_the_excluded(source, rule)]
    whole = [source.block for source in lists if not is_optional(source)]
    sources = [source for source in sources if source not in lists and source.block not in whole]
    return [
        source
        for source in sources
        if not _is_joined_to_owners(source, rule, sources)
        and not any(_looks_up_owner(source, outer, rule) for outer in sources)
    ]


def unreadable_views(outline: Outline, rule: BoundRule) -> list[Table]:
    """The views that cannot be followed, and whose text names a covered table."""
    return [
        view
        for source in table_sources(outline)
        if (view := source.table) and view.is_view and not (source.inner or rule.covers(view))
        if any(mentions(view.view_sql or name, name) for _, name in rule.owners)
    ]


def tests_columns(outline: Outline, rule: BoundRule) -> bool:
    """Whether the query, or a view under it, has a condition on one of the rule's columns."""
    return any(is_tested(c) for name in rule.columns for _, c in uses(outline, rule.table, name))


def _stored(outline: Outline) -> Iterator[BlockSource]:
    return (source for block in outline.blocks for source in block.sources.values() if source.table)


def _readers(block: Block) -> list[BlockSource]:
    """Where the block is read as a step or a subquery in FROM."""
    sources = (source for other in block.outline.blocks for source in other.sources.values())
    return [source for source in sources if source.inner is block]


def _is_exempt(block: Block, rule: BoundRule, seen: list[Block]) -> bool:
    """Whether the block is about rows that still count, and only looks the others up."""
    if not rule.still_count or block in seen:
        return False
    if any(_holds_exempt(s, rule, []) for s in block.sources.values() if not is_optional(s)):
        return True
    around = [reader.block for reader in _readers(block)] or list(filter(None, [block.parent]))
    return bool(around) and all(_is_exempt(other, rule, [*seen, block]) for other in around)


def _holds_exempt(source: BlockSource, rule: BoundRule, seen: list[Block]) -> bool:
    if source.table and place(source.table) in rule.still_count:
        return True
    if source.inner is None or source.inner in seen:
        return False
    below = (s for s in source.inner.first.sources.values() if not is_optional(s))
    return any(_holds_exempt(inner, rule, [*seen, source.inner]) for inner in below)


def _lists_the_excluded(source: BlockSource, rule: BoundRule) -> bool:
    """Whether it picks rows by the rule's columns so that the query can leave them out."""
    block = source.block
    tests = [*block.filters, *source.conditions]
    tested = {c.name for test in tests for c in block.columns(test) if c.table == source.alias}
    if source.table is not rule.table or not tested & rule.columns:
        return False
    return all(_is_subtracted(reader) for reader in _readers(block) or [source])


def _is_subtracted(source: BlockSource) -> bool:
    block = source.block
    if is_optional(source):
        missing = (t for t in block.filters if isinstance(t, exp.Is) and not negated(t))
        return any(isinstance(t.this, exp.Column) and t.this.table == source.alias for t in missing)
    node = block.node
    while isinstance(node.parent, exp.Subquery):
        node = node.parent
    around = parent_of(node)
    if isinstance(around, exp.Except):
        return node.arg_key == "expression"
    return isinstance(around, exp.In | exp.Exists) and negated(around)


def _is_joined_to_owners(source: BlockSource, rule: BoundRule, sources: list[BlockSource]) -> bool:
    block, owners = source.block, _owners_of(source, rule)
    inner = [part for s in block.sources.values() if not s.side for part in s.conditions]
    tests = [*block.filters, *inner, *(source.conditions if source.side == "LEFT" else ())]
    beside = [other for other in sources if other.block is block and not is_optional(other)]
    return bool(owners) and all(
        any(_are_linked(source, owner, other, tests) for other in beside) for owner in owners
    )


def _looks_up_owner(source: BlockSource, outer: BlockSource, rule: BoundRule) -> bool:
    """Whether a subquery reads only the row that a filtered row around it belongs to."""
    block = source.block
    is_around = outer.block is block.parent and outer.alias not in block.sources
    owners = _owners_of(outer, rule) if is_around else ()
    tests, listed = list(block.filters), block.node.parent and block.node.parent.parent
    is_plain = len(block.outputs) == 1 and not (block.aggregated or block.node.args.get("limit"))
    if isinstance(listed, exp.In) and is_plain:
        tests.append(exp.EQ(this=listed.this.copy(), expression=block.outputs[0].copy()))
    return any(_are_linked(outer, owner, source, tests) for owner in owners)


def _owners_of(source: BlockSource, rule: BoundRule) -> tuple[Owner, ...]:
    return rule.owners.get(place(source.table), ()) if source.table else ()


def _are_linked(
    child: BlockSource, owner: Owner, parent: BlockSource, tests: list[exp.Expr]
) -> bool:
    pairs = filter(None, map(equated, tests))
    joined = [{(column.table, column.name) for column in pair} for pair in pairs]
    return parent.table is owner.table and all(
        {(child.alias, own), (parent.alias, target)} in joined
        for own, target in zip(owner.key.columns, owner.key.target_columns, strict=True)
    )
