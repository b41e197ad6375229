"""Long decimals, unreadable views and missing time zones, as `tht` shows them."""

import json
from decimal import Decimal

import pytest

from bot.phrases import ENGLISH
from bot.schedules.conditions import read_condition
from bot.schedules.diff import same_rows
from bot.warehouse.rows import to_json
from bot.workflow.document_parts import StoredResult
from tests.support.servers import NEEDS_SERVERS, create_database, server
from tests.support.terminal import tht
from tests.support.workspaces import write_workspace

THIRD = "3.33333333333333333333"
SHOP = [
    "CREATE TABLE sale (amount INT, paid TIMESTAMP NULL)",
    "INSERT INTO sale VALUES (5, '2024-01-15 22:30')",
    "CREATE VIEW large AS SELECT amount FROM sale WHERE amount > 1",
]
on_mariadb = pytest.mark.parametrize("engine", [pytest.param("mariadb", marks=NEEDS_SERVERS)])


@pytest.fixture
def commands(tmp_path, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    monkeypatch.setenv("THT_CACHE", str(tmp_path / "cache"))

    def on(url, **settings):
        config = write_workspace(tmp_path, url, review={"route": "express"}, **settings)
        return lambda *arguments, **how: tht(*arguments, "-c", config, "--json", **how)

    return on


def draft(run, sql):
    return run("session", "new", "What was sold?", "--sql", "-", stdin=sql)


def approve(run, session):
    gate = session["gate"]["id"]
    return run("session", "answer", session["id"], "--gate", gate, "--choice", "approve")


def faults(run):
    return next(c for c in run("doctor").json["checks"] if c["name"].endswith(": server"))


def test_a_long_decimal_is_a_json_number_with_every_digit_and_text_stays_text(commands, tmp_path):
    run = commands(create_database("duckdb", "thirds", SHOP[:2]))
    sql = f"SELECT CAST('{THIRD}' AS DECIMAL(30, 20)) AS mean, '{THIRD}' AS code FROM sale"
    approved = approve(run, draft(run, sql).json)
    for ran in (approved, run("session", "show", approved.json["id"])):
        rows = json.loads(ran.out, parse_float=Decimal)["result"]["rows"]
        assert rows == [[Decimal(THIRD), THIRD]]


def test_a_schedule_takes_a_long_decimal_for_the_float_that_was_stored_before():
    before, after = (
        StoredResult.model_construct(columns=("mean",), rows=((value,),), total=1, truncated=False)
        for value in (10 / 3, to_json(Decimal(THIRD)))
    )
    assert same_rows(before, after)
    assert read_condition("mean > 3", after, ENGLISH).holds(after, False)
    assert not read_condition("mean > 4", after, ENGLISH).holds(after, False)


@on_mariadb
def test_a_view_that_cannot_be_read_runs_under_no_approval(commands, engine):
    run = commands(create_database(engine, "unread", SHOP))
    waiting = draft(run, "SELECT SUM(amount) AS total FROM large").json
    assert faults(run)["status"] == "ok"
    server(engine).admin("REVOKE SHOW VIEW ON unread.* FROM reader_unread")
    for ran in (approve(run, waiting), draft(run, "SELECT amount FROM large")):
        assert "SHOW VIEW" in ran.out
        assert not ran.json.get("result")
    assert "large" in faults(run)["message"]
    assert approve(run, draft(run, "SELECT amount FROM sale").json).json["result"]["rows"] == [[5]]


@on_mariadb
def test_a_missing_time_zone_stops_only_the_queries_that_need_it(commands, engine):
    run = commands(create_database(engine, "zoneless", SHOP), timezone="Europe/Rome")
    assert "mysql_tzinfo_to_sql" in faults(run)["message"]
    assert "mysql_tzinfo_to_sql" in draft(run, "SELECT DATE(paid) AS day FROM sale").out
    assert approve(run, draft(run, "SELECT amount FROM sale").json).json["result"]["rows"] == [[5]]
