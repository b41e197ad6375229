"""SQLite's clock, its limits, and what it costs to use a file of many tables."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bot.catalogue.index import build_index
from bot.errors import SqlError
from bot.warehouse.failures import QueryTimeout

ORDERS = "CREATE TABLE orders (id, total); INSERT INTO orders VALUES (1, 2.0), (2, 3.0);"
COUNT = "SELECT count(*) FROM orders"


def database(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"BEGIN; {script}; COMMIT")
    return f"sqlite:///{path}"


def doubling(count):
    steps = (f"s{n + 1} AS (SELECT id, total + total AS total FROM s{n})" for n in range(count))
    return f"WITH s0 AS (SELECT * FROM orders), {', '.join(steps)} SELECT * FROM s{count}"


async def value(warehouse, sql):
    return (await warehouse.run(sql, purpose="test")).rows[0][0]


def midnight(now):
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


# At any moment, one of these zones is on another day than UTC.
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
async def test_now_is_in_the_workspaces_zone(connect, tmp_path, zone):
    views = "CREATE VIEW inner_ AS SELECT datetime('now') t; CREATE VIEW v AS SELECT t FROM inner_"
    warehouse = connect(database(tmp_path / "a.db", views), zone)
    minute = "%Y-%m-%d %H:%M"
    cases = {
        **dict.fromkeys(
            ("CURRENT_DATE", "date()", "DATE('NOW')", "date(coalesce(NULL, 'now'))"),
            lambda now: f"{now:%Y-%m-%d}",
        ),
        **dict.fromkeys(
            (
                "substr(CURRENT_TIMESTAMP, 1, 16)",
                f"strftime('{minute}')",
                f"strftime('{minute}', 'now', 'localtime')",
                f"strftime('{minute}', julianday('now'))",
                f"strftime('{minute}', unixepoch(), 'unixepoch', 'localtime')",
                "(SELECT substr(t, 1, 16) FROM main.v)",
            ),
            lambda now: now.strftime(minute),
        ),
        "substr(CURRENT_TIME, 1, 5)": lambda now: f"{now:%H:%M}",
        "date('now', '-1 day')": lambda now: f"{now - timedelta(days=1):%Y-%m-%d}",
        "date('now', 'start of month', 'localtime')": lambda now: f"{now:%Y-%m}-01",
        "strftime('%H', 'now', 'utc')": lambda now: f"{now.astimezone(ZoneInfo('UTC')):%H}",
        "strftime('%s', 'now') / 60": lambda now: now.timestamp() // 60,
        "unixepoch('now', 'start of day')": lambda now: midnight(now).timestamp(),
        "date('2024-02-29 23:00', '+1 day') || (date('now') > '')": lambda _: "2024-03-011",
    }
    for sql, expected in cases.items():
        before = datetime.now(ZoneInfo(zone))
        found = await value(warehouse, f"SELECT {sql}")
        assert found in (expected(before), expected(datetime.now(ZoneInfo(zone)))), sql


async def test_localtime_follows_each_workspace_and_its_summer_time(connect, tmp_path):
    url = database(tmp_path / "a.db", ORDERS)
    sql = "SELECT time('2024-01-15', 'localtime') || ' ' || time('2024-07-15', 'localtime')"
    assert await value(connect(url, "Europe/Rome"), sql) == "01:00:00 02:00:00"
    assert await value(connect(url, "Asia/Tokyo"), sql) == "09:00:00 09:00:00"


async def test_date_functions_still_serve_indexes_and_generated_columns(connect, tmp_path):
    script = (
        "CREATE TABLE t (at, day AS (date(at))); CREATE INDEX i ON t (date(at)); "
        "INSERT INTO t VALUES ('2024-02-29 23:00')"
    )
    warehouse = connect(database(tmp_path / "a.db", script), "Asia/Tokyo")
    sql = "SELECT day FROM t WHERE date(at) < CURRENT_DATE"
    assert await value(warehouse, sql) == "2024-02-29"
    assert (await warehouse.plan(sql)).rows is None  # no scan


async def test_preparing_a_statement_is_held_to_the_limits_of_memory_and_time(connect, tmp_path):
    warehouse = connect(database(tmp_path / "a.db", ORDERS))
    with pytest.raises(QueryTimeout):
        await warehouse.run(doubling(24), purpose="test", timeout=0.05)
    with pytest.raises(SqlError, match="more than 512 MB"):
        await warehouse.plan(doubling(24))
    assert await value(warehouse, COUNT) == 2


@pytest.mark.parametrize("engine", ["duckdb"])
async def test_duckdb_computes_each_doubling_once(sandpit):
    sql = doubling(24).replace("* FROM orders", "1 AS id, 1::BIGINT AS total")
    assert (await sandpit().run(sql, purpose="test")).rows == ((1, 2**24),)


async def test_an_open_file_can_be_written_and_replaced(connect, tmp_path):
    path = tmp_path / "a.db"
    warehouse = connect(database(path, ORDERS + "INSERT INTO orders VALUES (3, 1), (4, 1)"))
    assert (await warehouse.run("SELECT * FROM orders", purpose="test", max_rows=1)).truncated
    database(path, "DELETE FROM orders")
    assert await value(warehouse, COUNT) == 0
    database(tmp_path / "b.db", ORDERS)
    (tmp_path / "b.db").replace(path)
    assert await value(warehouse, COUNT) == 2


async def test_a_views_definition_is_read_afresh(connect, tmp_path):
    path = tmp_path / "a.db"
    warehouse = connect(database(path, ORDERS + "CREATE VIEW v AS SELECT 1"), tables=["orders"])
    assert (await warehouse.definitions()).views == {("main", "v"): "CREATE VIEW v AS SELECT 1"}
    database(path, "DROP VIEW v; CREATE VIEW v AS SELECT 2")
    assert (await warehouse.definitions()).views == {("main", "v"): "CREATE VIEW v AS SELECT 2"}


def bytes_read():
    """By this process and those that it has started."""
    started = (p.read_text().split() for p in Path("/proc/self/task").glob("*/children"))
    processes = ["self", *(pid for pids in started for pid in pids)]
    return sum(int(Path(f"/proc/{pid}/io").read_text().split()[1]) for pid in processes)


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux's /proc")
async def test_indexing_reads_no_more_for_each_table_when_there_are_more(connect, tmp_path):
    columns = ", ".join(f"a_rather_long_column_name_{n} BLOB" for n in range(40))
    read = []
    for count in (2, 20, 200):  # the first run imports modules
        tables = (
            f"CREATE TABLE t{n} (id INT, {columns}); INSERT INTO t{n} (id) VALUES (1)"
            for n in range(count)
        )
        warehouse = connect(database(tmp_path / f"{count}.db", ";".join(tables)))
        before = bytes_read()
        await build_index(warehouse, "key", lambda _: None)
        read.append((bytes_read() - before) / count)
    assert read[2] < 1.5 * read[1]
