from datetime import date

import pytest

from bot.memory.said import Said
from bot.memory.shift_dates import follow, follow_always

THEN, LATER = date(2026, 2, 10), date(2026, 3, 5)
JANUARY = "d >= '2026-01-01' AND d < '2026-02-01'"
FEBRUARY = "d >= '2026-02-01' AND d < '2026-03-01'"


def moved(said, condition, then=THEN, today=LATER):
    found = follow(f"SELECT 1 FROM t WHERE {condition}", "duckdb", Said(said), then, today)
    return None if found.kind == "stuck" else found.sql.removeprefix("SELECT 1 FROM t WHERE ")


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
        (
            "last month",
            "date_trunc('month', d) = DATE '2026-01-01' AND delivery_days = 3",
            "date_trunc('month', d) = DATE '2026-02-01' AND delivery_days = 3",
        ),
        (
            "last month",
            f"{JANUARY} AND coalesce(e, '1970-01-01') < d AND dayofweek(d) = 0",
            f"{FEBRUARY} AND coalesce(e, '1970-01-01') < d AND dayofweek(d) = 0",
        ),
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
        ("last month", "m >= 1"),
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


def test_the_sign_tells_a_start_from_an_end_on_the_same_day():
    first = date(2026, 2, 1)
    assert (
        moved("this month", "d BETWEEN '2026-02-01' AND '2026-02-01'", then=first)
        == "d BETWEEN '2026-03-01' AND '2026-03-05'"
    )
    assert moved("this month", "d = '2026-02-01'", then=first) is None


@pytest.mark.parametrize(
    ("said", "before", "after"),
    [
        ("last year", "year(d) = 2025", "year(d) = 2026"),
        ("last year", "strftime(d, '%Y') = '2025'", "strftime(d, '%Y') = '2026'"),
        ("l'anno scorso", "EXTRACT(YEAR FROM d) = 2025", "EXTRACT(YEAR FROM d) = 2026"),
        ("last year", "d LIKE '2025-%' AND total > 2000", "d LIKE '2026-%' AND total > 2000"),
        ("this year and last year", "order_year IN (2025, 2026)", "order_year IN (2026, 2027)"),
        ("last year", "year(d) = 2025 AND price = 2025", None),
        ("last year", "code = 2025", None),
        (
            "this year",
            "d >= '2026-01-01' AND d < '2027-01-01'",
            "d >= '2027-01-01' AND d < '2028-01-01'",
        ),
        ("no order in the last 30 days", "latest < '2026-01-12'", "latest < '2026-12-04'"),
        (
            "last month\nNo, last quarter",
            "d >= '2025-10-01' AND d < '2026-01-01'",
            "d >= '2026-10-01' AND d < '2027-01-01'",
        ),
        (
            "last month and this month",
            "d >= '2026-01-01' AND d < '2026-02-11'",
            "d >= '2026-12-01' AND d < '2027-01-03'",
        ),
        (
            "the last 8 weeks by week",
            "d >= '2025-12-15' AND d < '2026-02-09'",
            "d >= '2026-11-02' AND d < '2026-12-28'",
        ),
        (
            "the last 8 weeks by week",
            "d >= '2025-12-17' AND d < '2026-02-11'",
            "d >= '2026-11-08' AND d < '2027-01-03'",
        ),
    ],
)
def test_a_period_is_followed_into_the_next_year(said, before, after):
    assert moved(said, before, today=date(2027, 1, 2)) == after


@pytest.mark.parametrize(
    ("said", "sql", "kind"),
    [
        ("customers today", "SELECT count(*) AS today FROM t", "none"),
        ("over 2,000 euros", "SELECT 1 FROM t WHERE total > 2000", "none"),
        ("yesterday", "SELECT 1 FROM t WHERE d = current_date - 1", "clock"),
        ("last year", "SELECT sum(n) AS total FROM t WHERE year(d) = 2025", "moved"),
        ("last year", "SELECT sum(n) AS total_2025 FROM t WHERE year(d) = 2025", "stuck"),
        ("last month", f"SELECT 'January', sum(n) FROM t WHERE {JANUARY}", "stuck"),
        ("last month", "SELECT 1 FROM t WHERE month(d) = 1 AND year(d) = year(now())", "stuck"),
    ],
)
def test_whether_a_query_can_be_followed_is_known_on_its_first_day(said, sql, kind):
    assert follow_always(sql, "duckdb", Said(said), THEN, THEN).kind == kind


