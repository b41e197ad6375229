"""Moves the dates of an approved query to another day's periods, where that is safe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Literal

from bot.memory.date_literals import Calendar, DateLiteral, Role, calendar_of
from bot.text.periods import Period, Rule, relative_periods
from bot.text.time_words import YEAR
from bot.workflow.assumptions import instruction
from bot.workflow.state import State

_MONTHS = (
    "jan(?:uary)?|gennaio feb(?:ruary)?|febbraio mar(?:ch)?|marzo apr(?:il)?|aprile may|maggio "
    "june?|giugno july?|luglio aug(?:ust)?|agosto sep(?:t|tember)?|settembre oct(?:ober)?|ottobre "
    "nov(?:ember)?|novembre dec(?:ember)?|dicembre"
)
_Bound = Literal["before", "first", "last", "after", "unit_last", "unit_after", "all"]
_MEANT: dict[Role, tuple[_Bound, ...]] = {
    ">=": ("first", "after", "last"),
    ">": ("before", "first", "last", "after"),
    "<": ("after", "unit_after", "first", "last"),
    "<=": ("last", "unit_last", "after", "before", "first"),
    "=": ("all",),
    "other": ("all", "first", "last", "after"),
}
"""The bounds that a literal may stand for, likeliest first: on some days two of them coincide."""
_STARTS, _ENDS = ("before", "first", "all"), ("last", "after", "unit_last", "unit_after", "all")
_LENGTH = {"day": 10, "month": 7, "year": 4}
_ALIGNED = {"month": ("month", "quarter", "year"), "year": ("year",)}
_TODAY = Rule(kind="current", unit="day")
_NO_DATE = ("1900-01-01", "1970-01-01")
_LATER = (1, 45, 400, 800)
"""Offsets in days that between them cross the end of every calendar unit."""


@dataclass(frozen=True)
class Followed:
    """An approved query as it must run on some day.

    `none`: it has no relative period.
    `clock`: it works out its dates from the warehouse's clock.
    `moved`: its periods are written as dates, which `sql` has for that day.
    `stuck`: it has a date of unknown origin, or spells a period in a way that is not understood.
    """

    kind: Literal["none", "clock", "moved", "stuck"]
    sql: str
    periods: tuple[Period, ...] = ()
    """What `sql` covers. If it is stuck, what the words meant when it was drafted."""
    dates: dict[str, str] = field(default_factory=dict)
    """Each literal that changed, and what it became."""
    ends_now: bool = False
    """It reads the clock or leaves a period's end open, so it is right only if run on that day."""


def said_in(state: State) -> str:
    """The question, corrections and agreed meanings, without the model's restatement."""
    earlier = state.opening.inherited
    return "\n".join(
        [
            earlier.question if earlier else "",
            state.opening.question,
            *(record.detail or "" for record in state.corrections),
            instruction(*state.assumptions),
        ]
    )


def follow(sql: str, dialect: str, said: str, then: date, day: date) -> Followed:
    """Moves to `day` the periods of a query that was drafted on `then` for the words `said`."""
    calendar, named = calendar_of(sql, dialect), _distinct(relative_periods(said, then))
    literals = [one for one in calendar.literals if not _is_timeless(one, then)]
    calendar = replace(calendar, literals=tuple(literals))
    for reading in _readings(named, then):
        if moved := _moved(sql, calendar, said, reading, then, day):
            return moved
    if all(_is_fixed(one.value, said) for one in literals):
        if calendar.reads_clock and not (named and calendar.fixes_a_part):
            return Followed("clock", sql, tuple(p.on(day) for p in named), ends_now=True)
        # "How many have we today?" needs no date. Other periods may hide in any number.
        hidden = calendar.compares_numbers and any(p.rule != _TODAY for p in named)
        if not (named and (calendar.fixes_a_part or literals or hidden)):
            return Followed("none", sql)
    return Followed("stuck", sql, tuple(named))


def follow_always(sql: str, dialect: str, said: str, then: date, day: date) -> Followed:
    """As `follow`, but stuck unless the query can be followed into later months and years too."""
    for ahead in _LATER:
        if (later := follow(sql, dialect, said, then, day + timedelta(ahead))).kind == "stuck":
            return later
    return follow(sql, dialect, said, then, day)


def without_dates(sql: str) -> list[str]:
    """A query's words without its dates, to compare it with a copy whose dates were moved."""
    return re.sub(rf"\b{YEAR}(?:-\d\d){{0,2}}\b", "", sql).split()


def _distinct(periods: Sequence[Period]) -> list[Period]:
    return list({period.rule: period for period in periods}.values())


def _readings(named: list[Period], then: date) -> list[list[Period]]:
    """The ways to read the periods: "the last 8 weeks" may be whole weeks, or end on the day."""

    def read_as(kind: Literal["whole", "rolling"], period: Period) -> Period:
        rule = period.rule
        if rule.kind == "current" or (rule.kind, rule.count) == ("whole", 1):
            return period
        return Period.of(period.words, Rule(kind=kind, unit=rule.unit, count=rule.count), then)

    return [named, [read_as("rolling", p) for p in named], [read_as("whole", p) for p in named]]


