"""Reads a figure as a weighted sum of totals, or as one such sum divided by another."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from sqlglot import exp

from bot.errors import InputError
from bot.phrases import phrase
from bot.sql.query import Query
from bot.sql.syntax.aggregates import is_aggregate, with_options
from bot.sql.syntax.navigate import (
    alternatives,
    clause,
    definition,
    source_of,
    unbracketed,
)

_NO_SUM = phrase(
    "This figure is not a sum, a count, an average or a ratio of those, so its change cannot be "
    "split among segments. Ask for one of these."
)
ONLY_SOME = phrase(
    "This result keeps only some of its groups, such as the top few, and those differ from one "
    "period to the next. Ask for the total instead."
)


class Unexplainable(InputError):
    """The change of this figure cannot be explained. The message says why."""


@dataclass(frozen=True, eq=False)
class Total:
    """A sum or a count over the rows of one SELECT. An average is two of these."""

    function: Literal["SUM", "COUNT"]
    call: exp.Expr
    select: exp.Select
    above: tuple[exp.Select, ...]
    """The SELECTs that pass it on to the result."""


_Terms = tuple[tuple[Fraction, Total | None], ...]
"""Each total with its factor. None stands for the number 1."""


@dataclass(frozen=True)
class Formula:
    numerator: _Terms
    denominator: _Terms = ()
    """Empty unless the figure is a ratio or an average."""

    @property
    def totals(self) -> list[Total]:
        terms = (*self.numerator, *self.denominator)
        return list(dict.fromkeys(total for _, total in terms if total))

    @property
    def constant(self) -> Fraction | None:
        return None if self.totals else sum((factor for factor, _ in self.numerator), Fraction())

    def times(self, factor: Fraction | int) -> "Formula":
        return Formula(_scaled(self.numerator, factor), self.denominator)

    def parts(self, values: Mapping[Total, Fraction]) -> tuple[Fraction, Fraction]:
        """The numerator and the denominator. A total that is missing counts as 0."""
        above, below = (
            sum((factor * values.get(total, 0) for factor, total in terms if total), Fraction())
            for terms in (self.numerator, self.denominator)
        )
        return above, below


def formula_of(value: exp.Expr, query: Query) -> Formula:
    """Reads an output of the query, leaving out its rounding. Raises `Unexplainable`."""
    formula = _read(value, query, ())
    terms = (*formula.numerator, *formula.denominator)
    if not formula.totals or any(factor and not total for factor, total in terms):
        raise Unexplainable(_NO_SUM)
    return formula


def _read(node: exp.Expr, query: Query, above: tuple[exp.Select, ...]) -> Formula:
    if isinstance(node, exp.Literal) and node.is_number:
        return Formula(((Fraction(node.name), None),))
    if isinstance(node, exp.Paren | exp.Cast | exp.Round | exp.Filter) or _guards_zero(node):
        return _read(node.this, query, above)
    if isinstance(node, exp.Neg):
        return _read(node.this, query, above).times(-1)
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.SafeDivide):
        left, right = _read(node.this, query, above), _read(node.expression, query, above)
        return _combined(node, left, right)
    if isinstance(node, exp.Case | exp.If):
        # Such as CASE WHEN orders > 0 THEN revenue / orders END.
        chosen = [one for one in alternatives(node) if not is_nothing(one)]
        if len(chosen) == 1 and chosen[0].find(exp.Div):
            return _read(chosen[0], query, above)
    select = node.parent_select
    if select and _lines_up(node, select):
        return _read(node.this, query, above)
    if select and is_aggregate(node):
        return _aggregate(node, select, above)
    inner = _passed_on(node, query)
    if select is None or inner is None or any(select is seen for seen in above):
        raise Unexplainable(_NO_SUM)
    return _read(inner, query, (*above, select))


def _lines_up(node: exp.Expr, select: exp.Select) -> bool:
    """Whether it is the MAX with which MetricFlow merges the rows of totals from several tables."""
    joins = select.args.get("joins", ())
    is_merge = bool(joins) and all(join.side == "FULL" for join in joins)
    return is_merge and isinstance(node, exp.Max) and bool(clause(select, "group"))


def _passed_on(node: exp.Expr, query: Query) -> exp.Expr | None:
    """The expression behind a step's column, or behind a subquery that stands by itself."""
    if isinstance(node, exp.Column):
        return definition(node, query.catalogue.dialect)
    if not (isinstance(node, exp.Subquery) and isinstance(body := unbracketed(node), exp.Select)):
        return None
    own = {id(part) for part in body.walk()}
    read = (source_of(column) for column in body.find_all(exp.Column))
    return body.selects[0].unalias() if all(s is None or id(s) in own for s in read) else None


