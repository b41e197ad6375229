from datetime import date

import pytest

from bot.phases.moving_dates import move_dates

THEN, LATER = date(2026, 2, 10), date(2026, 3, 5)
JANUARY = "d >= '2026-01-01' AND d < '2026-02-01'"
FEBRUARY = "d >= '2026-02-01' AND d < '2026-03-01'"


def moved(said, condition, then=THEN, today=LATER):
    found = move_dates(f"SELECT 1 FROM t WHERE {condition}", "duckdb", said, then, today)
    return found and found.sql.removeprefix("SELECT 1 FROM t WHERE ")


@pytest.mark.parametrize(
    ("said", "before", "after"),
    [
        ("last month", JANUARY, FEBRUARY),
        ("il mese scorso", JANUARY, FEBRUARY),
        (
            "last month",
            "d BETWEEN DATE '2026-01-01' AND '2026-01-31 23:59:59'",
            "d BETWEEN DATE '2026-02-01' AND '2026-02-28 23:59:59'",
        ),
        ("last month", "strftime(d, '%Y-%m') = '2026-01'", "strftime(d, '%Y-%m') = '2026-02'"),
        ("yesterday", "d = '2026-02-09'", "d = '2026-03-04'"),
        ("this month", "d >= '2026-02-01'", "d >= '2026-03-01'"),
        (
            "this month and last month",
            f"{JANUARY} OR d >= '2026-02-01'",
            f"{FEBRUARY} OR d >= '2026-03-01'",
        ),
        (
            "last month, of those who joined in 2020",
            f"{JANUARY} AND j >= '2020-01-01' AND j < '2021-01-01' AND n > 5",
            f"{FEBRUARY} AND j >= '2020-01-01' AND j < '2021-01-01' AND n > 5",
        ),
    ],
)
def test_only_the_bounds_of_a_period_move(said, before, after):
    assert moved(said, before) == after


@pytest.mark.parametrize(
    ("said", "condition"),
    [
        ("in January 2026", JANUARY),
        ("last year", "year(d) = 2025"),
        ("this year", "year(d) = 2026"),
        ("last month", "d >= date_trunc('month', current_date) - INTERVAL 1 MONTH"),
        ("in all", "price > 10"),
    ],
)
def test_a_query_that_is_still_right_stays_as_it_is(said, condition):
    assert moved(said, condition) == condition


@pytest.mark.parametrize(
    ("said", "condition"),
    [
        ("last month", "month(d) = 1 AND year(d) = 2026"),
        ("last month", "month(d) = 1"),
        ("last month", "d >= '2026-01-01'"),
        ("last month", "d >= 20260101 AND d < 20260201"),
        ("last month", "d >= 1767225600 AND d < 1769904000"),
        ("last month against the one before", f"{JANUARY} OR d >= '2025-12-01'"),
        ("last month, of those who joined since New Year", f"{JANUARY} AND j >= '2026-01-01'"),
        ("last month, or in January", f"{JANUARY} OR {JANUARY}"),
        ("two weeks ago", "d = '2026-01-27'"),
        ("in January", JANUARY),
    ],
)
def test_dates_that_cannot_be_followed_mean_no_repeat(said, condition):
    assert moved(said, condition) is None
    assert moved(said, condition, today=THEN) == condition


def test_one_literal_with_two_futures_means_no_repeat():
    first = date(2026, 2, 1)
    assert moved("this month", "d BETWEEN '2026-02-01' AND '2026-02-01'", then=first) is None


def test_a_bare_year_never_moves():
    assert moved("last year", "year(d) = 2025", today=date(2027, 1, 2)) is None
