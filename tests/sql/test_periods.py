"""Each span is compared with the days that the engine really keeps."""

import sqlite3
from datetime import UTC, date, datetime, timedelta

import duckdb
import pytest

from bot.sql.catalogue import Catalogue
from bot.sql.periods import date_filters
from bot.sql.query import load
from bot.sql.syntax.navigate import clause, conjuncts
from bot.text.period_words import during
from tests.support.catalogues import table

DAYS = [date(2023, 1, 1) + timedelta(days=n) for n in range(1500)]


def filters_of(condition, dialect, today=None, source="sale"):
    sale = table("sale", "d DATE, ts TIMESTAMP, price INTEGER")
    query = load(f"SELECT 1 FROM {source} WHERE {condition}", Catalogue(dialect, "main", (sale,)))
    return date_filters(conjuncts(clause(query.resolved, "where")), query, today)


@pytest.fixture(scope="module")
def engines():
    found = {"sqlite": sqlite3.connect(":memory:"), "duckdb": duckdb.connect()}
    values = ", ".join(f"('{d}', '{d} {t}')" for d in DAYS for t in ("00:00:00", "23:59:59"))
    for db in found.values():
        db.execute("CREATE TABLE sale (d DATE, ts TIMESTAMP)")
        db.execute(f"INSERT INTO sale VALUES {values}")
    yield found
    for db in found.values():
        db.close()


@pytest.mark.parametrize(
    ("dialect", "condition", "said"),
    [
        ("duckdb", "ts >= DATE '2025-01-01' AND ts < '2026-01-01'", "in 2025"),
        ("duckdb", "d BETWEEN '2025-01-01' AND '2025-02-15'", "from 1 Jan to 15 Feb 2025"),
        ("duckdb", "ts BETWEEN '2025-03-01' AND '2025-03-31 23:59:59'", "in March 2025"),
        ("duckdb", "'2024-12-31' < d", "since 1 January 2025"),
        ("duckdb", "YEAR(ts) IN (2025, 2024)", "in 2024 and 2025"),
        ("duckdb", "EXTRACT(YEAR FROM d) = 2025 AND QUARTER(d) = 2", "in Q2 2025"),
        ("duckdb", "MONTH(d) BETWEEN 1 AND 2 AND YEAR(d) = 2025", "from January to February 2025"),
        ("duckdb", "DATE_PART('year', d) <= 2024", "before 2025"),
        ("duckdb", "DATE_TRUNC('month', ts)::DATE = '2024-02-01'", "in February 2024"),
        ("duckdb", "CAST(ts AS DATE) = MAKE_DATE(2025, 3, 3)", "on 3 March 2025"),
        ("duckdb", "d < DATE '2025-03-31' - INTERVAL 1 MONTH", "up to 27 February 2025"),
        ("sqlite", "STRFTIME('%Y', ts) = '2025' AND STRFTIME('%m', ts) = '04'", "in April 2025"),
        ("sqlite", "STRFTIME('%Y-%m', d) > '2025-11'", "since 1 December 2025"),
        ("sqlite", "ts LIKE '2025-06%'", "in June 2025"),
        ("sqlite", "SUBSTR(ts, 1, 4) = '2024'", "in 2024"),
        ("sqlite", "DATE(ts, 'start of month') <= '2025-02-01'", "up to 28 February 2025"),
    ],
)
def test_the_span_is_what_the_engine_keeps(engines, dialect, condition, said):
    [found] = filters_of(condition, dialect)
    assert str(during(found.first, found.last)) == said
    kept = engines[dialect].execute(f"SELECT d FROM sale WHERE {condition} ORDER BY d").fetchall()
    days = [d for d in DAYS if (found.first or date.min) <= d <= (found.last or date.max)]
    assert [str(day) for (day,) in kept] == [str(day) for day in days for _ in range(2)]


@pytest.mark.parametrize(
    "condition",
    [
        "ts <= '2025-12-31'",
        "ts = '2025-12-31'",
        "ts >= '2025-01-01 12:00'",
        "ts >= NOW() - INTERVAL 3 DAY",
        "YEAR(d) IN (2023, 2025)",
        "YEAR(d) = 2024 OR YEAR(d) = 2025",
        "NOT YEAR(d) = 2024",
        "MONTH(d) = 3",
        "price = 2025",
        "d >= '2025-02-30'",
        "d >= '2026-01-01' AND d < '2025-01-01'",
        "DATE_TRUNC('month', d) = '2025-03-15'",
    ],
)
def test_other_conditions_are_no_span(condition):
    assert filters_of(condition, "duckdb", datetime.now(UTC).date()) == []


@pytest.mark.parametrize(
    ("dialect", "condition", "said"),
    [
        (
            "postgres",
            "ts >= DATE_TRUNC('month', NOW()) - INTERVAL '1 month'"
            " AND ts < DATE_TRUNC('month', CURRENT_DATE)",
            "in February 2026",
        ),
        ("mysql", "YEAR(d) = YEAR(CURDATE()) - 1", "in 2025"),
        ("mysql", "d >= DATE_SUB(CURDATE(), INTERVAL 7 DAY)", "since 11 March 2026"),
        ("sqlite", "d >= DATE('now', 'start of month', '-1 month')", "since 1 February 2026"),
        ("trino", "d = DATE_ADD('day', -1, CURRENT_DATE)", "on 17 March 2026"),
    ],
)
def test_the_clock_is_read_only_if_the_day_is_given(dialect, condition, said):
    [found] = filters_of(condition, dialect, date(2026, 3, 18))
    assert str(during(found.first, found.last)) == said
    assert filters_of(condition, dialect) == []


def test_a_year_that_a_step_worked_out_leads_to_its_date():
    [found] = filters_of("y = 2025", "duckdb", source="(SELECT YEAR(d) AS y FROM sale) AS s")
    assert (found.column.name, found.first) == ("d", date(2025, 1, 1))
