"""Decides which figure of a result is explained, and for which period. It runs no query."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

from sqlglot import exp

from bot.changes.dates import UNREADABLE, DateReader, Dating, PeriodPlace
from bot.changes.formula import ONLY_SOME, Formula, Total, Unexplainable, formula_of
from bot.changes.spans import Lag, Span, named_lag, usual_lag
from bot.phrases import phrase
from bot.results.guessed import display_of
from bot.results.values import Row, number, plain_text, start_time
from bot.sql.catalogue import Column, Table
from bot.sql.output_roles import keeps_only_some
from bot.sql.query import Query
from bot.sql.syntax.navigate import clause, outputs_at
from bot.text.periods import Period, periods, start_of
from bot.text.time_words import UNITS, Unit
from bot.text.tokens import name_words
from bot.text.why import asks_why
from bot.workflow.document_parts import ColumnDisplay, StoredResult

_NO_PERIOD = phrase(
    "This figure has no period, so there is no earlier one to compare it with. Ask for it in one "
    "month, quarter or year, or by month."
)
_NO_FIGURE = phrase("This result has no total whose change could be explained. Ask for one.")
_RUNNING = phrase(
    "This figure counts the same rows on several days, as a running total does, so its days cannot "
    "be added up. Ask for the plain total in one period."
)
_FLOAT_ERROR = Fraction(1, 100_000)


@dataclass(frozen=True)
class Steps:
    """The steps of a series: where a row of the result says when it starts, and their length."""

    column: int
    unit: Unit
    year: int = 0
    """For months or quarters that are numbered: the year, unless `year_column` has it."""
    year_column: int | None = None

    def start(self, row: Row) -> date | None:
        value = row[self.column]
        if not self.year and self.year_column is None:
            return found.date() if (found := start_time(value)) else None
        with suppress(ValueError):
            year = self.year if self.year_column is None else plain_text(row[self.year_column])[:4]
            months = 3 if self.unit == "quarter" else 1
            return date(int(year), (int(plain_text(value)) - 1) * months + 1, 1)
        return None


@dataclass(frozen=True)
class ChangeSubject:
    query: Query
    column: int
    display: ColumnDisplay
    formula: Formula
    places: dict[Total, tuple[PeriodPlace, ...]]
    span: Span
    """It ends on the day of the run if the query gives no end."""
    lag: Lag
    dated_by: tuple[Table, Column] | None
    is_open: bool = False
    """The query gives no end."""
    is_monthly: bool = False
    """Each row is dated by the first of its month."""
    keeps_other_dates: bool = False
    steps: Steps | None = None

    def agrees_with(self, value: Fraction, rows: Sequence[Row]) -> bool:
        """Whether the query's rows give this figure for the span, but for their rounding."""
        if steps := self.steps:
            starts = [(steps.start(row), row) for row in rows]
            rows = [
                r for s, r in starts if s and s <= self.span.last <= Span.of(s, steps.unit).last
            ]
        shown = [found for row in rows if (found := number(row[self.column])) is not None]
        rounds = self.query.resolved.find(exp.Round, exp.Div, exp.Avg, exp.Cast)
        slack = [_last_place(one) if rounds else Fraction() for one in shown]
        error = abs(value) * _FLOAT_ERROR
        if not self.formula.denominator:
            return abs(value - Fraction(sum(shown))) <= sum(slack) + error
        error += max(slack, default=0)
        return bool(shown) and Fraction(min(shown)) - error <= value <= Fraction(max(shown)) + error


def _last_place(value: Decimal) -> Fraction:
    return Fraction(10) ** min(int(value.normalize().as_tuple().exponent), 0)


def subject_of(query: Query, result: StoredResult, question: str) -> ChangeSubject:
    """Takes the result's main figure, in its latest period. Raises `Unexplainable`."""
    if not result.figures or not result.rows:
        raise Unexplainable(_NO_FIGURE)
    if result.truncated:
        raise Unexplainable(ONLY_SOME)
    reader = _SubjectReader(query, result, question)
    found, refusals = [], []
    for column in result.figures:
        try:
            found.append(reader.subject(column))
        except Unexplainable as refusal:
            refusals.append((column, refusal))
    # Another figure stands in for the main one only where they set periods side by side.
    spans = {one.span for one in found}
    if refusals and refusals[0][0] == result.figures[0] and len(spans) < 2:
        raise refusals[0][1]
    subject = max(found, key=lambda one: one.span.first)
    named = [Span(period.first, period.last) for period in reader.asked]
    return replace(subject, lag=named_lag(subject.span, [*spans, *named]) or subject.lag)


