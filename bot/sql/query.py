"""A statement that has passed the guard and whose every name is in the catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope

from bot.errors import SqlError
from bot.phrases import phrase
from bot.sql.catalogue import Catalogue, Column, Table
from bot.sql.guard import guard
from bot.sql.writing import write


class UnknownName(SqlError):
    def __init__(self, kind: str, name: str, qualifier: str | None, suggestions: tuple[str, ...]):
        super().__init__(phrase("There is no {name}.", name=name))
        self.kind, self.name, self.qualifier, self.suggestions = kind, name, qualifier, suggestions


@dataclass(frozen=True)
class Query:
    """`tree` is `text` parsed. `resolved` is a copy for analysis, in which:

    - every source has an alias, and a catalogue table its schema and the catalogue's spelling;
    - every column names its source (`column.table` is that alias), with the spelling that the
      source gives it, so names compare with `==`. Left without a source are only an ORDER BY
      of an output's name, and columns of sources that cannot be known (some table functions);
    - every output of a SELECT has a name, and `*` is expanded where the columns are known;
    - USING and NATURAL joins are spelled as ON;
    - output names and positions in WHERE, GROUP BY and HAVING are replaced by their expressions;
    - steps come after those that they read, and a recursive WITH says RECURSIVE.

    So sqlglot's `traverse_scope` works on it. Copy either tree before changing it, and turn
    nodes into text with `writing.write`.
    """

    text: str
    tree: exp.Query
    resolved: exp.Query
    catalogue: Catalogue

    def table_of(self, node: exp.Expr) -> Table | None:
        """The catalogue table behind a table or column node of `resolved`, or of a copy of it.

        None for a step, a subquery or a table function, and for their columns.
        """
        place = node.meta.get("catalogue_table")
        return self.catalogue.find(place[1], place[0]) if place else None

    def column_of(self, node: exp.Column) -> Column | None:
        """The catalogue column that a column node of `resolved` reads directly."""
        table = self.table_of(node)
        return table.column(node.name) if table else None


def prepare(text: str, catalogue: Catalogue, functions: Iterable[str] = ()) -> Query:
    tree = guard(text, catalogue.dialect, functions)
    return load(write(tree, catalogue.dialect, pretty=True), catalogue, functions)


def load(text: str, catalogue: Catalogue, functions: Iterable[str] = ()) -> Query:
    tree = guard(text, catalogue.dialect, functions)
    schema: dict[str, dict[str, object]] = {}
    for t in catalogue.tables:
        schema.setdefault(t.schema, {})[t.name] = {c.name: "UNKNOWN" for c in t.columns}
    try:
        resolved = qualify(
            tree.copy(), dialect=catalogue.dialect, db=catalogue.default_schema, schema=dict(schema)
        )
    except OptimizeError as error:
        raise UnknownName("column", str(error), None, ()) from None
    for scope in traverse_scope(resolved):
        for alias, source in scope.sources.items():
            if isinstance(source, exp.Table):
                table = catalogue.find(source.name, source.db)
                if table is None:
                    raise UnknownName("table", source.name, source.db, ())
                for node in (source, *scope.source_columns(alias)):
                    node.meta["catalogue_table"] = (table.schema, table.name)
    return Query(text, tree, resolved, catalogue)
