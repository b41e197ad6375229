import asyncio
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.reviews import ONE_STEP, QUESTION, accept, begin, make_service
from tests.support.schedules import BY_NUMBER, DECEMBER_15, NOVEMBER, SALES, Shop
from tests.support.terminal import tht


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("THT_HOME", str(tmp_path))
    monkeypatch.setenv("THT_MODEL", "none")

    async def approve():
        service = make_service(tmp_path, review={"route": "express"})
        done = await accept(service, await begin(service, sql=ONE_STEP))
        await service.close()
        return done.id

    return asyncio.run(approve())


def test_a_schedule_from_adding_to_removing(session, tmp_path):
    adding = ("schedule", "add", "--session", session, "--if", "TOTAL>10", "--json")
    added = tht(*adding, "--when", "Mondays at 9").json
    assert (added["when"], added["condition"]) == ("every monday at 09:00", "total > 10")
    assert tht(*adding, "--when", "every mon at 9:00").json == added
    assert tht("schedule", "list", "--json").json == [added]
    assert tht("schedule", "run", "--json").json == []
    assert "No change since" in tht("schedule", "run", added["id"]).out
    (tmp_path / "books.sqlite").rename(tmp_path / "away")
    failed = tht("schedule", "run", added["id"])
    assert failed.code == 1 and "not available" in failed.err
    assert tht("schedule", "pause", added["id"], "--json").json["status"] == "paused"
    assert "is paused" in tht("schedule", "list").out
    assert "tht schedule resume" in tht("schedule", "run", added["id"]).err
    (tmp_path / "away").rename(tmp_path / "books.sqlite")
    assert tht("schedule", "resume", added["id"], "--json").json["status"] == "active"
    assert tht("schedule", "remove", added["id"]).code == 0
    assert tht("schedule", "list", "--json").json == []


def test_bad_input_is_refused_and_leaves_nothing(session, tmp_path):
    adding = ("schedule", "add", "--session", session, "--when")
    for arguments, cause in (
        ((*adding, "whenever"), "does not say when"),
        ((*adding, "day at 9", "--if", "sum > 1"), "no column"),
        ((*adding, "day at 9", "--channel", "#data"), "takes an id"),
        (("schedule", "add", "--session", "nope", "--when", "day at 9"), "no session"),
        *(
            (("schedule", verb, ".."), "no schedule")
            for verb in ("remove", "run", "resume", "pause")
        ),
        (("session", "export", "nope"), "no session"),
        (("session", "export", session, "-o", "missing/page.html"), "Cannot write"),
        (("session", "export", session, "-o", "books.sqlite"), "not an HTML file"),
    ):
        ran = tht(*arguments, "--json")
        assert ran.code == 5 and cause in ran.json["error"], arguments
    assert tht("schedule", "list", "--json").json == [] and not list(tmp_path.glob("*.html"))


def test_export_and_report(session, tmp_path):
    page = tmp_path / f"{session}.html"
    assert tht("session", "export", session, "--json").json["path"] == str(page)
    assert QUESTION in page.read_text()
    assert tht("session", "export", session, "-o", "-").out.startswith("<!doctype html>")
    assert "Self-approvals: 1" in tht("report").out
    assert tht("report", "--days", "0", "--json").json["approvals"] == 1


def test_the_terminal_names_the_period_and_asks_where_it_cannot_follow(session, tmp_path):
    async def approve(sql):
        shop = Shop(tmp_path)
        shop.now = DECEMBER_15.replace(year=2024)
        await shop.approve("Revenue last month?", sql.replace("2026", "2024"))
        await shop.service.close()
        return ("schedule", "add", "--session", shop.session.id, "--when", "day at 9")

    Shop(tmp_path).change(SALES)
    id = tht(*asyncio.run(approve(NOVEMBER)), "--json").json["id"]
    [period] = tht("schedule", "run", id, "--json").json["periods"]
    today = datetime.now(ZoneInfo("Europe/Rome")).date()
    assert period["last"] == str(today.replace(day=1) - timedelta(days=1))
    month = date.fromisoformat(period["first"])
    assert f"Period: “last month” is {month:%B %Y}." in tht("schedule", "run", id).out

    adding = asyncio.run(approve(BY_NUMBER))
    refused = tht(*adding)
    assert refused.code == 5 and "--dates fixed, or --dates redraft" in refused.err
    assert "Review the new query" in tht(*adding, "--dates", "redraft").err
    assert len(tht("schedule", "list", "--json").json) == 1
    id = tht(*adding, "--dates", "fixed", "--json").json["id"]
    assert "is November 2024" in tht("schedule", "run", id).out
