"""A small model's draft is made to follow what people agreed, without a second call."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from bot.review.service import ReviewService
from tests.support.club import rows, warnings
from tests.support.models import ScriptedModel
from tests.support.reviews import accept, begin
from tests.support.workspaces import make_workspace

SHOP = """
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, order_date DATE, ship_date DATE, status TEXT,
    billing_country TEXT, shipping_country TEXT, net_revenue REAL, gross_revenue REAL
);
INSERT INTO orders VALUES
    (1, '2024-01-01', '2024-03-02', 'paid', 'Italy', 'Spain', 1, 2),
    (2, '2024-12-31', '2025-01-02', 'paid', 'Peru', 'Spain', 10, 20),
    (3, '2024-05-01', '2024-05-02', 'cancelled', 'Peru', 'Peru', 100, 200),
    (4, '2023-05-01', '2023-05-02', 'paid', 'Italy', 'Italy', 1000, 2000),
    (5, '2025-02-01', '2025-02-02', 'paid', 'Italy', 'Italy', 10000, 20000);
CREATE TABLE parcels (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders, kg REAL);
INSERT INTO parcels VALUES (1, 1, 2), (2, 3, 30), (3, 3, 400);
"""


BY_COUNTRY = "SELECT billing_country, SUM(net_revenue) FROM orders WHERE {} GROUP BY 1"


async def drafted(tmp_path, question, sql):
    """The rows, the warnings and the repairs of a small model's draft."""
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as db:
        db.executescript(SHOP)
    model = ScriptedModel(sql, sql)
    model.small = True
    url, review = f"sqlite:///{tmp_path / 'shop.sqlite'}", {"second_draft": False}
    workspace = make_workspace(tmp_path, url, review=review)
    engine = ReviewService(workspace, model, clock=lambda: datetime(2025, 6, 1, tzinfo=UTC))
    session = await accept(engine, await begin(engine, question), until="F4")
    found = sorted(await rows(engine, session.sql))
    await engine.close()
    return found, warnings(session), session.state.facts("draft").repairs


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT SUM(o.net_revenue) FROM orders AS o",
        "SELECT shipping_country, SUM(gross_revenue) FROM orders "
        "WHERE ship_date >= '2024-01-01' AND ship_date < '2025-01-01' GROUP BY shipping_country",
        "SELECT SUM(net_revenue) FROM orders WHERE billing_country <> ''",
        BY_COUNTRY.format("order_date >= '2024-01-01'"),
        BY_COUNTRY.format("order_date > '2024-01-01' AND order_date < '2025-01-01'"),
    ],
)
async def test_the_filter_the_columns_the_period_and_the_grouping(tmp_path, sql):
    question = "What was our revenue by country last year?"
    found, warned, repairs = await drafted(tmp_path, question, sql)
    assert (found, warned) == ([("Italy", 1), ("Peru", 10)], [])
    assert any("as agreed" in note for note in repairs)


async def test_a_period_that_is_only_a_start_is_given_no_end(tmp_path):
    sql = BY_COUNTRY.format("order_date >= '2024-01-01'")
    found, _, _ = await drafted(tmp_path, "What was our revenue by country since last year?", sql)
    assert found == [("Italy", 10001), ("Peru", 10)]


async def test_a_filter_holds_for_the_rows_that_belong_to_its_table(tmp_path):
    question = "How many kg of parcels did we sell in orders?"
    found, _, repairs = await drafted(tmp_path, question, "SELECT SUM(kg) FROM parcels")
    assert found == [(2,)], repairs