def _written(period: Period, bound: _Bound, literal: DateLiteral) -> str | None:
    """The bound as precisely as the literal is written, if that says the same on every day."""
    rule, precision, whole = period.rule, literal.precision, period.completed()
    if precision is None:
        return None
    if precision != "day":
        if rule.kind == "rolling" or rule.unit not in _ALIGNED[precision]:
            return None
        period = whole
    if bound == "all" and (rule.unit, rule.count) != (literal.stands_for, 1):
        return None
    days = {
        "before": period.first - timedelta(1),
        "last": period.last,
        "after": period.after,
        "unit_last": whole.last,
        "unit_after": whole.after,
    }
    return days.get(bound, period.first).isoformat()[: _LENGTH[precision]]


_Uses = dict[Period, dict[int, _Bound]]
"""For each period, the bound that each literal stands for, by the literal's place."""


def _uses(literals: Sequence[DateLiteral], periods: Sequence[Period]) -> _Uses:
    """Matches literals to period bounds. Periods that the query does not use are left out."""
    uses: _Uses = {period: {} for period in periods}
    for period, own in uses.items():
        for n, one in enumerate(literals):
            bounds = (b for b in _MEANT[one.role] if _written(period, b, one) == one.value)
            if bound := next(bounds, None):
                own[n] = bound
    begun = [
        period
        for period, own in uses.items()
        if any(b in _STARTS and literals[n].role not in ("<", "<=") for n, b in own.items())
    ]
    if not begun:
        return {period: own for period, own in uses.items() if _count(own, _STARTS)}
    # "Last month and this month" may be one range, from the start of one to the end of the other.
    unended = {period.after for period in begun if not _count(uses[period], _ENDS)}
    return {p: own for p, own in uses.items() if p in begun or p.first in unended}


def _count(own: dict[int, _Bound], bounds: Sequence[str]) -> int:
    return sum(bound in bounds for bound in own.values())


def _has_both_ends(period: Period, uses: _Uses, then: date) -> bool:
    """Whether the query holds both ends of the period, or as much of it as it needs."""
    starts, ends = _count(uses[period], _STARTS), _count(uses[period], _ENDS)
    if not ends:
        return period.last == then or any(other.first == period.after for other in uses)
    # A start without its end is some other use of the same date, unless another period shares it.
    return starts == ends or len(uses) > 1 or period.first == period.last


def _moved(
    sql: str, calendar: Calendar, said: str, periods: Sequence[Period], then: date, day: date
) -> Followed | None:
    literals = calendar.literals
    uses = _uses(literals, periods)
    if not uses or not all(_has_both_ends(period, uses, then) for period in uses):
        return None
    if calendar.fixes_a_part or _is_labelled(calendar, list(uses), day):
        return None
    dates = {}
    for n, one in reversed(list(enumerate(literals))):
        new_values = {_written(p.on(day), own[n], one) or "" for p, own in uses.items() if n in own}
        if not new_values and not _is_fixed(one.value, said):
            return None
        if new_values - {one.value}:
            if len(new_values) > 1 or _is_named(one.value, said):
                return None
            (dates[one.value],) = new_values
            start, end = one.token.start, one.token.end + 1
            sql = sql[:start] + sql[start:end].replace(one.value, dates[one.value], 1) + sql[end:]
    covered = tuple(
        period.on(day).completed()
        if any(b.startswith("unit") or literals[n].stands_for != "day" for n, b in own.items())
        else period.on(day)
        for period, own in uses.items()
    )
    is_open = any(p.last == then and not _count(own, _ENDS) for p, own in uses.items())
    changed = dict(reversed(dates.items()))
    return Followed("moved", sql, covered, changed, is_open or calendar.reads_clock)


def _is_labelled(calendar: Calendar, periods: Sequence[Period], day: date) -> bool:
    """Whether an alias names a period that would move, as `revenue_2025` does."""
    for old in periods:
        if old.on(day).first != old.first:
            quarter, month = (old.first.month + 2) // 3, _MONTHS.split()[old.first.month - 1]
            names = re.compile(f"{old.first.year}|q{quarter}|{month}")
            if any(map(names.fullmatch, calendar.labels)):
                return True
    return False


def _is_timeless(literal: DateLiteral, then: date) -> bool:
    """Whether it is a placeholder for no date, or a number such as that in `total > 2000`."""
    is_bare = literal.precision is None and re.fullmatch(YEAR, literal.value) is not None
    return abs(int(literal.value) - then.year) > 10 if is_bare else literal.value in _NO_DATE


def _is_fixed(literal: str, said: str) -> bool:
    """Whether a person wrote its year, or the year before if it is 1 January."""
    found = re.search(rf"(?<!\d){YEAR}", literal)
    if found is None:
        return literal in said
    year = int(found[0])
    return str(year) in said or (literal == f"{year}-01-01" and str(year - 1) in said)


def _is_named(literal: str, said: str) -> bool:
    """Whether a person may have meant this exact date, rather than a period's bound."""
    month = _MONTHS.split()[int(literal[5:7]) - 1] if literal[5:7] else None
    return literal[:4] in said or bool(month and re.search(rf"\b(?:{month})\b", said, re.I))
