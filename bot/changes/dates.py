"""Finds where a query limits a total to its period, so that another period can take its place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from bot.changes.formula import ONLY_SOME, Total, Unexplainable, is_nothing
from bot.phrases import phrase
from bot.sql.catalogue import Column, Table
from bot.sql.date_values import date_part, moment, unconverted
from bot.sql.output_roles import behind, stored_column
from bot.sql.periods import DateFilter, date_filters
from bot.sql.query import Query
from bot.sql.syntax.aggregates import combines_rows, with_options
from bot.sql.syntax.ctes import cte_of
from bot.sql.syntax.navigate import (
    body_of,
    clause,
    conjuncts,
    definition,
    group_keys,
    joined_sources,
    source_of,
)
from bot.text.tokens import name_words

UNREADABLE = phrase(
    "The dates in this query are not one plain period of a date column, so there is no period "
    "before it to compare with. Ask for one month, quarter or year."
)
_Identity = tuple[int, str]


@dataclass(frozen=True)
class PeriodPlace:
    """A place in the query where a period is set."""

    value: exp.Expr
    """The date or timestamp to compare, in the SELECT that is to compare it."""
    conditions: tuple[exp.Expr, ...] = ()
    """Those that the new period replaces."""


@dataclass(frozen=True)
class Dating:
    """A date column, and the days that are kept of it. Open ends are `date.min` and `max`."""

    origin: exp.Expr
    first: date
    last: date
    places: tuple[PeriodPlace, ...]


class DateReader:
    """Reads the dates that bear on one total."""

    def __init__(self, total: Total, query: Query, today: date) -> None:
        self._total, self._query, self._today = total, query, today
        self._dialect = query.catalogue.dialect
        self._selects = list(_selects_under(total.select, self._dialect))
        self._datings = self._read()

    def period(self) -> tuple[Dating, tuple[PeriodPlace, ...]] | None:
        """The period, and every place that names the same days, such as a rate's or a refund's."""
        joined = {id(one) for one in _joined_under(self._total.select, self._dialect)}
        found = [
            dating
            for dating in self._datings.values()
            if dating.first != date.min and id(dating.origin.parent_select) in joined
        ]
        if not found:
            return None
        main = min(found, key=lambda d: (-self._rows(d), d.last - d.first, date.max - d.first))
        same = (d for d in self._datings.values() if (d.first, d.last) == (main.first, main.last))
        return main, tuple(place for dating in same for place in dating.places)

    def series(self) -> Dating | None:
        """The date that the total is grouped by, unless the period goes by another."""
        period = self.period()
        for key in group_keys(self._total.select):
            origin = self._origin(key)
            if not (date_part(behind(key, self._query)) or self._is_date(origin)):
                continue
            if period is None or _identity(period[0].origin) == _identity(origin):
                kept = self._datings.get(_identity(origin), Dating(origin, date.min, date.max, ()))
                places = (*kept.places, PeriodPlace(self._compared(key)))
                return Dating(origin, kept.first, kept.last, places)
        return None

    def stored(self, dating: Dating) -> tuple[Table, Column] | None:
        return stored_column(dating.origin, self._query)

    def keeps_other_dates(self, dating: Dating, places: Iterable[PeriodPlace]) -> bool:
        """Whether fixed dates remain beside `places`. Raises if they narrow the period."""
        replaced = {id(condition) for place in places for condition in place.conditions}
        outer = (c for select in self._total.above for c in conjuncts(clause(select, "where")))
        if any(id(c) not in replaced and not c.find(exp.Null) for c in outer):
            raise Unexplainable(ONLY_SOME)
        if name_words(dating.origin.name) in (("year",), ("anno",)):
            raise Unexplainable(UNREADABLE)
        scanned = [with_options(self._total.call), *self._selects[1:]]
        scanned += self._conditions(self._total.select)
        left = [
            test
            for node in scanned
            for test in node.find_all(exp.Predicate)
            if id(test) not in replaced and any(map(self._names_days, test.iter_expressions()))
        ]
        for column in (column for test in left for column in test.find_all(exp.Column)):
            if _identity(self._origin(column)) == _identity(dating.origin):
                raise Unexplainable(UNREADABLE)
        unread = (c for d in self._datings.values() for p in d.places for c in p.conditions)
        return bool(left) or any(id(condition) not in replaced for condition in unread)

    def spreads_rows(self, dating: Dating) -> bool:
        """Whether a join on a range of the date counts a row on many days, as running totals do."""
        tests = (test for select in self._selects for test in self._conditions(select))
        for test in tests:
            if isinstance(test, exp.LT | exp.LTE | exp.GT | exp.GTE | exp.Between):
                origins = {_identity(self._origin(c)) for c in test.find_all(exp.Column)}
                if _identity(dating.origin) in origins and len({one[0] for one in origins}) > 1:
                    return True
        return False

    def _names_days(self, side: exp.Expr) -> bool:
        """Whether a side of a comparison is a fixed date, or the number of a month or a quarter."""
        part = date_part(behind(side, self._query))
        return bool(moment(side, self._today) or (part and part.numbered))

    def _read(self) -> dict[_Identity, Dating]:
        groups = [self._conditions(select) for select in (*self._selects, *self._total.above)]
        groups.append(_own_conditions(self._total.call))
        found: dict[_Identity, Dating] = {}
        for kept in (kept for group in groups for kept in self._filters(group)):
            tested = kept.conditions[0].this
            tested = tested if tested.find(exp.Column) else kept.conditions[0].expression
            origin = self._origin(tested)
            known = found.get(_identity(origin), Dating(origin, date.min, date.max, ()))
            first = max(known.first, kept.first or date.min)
            last = min(known.last, kept.last or date.max)
            place = PeriodPlace(self._compared(tested), kept.conditions)
            found[_identity(origin)] = Dating(origin, first, last, (*known.places, place))
        return {key: dating for key, dating in found.items() if dating.first <= dating.last}

    def _filters(self, conditions: Sequence[exp.Expr]) -> Iterator[DateFilter]:
        """Also takes `<= '2025-03-31'` on a timestamp for the whole of that day."""
        exact = date_filters(conditions, self._query, self._today)
        yield from exact
        used = {id(condition) for kept in exact for condition in kept.conditions}
        for test in conditions:
            if id(test) in used or not isinstance(test, exp.Between | exp.LTE):
                continue
            bounds = (test.args.get(name) for name in ("low", "high", "expression"))
            ends = [moment(bound, self._today) for bound in bounds if bound]
            days = [end.day for end in ends if end and not end.time]
            if len(days) == len(ends) and isinstance(column := unconverted(test.this), exp.Column):
                yield DateFilter(column, days[0] if days[1:] else None, days[-1], (test,))

    def _conditions(self, select: exp.Select) -> list[exp.Expr]:
        joins = (clause(join, "on") for _, join in joined_sources(select) if join)
        return [part for whole in (clause(select, "where"), *joins) for part in conjuncts(whole)]

    def _origin(self, value: exp.Expr) -> exp.Expr:
        """The column that a date is taken from, or the expression that makes it of several."""
        inner = behind(value, self._query)
        part = date_part(inner)
        source = part.source if part else unconverted(inner)
        return inner if source is inner else self._origin(source)

    def _compared(self, value: exp.Expr) -> exp.Expr:
        """The date in `value` to the day or finer, with its conversions, below the total."""
        column = value.find(exp.Column)
        if column is None or any(map(combines_rows, value.walk())):
            raise Unexplainable(UNREADABLE)
        part = date_part(behind(column, self._query))
        is_above = any(column.parent_select is select for select in self._total.above)
        if is_above or (part and part.unit != "day"):
            if (inner := definition(column, self._dialect)) is None:
                raise Unexplainable(UNREADABLE)
            return self._compared(inner)
        whole = date_part(value)
        found = node = whole.source if whole else unconverted(value)
        while node is not value and (node := node.parent or value):
            if (cut := date_part(node)) and not (cut.unit == "day" and cut.as_day):
                break
            found = node if isinstance(node, exp.AtTimeZone | exp.Cast | exp.Date) else found
        return found

    def _is_date(self, origin: exp.Expr) -> bool:
        stored = stored_column(origin, self._query)
        kind = stored[1].type.lower() if stored else ""
        return bool(stored and stored[1].holds_dates) or kind.startswith(("date", "timestamp"))

    def _rows(self, dating: Dating) -> int:
        """The largest table's date is the likeliest to date what is measured."""
        stored = self.stored(dating)
        return (stored[0].row_count or 0) if stored else 0


