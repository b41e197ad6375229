from datetime import date

import pytest

from bot.phases.periods import periods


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
    assert periods(question, date(2024, 3, 31)) == []
