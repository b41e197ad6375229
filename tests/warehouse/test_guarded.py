"""Only the guard makes what a warehouse runs."""

import re
from pathlib import Path

import pytest

import bot
from bot.errors import SqlError
from bot.sql.catalogue import Catalogue
from bot.warehouse.guarded import GuardedSql
from tests.support.catalogues import table

SHOP = Catalogue(
    "postgres",
    "main",
    (table("orders", "id INT"), table("customer", "id INT", hidden_columns=("email",))),
)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM orders",
        "SELECT 1; SELECT 2",
        "SELECT pg_sleep(1) FROM orders",
        "SELECT (id).pg_sleep FROM orders",
        "SELECT * FROM salaries",
        "SELECT * FROM hr.orders",
        "SELECT * FROM other.main.orders",
        "WITH salaries AS (SELECT * FROM salaries) SELECT * FROM salaries",
        "SELECT email FROM customer",
        "SELECT * FROM customer",
        "SELECT id FROM orders WHERE EXISTS (SELECT 1 FROM customer WHERE email > 'm')",
    ],
)
def test_what_writes_or_reads_too_much_is_refused(sql):
    with pytest.raises(SqlError):
        GuardedSql(sql, SHOP)


@pytest.mark.parametrize(
    "sql",
    [
        "WITH s AS (SELECT * FROM orders) SELECT count(*) FROM s",
        "SELECT id FROM customer",
        "SELECT ours(id) FROM orders",
    ],
)
def test_the_rest_keeps_its_text(sql):
    assert GuardedSql(sql, SHOP, ["ours"]).text == sql


def test_nothing_but_the_guard_makes_a_query():
    root = Path(bot.__file__).parent
    makers = {
        p for p in root.rglob("*.py") if re.search(r"(?<![\w.])Query\(", p.read_text("utf-8"))
    }
    assert makers - set(root.glob("sql/guard/*.py")) == {root / "sql/query.py"}
