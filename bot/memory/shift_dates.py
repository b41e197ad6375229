"""Moves the dates of an approved query to another day's periods, where that is safe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Literal

from bot.memory.date_literals import Calendar, DateLiteral, Role, calendar_of
from bot.memory.said import MONTH_NAMES, Said
from bot.text.periods import Period, Rule, possible_periods, relative_periods
from bot.text.time_words import YEAR
from bot.workflow.state import State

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
TEXT_LENGTH = {"day": 10, "month": 7, "year": 4}
_ALIGNED = {"month": ("month", "quarter", "year"), "year": ("year",)}
_TODAY = Rule(kind="current", unit="day")
_NO_DATE = ("1900-01-01", "1970-01-01")
_LATER = (1, 45, 76, 200, 400, 800)
"""Offsets in days that between them reach another unit of every kind, and of another length."""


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


def said_in(state: State) -> Said:
    earlier = state.opening.inherited
    meanings = [*state.clarified, *state.remembered]
    own = {text for texts in state.typed.values() for text in texts}
    typed = [
        earlier.question if earlier else "",
        state.opening.question,
        *(record.detail or "" for record in state.corrections),
        *(meaning.label for meaning in meanings if meaning.label in own),
    ]
    by_code = (a for a in state.facts("clarify").ambiguities if a.kind and not a.stated)
    standing = [*state.applied_memories, *(r for a in by_code for r in state.chosen(a))]
    return Said(
        "\n".join(typed),
        "\n".join(f"{meaning.label}.\n{meaning.instruction}" for meaning in meanings),
        "\n".join(reading.instruction for reading in standing),
    )


def follow(sql: str, dialect: str, said: Said, then: date, day: date) -> Followed:
    """Moves to `day` the periods of a query that was drafted on `then` for the words `said`."""
    calendar, named = calendar_of(sql, dialect), _distinct(relative_periods(said.typed, then))
    literals = [one for one in calendar.literals if not _is_timeless(one, then)]
    calendar = replace(calendar, literals=tuple(literals))
    # These count only where the query's own dates bear them out.
    hinted = possible_periods(f"{said.agreed}\n{said.typed}", then)
    possible = _distinct([*(p for p in hinted if not said.fixes(str(p.first), then)), *named])
    for reading in (*_readings(named, then), *_readings(possible, then)):
        if moved := _moved(sql, calendar, said, reading, then, day):
            return moved
    if all(said.fixes(one.value, then) for one in literals):
        # "How many have we today?" needs no date. Other periods may hide in any number or name.
        spans = [period for period in named if period.rule != _TODAY]
        unfixed = named or (possible and not (literals or any(map(said.has_month, range(1, 13)))))
        if (unfixed and calendar.fixes_a_part) or _is_labelled(calendar, spans, day):
            return Followed("stuck", sql, tuple(named))
        if calendar.reads_clock:
            return Followed("clock", sql, tuple(p.on(day) for p in named), ends_now=True)
        if not ((named and literals) or (spans and calendar.compares_numbers)):
            return Followed("none", sql)
    return Followed("stuck", sql, tuple(named))


def follow_always(sql: str, dialect: str, said: Said, then: date, day: date) -> Followed:
    """As `follow`, but stuck unless the query can be followed into later months and years too."""
    for ahead in _LATER:
        if (later := follow(sql, dialect, said, then, day + timedelta(ahead))).kind == "stuck":
            return later
    return follow(sql, dialect, said, then, day)


def has_both_ends(sql: str, dialect: str, period: Period) -> bool:
    """Whether the query's dates hold the start and the end of the period."""
    own = _uses(calendar_of(sql, dialect).literals, [period]).get(period, {})
    return bool(_count(own, _STARTS) and _count(own, _ENDS))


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
    return days.get(bound, period.first).isoformat()[: TEXT_LENGTH[precision]]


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


def _is_bounded(period: Period, uses: _Uses, then: date) -> bool:
    """Whether the query holds both ends of the period, or as much of it as it needs."""
    starts, ends = _count(uses[period], _STARTS), _count(uses[period], _ENDS)
    if not ends:
        return period.last == then or any(other.first == period.after for other in uses)
    # A start without its end is some other use of the same date, unless another period shares it.
    return starts == ends or len(uses) > 1 or period.first == period.last


def _moved(
    sql: str, calendar: Calendar, said: Said, periods: Sequence[Period], then: date, day: date
) -> Followed | None:
    literals = calendar.literals
    uses = _uses(literals, periods)
    if not uses or not all(_is_bounded(period, uses, then) for period in uses):
        return None
    if calendar.fixes_a_part or _is_labelled(calendar, list(uses), day):
        return None
    if any(_counts_its_length(calendar, period, day) for period in uses):
        return None
    dates = {}
    for n, one in reversed(list(enumerate(literals))):
        new_values = {_written(p.on(day), own[n], one) or "" for p, own in uses.items() if n in own}
        if not new_values and not said.fixes(one.value, then):
            return None
        if new_values - {one.value}:
            if len(new_values) > 1 or _is_named(one, said, then) or _is_shifted(one, said):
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
    """Whether a name or a string names a period that would move, as `sales_2025` does."""
    for old in periods:
        if old.on(day).first != old.first:
            quarter, month = (old.first.month + 2) // 3, MONTH_NAMES[old.first.month - 1]
            names = re.compile(rf"{old.first.year}(?:\d\d){{0,2}}|q{quarter}|{month}")
            if any(map(names.fullmatch, calendar.labels)):
                return True
    return False


def _counts_its_length(calendar: Calendar, period: Period, day: date) -> bool:
    """Whether it computes with the period's length, as `/ 30.0` may, and that would change."""
    for old, new in zip(_lengths(period), _lengths(period.on(day)), strict=True):
        # As a factor, a small number or 100 is far more often something else.
        is_factor = old in calendar.factors and old >= 28 and old != 100
        if old != new and (old in calendar.divisors or is_factor):
            return True
    return False


def _lengths(period: Period) -> list[int]:
    """Its length in days and hours. Of one under way, also its whole unit's, and its months."""
    days, whole = (period.after - period.first).days, (period.completed().after - period.first).days
    months = period.last.month - period.first.month + 1
    is_under_way = period.rule.kind == "current"
    so_far = [days - 1, months, months - 1] if is_under_way else []
    return [days, whole, days * 24, *so_far]


def _is_timeless(literal: DateLiteral, then: date) -> bool:
    """Whether it is a placeholder for no date, or a number such as that in `total > 2000`."""
    is_bare = literal.precision is None and re.fullmatch(YEAR, literal.value) is not None
    return abs(int(literal.value) - then.year) > 10 if is_bare else literal.value in _NO_DATE


def _is_named(literal: DateLiteral, said: Said, then: date) -> bool:
    """Whether a person may have meant this exact date, rather than a period's bound."""
    month = literal.value[5:7]
    return said.fixes(literal.value, then) or bool(month and said.has_month(int(month)))


def _is_shifted(literal: DateLiteral, said: Said) -> bool:
    """Whether it has an hour that nobody asked for, as local midnight has when written in UTC."""
    return bool(literal.hour) and not any(map(said.has_number, (literal.hour, literal.hour % 12)))