def kind_of(said, sql):
    return follow_always(sql, "duckdb", said, THEN, THEN).kind


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        (Said("the previous month", "January 2026"), "moved"),
        (Said("il mese precedente"), "moved"),
        (Said("last month", f"January.\nKeep only rows where {JANUARY}."), "moved"),
        (Said("recent sales", f"The last full month.\nKeep only rows where {JANUARY}."), "moved"),
        (Said("recent sales", f"January 2026.\nKeep only rows where {JANUARY}."), "stuck"),
        (Said("recent sales", remembered=JANUARY), "stuck"),
        (Said("January 2026", "Last month"), "none"),
        (Said("January 2026, with growth on the previous month"), "none"),
    ],
)
def test_a_models_words_can_name_a_period_but_fix_no_date(said, kind):
    assert kind_of(said, f"SELECT 1 FROM t WHERE {JANUARY}") == kind


def test_an_old_date_from_a_memory_stays_while_the_period_moves():
    rule = "joined >= '2020-03-17'"
    sql = f"SELECT 1 FROM t WHERE {JANUARY} AND {rule}"
    assert kind_of(Said("last month", remembered=rule), sql) == "moved"


@pytest.mark.parametrize(
    ("said", "condition", "kind"),
    [
        ("since 1 January 2026", "d >= '2026-01-01'", "none"),
        ("since 1 January 2026", "d >= '2026-01-01' AND d < '2026-02-11'", "stuck"),
        ("so far in 2026", "d >= '2026-01-01' AND d <= '2026-02-10'", "stuck"),
        ("of 2026, overdue", "year(d) = 2026 AND due < '2026-02-10'", "stuck"),
        ("of 2026, a month overdue", "year(d) = 2026 AND due < '2026-01-10'", "stuck"),
        ("so far in 2026", "m BETWEEN '2026-01' AND '2026-02'", "stuck"),
        ("up to 10 February 2026", "d < '2026-02-11'", "none"),
        ("Q2 and Q3 2025", "d >= '2025-04-01' AND d < '2025-10-01'", "none"),
        ("3 to 9 March 2025", "d >= '2025-03-03' AND d < '2025-03-10'", "none"),
        ("dal 03/03/2025", "d >= 20250303", "none"),
        ("in 03/2025", "d >= '2025-03-01' AND d <= '2025-03-31 23:59:59+01'", "none"),
        ("the summer sale", "campaign = 'Summer Sale 2025'", "none"),
    ],
)
def test_a_date_is_fixed_only_if_a_person_named_it(said, condition, kind):
    assert kind_of(Said(said), f"SELECT 1 FROM t WHERE {condition}") == kind


@pytest.mark.parametrize(
    ("said", "sql", "kind"),
    [
        ("last month", f"SELECT sum(a) / 31.0 FROM t WHERE {JANUARY}", "stuck"),
        ("last month", f"SELECT sum(a) / (31 * 24) FROM t WHERE {JANUARY}", "stuck"),
        ("last month", f"SELECT round(100.0 * a / 12, 2) FROM t WHERE {JANUARY}", "moved"),
        ("this month", "SELECT sum(a) / 10 FROM t WHERE d >= '2026-02-01'", "stuck"),
        ("the last 30 days", "SELECT sum(a) / 30 FROM t WHERE d >= '2026-01-12'", "moved"),
        ("last month", f"SELECT 1 FROM sales_2026 WHERE {JANUARY}", "stuck"),
        ("last month", "SELECT 1 FROM sales_202601", "stuck"),
        ("last month", f"SELECT 'Jan 26' AS m FROM t WHERE {JANUARY}", "stuck"),
        ("last month", f"SELECT margin FROM t WHERE {JANUARY} AND shop = 'Janus'", "moved"),
    ],
)
def test_dates_do_not_move_without_what_depends_on_them(said, sql, kind):
    assert kind_of(Said(said), sql) == kind


@pytest.mark.parametrize(
    ("time", "kind"),
    [("00:00:00+01", "stuck"), ("05:00:00", "stuck"), ("00:00:00+00:00", "moved")],
)
def test_a_bound_that_summer_time_would_shift_does_not_move(time, kind):
    sql = f"SELECT 1 FROM t WHERE d >= '2026-01-01 {time}' AND d < '2026-02-01 {time}'"
    assert kind_of(Said("last month"), sql) == kind
