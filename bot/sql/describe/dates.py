"""Wordings for dates, their parts and spans of time."""

from __future__ import annotations

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.renderer import Wording, Words, only
from bot.sql.syntax.source_text import spelling_of

_TRUNCATIONS = (exp.DateTrunc, exp.TimestampTrunc)
_FORMATS = {"%Y": "YEAR", "%Y-%m": "MONTH", "%Y-%m-%d": "DAY"}


def _period(words: Words, node: exp.Expr) -> Value | None:
    """A date cut down to the period that it falls in."""
    if not only(node, "this", "unit", "format"):
        return None
    unit = node.text("unit").upper() or _FORMATS.get(node.text("format"))
    date = _as_written(node.this)
    if isinstance(node, exp.TimeToStr) and isinstance(date, _TRUNCATIONS):
        date = date.this if date.text("unit").upper() == unit else date
    period = _period_of(unit or "", words.inner(date))
    if (
        period
        and isinstance(node, _TRUNCATIONS)
        and isinstance(node.parent, exp.Binary | exp.Between)
    ):
        return phrase("the start of {period}", period=period)
    return period


def _period_of(unit: str, value: Value) -> Phrase | None:
    return {
        "YEAR": phrase("the year of {value}", value=value),
        "QUARTER": phrase("the quarter of {value}", value=value),
        "MONTH": phrase("the month of {value}", value=value),
        "WEEK": phrase("the week of {value}", value=value),
        "DAY": phrase("the day of {value}", value=value),
    }.get(unit)


def _date_part(words: Words, node: exp.Expr) -> Value | None:
    extract = isinstance(node, exp.Extract)
    value = words.inner(_as_written(node.expression if extract else node.this))
    return {
        "YEAR": phrase("the year of {value}", value=value),
        "QUARTER": phrase("the quarter number (1 to 4) of {value}", value=value),
        "MONTH": phrase("the month number (1 to 12) of {value}", value=value),
    }.get(node.name.upper() if extract else node.key.upper())


def _as_written(node: exp.Expr) -> exp.Expr:
    """Without the conversion that sqlglot puts around a date argument."""
    added = isinstance(node, exp.TsOrDsToDate | exp.TsOrDsToTimestamp) and not spelling_of(node)
    return node.this if added else node


def _interval(words: Words, node: exp.Interval) -> Value | None:
    if not isinstance(node.this, exp.Literal) or not node.name.isdigit():
        return None
    number = node.name
    forms = {
        "DAY": (phrase("1 day"), phrase("{number} days", number=number)),
        "WEEK": (phrase("1 week"), phrase("{number} weeks", number=number)),
        "MONTH": (phrase("1 month"), phrase("{number} months", number=number)),
        "YEAR": (phrase("1 year"), phrase("{number} years", number=number)),
    }.get(node.text("unit").upper().removesuffix("S"))
    return forms[number != "1"] if forms else None


DATES: dict[type[exp.Expr], Wording] = {
    exp.CurrentDate: lambda words, node: phrase("today") if only(node) else None,
    exp.CurrentTimestamp: lambda words, node: phrase("now") if only(node) else None,
    **dict.fromkeys((*_TRUNCATIONS, exp.TimeToStr), _period),
    **dict.fromkeys((exp.Extract, exp.Year, exp.Quarter, exp.Month), _date_part),
    exp.Interval: _interval,
}
