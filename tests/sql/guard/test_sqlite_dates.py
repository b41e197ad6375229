"""On SQLite, arithmetic on a date's text is refused with SQL that gives the right value."""

import re
import sqlite3
from contextlib import closing

import pytest

from bot.catalogue.service import CatalogueService
from bot.errors import SqlError
from bot.sql.query import admit, load, prepare
from bot.sql.repair.pipeline import repair
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.catalogues import shop
from tests.support.workspaces import make_workspace


def advised(sql, catalogue=None):
    """The SQL that the refusal says to write: in days, and in years if it offers that."""
    with pytest.raises(SqlError, match="SQLite keeps dates as text") as refusal:
        prepare(sql, catalogue or shop())
    found = re.search(
        r"Write (.*?)(?: to count in days, or (.*) to count.*)?\.$", str(refusal.value)
    )
    return [text for text in found.groups() if text]


@pytest.mark.parametrize(
    ("value", "right"),
    [
        ("DATE(placed) - DATE('2023-12-01')", [61, 1]),
        ("placed - '2023-12-01'", [61, 1]),
        ("MAX(placed) - MIN(DATE(placed, '-2 day'))", [2, 0]),
        ("SUBSTR(placed, 1, 10) - DATETIME('2024-01-30 12:00')", [0.5, 0]),
        ("placed + 1", ["2024-02-01"]),
        ("DATE(placed) - 30", ["2024-01-01"]),
        ("DATETIME(placed, '+6 hour') - 1", ["2024-01-30 06:00:00"]),
        ("placed - INTERVAL '1' YEAR", ["2023-01-31"]),
        ("placed + INTERVAL '2' HOUR", ["2024-01-31 02:00:00"]),
        ("placed + id", ["2024-02-01", 2025]),
        ("1 + placed", ["2024-02-01", 2025]),
        ("AVG(placed)", [2460340.5, 2024]),
    ],
)
def test_what_the_refusal_says_to_write_is_right(value, right, shop_rows):
    texts = advised(f"SELECT {value} FROM orders WHERE id = 1")
    query = prepare(f"SELECT {', '.join(texts)} FROM orders WHERE id = 1", shop())
    assert shop_rows(query.text) == [tuple(right)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT CURRENT_DATE - placed AS age FROM orders",
        "SELECT CURRENT_TIMESTAMP - 1",
        "SELECT DATE('now') - 1990",
        "SELECT id FROM orders WHERE id < DATE('now') - 18",
        "SELECT TIME('now') - TIME(placed) FROM orders",
        "SELECT STRFTIME('%Y-%m', placed) - 1 FROM orders",
        "SELECT STRFTIME('%F', placed, '+1 day') * 1 FROM orders",
        "SELECT placed - LAG(placed) OVER (ORDER BY id) FROM orders",
        "SELECT id - COALESCE(NULL, IIF(id, MAX(placed, status), 0)) FROM orders",
        "SELECT SUM(DISTINCT placed), TOTAL(id) FROM orders",
        "SELECT TOTAL(CAST(placed AS TEXT)) FROM orders",
        "SELECT (SELECT MAX(placed) FROM orders) - 7",
        "SELECT placed AS day FROM orders WHERE day - 1 > 0",
        "SELECT day + 7 FROM (SELECT NULL AS day UNION SELECT placed FROM orders)",
        "WITH a AS (SELECT * FROM orders), b(day) AS (SELECT placed FROM a) SELECT -day FROM b",
        "WITH d(day) AS (VALUES ('2024-01-01') UNION SELECT day + 1 FROM d) SELECT day FROM d",
    ],
)
def test_arithmetic_in_an_unknown_unit_is_refused_for_a_model_too(sql):
    for guard in (load, repair):
        with pytest.raises(SqlError, match="SQLite keeps dates as text"):
            guard(sql, shop())
    assert admit(sql, shop()).text == sql


@pytest.mark.parametrize(
    ("sql", "right"),
    [
        ("SELECT DATE(placed) - 30 FROM orders WHERE id = 1", "2024-01-01"),
        ("SELECT CURRENT_DATE - 7 = DATE('now', '-7 day')", 1),
        ("SELECT COUNT(*) FROM orders WHERE placed >= DATE('2024-03-05') - 7", 3),
        (
            "SELECT id FROM orders"
            " WHERE placed BETWEEN DATE('2024-03-05') - 7 AND (DATE('2024-03-05') + 1)",
            2,
        ),
    ],
)
def test_a_models_shift_by_days_is_repaired(sql, right, shop_rows):
    assert advised(sql)
    assert shop_rows(repair(sql, shop()).query.text) == [(right,)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT STRFTIME('%Y', 'now') - STRFTIME('%Y', placed) FROM orders",
        "SELECT STRFTIME('%Y.%m%d', 'now') - STRFTIME('%Y.%m%d', placed) FROM orders",
        "SELECT STRFTIME('%s', placed, '+1 day') - UNIXEPOCH(placed) FROM orders",
        "SELECT AVG(JULIANDAY('now') - JULIANDAY(placed)) FROM orders",
        "SELECT SUBSTR(placed, 1, 4) - 1, SUBSTR(placed, 6, 2) + 1 FROM orders",
        "SELECT CAST(placed AS INTEGER) - 1, LENGTH(placed) - 1, status - 1 FROM orders",
        "SELECT SUM(placed > '2024-01-01'), COUNT(placed) * 2 FROM orders",
        "SELECT SUM(CASE placed WHEN '2024-01-31' THEN total END) FROM orders",
        "SELECT total - LAG(total) OVER (ORDER BY placed) FROM orders",
        "SELECT SUM(total) FILTER (WHERE placed < DATE('now')) / 2 FROM orders",
        "WITH d(day, n) AS (SELECT DATE('now'), 1 UNION ALL"
        " SELECT DATE(day, '+1 day'), n + 1 FROM d WHERE n < 3) SELECT n * 2 FROM d",
    ],
)
def test_arithmetic_on_numbers_is_left(sql, shop_rows):
    assert repair(sql, shop()).changes == ()
    assert shop_rows(prepare(sql, shop()).text) == shop_rows(sql)


def test_both_sides_are_dates_when_one_step_gives_them():
    sql = "WITH d AS (SELECT DATE(placed) AS day FROM orders) SELECT MAX(day) - MIN(day) FROM d"
    assert advised(sql)[0] == "JULIANDAY(MAX(day)) - JULIANDAY(MIN(day))"


def test_engines_with_date_types_keep_their_arithmetic():
    assert "placed - 7" in prepare("SELECT placed - 7 FROM orders", shop("duckdb")).text


async def test_stored_values_count_for_more_than_the_declared_type(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.db")) as db:
        db.executescript(
            "CREATE TABLE job (began TEXT, ended TEXT, size TEXT, epoch DATETIME);"
            "INSERT INTO job VALUES ('2024-01-31', '2024-02-02 10:00', '7', 1700000000000);"
            "CREATE VIEW day AS SELECT DATE(ended) AS last FROM job;"
        )
    workspace = make_workspace(tmp_path, f"sqlite:///{tmp_path / 'log.db'}")
    warehouse = open_warehouse(workspace)
    catalogue = (await CatalogueService(workspace, warehouse).snapshot()).catalogue
    await warehouse.close()
    days, _ = advised("SELECT ended - began FROM job", catalogue)
    assert days == "JULIANDAY(ended) - JULIANDAY(began)"
    assert advised("SELECT last + 1 FROM day", catalogue) == ["DATETIME(last, '+1 day')"]
    assert "size - 1" in prepare("SELECT size - 1, epoch / 1000 FROM job", catalogue).text
