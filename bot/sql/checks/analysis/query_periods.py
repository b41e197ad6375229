"""Collects the periods that a query keeps, and what else in it may stand for one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from bot.sql.checks.analysis.asked_periods import DAY, Span
from bot.sql.checks.analysis.dates import day_beside
from bot.sql.checks.analysis.expressions import COMPARISONS, function_name, parent_of, within
from bot.sql.checks.analysis.lineage import defined, origin, type_of
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.analysis.stored_columns import with_views
from bot.sql.checks.fixes import both, operand
from bot.sql.date_values import date_part, moment
from bot.sql.periods import date_filters
from bot.sql.syntax.navigate import conjuncts

_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:\d\d){0,2}(?!\d)")
_CLOCKS = {"currentdate", "currenttimestamp", "currentdatetime", "now", "getdate", "localtimestamp"}


@dataclass(frozen=True)
class KeptPeriod:
    """The days that some conditions, which all hold, keep of one date."""

    block: Block
    span: Span
    conditions: tuple[exp.Expr, ...]
    column: exp.Column
    """The date, or a column that it is computed from."""
    subject: exp.Expr | None
    """The date as the block can compare it with days, or with years if it is a year's number."""
    is_year: bool = False

    @property
    def filters(self) -> bool:
        return all(any(own is part for part in self.block.filters) for own in self.conditions)

    def keeping(self, span: Span) -> exp.Expr | None:
        """The condition that would keep other days, if the subject can tell them apart."""
        first, last = span
        if self.subject is None or not self.is_year:
            return self.subject and within_days(self.block, self.subject, span)
        if (first.month, first.day, last.month, last.day) != (1, 1, 12, 31):
            return None
        as_text = type_of(self.block, self.subject) == "text"
        years = (exp.Literal(this=str(day.year), is_string=as_text) for day in span)
        return exp.Between(this=self.subject.copy(), low=next(years), high=next(years))


def within_days(block: Block, value: exp.Expr, span: Span) -> exp.Expr:
    return both(
        exp.GTE(this=operand(value), expression=day_beside(block, value, span[0])),
        exp.LT(this=operand(value), expression=day_beside(block, value, span[1] + DAY)),
    )


class QueryPeriods:
    def __init__(self, outline: Outline) -> None:
        self.blocks = with_views(outline)
        self.kept = [kept for block in self.blocks for kept in _kept(block)]
        self.years: set[int] = set()
        """Those written anywhere else: in other constants, and in names of tables and columns."""
        self.reads_clock = False
        """It uses today's date in a way that was not worked out."""
        self.is_unclear = False
        """It compares a date with something that was not worked out, such as the latest date."""
        read = [condition for kept in self.kept for condition in kept.conditions]
        for block in self.blocks:
            for node in block.find(exp.Expr):
                if not any(within(node, condition) for condition in read):
                    self._note(block, node)

    def _note(self, block: Block, node: exp.Expr) -> None:
        is_stored = isinstance(node, exp.Column | exp.Table) and block.outline.query.table_of(node)
        if is_stored or (isinstance(node, exp.Literal) and not _is_parameter(block, node, self)):
            self.years.update(map(int, _YEAR.findall(node.name)))
        self.reads_clock |= function_name(node) in _CLOCKS or (
            node.is_string and node.name == "now"
        )
        self.is_unclear |= node.is_int and len(node.name) in (10, 13)  # seconds since 1970
        if isinstance(node, (*COMPARISONS, exp.Between, exp.In, exp.Like)):
            sides = [defined(block, side) for side in node.iter_expressions()]
            are_stored = all(_is_of_rows(*side) for side in sides)
            dated = any(date_part(s) or type_of(b, s) in ("date", "moment") for b, s in sides)
            is_join = isinstance(node, exp.EQ) and block.clause_of(node) == "joins"
            never = any(side.is_string and side.name.startswith("9999") for _, side in sides)
            self.is_unclear |= dated and not (are_stored or is_join or never)


def _is_of_rows(block: Block, value: exp.Expr) -> bool:
    """Whether a value is worked out from stored columns alone, row by row."""
    found = [origin(block, column) for column in block.columns(value)]
    is_stored = bool(found) and all(one and one.table for one in found)
    return is_stored and not value.find(exp.AggFunc, exp.Query)


def _is_parameter(block: Block, node: exp.Expr, periods: QueryPeriods) -> bool:
    """Whether a constant is in a step of constants, from which a kept period was read."""
    return any(
        within(node, defined(kept.block, side)[1])
        for kept in (periods.kept if not block.sources else ())
        for condition in kept.conditions
        for side in condition.iter_expressions()
    )


def _kept(block: Block) -> Iterator[KeptPeriod]:
    for conditions in _conjunctions(block):
        plain = [_by_whole_days(block, part) or (part, None) for part in conditions]
        pairs = zip(plain, conditions, strict=True)
        written = {id(copy): (part, subject) for (copy, subject), part in pairs}
        for found in date_filters([p for p, _ in plain], block.outline.query, block.outline.today):
            parts, subjects = zip(*(written[id(part)] for part in found.conditions), strict=True)
            own = block.columns(parts[0])
            is_year = not any(subjects) and not any(map(date_part, parts[0].iter_expressions()))
            subject = next(filter(None, subjects), found.column if found.column in own else None)
            span = found.first or date.min, found.last or date.max
            yield KeptPeriod(block, span, parts, own[0] if own else found.column, subject, is_year)


def _conjunctions(block: Block) -> Iterator[list[exp.Expr]]:
    """The block's filters, and every other set of conditions that AND joins."""
    yield block.conditions
    for node in block.find(exp.And, exp.Predicate):
        is_top = not isinstance(parent_of(node), exp.And | exp.Not)
        if is_top and not any(part is conjuncts(node)[0] for part in block.conditions):
            yield conjuncts(node)


def _by_whole_days(block: Block, test: exp.Expr) -> tuple[exp.Expr, exp.Expr] | None:
    """A comparison of any value with days, as one of a plain date. Also returns that value."""
    if not isinstance(test, (*COMPARISONS, exp.Between, exp.In)):
        return None
    sides = list(test.iter_expressions())
    moments = [moment(defined(block, side)[1], block.outline.today) for side in sides]
    values = [side for side, found in zip(sides, moments, strict=True) if not found]
    if len(values) != 1 or len(sides) < 2 or not (columns := block.columns(values[0])):
        return None
    part = date_part(defined(block, values[0])[1])
    if part and part.unit != "day":
        return None
    copy = test.copy()
    for side, found in zip(list(copy.iter_expressions()), moments, strict=True):
        day = exp.Cast(this=columns[0].copy(), to=exp.DataType.build("DATE"))
        side.replace(exp.Literal.string(found.day.isoformat()) if found else day)
    return copy, values[0]
