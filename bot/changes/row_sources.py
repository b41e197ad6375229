"""Finds the stored tables behind the rows of a total, and brings their columns up through steps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from bot.changes.formula import is_linear
from bot.sql.catalogue import Table
from bot.sql.dialects import dialect_of
from bot.sql.output_roles import behind
from bot.sql.output_scope import is_grouped
from bot.sql.query import Query
from bot.sql.syntax.aggregates import combines_rows, is_aggregate
from bot.sql.syntax.ctes import cte_of
from bot.sql.syntax.navigate import body_of, clause, joined_sources, output_names, source_of

_DEEPEST = 12


@dataclass(frozen=True)
class RowSource:
    table: Table
    columns: frozenset[str]
    """Those that can be had without changing the rows' totals."""
    read: Callable[[str], exp.Expr]
    """Gives one of them as the total's SELECT names it. It may add it to the steps in between."""


def row_sources(select: exp.Select, calls: Sequence[exp.Expr], query: Query) -> list[RowSource]:
    """`calls` are the aggregates in `select` that are wanted. `query` must be a private copy."""
    return list(_Finder(query).under(select, calls, 0))


class _Finder:
    def __init__(self, query: Query) -> None:
        self._query, self._dialect = query, query.catalogue.dialect
        self._name = dialect_of(self._dialect).identifier

    def under(
        self, select: exp.Select, calls: Sequence[exp.Expr], depth: int
    ) -> Iterator[RowSource]:
        for source, join in joined_sources(select):
            if join and join.is_semi_or_anti_join:
                continue
            body = body_of(source, self._dialect)
            if table := self._query.table_of(source):
                if not source.alias_column_names:
                    names = frozenset(column.name for column in table.columns)
                    yield RowSource(table, names, partial(self._column, source))
            elif not isinstance(body, exp.Select) or body.is_star or depth > _DEEPEST:
                continue
            elif clause(body, "distinct") or (
                is_grouped(body) and not self._can_regroup(source, body, calls)
            ):
                yield from self._passed_on(source, body)
            else:
                for inner in self.under(body, (), depth + 1):
                    read = partial(self._carried, source, body, inner)
                    yield RowSource(inner.table, inner.columns, read)

    def _column(self, source: exp.Expr, name: str) -> exp.Column:
        return exp.Column(this=self._name(name), table=source.args["alias"].this.copy())

    def _carried(self, source: exp.Expr, body: exp.Select, inner: RowSource, name: str) -> exp.Expr:
        value, alias = inner.read(name), f"thoth_{len(body.selects)}"
        cte = cte_of(source, self._dialect) if isinstance(source, exp.Table) else None
        for owner in filter(None, (cte, source)):
            if len(owner.alias_column_names) == len(body.selects):
                owner.args["alias"].append("columns", self._name(alias))
        if is_grouped(body):
            body.group_by(value.copy(), copy=False)
        body.append("expressions", exp.Alias(this=value, alias=self._name(alias)))
        return self._column(source, alias)

    def _passed_on(self, source: exp.Expr, body: exp.Select) -> Iterator[RowSource]:
        """The stored columns that a step gives as they are, by the table that they are from."""
        found: dict[int, tuple[Table, dict[str, str]]] = {}
        for name, output in zip(output_names(source, self._dialect), body.selects, strict=False):
            value = behind(output.unalias(), self._query)
            if isinstance(value, exp.Column) and (table := self._query.table_of(value)):
                found.setdefault(id(source_of(value)), (table, {}))[1][value.name] = name
        for table, names in found.values():
            yield RowSource(table, frozenset(names), partial(self._renamed, source, names))

    def _renamed(self, source: exp.Expr, names: dict[str, str], name: str) -> exp.Expr:
        return self._column(source, names[name])

    def _can_regroup(self, source: exp.Expr, body: exp.Select, calls: Sequence[exp.Expr]) -> bool:
        """Whether the totals only add up the step's sums, so that finer groups give the same."""
        group, select = clause(body, "group"), source.parent_select
        if not (calls and select and group and group.expressions) or body.find(exp.Window):
            return False
        if any(clause(body, name) for name in ("having", "limit", "qualify")):
            return False
        tables = self._query.resolved.find_all(exp.Table)
        if sum(body_of(table, self._dialect) is body for table in tables) > 1:
            return False
        outputs = zip(output_names(source, self._dialect), body.selects, strict=False)
        computed = {name: o.unalias() for name, o in outputs if any(map(combines_rows, o.walk()))}
        tests = [clause(select, "where"), *select.args.get("joins", ())]
        tests += [call.parent.expression for call in calls if isinstance(call.parent, exp.Filter)]

        def used(nodes: Sequence[exp.Expr | None]) -> set[exp.Column]:
            columns = (column for node in nodes if node for column in node.find_all(exp.Column))
            return {c for c in columns if c.table == source.alias and c.name in computed}

        amounts = used(calls)
        return (
            not used(tests)
            and all(_is_additive(computed[column.name]) for column in amounts)
            and all(isinstance(c, exp.Sum) and is_linear(c.this, amounts) for c in calls)
        )


def _is_additive(value: exp.Expr) -> bool:
    value = value.this if isinstance(value, exp.Filter) else value
    is_total = isinstance(value, exp.Sum | exp.Count) and is_aggregate(value)
    return is_total and not isinstance(value.this, exp.Distinct)
