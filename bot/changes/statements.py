"""Writes the statement that gives a SELECT's totals by each dimension, for any span of days.

It keeps the approved query's own tables, joins, steps and filters. Dimensions come in by left
joins on keys, after the rows are made, so no row is lost or counted twice.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from sqlglot import exp

from bot.catalogue.profiles import kind_of
from bot.catalogue.snapshot import CatalogueSnapshot
from bot.changes.dates import PeriodPlace, steps_read
from bot.changes.dimensions import Dimension, Reach, dimensions_of
from bot.changes.formula import Total, row_value
from bot.changes.row_sources import row_sources
from bot.changes.subject import ChangeSubject
from bot.sql.dialects import dialect_of
from bot.sql.dialects.quoting import identifier, table_name
from bot.sql.output_roles import stored_column
from bot.sql.syntax.generate import write
from bot.sql.syntax.navigate import clause

WHOLE = -1
"""In the first column, marks the row of the totals over all segments."""
_BOUND = "period_bound"
"""The key, in a literal's `meta`, of the end of the span that it stands for."""


class Breakdown:
    """The totals of one SELECT.

    A row of its statement has the number of a dimension or `WHOLE`, a column for each dimension,
    the count of rows and the totals.
    """

    def __init__(
        self, subject: ChangeSubject, totals: Sequence[Total], snapshot: CatalogueSnapshot
    ) -> None:
        self.totals, original = totals, subject.query.resolved
        tree = original.copy()
        self._copies = dict(zip(map(id, original.walk()), tree.walk(), strict=True))
        self._query = replace(subject.query, resolved=tree)
        self._dialect = dialect_of(self._query.catalogue.dialect)
        select = self._copies[id(totals[0].select)]
        assert isinstance(select, exp.Select)
        self._select, self._calls = select, [self._copies[id(total.call)] for total in totals]
        self._places = [place for total in totals for place in subject.places[total]]
        sources = row_sources(select, self._calls, self._query)
        self.dimensions = dimensions_of(sources, self._query, snapshot)
        self._outputs: dict[tuple[Reach, str], exp.Expr] = {}
        self._joins: dict[Reach, tuple[str, str]] = {}
        self._steps: list[exp.CTE] = []
        self._grouping = ""

    def split_by(self, dimensions: Sequence[Dimension]) -> None:
        """Prepares the statement. Call it once, with some of `self.dimensions`."""
        self.dimensions = list(dimensions)
        values = [self._value(one.reach, one.column.name) for one in dimensions]
        self._set_period(self._places)
        select = self._select
        outputs = [exp.alias_(v, f"k{n}") for n, v in enumerate(self._outputs.values())]
        outputs += [exp.alias_(row_value(call), f"m{n}") for n, call in enumerate(self._calls)]
        select.set("expressions", outputs)
        for name in ("group", "order", "limit", "offset", "distinct", "windows"):
            select.set(name, None)
        steps = steps_read(select, self._dialect.name)
        holders = {id(node) for node in (select, *_ancestors(select))}
        self._steps = [cte for cte in steps if cte.parent and id(cte.parent.parent) in holders]
        self._grouping = self._grouped(values)

    def sql(self, first: date, end: date) -> str:
        """The statement for the days from `first` up to, but without, `end`."""
        days = {"first": first, "end": end}
        for node in (self._select, *self._steps):
            for literal in node.find_all(exp.Literal):
                if bound := literal.meta_get(_BOUND):
                    literal.set("this", days[bound].isoformat())
        name, rows = self._dialect.name, self._select.copy()
        rows.set("with_", None)
        steps = [*(write(cte, name) for cte in self._steps), f"thoth_rows AS ({write(rows, name)})"]
        recursive = any(cte.parent and cte.parent.args.get("recursive") for cte in self._steps)
        return f"WITH {'RECURSIVE ' * recursive}{', '.join(steps)}, {self._grouping}"

    def _set_period(self, places: Iterable[PeriodPlace]) -> None:
        for place in {(id(p.value), *map(id, p.conditions)): p for p in places}.values():
            value = self._copies[id(place.value)]
            owner, test = value.parent_select, self._within(value)
            conditions = [self._copies[id(condition)] for condition in place.conditions]
            if conditions and conditions[0].parent_select is owner:
                conditions.pop(0).replace(test)
            elif owner:
                kept = clause(owner, "where")
                both = exp.And(this=exp.Paren(this=kept.this), expression=test) if kept else test
                owner.set("where", exp.Where(this=both))
            for condition in conditions:
                condition.replace(exp.Literal.number(1).eq(1))

    def _within(self, value: exp.Expr) -> exp.Expr:
        stored = stored_column(value, self._query)
        as_text = self._dialect.compares_dates_with_text or (
            stored and kind_of(stored[1].type) == "text"
        )
        literals = [exp.Literal.string(""), exp.Literal.string("")]
        first, end = (
            one if as_text else exp.Cast(this=one, to=exp.DataType.build("DATE"))
            for one in literals
        )
        literals[0].meta[_BOUND], literals[1].meta[_BOUND] = "first", "end"
        since = exp.GTE(this=value.copy(), expression=first)
        return exp.Paren(
            this=exp.And(this=since, expression=exp.LT(this=value.copy(), expression=end))
        )

    def _value(self, reach: Reach, name: str) -> str:
        """Names a column outside `thoth_rows`, and adds the outputs and joins that this takes."""
        if reach.source:
            if (reach, name) not in self._outputs:
                self._outputs[reach, name] = reach.source.read(name)
            return f"r.k{list(self._outputs).index((reach, name))}"
        if reach not in self._joins:
            assert reach.parent
            keys = [(self._value(reach.parent, own), theirs) for own, theirs in reach.pairs]
            alias = f"t{len(self._joins)}"
            on = " AND ".join(f"{own} = {alias}.{self._name(theirs)}" for own, theirs in keys)
            self._joins[reach] = alias, f" LEFT JOIN {self._unique_rows(reach)} AS {alias} ON {on}"
        return f"{self._joins[reach][0]}.{self._name(name)}"

    def _unique_rows(self, reach: Reach) -> str:
        """The table; or, if nothing enforces its key, only the rows whose key is theirs alone."""
        table, key = reach.table, [theirs for _, theirs in reach.pairs]
        name = table_name(table, self._query.catalogue)
        declared = [
            *table.unique_keys,
            *([] if table.primary_key_inferred else [table.primary_key]),
        ]
        if not table.is_view and any(one and {*one} <= {*key} for one in declared):
            return name
        paths = (step for one in self.dimensions for step in one.reach.path)
        needed = [*key, *(own for step in paths if step.parent is reach for own, _ in step.pairs)]
        needed += [one.column.name for one in self.dimensions if one.reach is reach]
        columns = ", ".join(map(self._name, dict.fromkeys(needed)))
        copies = f"COUNT(*) OVER (PARTITION BY {', '.join(map(self._name, key))}) AS thoth_copies"
        counted = f"SELECT {columns}, {copies} FROM {name}"
        return f"(SELECT {columns} FROM ({counted}) AS c WHERE thoth_copies = 1)"

    def _grouped(self, values: Sequence[str]) -> str:
        """The rest of the statement: the rows with their dimensions, and the totals of those."""
        names = [f"d{n}" for n in range(len(values))]
        named = [f"{value} AS {name}" for value, name in zip(values, names, strict=True)]
        source = "thoth_rows AS r" + "".join(join for _, join in self._joins.values())
        places = range(len(self.totals))
        if values and self._dialect.has_grouping_sets:
            outputs = ", ".join([*named, *(f"r.m{n}" for n in places)])
            which = " ".join(f"WHEN GROUPING({name}) = 0 THEN {n}" for n, name in enumerate(names))
            sums = ", ".join(f"{total.function}(m{n})" for n, total in enumerate(self.totals))
            sets = ", ".join(f"({name})" for name in [*names, ""])
            return (
                f"thoth_cells AS (SELECT {outputs} FROM {source}) "
                f"SELECT CASE {which} ELSE {WHOLE} END, {', '.join(names)}, COUNT(*), {sums} "
                f"FROM thoth_cells GROUP BY GROUPING SETS ({sets})"
            )
        cells = [f"{total.function}(r.m{n}) AS m{n}" for n, total in enumerate(self.totals)]
        grouping = f" GROUP BY {', '.join(values)}" if values else ""
        sums = ", ".join(["SUM(n)", *(f"SUM(m{n})" for n in places)])
        branches = [
            f"SELECT {', '.join([str(n), *(d if d == name else 'NULL' for d in names), sums])} "
            f"FROM thoth_cells{f' GROUP BY {name}' if name else ''}"
            for n, name in [*enumerate(names), (WHOLE, "")]
        ]
        outputs = ", ".join([*named, "COUNT(*) AS n", *cells])
        step = f"thoth_cells AS (SELECT {outputs} FROM {source}{grouping})"
        return f"{step} {' UNION ALL '.join(branches)}"

    def _name(self, name: str) -> str:
        return identifier(name, self._dialect.name)


def _ancestors(node: exp.Expr) -> list[exp.Expr]:
    return [node.parent, *_ancestors(node.parent)] if node.parent else []
