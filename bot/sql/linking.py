"""What a query reads: its tables and columns, how they are joined and what is filtered."""

from dataclasses import dataclass

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.writing import write


@dataclass(frozen=True)
class LinkedTable:
    name: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Linking:
    tables: tuple[LinkedTable, ...]
    joins: tuple[str, ...]
    filters: tuple[str, ...]


def link(query: Query) -> Linking:
    used: dict[str, set[str]] = {}
    for node in query.resolved.find_all(exp.Table, exp.Column):
        if table := query.table_of(node):
            names = used.setdefault(query.catalogue.label(table), set())
            names.update([node.name] if isinstance(node, exp.Column) else [])
    dialect, tree = query.catalogue.dialect, query.resolved
    return Linking(
        tuple(LinkedTable(name, tuple(sorted(used[name]))) for name in sorted(used)),
        tuple(write(on, dialect) for j in tree.find_all(exp.Join) if (on := j.args.get("on"))),
        tuple(write(where.this, dialect) for where in tree.find_all(exp.Where)),
    )
