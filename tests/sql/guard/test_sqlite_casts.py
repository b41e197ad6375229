"""On SQLite a cast gives what it gives elsewhere, or is refused with what to write."""

import pytest

from bot.errors import SqlError
from bot.sql.query import load, prepare
from bot.sql.repair.pipeline import repair
from tests.schedules.test_run import Shop
from tests.support.catalogues import shop
from tests.support.reviews import CLEAR, QUESTION, accept, begin

REPAIRED = {
    "CAST(placed AS DATE)": "2024-01-31",
    "placed::date": "2024-01-31",
    'CAST(placed AS "date")': "2024-01-31",
    "DATE '2024-01-31'": "2024-01-31",
    "CAST(placed AS DATETIME)": "2024-01-31 00:00:00",
    "CAST(placed AS TIMESTAMP WITH TIME ZONE)": "2024-01-31 00:00:00",
    "CAST('2024-01-31 10:30' AS TIME)": "10:30:00",
    "CAST(placed AS DATE) = '2024-02-01'": 0,
    "CAST(placed AS DATE) = '2024-01-31 00:00:00'": 1,
    "CAST(placed AS TIMESTAMP) <= '2024-01-31'": 1,
    "placed >= TIMESTAMP '2024-01-31 00:00:00'": 1,
    "CAST(placed AS TIMESTAMP) BETWEEN DATE '2024-01-01' AND '2024-01-31'": 1,
    "CAST(placed AS DATE) + 1": "2024-02-01",
    "CAST(placed AS DATE) - DATE '2024-01-01'": 30,
    "CAST(status AS STRING)": "paid",
    "CAST(placed AS CHAR(7))": "2024-01",
    "CAST(id AS DECIMAL) / 2": 0.5,
    "SUM(CAST(id AS NUMERIC)) / 2": 0.5,
    "CAST(total / 7 AS DECIMAL(10, 2))": 1.07,
    "total::int": 7,
}


@pytest.mark.parametrize("value", REPAIRED)
def test_a_person_is_told_what_to_write_and_a_model_is_repaired(value, shop_rows):
    sql = f"SELECT {value} AS v FROM orders WHERE id = 1"
    for guard in (prepare, load):
        with pytest.raises(SqlError, match=r"SQLite .* Write"):
            guard(sql, shop())
    assert shop_rows(repair(sql, shop()).query.text) == [(REPAIRED[value],)]


def test_what_the_message_says_to_write_groups_by_day(shop_rows):
    sql = "SELECT COUNT(*) FROM orders GROUP BY CAST(placed AS DATE)"
    with pytest.raises(SqlError, match=r"Write DATE\(placed\)"):
        prepare(sql, shop())
    assert shop_rows(repair(sql, shop()).query.text) == [(1,)] * 4


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT MAX(CAST(placed AS DATE)) - MIN(CAST(placed AS DATE)) FROM orders",
        "SELECT CAST(placed AS DATE) + 1 - 2 FROM orders",
        "SELECT CAST(placed AS TIMESTAMP) - CAST(placed AS TIMESTAMP) FROM orders",
        "WITH d AS (SELECT CAST(placed AS DATE) AS day FROM orders) SELECT day + 7 FROM d",
        "WITH d(day) AS (SELECT CAST(placed AS DATE) FROM orders) SELECT AVG(day) FROM d",
        "SELECT (SELECT MAX(placed::date) FROM orders) - 7",
        "SELECT id FROM orders WHERE CAST(placed AS DATE) > 2024",
        "SELECT id FROM orders WHERE placed > DATE '2024-1-5'",
        "SELECT CAST(customer_id AS DATE) FROM orders",
        "SELECT CAST(status AS BOOLEAN) FROM orders",
        "SELECT CAST(status AS UUID) FROM orders",
        "SELECT CAST(status AS JSON) FROM orders",
        "SELECT CAST('1 day' AS INTERVAL)",
    ],
)
def test_a_cast_without_a_sure_equivalent_is_refused_for_a_model_too(sql):
    with pytest.raises(SqlError, match=r"SQLite (has no|lacks)"):
        repair(sql, shop())


@pytest.mark.parametrize(
    "value",
    [
        *(f"CAST(total AS {name})" for name in ("INT", "BIGINT", "REAL", "DOUBLE PRECISION")),
        *(f"CAST(total AS {name})" for name in ("TEXT", "VARCHAR(255)", "BLOB", "NUMERIC")),
        "CAST(id AS NUMERIC) * 1.0 / 2",
    ],
)
def test_casts_that_mean_what_they_say_are_left(value):
    assert value in prepare(f"SELECT {value} FROM orders", shop()).text


async def test_a_cast_approved_earlier_is_neither_scheduled_nor_repeated(tmp_path, monkeypatch):
    books = Shop(tmp_path)
    sql = "SELECT CAST('2024-01-31' AS DATE) AS day, SUM(price) AS total FROM book"
    with monkeypatch.context() as earlier:
        earlier.setattr("bot.sql.query.refuse_misleading_casts", lambda tree: None)
        await books.approve(sql=sql)
        await books.add()
        await accept(books.service, books.session)
        assert (await begin(books.service, QUESTION)).gate.kind == "repeat"
    schedule = (await books.run(days=7)).schedule
    assert schedule.status == "paused"
    assert "Write DATE('2024-01-31')" in schedule.reason
    assert len(books.statements()) == 1
    assert (await books.service.read(books.session.id)).result.rows == ((2024, 37),)
    books.service.services.model.queue(CLEAR, *[{"sql": sql}] * 3)
    again = await accept(books.service, await begin(books.service, QUESTION), until="datamart")
    assert again.result.rows == (("2024-01-31", 37),)
    await books.service.close()


def test_other_engines_keep_their_casts():
    assert "AS DATE" in prepare("SELECT CAST(placed AS DATE) FROM orders", shop("duckdb")).text
