"""A small model's draft is made to follow what people agreed, without a second call."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from bot.review.engine import Engine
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
    (1, '2024-03-01', '2024-03-02', 'paid', 'Italy', 'Spain', 1, 2),
    (2, '2024-12-31', '2025-01-02', 'paid', 'Peru', 'Spain', 10, 20),
    (3, '2024-05-01', '2024-05-02', 'cancelled', 'Peru', 'Peru', 100, 200),
    (4, '2023-05-01', '2023-05-02', 'paid', 'Italy', 'Italy', 1000, 2000);
"""


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT SUM(o.net_revenue) FROM orders AS o",
        "SELECT shipping_country, SUM(gross_revenue) FROM orders "
        "WHERE ship_date >= '2024-01-01' AND ship_date < '2025-01-01' GROUP BY shipping_country",
    ],
)
async def test_the_filter_the_columns_the_period_and_the_grouping(tmp_path, sql):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as db:
        db.executescript(SHOP)
    model = ScriptedModel(sql)
    model.small = True
    url, review = f"sqlite:///{tmp_path / 'shop.sqlite'}", {"second_draft": False}
    workspace = make_workspace(tmp_path, url, review=review)
    engine = Engine(workspace, model, clock=lambda: datetime(2025, 6, 1, tzinfo=UTC))
    session = await begin(engine, "What was our revenue by country last year?")
    session = await accept(engine, session, until="F4")
    assert sorted(await rows(engine, session.sql)) == [("Italy", 1), ("Peru", 10)]
    assert warnings(session) == []
    assert any("as agreed" in note for note in session.state.facts("draft").repairs)
    await engine.close()
