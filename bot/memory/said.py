"""The words behind a query's dates, and whether a person fixed a date with them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from bot.sql.checks.analysis.asked_periods import asked_periods
from bot.text.time_words import YEAR

MONTH_NAMES = (
    "jan(?:uary)?|gennaio",
    "feb(?:ruary)?|febbraio",
    "mar(?:ch)?|marzo",
    "apr(?:il)?|aprile",
    "may|maggio",
    "june?|giugno",
    "july?|luglio",
    "aug(?:ust)?|agosto",
    "sep(?:t|tember)?|settembre",
    "oct(?:ober)?|ottobre",
    "nov(?:ember)?|novembre",
    "dec(?:ember)?|dicembre",
)
_DAY = timedelta(1)
_RECENT = timedelta(400)
"""A remembered date that is this near may be what a model once made of a word like "recent"."""
_PARTS = re.compile(rf"(?<!\d)({YEAR})(?:[-/.]?(\d\d)(?:[-/.]?(\d\d))?)?(?!\d)")
_DAY_FIRST = re.compile(rf"\d\d?[-/.]\d\d?[-/.]{YEAR}")


@dataclass(frozen=True)
class Said:
    typed: str
    """People's own words: the question, corrections and typed meanings."""
    agreed: str = ""
    """Every agreed meaning. A model may have worded it, so it can name a period but fix no date."""
    remembered: str = ""
    """The meanings from memories and the glossary, whose dates a new review would use as well."""

    def has_number(self, number: int) -> bool:
        return bool(re.search(rf"(?<!\d)0?{number}(?!\d)", self.typed))

    def has_month(self, month: int) -> bool:
        return bool(re.search(rf"\b(?:{MONTH_NAMES[month - 1]})\b", self.typed, re.I))

    def fixes(self, literal: str, then: date) -> bool:
        """Whether a literal of a query drafted on `then` means the same on every day."""
        if re.search(rf"(?<!\d){re.escape(literal)}(?!\d)", self.typed):
            return True
        if (found := _PARTS.search(literal)) is None:
            return False
        year, month, day = (int(part or 0) for part in found.groups())
        with suppress(ValueError):  # a code that only looks like a date
            first = date(year, month or 1, day or 1)
            if literal in self.remembered and abs(first - then) > _RECENT:
                return True
            if month:
                days = (bound for bound in self._bounds(then) if not day or bound.day == day)
                is_bound = any((bound.year, bound.month) == (year, month) for bound in days)
                return is_bound or (bool(day) and self._names_day(first))
        if _DAY_FIRST.search(literal):
            return all(self.has_number(int(number)) for number in re.findall(r"\d+", literal))
        if literal == found[0]:
            return any(bound.year == year for bound in self._bounds(then))
        return self.has_number(year) or self._names_value(literal)

    def _bounds(self, then: date) -> Iterator[date]:
        """The days at and beside each end of the periods that were typed with their year."""
        years = sorted({int(year) for year in re.findall(rf"(?<!\d){YEAR}(?!\d)", self.typed)})
        spans = [(date(year, 1, 1), date(year, 12, 31)) for year in years]
        for period in asked_periods(self.typed, then):
            spans += [s for s in period.spans if s[0].year in years and not period.is_relative]
        for year, month in ((year, month) for year in years for month in range(1, 13)):
            in_figures = rf"\b(?:0?{month}[-/.]{year}|{year}[-/.]0?{month})\b(?![-/.]\d)"
            if self.has_month(month) or re.search(in_figures, self.typed):
                after = date(year + month // 12, month % 12 + 1, 1)
                spans.append((date(year, month, 1), after - _DAY))
        for first, last in spans:
            yield from (first - _DAY, first, last, last + _DAY)

    def _names_day(self, day: date) -> bool:
        """Whether it is a typed day in any form, as in "3 to 9 March 2026", or the day after."""
        return any(
            self.has_number(one.year)
            and self.has_number(one.day)
            and (self.has_month(one.month) or self.has_number(one.month))
            for one in (day, day - _DAY)
        )

    def _names_value(self, literal: str) -> bool:
        """Whether it is a name with a year in it, as 'Summer Sale 2025', that was asked for."""
        words = set(re.findall(r"[^\W\d_]{3,}", literal.casefold()))
        if any(re.fullmatch(month, word) for month in MONTH_NAMES for word in words):
            return False
        return not words.isdisjoint(re.findall(r"\w+", self.typed.casefold()))
