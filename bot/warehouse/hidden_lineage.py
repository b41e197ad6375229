"""Follows hidden columns into the views that show them, under whatever name."""

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope
from sqlglot.schema import MappingSchema

from bot.sql.catalogue import Catalogue, Table

Hidden = dict[tuple[str, str], set[str]]


def revealing_columns(catalogue: Catalogue, hidden: Hidden) -> Hidden:
    """`hidden`, and the columns of views that are computed from them.

    A view that may read such a table and cannot be analysed is hidden altogether.
    """
    found = {key: set(names) for key, names in hidden.items()}
    views = [table for table in catalogue.tables if table.is_view]
    news = {name for _, name in found}
    while news:  # views read views
        suspects = [view for view in views if _may_read(view, news)]
        news = set()
        for view in suspects:
            known = found.get((view.schema, view.name), set())
            if more := _revealed(view, catalogue, found) - known:
                found[view.schema, view.name] = known | more
                news.add(view.name)
    return found


def _may_read(view: Table, names: set[str]) -> bool:
    text = _unquoted(view.view_sql or "")
    return not text or any(_unquoted(name) in text for name in names)


def _unquoted(text: str) -> str:
    return text.casefold().replace('"', "").replace("`", "")


def _revealed(view: Table, catalogue: Catalogue, hidden: Hidden) -> set[str]:
    names = [column.name for column in view.columns]
    try:
        scope = _scope(view, catalogue)
    except sqlglot.errors.SqlglotError:
        scope = None
    if scope is None or not isinstance(scope.expression, exp.Query):
        return set(names)
    outputs = scope.expression.selects
    if len(outputs) != len(names) or any(output.is_star for output in outputs):
        return set(names)
    return {name for n, name in enumerate(names) if _Tracer(catalogue, hidden).reveals(scope, n)}


def _scope(view: Table, catalogue: Catalogue) -> Scope | None:
    """The view's query with every column resolved, in lower case whatever the dialect's rules."""
    if not view.view_sql:
        return None
    tree = sqlglot.parse_one(view.view_sql, dialect=catalogue.dialect)
    query = tree.expression if isinstance(tree, exp.Create) else tree
    if not isinstance(query, exp.Query):
        return None
    for identifier in query.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
    tables: dict[str, dict[str, dict[str, str]]] = {}
    for node in query.find_all(exp.Table):
        table = catalogue.find(node.name, node.db or view.schema) or catalogue.find(node.name)
        if table and not any(cte.alias == node.name for cte in query.find_all(exp.CTE)):
            node.set("db", exp.to_identifier(node.db or table.schema.lower()))
        node.set("catalog", None)
        for namesake in catalogue.named(node.name):
            columns = {column.name.lower(): "unknown" for column in namesake.columns}
            tables.setdefault(namesake.schema.lower(), {})[node.name] = columns
    schema = MappingSchema(dict(tables), normalize=False)
    return build_scope(qualify(query, schema=schema, db=view.schema.lower(), dialect="duckdb"))


class _Tracer:
    """Follows one column. Whatever it cannot follow counts as revealing."""

    def __init__(self, catalogue: Catalogue, hidden: Hidden) -> None:
        self._catalogue = catalogue
        self._hidden = hidden
        self._followed: set[tuple[int, int]] = set()

    def reveals(self, scope: Scope, position: int) -> bool:
        if (id(scope), position) in self._followed:  # a recursive step leads back to itself
            return False
        self._followed.add((id(scope), position))
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            parts = scope.set_operation_scopes
            unclear = not parts or bool(query.args.get("by_name"))
            return unclear or any(self.reveals(part, position) for part in parts)
        if not isinstance(query, exp.Select) or position >= len(query.selects):
            return True
        output = query.selects[position]
        inner = {id(sub.expression): sub for sub in scope.subquery_scopes}
        for node in output.walk(prune=lambda node: id(node) in inner):
            if isinstance(node, exp.Query) and id(node) in inner:
                if self._subquery(inner[id(node)]):
                    return True
            elif isinstance(node, exp.Column):
                if self._column(scope, node):
                    return True
            elif isinstance(node, exp.TableColumn | exp.Columns | exp.PositionalColumn) or (
                isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count)
            ):
                return True
        return False

    def _subquery(self, scope: Scope) -> bool:
        """Its filters shape its value as much as its outputs do."""
        query = scope.expression
        outputs = range(len(query.selects) if isinstance(query, exp.Query) else 1)
        read = ((inner, column) for inner in scope.traverse() for column in inner.columns)
        return any(self.reveals(scope, n) for n in outputs) or any(self._column(*r) for r in read)

    def _column(self, scope: Scope | None, column: exp.Column) -> bool:
        while scope and column.table not in scope.sources:
            scope = scope.parent
        if scope is None or column.table not in scope.selected_sources:
            return True
        node, source = scope.selected_sources[column.table]
        if scope.pivots or (isinstance(node, exp.Table) and node.alias_column_names):
            return True  # the column may stand under another's name
        if isinstance(source, Scope) and isinstance(source.expression, exp.Query):
            names, source = source.expression.named_selects, _whole_step(scope, source)
            return column.name not in names or self.reveals(source, names.index(column.name))
        if not isinstance(source, exp.Table):
            return True
        table = self._catalogue.find(source.name, source.db)
        real = table.column(column.name) if table else None
        if not table or not real:
            return True
        return real.name in self._hidden.get((table.schema, table.name), ())


def _whole_step(reader: Scope | None, source: Scope) -> Scope:
    """All of a step that reads itself, for which sqlglot gives only the first branch."""
    while reader:
        if reader.is_cte and source.expression.parent is reader.expression:
            return reader
        reader = reader.parent
    return source
