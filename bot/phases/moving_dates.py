"""Moves an approved query's dates with the calendar, or finds that this cannot be done safely."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

import sqlglot
from sqlglot.tokenizer_core import Token, TokenType

from bot.phases.periods import Period, periods

_DATED = re.compile(r"(?<!\d)(?P<year>(?:19|20)\d\d)(?:[-/.]?\d\d){0,2}(?!\d)")
_EPOCH = re.compile(r"1\d{9}(?:\d{3})?")
_MOVABLE = re.compile(r"\d{4}-\d\d(?:-\d\d(?=$|[ T]\d\d:)|$)")
_CLOCK = re.compile(
    r"\b(?:current_date|current_timestamp|localtimestamp|now|today|curdate|getdate|sysdate)\b", re.I
)
_MONTHS = (
    "jan(?:uary)?|gennaio feb(?:ruary)?|febbraio mar(?:ch)?|marzo apr(?:il)?|aprile may|maggio "
    "june?|giugno july?|luglio aug(?:ust)?|agosto sep(?:t|tember)?|settembre oct(?:ober)?|ottobre "
    "nov(?:ember)?|novembre dec(?:ember)?|dicembre"
)


@dataclass(frozen=True)
class Moved:
    sql: str
    dates: dict[str, str] = field(default_factory=dict)
    """Each literal that changed, and what it became."""


def move_dates(sql: str, dialect: str, said: str, then: date, today: date) -> Moved | None:
    """`said` is all that people wrote: the question, its corrections and its meanings.

    Nothing changes in the text but the bounds of the periods that `said` names. None means that
    the query has a date of unknown origin, or spells a period in a way that is not understood.
    """
    if then == today:
        return Moved(sql)
    literals = [token for token in sqlglot.tokenize(sql, dialect) if _is_dated(token)]
    if not literals and _CLOCK.search(sql):
        return Moved(sql)
    pairs = list(zip(periods(said, then), periods(said, today), strict=True))
    becomes: dict[str, set[str]] = {}
    for old, new in pairs:
        for before, after in _bounds(old, new, then):
            becomes.setdefault(before, set()).add(after)
    used = Counter(map(_key, literals))
    if not all(old == new or _is_spelled(old, new, then, used, becomes) for old, new in pairs):
        return None
    dates = {}
    for key in used:
        if key not in becomes:
            if not _is_fixed(key, said):
                return None
        elif becomes[key] != {key}:
            if len(becomes[key]) > 1 or _is_named(key, said):
                return None
            (dates[key],) = becomes[key]
    for token in reversed(literals):
        if (key := _key(token)) in dates:
            written = sql[token.start : token.end + 1]
            sql = sql[: token.start] + written.replace(key, dates[key], 1) + sql[token.end + 1 :]
    return Moved(sql, dates)


def without_dates(sql: str) -> list[str]:
    """Equal for a query and the same one with its dates moved."""
    return re.sub(r"'\d{4}-\d\d(?:-\d\d)?", "'", sql).split()


def _is_dated(token: Token) -> bool:
    if token.token_type == TokenType.NUMBER:
        return bool(_DATED.fullmatch(token.text) or _EPOCH.fullmatch(token.text))
    return token.token_type.name.endswith("STRING") and bool(_DATED.search(token.text))


def _key(token: Token) -> str:
    """A literal without its time of day."""
    found = _MOVABLE.match(token.text)
    return found[0] if found else token.text


def _bounds(old: Period, new: Period, then: date) -> Iterator[tuple[str, str]]:
    yield str(old.first), str(new.first)
    yield from zip(_ends(old), _ends(new), strict=True)
    if month := _month(old, new, then):
        yield month, f"{new.first:%Y-%m}"
    if year := _year(old, new, then):
        yield year, year


def _ends(period: Period) -> tuple[str, str]:
    return str(period.last), str(period.last + timedelta(1))


def _month(old: Period, new: Period, then: date) -> str | None:
    """`2026-11`, if the period is a calendar month, whole or so far, and will be one again."""
    whole = old.last.day == calendar.monthrange(old.last.year, old.last.month)[1]
    fits = all(p.first == p.last.replace(day=1) for p in (old, new))
    return f"{old.first:%Y-%m}" if fits and (whole or old.last == then) else None


def _year(old: Period, new: Period, then: date) -> str | None:
    """A bare year may stay but never moves: 2025 could as well be a price."""
    start = date(old.last.year, 1, 1)
    whole = (old.last.month, old.last.day) == (12, 31)
    fits = old.first == new.first == start and (whole or old.last == then)
    return str(start.year) if fits else None


def _is_spelled(
    old: Period, new: Period, then: date, used: Counter[str], becomes: dict[str, set[str]]
) -> bool:
    """Whether the query holds both ends of the period, or as much of it as it needs."""
    starts, ends = used[str(old.first)], sum(used[end] for end in _ends(old))
    if not starts:
        return not ends and any(
            used[n] for n in (_month(old, new, then), _year(old, new, then)) if n
        )
    if old.first == old.last or (old.last == then and not ends):
        return True
    # A start without its end is some other use of the same date, unless another period shares it.
    alone = len(becomes) <= len(list(_bounds(old, new, then)))
    return starts == ends if alone else ends > 0


def _is_fixed(literal: str, said: str) -> bool:
    """A person wrote its year. A range may end on the first day of the year after."""
    found = _DATED.search(literal)
    if found is None:
        return literal in said
    year = int(found["year"])
    return str(year) in said or (literal == f"{year}-01-01" and str(year - 1) in said)


def _is_named(literal: str, said: str) -> bool:
    """Whether a person may have meant this very date, rather than a period's bound."""
    month = _MONTHS.split()[int(literal[5:7]) - 1]
    return literal[:4] in said or re.search(rf"\b(?:{month})\b", said, re.I) is not None
