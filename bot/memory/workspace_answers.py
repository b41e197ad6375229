"""Finds the day that the dates of a workspace's answer were written for."""

import re
from contextlib import suppress
from datetime import date, timedelta

from bot.memory.date_literals import DateLiteral, calendar_of
from bot.memory.period_parameter import with_period
from bot.memory.said import Said
from bot.memory.shift_dates import follow
from bot.memory.templates import periods_in
from bot.text.periods import Period, shifted
from bot.text.time_words import UNITS, YEAR


def written_for(question: str, sql: str, dialect: str, today: date) -> tuple[Said, date] | None:
    """The words behind the query's dates, and a day on which they meant just those dates.

    None if the question's period depends on the day, and the dates fit it on no day.
    """
    literals = calendar_of(sql, dialect).literals
    if not (literals and any(map(_depends_on_day, periods_in(question, today)))):
        return Said("\n".join([question, *(literal.value for literal in literals)])), today
    for day in sorted({day for literal in literals for day in _days_around(literal)}):
        first, *others = periods_in(question, day)
        if not others and with_period(sql, dialect, question, first, first):
            return Said(question), day
        if follow(sql, dialect, Said(question), day, day).kind == "moved":
            return Said(question), day
    return None


def _depends_on_day(period: Period) -> bool:
    """Whether its words mean other days later, as "last month" and "March" do."""
    return period.is_relative or not re.search(YEAR, period.words)


def _days_around(literal: DateLiteral) -> list[date]:
    with suppress(ValueError):
        day = date.fromisoformat(f"{literal.value}-01-01"[:10])
        later = [shifted(day, 1, unit) for unit in UNITS if unit in (literal.stands_for, "day")]
        return [day - timedelta(1), day, *later]
    return []
