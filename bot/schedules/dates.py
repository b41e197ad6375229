"""Which days a run of a schedule covers, and the words that say so."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial

from bot.errors import InputError
from bot.memory.said import Said
from bot.memory.shift_dates import Followed, follow, follow_always, has_both_ends, said_in
from bot.phrases import Phrase, Value, phrase
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.review.verified import drafted_on
from bot.text.period_words import period_name, spelled_out
from bot.text.periods import Period, only_period
from bot.text.time_words import time_words

REDRAFT = phrase(
    "The same, but work out the dates from the current date, so that the query stays right "
    "whenever it runs."
)
"""The follow-up that asks for a query whose period can be followed."""

_DATE = re.compile(r"'(?:19|20)\d\d-\d\d")
_MOST_PERIODS = 5


class CannotFollow(InputError):
    """A person must choose between fixed dates and a redraft."""

    def __init__(self, periods: Sequence[Period]) -> None:
        message = phrase(
            "The dates in this query cannot be moved with the calendar. "
            "Keep them fixed, or have the query redrafted."
        )
        if periods:
            message = phrase(
                "The dates in this query cannot be moved with the calendar: {periods}. "
                "Keep them fixed, or have the query redrafted.",
                periods=_spelled_out(periods),
            )
        super().__init__(message)


def as_approved(service: ReviewService, session: Session) -> Followed:
    """Analyses the approved dates. The kind is `stuck` if some later day cannot be followed."""
    said, then = _said(session), drafted_on(session, service.workspace)
    found = follow_always(session.sql or "", service.dialect, said, then, then)
    return _with_named_period(found, session, service.dialect, then)


def for_run(service: ReviewService, session: Session, due: date, now: datetime) -> Followed:
    """Moves the statement's dates to the day when the run was due. Raises `CannotFollow`."""
    then = drafted_on(session, service.workspace)
    today = now.astimezone(service.workspace.zone).date()
    on = partial(follow, session.sql or "", service.dialect, _said(session), then)
    found = on(due)
    if found.ends_now and due != today:
        found = on(today)
    if found.kind == "stuck":
        raise CannotFollow(found.periods)
    return _with_named_period(found, session, service.dialect, then)


def covers(followed: Followed) -> Phrase | None:
    if not followed.periods:
        clock = phrase("The query works out its dates from the day on which it runs.")
        return clock if followed.kind == "clock" else None
    return phrase("Period: {periods}.", periods=_spelled_out(followed.periods))


def outlook(followed: Followed) -> Phrase | None:
    """Explains, to whoever schedules a query, that its period will move."""
    if followed.kind not in ("moved", "clock") or not followed.periods:
        return None
    return phrase(
        "Each run works out {words} again, and says which days it covers.",
        words=[phrase("“{words}”", words=p.words) for p in followed.periods[:_MOST_PERIODS]],
    )


def caveat(followed: Followed, *, fixed: bool) -> Phrase | None:
    if fixed or (followed.kind == "none" and _DATE.search(followed.sql)):
        return phrase("The dates written in this query will not move with the calendar.")
    return None


def days(periods: Sequence[Period]) -> list[Value]:
    return [period_name(period.first, period.last) for period in periods[:_MOST_PERIODS]]


def _spelled_out(periods: Sequence[Period]) -> list[Value]:
    return [spelled_out(period) for period in periods[:_MOST_PERIODS]]


def _said(session: Session) -> Said:
    """Dates in a person's own SQL are meant as written, unless their words bring in time."""
    said = said_in(session.state)
    is_own = session.state.opening.own_sql and not time_words(f"{said.typed}\n{said.agreed}")
    written = re.findall(r"[\d/.-]{4,}", session.sql or "") if is_own else []
    return replace(said, typed="\n".join([said.typed, *written]))


def _with_named_period(followed: Followed, session: Session, dialect: str, then: date) -> Followed:
    """Adds a fixed period that the question names, such as February 2027, for posts to show."""
    named = only_period(said_in(session.state).typed, then) if followed.kind == "none" else None
    if named is None or named.is_relative or not has_both_ends(followed.sql, dialect, named):
        return followed
    return replace(followed, periods=(named,))
