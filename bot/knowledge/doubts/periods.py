"""Whether a question is about time, and the one period that it names, if it names just one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from bot.knowledge.words import plain

_MONTHS = [
    "january|gennaio",
    "february|febbraio",
    "march|marzo",
    "april|aprile",
    "(?:(?<=in )|(?<=of )|(?<=last ))may|may(?= \\d)|maggio",
    "june|giugno",
    "july|luglio",
    "august|agosto",
    "september|settembre",
    "october|ottobre",
    "november|novembre",
    "december|dicembre",
]
_UNITS = {
    "days?|giorn[oi]": (0, 1),
    "weeks?|settiman[ae]": (0, 7),
    "months?|mes[ei]": (1, 0),
    "quarters?|trimestr[ei]": (3, 0),
    "years?|ann[oi]": (12, 0),
}
"""Each unit in months and days."""

_UNIT = "|".join(_UNITS)
_MONTH = "|".join(f"(?:{names})" for names in _MONTHS)
_YEAR = r"(?:19|20)\d\d"
_LAST = "last|previous|past|scors[oaie]|ultim[oaie]|passat[oa]|precedente"
_THIS = "this|current|quest[oa]?|corrente"
_TIME = re.compile(
    rf"\b(?:(?:(?:{_LAST}|{_THIS}|per|by|each|every|which|what|ogni|al|quale) (?:\w+ )?)(?:{_UNIT})"
    rf"|(?:{_UNIT}) (?:{_LAST}|{_THIS}|ago|fa|to date)|(?:{_MONTH})(?: {_YEAR})?|{_YEAR}|q[1-4]"
    r"|today|yesterday|daily|weekly|monthly|quarterly|yearly|annual(?:ly)?|ytd|trend|over time"
    r"|oggi|ieri|giornalier[oaie]|settimanal[ei]|mensil[ei]|annual[ei]|andamento|nel tempo)\b"
)
_OPEN_ENDED = re.compile(
    r"\b(?:before|after|since|until|till|from|between|compared?|versus|vs|than|growth|not|never"
    r"|q[1-4]|prima|dopo|dal|dall|dalla|da|fino|tra|fra|rispetto|confront\w+|crescita|non|mai)\b"
)


@dataclass(frozen=True)
class Period:
    start: date
    end: date
    """The day after the last."""


def time_words(question: str) -> str:
    """The first words that bring in time; empty if there are none."""
    found = _TIME.search(plain(question))
    return found[0] if found else ""


def period_of(question: str, today: date) -> Period | None:
    text = plain(question)
    found = [period for words in _TIME.findall(text) for period in _periods(words, today)]
    return found[0] if len(found) == 1 and not is_open_ended(question) else None


def is_open_ended(question: str) -> bool:
    """A period may be only one end of what is wanted, as in "since last year"."""
    return bool(_OPEN_ENDED.search(plain(question)))


def _periods(words: str, today: date) -> Iterator[Period]:
    year = re.search(rf"\b{_YEAR}", words)
    month = next(
        (n for n, m in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{m})\b", f"in {words}")), 0
    )
    unit = next(
        (size for name, size in _UNITS.items() if re.search(rf"\b(?:{name})\b", words)), None
    )
    if month:
        start = date(int(year[0]) if year else today.year - (month > today.month), month, 1)
        yield Period(start, _shifted(start, 1, 0))
    elif year:
        yield Period(date(int(year[0]), 1, 1), date(int(year[0]) + 1, 1, 1))
    elif words in ("today", "oggi", "yesterday", "ieri"):
        day = today - timedelta(days=words in ("yesterday", "ieri"))
        yield Period(day, day + timedelta(days=1))
    elif unit and (relative := re.fullmatch(rf"({_LAST}) (\d{{1,2}}) (?:{_UNIT})", words)):
        count = int(relative[2])
        yield Period(_shifted(today, -unit[0] * count, -unit[1] * count), today + timedelta(days=1))
    elif unit and len(words.split()) == 2 and re.search(rf"\b(?:{_LAST}|{_THIS})\b", words):
        start = _start_of(today, *unit)
        if re.search(rf"\b(?:{_LAST})\b", words):
            start = _shifted(start, -unit[0], -unit[1])
        yield Period(start, _shifted(start, *unit))


def _start_of(day: date, months: int, days: int) -> date:
    if months:
        return date(day.year, day.month - (day.month - 1) % months, 1)
    return day - timedelta(days=day.weekday() % days)


def _shifted(day: date, months: int, days: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1) + timedelta(days=day.day - 1 + days)
