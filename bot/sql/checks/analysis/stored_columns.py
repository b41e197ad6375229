"""Finds where a query reads a stored table or column, also through steps and views."""

from collections.abc import Iterator

from sqlglot import exp

from bot.sql.catalogue import Table
from bot.sql.checks.analysis.lineage import origins
from bot.sql.checks.analysis.row_identity import column_of
from bot.sql.checks.analysis.select_blocks import Block, BlockSource, Outline


def with_views(outline: Outline) -> list[Block]:
    """The query's blocks, then those of the views under it."""
    outlines = [outline]
    for current in outlines:
        for source in (s for block in current.blocks for s in block.sources.values()):
            if source.table and source.inner and source.inner.outline not in outlines:
                outlines.append(source.inner.outline)
    return [block for each in outlines for block in each.blocks]


def table_sources(outline: Outline) -> list[BlockSource]:
    """Every place where the query, or a view under it, names a table or a view."""
    return [s for block in with_views(outline) for s in block.sources.values() if s.table]


def reads_table(outline: Outline, table: Table) -> bool:
    return any(source.table is table for source in table_sources(outline))


def is_column(block: Block, node: exp.Expr, table: Table, name: str) -> bool:
    """Whether `node` passes on a stored column unchanged."""
    return any(
        hop.table is table and hop.node.name.casefold() == name.casefold()
        for hop in origins(block, node, views=True)
    )


def shown_as(source: BlockSource, table: Table, name: str) -> exp.Column | None:
    """The column under which a source shows a stored column."""
    columns = (column_of(source, own) for own in source.names)
    return next((c for c in columns if is_column(source.block, c, table, name)), None)


def uses(outline: Outline, table: Table, name: str) -> Iterator[tuple[Block, exp.Column]]:
    """Each use of a stored column, other than where a step or a view only passes it on."""
    for block in with_views(outline):
        for column in block.find(exp.Column):
            is_output = any(column is output for output in block.outputs)
            passed_on = is_output and block not in outline.results
            if not passed_on and is_column(block, column, table, name):
                yield block, column


def is_tested(column: exp.Column) -> bool:
    """Whether a column is part of a condition."""
    around = column.find_ancestor(exp.Predicate, exp.Where, exp.Not, exp.If, exp.Case, exp.Select)
    is_value = isinstance(around, exp.If | exp.Case) and column.arg_key != "this"
    return around is not None and not isinstance(around, exp.Select) and not is_value


def own_filters(block: Block, column: exp.Column) -> list[exp.Expr]:
    """The parts of a block's WHERE that test this column and no other."""
    return [part for part in block.filters if set(block.columns(part)) == {column}]
