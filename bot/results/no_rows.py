"""Says why a result has no rows, or a total no value."""

from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.results.headings import row_table, things
from bot.sql.output_roles import first_select
from bot.sql.output_scope import ScopePeriod
from bot.sql.periods import date_filters
from bot.sql.query import Query
from bot.sql.syntax.navigate import clause, conjuncts
from bot.text.period_words import during


@dataclass(frozen=True)
class DataSpan:
    """The first and last day in the column that a query's period goes by."""

    first: date
    last: date


def outside_the_data(period: ScopePeriod | None, span: DataSpan | None) -> Phrase | None:
    """The reason if the period lies before or after all the data."""
    if not (period and period.stored and span):
        return None
    values = {"things": things(period.stored[0]), "period": during(period.first, period.last)}
    if period.last and period.last < span.first:
        return phrase("No {things} {period}; the data starts on {day}.", day=span.first, **values)
    if period.first and period.first > span.last:
        return phrase("No {things} {period}; the data ends on {day}.", day=span.last, **values)
    return None


def no_rows(query: Query, period: ScopePeriod | None, scope: str, today: date) -> Phrase:
    """The reason as far as the query shows it. The checks name the filter that left no rows."""
    select = first_select(query)
    table = row_table(select, query)
    is_plain = select and len(list(query.resolved.find_all(exp.Select))) == 1
    if (
        table
        and is_plain
        and not query.resolved.find(exp.Join, exp.Having, exp.Qualify, exp.Offset)
    ):
        conditions = conjuncts(select and clause(select, "where"))
        dated = [c for each in date_filters(conditions, query, today) for c in each.conditions]
        if not conditions:
            return phrase("There are no {things} at all.", things=things(table))
        if period and scope and len(dated) == len(conditions):
            return phrase("No {things} {period}.", things=things(table), period=scope)
    if scope:
        return phrase("Nothing {scope} meets all the conditions.", scope=scope)
    return phrase("Nothing meets all the conditions.")


def no_value(measure: str, divides: bool) -> Phrase:
    if divides:
        return phrase(
            "{measure} has no value: no matching row has one, or there is nothing to divide by.",
            measure=measure,
        )
    return phrase("{measure} has no value: no matching row has one.", measure=measure)