def _aggregate(call: exp.Expr, select: exp.Select, above: tuple[exp.Select, ...]) -> Formula:
    if isinstance(call.this, exp.Distinct):
        raise Unexplainable(
            phrase(
                "This figure counts each thing only once, and one thing can be in several "
                "segments, so their changes would not add up. Ask for a sum or a plain count."
            )
        )
    if isinstance(call, exp.Median | exp.PercentileCont | exp.PercentileDisc | exp.Min | exp.Max):
        raise Unexplainable(
            phrase(
                "A median, a percentile, a minimum or a maximum is not made up of parts, so its "
                "change cannot be split among segments. Ask for the total or the average."
            )
        )
    if not isinstance(call, exp.Sum | exp.Count | exp.Avg | exp.CountIf):
        raise Unexplainable(_NO_SUM)
    if any(clause(one, name) for one in (select, *above) for name in ("having", "qualify")):
        raise Unexplainable(ONLY_SOME)
    summed = ((Fraction(1), Total("SUM", call, select, above)),)
    counted = ((Fraction(1), Total("COUNT", call, select, above)),)
    if isinstance(call, exp.Avg):
        return Formula(summed, counted)
    return Formula(summed if isinstance(call, exp.Sum) else counted)


def _combined(node: exp.Expr, left: Formula, right: Formula) -> Formula:
    is_plain = not (left.denominator or right.denominator)
    if isinstance(node, exp.Mul):
        for one, other in ((left, right), (right, left)):
            if one.constant is not None:
                return other.times(one.constant)
    elif isinstance(node, exp.Add | exp.Sub):
        right = right.times(-1 if isinstance(node, exp.Sub) else 1)
        if is_plain:
            return Formula((*left.numerator, *right.numerator))
        for one, ratio in ((left, right), (right, left)):
            if one.constant is not None:
                whole = _scaled(ratio.denominator, one.constant)
                return Formula((*ratio.numerator, *whole), ratio.denominator)
    elif right.constant:
        return left.times(1 / right.constant)
    elif is_plain and right.totals:
        return Formula(left.numerator, right.numerator)
    raise Unexplainable(_NO_SUM)


def _scaled(terms: _Terms, by: Fraction | int) -> _Terms:
    return tuple((factor * by, total) for factor, total in terms)


def is_nothing(node: exp.Expr) -> bool:
    return isinstance(node, exp.Null) or (node.is_number and not node.to_py())


def _guards_zero(node: exp.Expr) -> bool:
    """Whether it is `COALESCE(x, 0)` or `NULLIF(x, 0)`."""
    if isinstance(node, exp.Coalesce):
        return all(map(is_nothing, node.expressions))
    return isinstance(node, exp.Nullif) and is_nothing(node.expression)


def row_value(call: exp.Expr) -> exp.Expr:
    """What an aggregate takes from each row, with its FILTER folded in."""
    value: exp.Expr = exp.Literal.number(1)
    if isinstance(call, exp.CountIf):
        value = exp.Case(ifs=[exp.If(this=call.this.copy(), true=value)])
    elif call.this and not call.this.is_star:
        value = call.this.copy()
    if isinstance(whole := with_options(call), exp.Filter):
        value = exp.Case(ifs=[exp.If(this=whole.expression.this.copy(), true=value)])
    return value


def is_linear(node: exp.Expr, amounts: set[exp.Column]) -> bool:
    """Whether splitting a row's `amounts` over several rows leaves the sum of `node` the same."""

    def reads(part: exp.Expr) -> bool:
        return any(column in amounts for column in part.find_all(exp.Column))

    if isinstance(node, exp.Paren | exp.Neg) or _guards_zero(node):
        return is_linear(node.this, amounts)
    if isinstance(node, exp.Add | exp.Sub):
        return is_linear(node.this, amounts) and is_linear(node.expression, amounts)
    if isinstance(node, exp.Mul) and not reads(node.this):
        return is_linear(node.expression, amounts)
    if isinstance(node, exp.Mul | exp.Div):
        return is_linear(node.this, amounts) and not reads(node.expression)
    return node in amounts
