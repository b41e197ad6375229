"""Reads a team's rule against a catalogue: its condition, and the tables that it covers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import phrase
from bot.sql.catalogue import Catalogue, ForeignKey, Table
from bot.sql.dialects import dialect_of
from bot.sql.dialects.quoting import table_name
from bot.sql.query import Query, prepare
from bot.sql.syntax.navigate import source_of
from bot.text.tokens import name_stems, name_words

Place = tuple[str, str]
"""A table's schema and name."""

_OWN = "of the ruled table"
"""In a column's `meta`: it is not from one of the condition's subqueries."""
_ROLE = re.compile(
    r"\b(by|da|referrer|manager|rep|agent|assignee|assigned|approver|reviewer|editor|last|first)\b"
)
"""A key such as `approved_by` points at a row without belonging to it."""


@dataclass(frozen=True)
class Owner:
    """A table's key to the covered table that its rows belong to."""

    key: ForeignKey
    table: Table


@dataclass(frozen=True, eq=False)
class BoundRule:
    id: str
    why: str
    table: Table
    kept: Query
    """Selects the table's rows that count."""
    owners: Mapping[Place, tuple[Owner, ...]]
    """For every covered table, nearest first. The rule's own table has none."""
    still_count: frozenset[Place]

    @property
    def condition(self) -> exp.Expr:
        """Resolved, over the table's own name."""
        condition: exp.Expr = self.kept.resolved.args["where"].this
        return condition

    @property
    def columns(self) -> frozenset[str]:
        """The table's columns that the condition reads."""
        return frozenset(c.name for c in self.condition.find_all(exp.Column) if c.meta_get(_OWN))

    @property
    def belonging(self) -> list[Table]:
        """The other tables that it covers."""
        found = (self.kept.catalogue.find(name, schema) for schema, name in self.owners)
        return [table for table in found if table and table is not self.table]

    def covers(self, table: Table) -> bool:
        return place(table) in self.owners

    def condition_on(self, alias: str) -> exp.Expr:
        """A copy of the condition, for the table under this alias."""
        copy, name = self.condition.copy(), dialect_of(self.kept.catalogue.dialect).identifier
        for column in copy.find_all(exp.Column):
            if column.meta_get(_OWN):
                column.set("table", name(alias))
            elif column.table.casefold() == alias.casefold():
                column.set("table", name(f"other_{alias}"))
        for inner in copy.find_all(exp.TableAlias):
            if inner.name.casefold() == alias.casefold():
                inner.set("this", name(f"other_{alias}"))
        return copy


def place(table: Table) -> Place:
    return table.schema, table.name


def bind(
    catalogue: Catalogue,
    table: str,
    where: str,
    *,
    id: str = "",
    why: str = "",
    still_count: Iterable[str] = (),
    functions: Iterable[str] = (),
) -> BoundRule:
    """Guards and resolves a rule. Raises `SqlError`."""
    ruled = _table(catalogue, table)
    condition = re.sub(r"(?i)^\s*where\s", "", where)
    sql = f"SELECT 1 FROM {table_name(ruled, catalogue)} WHERE {condition}"
    kept = prepare(sql, catalogue, functions)
    clauses = {name for name, value in kept.tree.args.items() if value}
    if clauses != {"expressions", "from_", "where"}:
        raise SqlError(phrase("Write only a condition, as it would follow WHERE."))
    source = kept.resolved.args["from_"].this
    for column in kept.resolved.find_all(exp.Column):
        column.meta[_OWN] = source_of(column) is source
    exempt = frozenset(place(_table(catalogue, name)) for name in still_count) - {place(ruled)}
    rule = BoundRule(id, why, ruled, kept, owners_under(catalogue, ruled, exempt), exempt)
    if not rule.columns:
        raise SqlError(phrase("The condition must use a column of {table}.", table=table))
    return rule


def _table(catalogue: Catalogue, written: str) -> Table:
    label = ".".join(part.strip().strip('"`[]') for part in written.split("."))
    alike = catalogue.named(label)
    if table := catalogue.labelled(label) or (alike[0] if len(alike) == 1 else None):
        return table
    labels = [catalogue.label(table) for table in alike or catalogue.tables]
    if near := labels if alike else get_close_matches(label, labels, n=1):
        raise SqlError(
            phrase("There is no table “{name}”. Did you mean {near}?", name=label, near=near[0])
        )
    raise SqlError(phrase("There is no table “{name}” that may be read.", name=label))


def owners_under(
    catalogue: Catalogue, ruled: Table, exempt: frozenset[Place] = frozenset()
) -> dict[Place, tuple[Owner, ...]]:
    """Follows keys outwards from the table. Each other table belongs by its shortest paths."""
    found: dict[Place, tuple[Owner, ...]] = {place(ruled): ()}
    nearest = {place(ruled): ruled}
    while nearest:
        others = [t for t in catalogue.tables if place(t) not in found and place(t) not in exempt]
        reached = {place(t): owners for t in others if (owners := tuple(_keys(t, nearest)))}
        found |= reached
        nearest = {place(t): t for t in others if place(t) in reached and not t.is_view}
    return found


def _keys(table: Table, parents: Mapping[Place, Table]) -> Iterator[Owner]:
    """The keys by which rows belong. Of several to one table, those named after it, if any is."""
    for at, parent in parents.items():
        keys = [
            key
            for key in table.foreign_keys
            if (key.target_schema, key.target_table) == at
            and not any(_ROLE.search(" ".join(name_words(name))) for name in key.columns)
            and all(map(table.column, key.columns))
            and all(map(parent.column, key.target_columns))
        ]
        own = {*name_stems(parent.name), "id", "key"}
        named = [key for key in keys if set(name_stems(key.columns[0])) <= own]
        yield from (Owner(key, parent) for key in named or keys)