class _SubjectReader:
    def __init__(self, query: Query, result: StoredResult, question: str) -> None:
        self._query, self._result = query, result
        self._today = datetime.fromisoformat(result.ran_at).date()
        self._display = display_of(result.table(len(result.rows)))
        self.asked = periods(question, self._today)
        self._wanted: Sequence[Period] = self.asked if asks_why(question) else ()

    def subject(self, column: int) -> ChangeSubject:
        values = outputs_at(self._query.resolved, column)
        if len(values) != 1:
            raise Unexplainable(_NO_FIGURE)
        formula = formula_of(values[0], self._query)
        readers = {total: DateReader(total, self._query, self._today) for total in formula.totals}
        series = {total: found for total, r in readers.items() if (found := r.series())}
        steps = self._steps(series[formula.totals[0]]) if len(series) == len(readers) else None
        if steps:
            dated = {total: (dating, dating.places) for total, dating in series.items()}
        else:
            dated = {total: kept for total, r in readers.items() if (kept := r.period())}
            self._check_whole(formula, len(dated))
        if len({(dating.first, dating.last) for dating, _ in dated.values()}) > 1:
            raise Unexplainable(UNREADABLE)
        others = [readers[total].keeps_other_dates(*dated[total]) for total in dated]
        # One step of a running total can be split, unless fixed dates cut the one before short.
        is_spread = any(readers[total].spreads_rows(dating) for total, dating in series.items())
        if is_spread and (not steps or steps.unit != "day" or any(others)):
            raise Unexplainable(_RUNNING)
        dating = dated[formula.totals[0]][0]
        is_monthly = not {"month", "mese"}.isdisjoint(name_words(dating.origin.name))
        is_open = dating.last == date.max and not steps
        span = self._last_step(steps, dating) if steps else self._span(dating, is_monthly)
        return ChangeSubject(
            self._query,
            column,
            self._in_one_currency(self._display[column]),
            formula,
            {total: places for total, (_, places) in dated.items()},
            span,
            Lag(1, steps.unit) if steps else usual_lag(span, self.asked),
            readers[formula.totals[0]].stored(dating),
            is_open,
            is_monthly,
            any(others),
            steps,
        )

    def _check_whole(self, formula: Formula, dated: int) -> None:
        if dated < len(formula.totals):
            raise Unexplainable(UNREADABLE if dated else _NO_PERIOD)
        grouped = [total for total in formula.totals if clause(total.select, "group")]
        selects = (select for total in grouped for select in (total.select, *total.above))
        if grouped and (keeps_only_some(self._query) or any(clause(s, "limit") for s in selects)):
            raise Unexplainable(ONLY_SOME)

    def _span(self, dating: Dating, is_monthly: bool) -> Span:
        if is_monthly and dating.first == dating.last and dating.first.day == 1:
            return Span.of(dating.first, "month")
        last = max(self._today, dating.first) if dating.last == date.max else dating.last
        return Span(dating.first, last)

    def _steps(self, dating: Dating) -> Steps | None:
        """None if the result is no series, or if the question asks why its whole period changed."""
        if any((p.first, p.last) == (dating.first, dating.last) for p in self._wanted):
            return None
        kinds = {str(one.calendar): n for n, one in enumerate(self._display) if one.calendar}
        for unit in UNITS:
            if unit in kinds:
                return Steps(kinds[unit], unit)
            if (column := kinds.get(f"{unit}_number")) is None:
                continue
            if "year" in kinds:
                return Steps(column, unit, year_column=kinds["year"])
            if dating.first.year == dating.last.year:
                return Steps(column, unit, dating.first.year)
        return None

    def _last_step(self, steps: Steps, dating: Dating) -> Span:
        """The step that the question asks about, or else the last, within the query's period."""
        starts = {start for row in self._result.rows if (start := steps.start(row))}
        if steps.unit not in ("day", "week"):
            starts = {start_of(start, steps.unit) for start in starts}
        if not starts:
            raise Unexplainable(_NO_PERIOD)
        named = {p.first for p in self._wanted if p.rule.unit == steps.unit} & starts
        step = Span.of(max(named or starts), steps.unit)
        return Span(max(step.first, dating.first), min(step.last, dating.last))

    def _in_one_currency(self, display: ColumnDisplay) -> ColumnDisplay:
        if display.currency_at is None:
            return display
        # Even with one row, the period before may hold other currencies, unless a filter names one.
        codes = {str(row[display.currency_at]) for row in self._result.rows}
        named = {test.expression.name for test in self._query.resolved.find_all(exp.EQ)}
        if len(codes) > 1 or not codes <= named:
            raise Unexplainable(
                phrase("These amounts are by currency and cannot be added up. Ask for them in one.")
            )
        return display.model_copy(update={"currency": codes.pop(), "currency_at": None})