def _identity(origin: exp.Expr) -> _Identity:
    if isinstance(origin, exp.Column):
        return id(source_of(origin)), origin.name
    return id(origin), ""


def _own_conditions(call: exp.Expr) -> list[exp.Expr]:
    """Those of an aggregate's FILTER, and of a CASE with one branch that is its argument."""
    whole, value = with_options(call), call.this
    found = conjuncts(whole.expression) if isinstance(whole, exp.Filter) else []
    if isinstance(value, exp.Case) and len(value.args["ifs"]) == 1 and not value.this:
        other = clause(value, "default")
        if other is None or is_nothing(other):
            found += conjuncts(value.args["ifs"][0].this)
    return found


def steps_read(select: exp.Expr, dialect: str) -> list[exp.CTE]:
    """The steps that a SELECT reads, directly or not, each after those that it reads itself."""
    seen: set[int] = set()
    found: list[exp.CTE] = []

    def visit(node: exp.Expr) -> None:
        for table in _outside_steps(node):
            cte = cte_of(table, dialect) if isinstance(table, exp.Table) else None
            if cte and id(cte) not in seen:
                seen.add(id(cte))
                visit(cte.this)
                found.append(cte)

    visit(select)
    return found


def _outside_steps(node: exp.Expr) -> Iterator[exp.Expr]:
    return node.walk(prune=lambda part: isinstance(part, exp.With))


def _selects_under(select: exp.Select, dialect: str) -> Iterator[exp.Select]:
    """The SELECT itself, then its subqueries and those of the steps that it reads."""
    for root in (select, *(cte.this for cte in steps_read(select, dialect))):
        yield from (node for node in _outside_steps(root) if isinstance(node, exp.Select))


def _joined_under(select: exp.Select, dialect: str) -> list[exp.Expr]:
    """The SELECT and those that its rows come from, without subqueries in conditions."""
    found: list[exp.Expr] = [select]
    for node in found:
        if isinstance(node, exp.Select):
            below = [body_of(source, dialect) for source, _ in joined_sources(node)]
        else:
            below = [node.this, node.expression]
        found += [one for one in below if one and not any(one is seen for seen in found)]
    return found
