"""Relative dates in a question, in English or Italian, worked out by the calendar."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

_UNITS = {
    "day": "days?|giorn[oi]",
    "week": "weeks?|settiman[ae]",
    "month": "months?|mes[ei]",
    "quarter": "quarters?|trimestr[ei]",
    "year": "years?|ann[oi]",
}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_NUMBERS = {
    word: number
    for words in (
        "two three four five six seven eight nine ten eleven twelve",
        "due tre quattro cinque sei sette otto nove dieci undici dodici",
    )
    for number, word in enumerate(words.split(), 2)
}
_UNIT = f"(?P<unit>{'|'.join(_UNITS.values())})"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)})"
# "The last month of 2023" and "the previous month" (of each row) are not relative to today.
_ANCHORED = r"(?!\s+(?:of|in\s+\d|before|di|del\w*|prima)\b)"
_PATTERNS = [
    (kind, re.compile(rf"\b(?:{pattern})\b", re.I))
    for kind, pattern in (
        ("recent", rf"(?:last|past|ultim[ie]|scors[ie])\s+{_COUNT}\s+{_UNIT}\b{_ANCHORED}"),
        ("recent", rf"(?:past|(?<=the\s)last|ultim[oa])\s+{_UNIT}\b{_ANCHORED}"),
        ("previous", rf"(?:last|scors[oa])\s+{_UNIT}\b{_ANCHORED}"),
        ("previous", rf"{_UNIT}\s+(?:scors[oa]|passat[oa])"),
        ("current", rf"(?:this\s+|current\s+|quest[oa]\s+|quest['’]){_UNIT}"),
        ("current", rf"{_UNIT}(?:[\s-]to[\s-]date|\s+corrente|\s+in\s+corso)"),
        ("ytd", "ytd"),
        ("yesterday", "yesterday|ieri"),
        ("today", r"(?<!to\s)(?<!until\s)(?<!of\s)(?<!a\s)(?<!ad\s)(?:today|oggi)"),
    )
]


@dataclass(frozen=True)
class Period:
    words: str
    first: date
    last: date


def periods(question: str, today: date) -> list[Period]:
    found: dict[tuple[int, int], Period] = {}
    for kind, pattern in _PATTERNS:
        for match in pattern.finditer(question):
            if not any(match.start() < end and start < match.end() for start, end in found):
                found[match.span()] = Period(match[0], *_span(kind, match, today))
    return [found[span] for span in sorted(found)]


def _span(kind: str, match: re.Match[str], today: date) -> tuple[date, date]:
    day = timedelta(days=1)
    if kind in ("today", "yesterday"):
        return (today, today) if kind == "today" else (today - day, today - day)
    if kind == "ytd":
        return _start(today, "year"), today
    unit = next(u for u, words in _UNITS.items() if re.fullmatch(words, match["unit"], re.I))
    if kind == "current":
        return _start(today, unit), today
    if kind == "previous":
        last = _start(today, unit) - day
        return _start(last, unit), last
    word = (match.groupdict().get("count") or "1").lower()
    count = max(_NUMBERS.get(word) or int(word), 1)
    return _before(today, count, unit) + day, today


def _start(day: date, unit: str) -> date:
    """Weeks start on Monday."""
    if unit in _MONTHS:
        return day.replace(month=day.month - (day.month - 1) % _MONTHS[unit], day=1)
    return day - timedelta(days=day.weekday() if unit == "week" else 0)


def _before(day: date, count: int, unit: str) -> date:
    if unit not in _MONTHS:
        return day - timedelta(days=count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 - count * _MONTHS[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
