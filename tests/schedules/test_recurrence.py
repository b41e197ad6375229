import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.errors import InputError
from bot.schedules.recurrence import read_timing


def runs(when, start, count, zone="Europe/Rome"):
    zone, timing, found = ZoneInfo(zone), read_timing(when), []
    moment = datetime.fromisoformat(start).replace(tzinfo=zone).astimezone(UTC)
    for _ in range(count):
        moment = timing.next_after(moment, zone)
        found.append(f"{moment.astimezone(zone):%m-%d %H:%M%z}"[:-2])
    return found


@pytest.mark.parametrize(
    ("when", "start", "expected"),
    [
        ("day at 9", "2027-03-26 12:00", ["03-27 09:00+01", "03-28 09:00+02", "03-29 09:00+02"]),
        ("day at 9", "2027-10-29 12:00", ["10-30 09:00+02", "10-31 09:00+01", "11-01 09:00+01"]),
        ("day at 2:30", "2027-03-27 12:00", ["03-28 03:00+02", "03-29 02:30+02"]),
        ("day at 2:30", "2027-10-30 12:00", ["10-31 02:30+02", "11-01 02:30+01"]),
        ("monday at 0:30", "2027-03-27 12:00", ["03-29 00:30+02", "04-05 00:30+02"]),
        ("monday at 0:30", "2027-10-30 12:00", ["11-01 00:30+01", "11-08 00:30+01"]),
        (
            "*/30 * * * *",
            "2027-03-28 01:10",
            ["03-28 01:30+01", "03-28 03:00+02", "03-28 03:30+02"],
        ),
        ("0 * * * *", "2027-10-31 01:10", ["10-31 02:00+02", "10-31 03:00+01"]),
    ],
)
def test_the_wall_clock_holds_across_both_daylight_saving_changes(when, start, expected):
    assert runs(when, start, len(expected)) == expected


def test_a_midnight_that_does_not_exist_is_not_lost():
    found = runs("day at 0:00", "2027-09-04 12:00", 2, "America/Santiago")
    assert found == ["09-05 01:00-03", "09-06 00:00-03"]


@pytest.mark.parametrize(
    ("when", "year", "days"),
    [
        ("every month on the last day at 9", 2027, ["01-31", "02-28", "03-31", "04-30"]),
        ("every month on the 31st at 9", 2028, ["01-31", "02-29", "03-31", "04-30"]),
        ("every month on day 30 at 9", 2027, ["01-30", "02-28", "03-30", "04-30"]),
        ("every month on day 29 at 9", 2028, ["01-29", "02-29", "03-29"]),
        ("monthly on day 1 at 9", 2027, ["02-01", "03-01"]),
        ("0 9 L * *", 2028, ["01-31", "02-29", "03-31"]),
        ("0 9 31 * *", 2027, ["01-31", "03-31", "05-31"]),
        ("0 9 31 12 *", 2027, ["12-31", "12-31"]),
    ],
)
def test_month_ends(when, year, days):
    assert [run[:5] for run in runs(when, f"{year}-01-15", len(days))] == days


@pytest.mark.parametrize(
    ("when", "days"),
    [
        *((f"0 9 * * {day}", [10, 17]) for day in ("0", "7", "SUN", "0,7", "7-7")),
        ("0 9 * * 1", [11, 18]),
        ("0 9 * * 6-7", [9, 10, 16]),
        ("0 9 * * fri-sun", [8, 9, 10, 15]),
        ("0 9 * * 0-1", [10, 11, 17]),
        ("0 9 * * */3", [6, 9, 10, 13]),
        ("0 9 13 * 5", [8, 13, 15]),
        ("0 9 */2 * 5", [15, 29]),
        ("  Every Sundays AT 9am", [10, 17]),
        ("every thu, and mon at 9", [7, 11]),
        ("every weekday at 9", [6, 7, 8, 11]),
    ],
)
def test_weekdays_count_as_in_crontab(when, days):
    assert runs(when, "2027-01-05 12:00", len(days)) == [f"01-{d:02} 09:00+01" for d in days]
    assert read_timing(read_timing(when).text).words == read_timing(when).words


def test_twelve_hour_times():
    texts = [read_timing(f"day at {t}").text[-5:] for t in ("12am", "12 pm", "5:30PM", "7.05")]
    assert texts == ["00:00", "12:00", "17:30", "07:05"]


def test_every_day_has_exactly_one_run_in_any_zone():
    chance = random.Random(5)
    for name in ("America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", "Africa/Cairo"):
        zone, timing = ZoneInfo(name), read_timing(f"day at {chance.randrange(3)}:15")
        moment, days = datetime(2027, 1, 1, tzinfo=UTC), []
        for _ in range(365):
            due = timing.next_after(moment, zone)
            days.append(due.astimezone(zone).date())
            moment = due + timedelta(minutes=chance.randrange(150))
        assert days == [days[0] + timedelta(n) for n in range(365)]


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        *((text, "does not say when") for text in ("", "soon", "0 9 * *", "every moonday at 9")),
        *((f"day at {time}", "not a time") for time in ("24:00", "9:60", "13pm", "٩", "noon")),
        *((f"0 9 * * {day}", "0 to 7") for day in ("8", "5-2", "*/0", "1,", "²")),
        ("60 9 * * 1", "0 to 59"),
        ("0 9 30 2 *", "never comes"),
        ("every month on day 32 at 9", "No month has"),
    ],
)
def test_what_is_not_a_time_is_refused_with_its_cause(when, cause):
    with pytest.raises(InputError, match=cause):
        read_timing(when)
