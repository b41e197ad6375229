"""Reads numbers and dates from a result's stored cells, and guesses what a column is from them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from pydantic import JsonValue

from bot.text.periods import start_of
from bot.text.time_words import Unit
from bot.text.tokens import name_words
from bot.warehouse.rows import as_number
from bot.workflow.document_parts import CalendarUnit

Row = Sequence[JsonValue]

_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|key|code|zip|rank)$)|[a-z](Id|ID)$")
_PERIOD = re.compile(r"(?i:(^|[\W_])(year|yr|month|quarter|week|day|anno|mese)$)|[a-z]Year$")
_OF_A_PERIOD = re.compile(r"(?i).[\W_](per|last|this|next|prev|previous|prior|over|al)[\W_]")
_CALENDAR_NUMBER = re.compile(r"\d\d?|[1-3]\d\d|(19|20|21)\d\d(\d|[0-5]\d|[01]\d[0-3]\d)?")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d(:\d\d)?)?)?")
_SHORT: dict[Unit, re.Pattern[str]] = {
    "year": re.compile(r"(1[89]|2[01])\d\d"),
    "quarter": re.compile(r"\d{4}[- ]?Q[1-4]"),
    "month": re.compile(r"\d{4}-(0[1-9]|1[0-2])"),
    "week": re.compile(r"\d{4}-W\d\d"),
}
_UNIT_WORDS: dict[str, Unit] = {
    **dict.fromkeys(("year", "yr", "anno"), "year"),
    **dict.fromkeys(("quarter", "trimestre"), "quarter"),
    **dict.fromkeys(("month", "mese"), "month"),
    **dict.fromkeys(("week", "settimana"), "week"),
}


def number(value: JsonValue) -> Decimal | None:
    """The number in a cell, also if it is stored as text."""
    if isinstance(value, str):
        return Decimal(value) if _DECIMAL.fullmatch(value) else None
    if isinstance(value, float):
        return found if (found := Decimal(repr(value))).is_finite() else None
    return Decimal(value) if isinstance(value, int) and not isinstance(value, bool) else None


def size(value: JsonValue) -> Decimal:
    """The number in a cell, or 0 if it has none."""
    return number(value) or Decimal(0)


def is_numeric(values: Sequence[JsonValue]) -> bool:
    return all(number(value) is not None for value in values if value is not None)


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(name))


def is_figure(name: str, values: Sequence[JsonValue]) -> bool:
    """Guesses from a column's name and values whether it is a figure rather than a label."""
    present = [as_number(value) for value in values if value is not None]
    if None in present or is_identifier(name):
        return False
    is_year = "year" in map(_UNIT_WORDS.get, name_words(name)) and not _OF_A_PERIOD.search(name)
    if is_year and all(_SHORT["year"].fullmatch(str(n).removesuffix(".0")) for n in present):
        return False
    if not _PERIOD.search(name) or _OF_A_PERIOD.search(name):
        return bool(present)
    return any(not _CALENDAR_NUMBER.fullmatch(str(found).removesuffix(".0")) for found in present)


def plain_text(value: JsonValue) -> str:
    """A code or a year as text, whether the engine gave 3, 3.0 or '3'."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def start_time(value: JsonValue) -> datetime | None:
    """When the moment, day, week, month, quarter or year in a cell starts."""
    text = plain_text(value)
    with suppress(ValueError):
        if _MOMENT.fullmatch(text) or _SHORT["week"].fullmatch(text):
            return datetime.fromisoformat(text)
        if _SHORT["quarter"].fullmatch(text):
            text = f"{text[:4]}-{3 * int(text[-1]) - 2:02}"
        if _SHORT["month"].fullmatch(text) or _SHORT["year"].fullmatch(text):
            return datetime.fromisoformat(f"{text}-01-01"[:10])
    return None


def calendar_unit(
    name: str, values: Sequence[JsonValue], computed: CalendarUnit | None = None
) -> CalendarUnit | None:
    """What a column's values stand for. `computed` is what the query says, if the values agree."""
    texts = {plain_text(value) for value in values if value is not None}
    if computed in ("month_number", "quarter_number"):
        most = 12 if computed == "month_number" else 4
        fits = all(re.fullmatch("[0-9]{1,2}", text) and 0 < int(text) <= most for text in texts)
        return computed if fits else None
    starts = [start for text in texts if (start := start_time(text))]
    if not starts or len(starts) < len(texts):
        return None
    named = next((_UNIT_WORDS[word] for word in name_words(name) if word in _UNIT_WORDS), None)
    said = computed or named
    if all(map(_MOMENT.fullmatch, texts)):
        return said if said and _all_start(starts, said) else "day"
    unit = next((u for u, pattern in _SHORT.items() if all(map(pattern.fullmatch, texts))), None)
    if unit == "month" and said is None:  # "2011-12" may be a season
        return unit if any(start.month != (start.year + 1) % 100 for start in starts) else None
    return unit if unit == said or unit in ("quarter", "week") else None


def _all_start(starts: Sequence[datetime], unit: CalendarUnit) -> bool:
    if unit == "month_number" or unit == "quarter_number" or any(map(has_time, starts)):
        return False
    if unit == "week":
        return len({start.weekday() for start in starts}) == 1
    return all(start_of(start.date(), unit) == start.date() for start in starts)


def has_time(moment: datetime) -> bool:
    return any((moment.hour, moment.minute, moment.second, moment.microsecond))
