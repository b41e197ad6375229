"""When a schedule is due: words or a crontab line, read as the wall clock of a time zone.

APScheduler only ever sees a calendar without daylight saving. Given a real zone, it fires twice
in the hour that repeats and can miss the day after the short one.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

from bot.errors import InputError
from bot.phrases import Phrase, phrase

WEEKDAYS = {
    "monday": phrase("Monday"),
    "tuesday": phrase("Tuesday"),
    "wednesday": phrase("Wednesday"),
    "thursday": phrase("Thursday"),
    "friday": phrase("Friday"),
    "saturday": phrase("Saturday"),
    "sunday": phrase("Sunday"),
}
_CRON_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_CRON_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MINUTE = timedelta(minutes=1)
_LONGEST = 200

_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?", re.ASCII)
_DAY_OF_MONTH = re.compile(
    r"month(?:ly)? on (?:the )?(?:day )?(?:(\d{1,2})(?:st|nd|rd|th)?|last(?: day)?)", re.ASCII
)
_CRON_ITEM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/(\d{1,2}))?", re.ASCII)


@dataclass(frozen=True)
class Timing:
    text: str
    """The canonical text, which is stored and parses to the same timing."""
    words: Phrase
    trigger: CronTrigger | OrTrigger

    def next_after(self, moment: datetime, zone: ZoneInfo) -> datetime:
        """Finds the next time, in UTC. A skipped time is due at the jump, a repeated one once."""
        wall = moment.astimezone(zone).replace(tzinfo=UTC, second=0, microsecond=0, fold=0)
        while True:
            wall = self.trigger.get_next_fire_time(None, wall + _MINUTE)
            if (due := _instant(wall, zone)) > moment:
                return due

    def latest_day(self, first: datetime, now: datetime, zone: ZoneInfo) -> date:
        """The day of the last time that it was due, from `first` up to `now`."""
        day = now.astimezone(zone).date()
        while day > first.astimezone(zone).date():
            midnight = _instant(datetime(day.year, day.month, day.day, tzinfo=UTC), zone)
            if self.next_after(midnight - _MINUTE, zone) <= now:
                break
            day -= timedelta(days=1)
        return day


def _instant(wall: datetime, zone: ZoneInfo) -> datetime:
    while True:
        instant = wall.replace(tzinfo=zone, fold=0).astimezone(UTC)
        if instant.astimezone(zone).replace(tzinfo=UTC) == wall:
            return instant
        wall += _MINUTE


@lru_cache(maxsize=1024)
def read_timing(typed: str) -> Timing:
    """Raises `InputError`."""
    text = " ".join(typed.casefold().split())
    days, at, clock = text.removeprefix("every ").rpartition(" at ")
    if len(text) <= _LONGEST and at:
        return _from_words(days, *read_clock(clock))
    if len(text) <= _LONGEST and len(text.split()) == 5 and text[0] in "*0123456789":
        return _from_crontab(text)
    raise _not_understood(text)


def read_clock(typed: str) -> tuple[int, int]:
    """Parses a time of day into its hour and minute."""
    if found := _CLOCK.fullmatch(" ".join(typed.casefold().split())):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return (hour % 12 + 12 * (half == "pm") if half else hour), minute
    raise InputError(phrase("“{text}” is not a time of day. Write it like 09:00.", text=typed[:40]))


def _from_words(days: str, hour: int, minute: int) -> Timing:
    time = f"{hour:02}:{minute:02}"

    def on(**fields: object) -> CronTrigger:
        return CronTrigger(hour=hour, minute=minute, timezone=UTC, **fields)

    if days in ("day", "daily"):
        return Timing(f"every day at {time}", phrase("every day at {time}", time=time), on())
    if days in ("weekday", "weekdays"):
        words = phrase("Monday to Friday at {time}", time=time)
        return Timing(f"every weekday at {time}", words, on(day_of_week="mon-fri"))
    if monthly := _DAY_OF_MONTH.fullmatch(days):
        day = int(monthly[1] or 31)
        if day == 31:
            words = phrase("on the last day of every month at {time}", time=time)
            return Timing(f"every month on the last day at {time}", words, on(day="last"))
        if not 1 <= day <= 30:
            raise InputError(phrase("No month has a day {day}. Choose from 1 to 31.", day=day))
        words = phrase("on day {day} of every month at {time}", day=day, time=time)
        trigger = OrTrigger([on(day=day), on(month=2, day="last")]) if day > 28 else on(day=day)
        return Timing(f"every month on day {day} at {time}", words, trigger)
    named = {_weekday(word, days) for word in re.split(r"(?:,| |\band\b)+", days.strip(", "))}
    chosen = [name for name in WEEKDAYS if name in named]
    return Timing(
        f"every {', '.join(chosen)} at {time}",
        phrase("every {days} at {time}", days=[WEEKDAYS[name] for name in chosen], time=time),
        on(day_of_week=",".join(name[:3] for name in chosen)),
    )


def _weekday(word: str, days: str) -> str:
    for name in WEEKDAYS:
        if len(word) >= 3 and f"{name}s".startswith(word):
            return name
    raise _not_understood(days)


def _from_crontab(text: str) -> Timing:
    minutes, hours, days, months, weekdays = text.split()
    shared = {
        "minute": _listed(_values(minutes, 0, 59)),
        "hour": _listed(_values(hours, 0, 23)),
        "month": _listed(_values(months, 1, 12, _CRON_MONTHS)),
        "timezone": UTC,
    }
    day = "last" if days == "l" else _listed(_values(days, 1, 31))
    # By name: APScheduler counts from Monday, and crontab from Sunday, which is also 7.
    weekday = ",".join(sorted({_CRON_DAYS[n % 7] for n in _values(weekdays, 0, 7, _CRON_DAYS)}))
    if days.startswith("*") or weekdays.startswith("*"):
        trigger = CronTrigger(day=day, day_of_week=weekday, **shared)
        if not _exists(day, str(shared["month"])):
            raise InputError(phrase("“{text}” names a date that never comes.", text=text))
    else:
        # With both given, crontab takes either, and APScheduler would want both.
        either = [CronTrigger(day=day, **shared)] if _exists(day, str(shared["month"])) else []
        trigger = OrTrigger([*either, CronTrigger(day_of_week=weekday, **shared)])
    return Timing(text, phrase("by the crontab line “{text}”", text=text), trigger)


def _exists(day: str, month: str) -> bool:
    leap_year = CronTrigger(year=2000, month=month, day=day, timezone=UTC)
    return leap_year.get_next_fire_time(None, datetime(2000, 1, 1, tzinfo=UTC)) is not None


def _values(field: str, least: int, most: int, names: tuple[str, ...] = ()) -> set[int]:
    wrong = InputError(
        phrase(
            "“{field}” does not fit its place in the crontab line, which takes {least} to {most}.",
            field=field,
            least=least,
            most=most,
        )
    )

    def number(word: str) -> int:
        if word not in names and not (word.isdigit() and least <= int(word) <= most):
            raise wrong
        return names.index(word) + least if word in names else int(word)

    values: set[int] = set()
    for item in field.split(","):
        if not (found := _CRON_ITEM.fullmatch(item)):
            raise wrong
        start, end, step = found.groups()
        first = number(start) if start else least
        last = number(end) if end else first if start and not step else most
        if names == _CRON_DAYS and end and last == 0 < first:
            last = 7
        if last < first or int(step or 1) == 0:
            raise wrong
        values |= set(range(first, last + 1, int(step or 1)))
    return values


def _listed(values: set[int]) -> str:
    return ",".join(map(str, sorted(values)))


def _not_understood(text: str) -> InputError:
    return InputError(
        phrase(
            "“{text}” does not say when. Write “every monday at 9”, “every day at 17:30”, "
            "“every month on day 1 at 9”, or a crontab line such as “0 9 * * 1”.",
            text=text[:80],
        )
    )
