"""Tries joins on the data: counts the rows without a match, and looks for a better target."""

from collections import Counter, defaultdict
from dataclasses import replace

from bot.catalogue.column_roles import is_id
from bot.catalogue.infer_keys import FOUND_SHARE, candidate_targets, tables_by_key_name
from bot.catalogue.profiles import Place, kind_of
from bot.catalogue.sampler import Sampler
from bot.catalogue.stats.measure import COUNTED_ROWS
from bot.catalogue.stats.types import MeasuredJoin, Stats, TableStats, stats_of
from bot.sql.catalogue import Catalogue, Column, Table
from bot.sql.dialects import dialect_of
from bot.sql.dialects.quoting import identifier, literal, table_name

_MOST_TRIED = 3
"""The further targets that are tried for one column."""

_Target = tuple[Table, Column]


class JoinMeasurer:
    def __init__(self, catalogue: Catalogue, sampler: Sampler, stats: Stats) -> None:
        self._catalogue, self._sampler, self._stats = catalogue, sampler, stats
        self._by_name = tables_by_key_name(catalogue)
        self._holders: dict[str, list[Place]] = defaultdict(list)
        for place, values in sampler.sample.values.items():
            if (target := self._at(place)) and self._is_unique(*target) and not target[0].is_view:
                for value in values:
                    if not value.isdigit() and len(self._holders[value]) < _MOST_TRIED:
                        self._holders[value].append(place)

    async def all_tables(self) -> dict[tuple[str, str], TableStats]:
        found = dict(self._stats)
        for table in self._catalogue.tables:
            if self._is_small(table) and not (table.is_view and not table.foreign_keys):
                joins = [join for c in table.columns if (join := await self._best(table, c))]
                at = (table.schema, table.name)
                found[at] = replace(found[at], joins=tuple(joins))
        return found

    async def _best(self, table: Table, column: Column) -> MeasuredJoin | None:
        """The column's known join, unless that is a guess and another matches far more rows."""
        stats = stats_of(self._stats, table)
        filled = (stats.rows or 0) * (1 - stats.of(column).nulls)
        keys = [key for key in table.foreign_keys if column.name in key.columns]
        if not filled or column.name not in stats.columns or (keys and len(keys[0].columns) > 1):
            return None
        known = None
        if keys:
            key = keys[0]
            target = self._at((key.target_schema, key.target_table, key.target_columns[0]))
            # Of the engines that declare keys, only SQLite lets rows break them.
            if not target or not (
                key.inferred or dialect_of(self._catalogue.dialect).dynamic_types
            ):
                return None
            known = await self._measured(table, column, target)
            if not known or not known.unmatched or not key.inferred:
                return known
            others = [other for other in self._ids_of(target[0], column) if other != target]
        else:
            others = self._by_column_name(table, column) + self._by_values(table, column)
        most = known.unmatched / 2 if known else (1 - FOUND_SHARE) * filled
        for other in others[:_MOST_TRIED]:
            join = await self._measured(table, column, other)
            if join and join.unmatched <= most:
                return join
        return known

    def _by_column_name(self, table: Table, column: Column) -> list[_Target]:
        """The other ids of a table that the column is named after, whose key did not match."""
        named = candidate_targets(table, column, self._by_name) if is_id(table, column) else []
        return [
            (target, other)
            for target in named
            if target is not table
            for _, other in self._ids_of(target, column)
            if other.name not in target.primary_key
        ]

    def _by_values(self, table: Table, column: Column) -> list[_Target]:
        """The unique text columns that hold most of the column's sampled values."""
        examples = self._sampler.sample.examples.get((table.schema, table.name, column.name), [])
        hits = Counter(p for v in examples if isinstance(v, str) for p in self._holders.get(v, ()))
        found = [
            target
            for place, count in hits.items()
            if count >= max(2, len(examples) / 2) and (target := self._at(place))
            if target[0] is not table and (is_id(table, column) or is_id(*target))
        ]
        if self._is_unique(table, column):  # as in a copy of the table; neither is the parent
            return []
        return sorted(found, key=lambda target: -(stats_of(self._stats, target[0]).rows or 0))

    def _ids_of(self, target: Table, like: Column) -> list[_Target]:
        return [
            (target, column)
            for column in target.columns
            if is_id(target, column)
            and column is not like
            and kind_of(column.type) == kind_of(like.type)
            and self._is_unique(target, column)
        ]

    async def _measured(self, table: Table, column: Column, target: _Target) -> MeasuredJoin | None:
        parent, key = target
        join = MeasuredJoin(column.name, parent.schema, parent.name, key.name, 0)
        if self._is_within(table, column, target):
            return join
        if not self._is_small(parent):
            return None
        catalogue, dialect = self._catalogue, self._catalogue.dialect
        own, theirs = f"a.{identifier(column.name, dialect)}", identifier(key.name, dialect)
        real = [
            f" AND {own} <> {literal(value, dialect)}"
            for value, _ in stats_of(self._stats, table).of(column).placeholders
            if isinstance(value, str | int)
        ]
        found = await self._sampler.ask(
            f"SELECT COUNT(*) FROM {table_name(table, catalogue)} a LEFT JOIN "
            f"(SELECT DISTINCT {theirs} AS k FROM {table_name(parent, catalogue)}) b "
            f"ON {own} = b.k WHERE b.k IS NULL AND {own} IS NOT NULL{''.join(real)}"
        )
        return replace(join, unmatched=int(str(found.rows[0][0]))) if found else None

    def _is_within(self, table: Table, column: Column, target: _Target) -> bool:
        """Whether the measurements alone prove that the target holds every value."""
        own = stats_of(self._stats, table).of(column)
        key = stats_of(self._stats, target[0]).of(target[1])
        if own.values and len(own.values) == own.distinct and {*own.values} <= {*key.values}:
            return True
        ends = (key.low, own.low, own.high, key.high)
        are_whole = all("int" in c.type.lower() for c in (column, target[1]))
        if not (are_whole and own.range_is_exact and key.range_is_exact):
            return False
        if not all(end.isdigit() for end in ends) or own.examples or key.placeholders:
            return False
        first, low, high, last = map(int, ends)
        return first <= low <= high <= last and last - first + 1 == key.distinct

    def _is_unique(self, table: Table, column: Column) -> bool:
        stats = stats_of(self._stats, table)
        return bool(stats.rows) and stats.of(column).distinct == stats.rows

    def _is_small(self, table: Table) -> bool:
        return 0 < (stats_of(self._stats, table).rows or 0) <= COUNTED_ROWS

    def _at(self, place: Place) -> _Target | None:
        table = self._catalogue.find(place[1], place[0])
        column = table.column(place[2]) if table else None
        return (table, column) if table and column else None
