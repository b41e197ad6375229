"""The sums, counts and averages of a block, and the stored columns that go into each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from bot.sql.catalogue import Column, Table
from bot.sql.checks.analysis.dependencies import Grain, SourcePath
from bot.sql.checks.analysis.expressions import arguments, function_name, has_aggregate
from bot.sql.checks.analysis.lineage import origin, type_of
from bot.sql.checks.analysis.row_identity import (
    RowIdentity,
    column_of,
    value_columns,
    with_identities,
)
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.probes import rows
from bot.sql.syntax.aggregates import window_of

SAMPLE = 50_000
"""The rows probed first. A fault among them saves reading a large table."""

STATISTICS = (
    *("median", "percentilecont", "percentiledisc", "quantile", "approxquantile"),
    *("stddev", "stddevpop", "stddevsamp", "variance", "variancepop"),
)
_KINDS = dict.fromkeys(("sum", "total", "fsum"), "total")
_KINDS |= dict.fromkeys(("count", "countif"), "count")
# Like a mean, the statistics are distorted by rows that are repeated unevenly.
_KINDS |= dict.fromkeys(("avg", "mean", "favg", *STATISTICS), "average")


@dataclass(frozen=True)
class Measure:
    node: exp.Expr
    kind: str
    """`total`, `count` or `average`."""
    value: exp.Expr | None
    """None for COUNT(*)."""
    groups: list[exp.Expr]


@dataclass(frozen=True)
class Ingredient:
    """A stored column that goes into a value."""

    path: SourcePath
    table: Table
    column: Column


def measures(block: Block) -> Iterator[Measure]:
    for node in block.find(exp.AggFunc, exp.Anonymous):
        kind, window = _KINDS.get(function_name(node)), window_of(node)
        value = next(iter(arguments(node)), None)
        if isinstance(node.parent, exp.WithinGroup):
            value = node.parent.expression.expressions[0].this
        if not kind or isinstance(value, exp.Distinct) or (window and block.aggregated):
            continue
        groups = list(window.args.get("partition_by") or []) if window else list(block.groups)
        groups += block.correlation_keys
        counts_rows = isinstance(value, exp.Star) or isinstance(node, exp.CountIf)
        groups = [group for group in groups if block.columns(group) and not has_aggregate(group)]
        yield Measure(node, kind, None if counts_rows else value, groups)


def expansions(
    grain: Grain, value: exp.Expr, path: SourcePath = (), *, conditions: bool = False
) -> list[tuple[SourcePath, exp.Expr]]:
    """A value, and what the steps and views under it compute for its columns, each with its place.

    With `conditions`, also for the columns that only choose between values, as in a CASE.
    """
    found = [(path, value)]
    for place, node in found:
        for source_path, column in _columns(grain, place, node, conditions):
            output = grain.sources[source_path].output(column.name)
            is_new = not any(p == source_path and known is output for p, known in found)
            if output and is_new and (conditions or not isinstance(output, exp.Count)):
                found.append((source_path, output))
    return found


def ingredients(
    grain: Grain, value: exp.Expr, path: SourcePath = (), *, conditions: bool = False
) -> list[Ingredient]:
    """The stored columns behind a value, through steps and views and their aggregates."""
    found = {}
    for place, node in expansions(grain, value, path, conditions=conditions):
        for source_path, column in _columns(grain, place, node, conditions):
            source = grain.sources[source_path]
            stored = source.table.column(column.name) if source.table else None
            if source.table and stored and not source.output(column.name):
                found[source_path, stored.name] = Ingredient(source_path, source.table, stored)
    return list(found.values())


def _columns(
    grain: Grain, path: SourcePath, node: exp.Expr, conditions: bool
) -> Iterator[tuple[SourcePath, exp.Column]]:
    block = (path and grain.sources[path].inner) or grain.block
    for column in block.columns(node) if conditions else value_columns(block, node):
        if (*path, column.table) in grain.sources:
            yield (*path, column.table), column


def visible(grain: Grain, path: SourcePath, name: str) -> exp.Column | None:
    """The column of the grain's own block that shows a column of a source further down."""
    source, wanted = grain.sources[path[:1]], grain.sources[path]
    if source is wanted:
        return column_of(source, name)
    for column in (column_of(source, own) for own in source.names):
        found = origin(grain.block, column, views=True)
        if found and found.source is wanted and found.node.name == name:
            return column
    return None


def measured_rows(
    block: Block, measure: Measure, wanted: Sequence[RowIdentity], also: Sequence[str] = ()
) -> tuple[str, list[str], list[str]]:
    """A SELECT of the rows that go into a measure, and its names for their groups and keys."""
    sources, keys = with_identities(block, wanted)
    groups = {f"g{n}": block.sql(group) for n, group in enumerate(measure.groups)}
    named = {f"k{n}": block.sql(key) for n, key in enumerate(keys)}
    conditions = [f"{block.sql(key)} IS NOT NULL" for key in keys[:1] if not measure.value]
    if measure.value:
        adds = measure.kind == "total" and type_of(block, measure.value) in ("integer", "fraction")
        conditions.append(f"({block.sql(measure.value)}) {'<> 0' if adds else 'IS NOT NULL'}")
    if isinstance(measure.node, exp.CountIf):
        conditions.append(block.sql(measure.node.this))
    if isinstance(measure.node.parent, exp.Filter):
        conditions.append(block.sql(measure.node.parent.expression.this))
    listed = ", ".join(f"{sql} AS {name}" for name, sql in (groups | named).items())
    return rows(block, listed, also=[*conditions, *also], sources=sources), [*groups], [*named]
