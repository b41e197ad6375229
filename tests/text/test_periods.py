from datetime import date

import pytest

from bot.phrases import ENGLISH
from bot.text.period_words import spelled_out
from bot.text.periods import Period, only_period, periods, relative_periods


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("Revenue last month?", "2024-02-01", "2024-02-29"),
        ("Orders in the last month", "2024-03-01", "2024-03-31"),
        ("over the past three months", "2024-01-01", "2024-03-31"),
        ("in the LAST 7 DAYS", "2024-03-25", "2024-03-31"),
        ("last week", "2024-03-18", "2024-03-24"),
        ("last quarter", "2023-10-01", "2023-12-31"),
        ("year-to-date sales", "2024-01-01", "2024-03-31"),
        ("this month", "2024-03-01", "2024-03-31"),
        ("yesterday", "2024-03-30", "2024-03-30"),
        ("Il fatturato dell'anno scorso", "2023-01-01", "2023-12-31"),
        ("ordini di quest’anno", "2024-01-01", "2024-03-31"),
        ("negli ultimi due anni", "2022-04-01", "2024-03-31"),
    ],
)
def test_relative_dates_follow_the_calendar(question, first, last):
    (period,) = periods(question, date(2024, 3, 31))
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize(
    "question",
    [
        "the last month of 2023",
        "the last day of each month",
        "growth on the previous month",
        "first and last name",
        "all orders up to today",
    ],
)
def test_other_uses_of_those_words_are_left_alone(question):
    assert relative_periods(question, date(2024, 3, 31)) == []


MARCH_18 = date(2026, 3, 18)


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("Orders in the past month", "2026-02-19", "2026-03-18"),
        ("Orders in the last 8 weeks", "2026-01-22", "2026-03-18"),
        ("Orders in the last 8 weeks by week", "2026-01-19", "2026-03-15"),
        ("Weekly orders for the past eight weeks", "2026-01-19", "2026-03-15"),
        ("Ordini per settimana nelle ultime otto settimane", "2026-01-19", "2026-03-15"),
        ("Orders by country and month, last 6 months", "2025-09-01", "2026-02-28"),
        ("Fatturato mensile dell'ultimo anno", "2025-03-01", "2026-02-28"),
        ("Revenue per quarter in the last 4 quarters", "2025-01-01", "2025-12-31"),
        ("Orders per day in the last 7 days", "2026-03-11", "2026-03-17"),
        ("Orders in the last 28 days by week", "2026-02-16", "2026-03-15"),
        ("Orders in the last 3 full months", "2025-12-01", "2026-02-28"),
        ("Ordini negli ultimi tre mesi completi", "2025-12-01", "2026-02-28"),
        ("Orders by customer in the last 3 months", "2025-12-19", "2026-03-18"),
    ],
)
def test_clarifying_and_restating_agree_and_groups_are_whole(question, first, last):
    (period,) = relative_periods(question, MARCH_18)
    assert (str(period.first), str(period.last)) == (first, last)
    assert only_period(question, MARCH_18) == period


def test_a_stored_period_is_worked_out_again_for_another_day():
    stored = [p.model_dump_json() for p in periods("last month against May 2024", MARCH_18)]
    later = [Period.model_validate_json(text).on(date(2027, 1, 1)) for text in stored]
    assert [ENGLISH.say(spelled_out(period)) for period in later] == [
        "“last month” is December 2026",
        "May 2024",
    ]
