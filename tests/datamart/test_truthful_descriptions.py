"""A datamart carries its query's warnings, and claims nothing that its SQL does not do."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
import yaml

from bot.review.service import ReviewService
from tests.support.models import ScriptedModel
from tests.support.reviews import ME, accept, begin, give, make_service
from tests.support.workspaces import make_workspace

SHOP = """
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, day DATE, status TEXT, net_revenue REAL, gross_revenue REAL
);
INSERT INTO orders VALUES (1, '2025-05-02', 'paid', 1, 2), (2, '2025-05-31', 'paid', 10, 20),
    (3, '2025-05-03', 'cancelled', 100, 200), (4, '2025-04-01', 'paid', 1000, 2000);
"""
AGREED = "SELECT SUM(net_revenue) AS revenue FROM orders WHERE status <> 'cancelled'"
MAY = AGREED + " AND day >= '2025-05-01' AND day < '2025-06-01'"
BY_THE_CLOCK = (
    AGREED + " AND day >= DATE('now', 'start of month', '-1 month')"
    " AND day < DATE('now', 'start of month')"
)


def shop(tmp_path, *replies):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as db:
        db.executescript(SHOP)
    model = ScriptedModel(*replies)
    model.small = True
    url, review = f"sqlite:///{tmp_path / 'shop.sqlite'}", {"second_draft": False}
    workspace = make_workspace(tmp_path, url, review=review)
    return ReviewService(workspace, model, clock=lambda: datetime(2025, 6, 9, tzinfo=UTC))


async def built(engine, session):
    return await give(engine, await accept(engine, session, until="datamart"), "build")


def description(session):
    [path] = session.directory.glob("datamart/models/*/_models.yml")
    return yaml.safe_load(path.read_text())["models"][-1]["description"]


async def test_a_standing_warning_is_on_the_gate_in_the_report_and_in_the_description(tmp_path):
    engine = make_service(tmp_path)
    sql = "SELECT SUM(b.price) AS total FROM book b JOIN review r ON r.book_id = b.id"
    session = await built(engine, await begin(engine, "Total price", sql=sql))
    [warning] = session.card.findings
    assert warning.kind == "fan_out"
    assert f"Warning: {warning.message}" in description(session)
    assert warning.message in (session.directory / "datamart_report.md").read_text()


@pytest.mark.parametrize(
    ("sql", "column", "filtered"),
    [
        (AGREED, True, True),
        (AGREED.replace("<> 'cancelled'", "NOT IN ('cancelled')"), True, True),
        (AGREED.replace("<>", "="), True, False),
        (AGREED.replace("net_", "gross_"), False, True),
        ("SELECT SUM(gross_revenue) AS revenue FROM orders", False, False),
    ],
)
async def test_only_meanings_that_the_sql_follows_are_described(tmp_path, sql, column, filtered):
    engine = shop(tmp_path, AGREED)
    session = await accept(engine, await begin(engine, "What is our revenue?"), until="F4")
    assert len(session.state.clarified) == 2
    await engine.edit_sql(session.id, sql, ME)
    said = description(await built(engine, await engine.advance(session.id)))
    assert ("“revenue” means: Net revenue" in said) == column
    assert ("- Cancelled orders don’t count" in said) == filtered


async def test_a_relative_period_is_kept_fixed_only_by_choice(tmp_path):
    engine = shop(tmp_path, MAY)
    session = await built(engine, await begin(engine, "What was our revenue last month?"))
    assert [(o.id, o.label) for o in session.card.options[:2]] == [
        ("approve", "Approve with fixed dates"),
        ("redraft", "Redraft to follow the calendar"),
    ]
    assert "“last month” is May 2025" in description(session)
    engine.services.model.queue(BY_THE_CLOCK, BY_THE_CLOCK)
    session = await built(engine, await give(engine, session, "redraft"))
    assert "'now'" in session.sql and "2025-05" not in description(session)
    assert [option.id for option in session.card.options] == ["approve", "reject"]
