import stat
import zipfile
from datetime import UTC, datetime

import pytest

from bot.errors import InputError
from bot.schedules.dates import CannotFollow
from tests.support.data import ROOT
from tests.support.reviews import ME, accept, begin
from tests.support.schedules import BY_NUMBER, DECEMBER_15, MONTHLY, NOVEMBER, REVENUE, SALES, Shop


@pytest.fixture
async def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.change(SALES)
    shop.now = DECEMBER_15
    yield shop
    await shop.service.close()


async def run_at(shop, moment):
    shop.now = datetime.fromisoformat(moment)
    return await shop.run()


async def test_last_month_is_followed_and_set_beside_the_month_before(shop):
    await shop.approve("Revenue last month?", NOVEMBER)
    assert (await shop.add(MONTHLY)).caveat is None
    ran = await run_at(shop, "2027-01-01T08:00Z")
    assert ran.result.rows == ((300,),)
    assert ran.post.covers == "Period: “last month” is December 2026."
    assert ran.post.text == "Compared with November 2026"
    assert (await run_at(shop, "2027-02-01T08:00Z")).result.rows == ((4000,),)


async def test_the_day_is_the_workspaces(shop):
    await shop.approve("Revenue last month?", NOVEMBER)
    await shop.add("every month on day 1 at 0:30")
    assert (await run_at(shop, "2026-12-31T23:30Z")).result.rows == ((300,),)


@pytest.mark.parametrize(
    ("end", "rows", "days"),
    [
        (" AND sold_on < '2026-12-16'", ((300,),), "December 2026"),
        ("", ((4000,),), "1 January 2027"),
    ],
    ids=["the day it was due", "an open end can only be today's"],
)
async def test_a_run_that_is_late_past_midnight(shop, end, rows, days):
    await shop.approve("Revenue this month?", f"{REVENUE} sold_on >= '2026-12-01'{end}")
    await shop.add("every month on the last day at 23:50")
    ran = await run_at(shop, "2027-01-01T00:20+01:00")
    assert (ran.result.rows, ran.post.covers) == (rows, f"Period: “this month” is {days}.")


async def test_of_missed_runs_the_latest_period_is_sent_and_the_gap_is_told(shop):
    await shop.approve("Revenue last month?", NOVEMBER)
    await shop.add(MONTHLY)
    ran = await run_at(shop, "2027-03-01T07:00Z")
    assert "January 2027" in ran.post.covers
    assert "Earlier periods that were missed are not in it" in ran.post.notes[0]


async def test_a_change_is_a_change_of_the_rows(shop):
    await shop.approve("Revenue last month?", NOVEMBER)
    await shop.add("every day at 9", "changed")
    assert (await run_at(shop, "2026-12-31T08:00Z")).outcome == "condition_not_met"
    assert (await shop.run(days=1)).outcome == "reported"
    await shop.schedules.mark_delivered(
        shop.id, (await shop.schedules.current(shop.id)).outbox[0].key
    )
    assert (await shop.run(days=1)).outcome == "condition_not_met"
    shop.change("UPDATE sale SET amount = 330 WHERE id = 3")
    assert (await shop.run(days=1)).post.text == "Changes since 2027-01-01 09:00"


async def test_dates_that_cannot_be_followed_are_fixed_only_by_choice(shop):
    await shop.approve("Revenue last month?", BY_NUMBER)
    with pytest.raises(CannotFollow, match="November 2026"):
        await shop.add(MONTHLY)
    await shop.add(MONTHLY, fixed=True)
    ran = await run_at(shop, "2027-01-01T08:00Z")
    assert ran.result.rows == ((20,),) and "will not move" in ran.schedule.caveat
    assert "November 2026" in ran.post.covers


@pytest.mark.parametrize(
    ("question", "sql", "covers"),
    [
        ("Revenue in November 2026?", NOVEMBER, "Period: November 2026"),
        (
            "Revenue this year?",
            REVENUE + "sold_on >= date('now', 'start of year')",
            "1 January 2027",
        ),
        ("Review this query.", NOVEMBER, ""),
    ],
)
async def test_a_query_with_nothing_to_move_runs_as_approved(shop, question, sql, covers):
    await shop.approve(question, sql)
    await shop.add(MONTHLY)
    ran = await run_at(shop, "2027-01-01T08:00Z")
    assert covers in ran.post.covers and shop.statements() == [shop.session.sql] * 2


@pytest.fixture
async def stored(shop):
    """Monthly schedules of format 1, made with their sessions on 15 December 2026, by question."""
    with zipfile.ZipFile(ROOT / "tests/fixtures/schedules-v1.zip") as archive:
        archive.extractall(shop.home)
    shop.restart()
    shop.now = datetime(2027, 1, 1, 8, tzinfo=UTC)
    found, faults = await shop.schedules.all()
    assert faults == [] and [schedule.status for schedule in found] == ["active"] * 6
    return {schedule.question: schedule.id for schedule in found}


async def test_stored_schedules_follow_their_period_and_carry_their_warning(shop, stored):
    runs = {question: await shop.schedules.run(id) for question, id in stored.items()}
    for question, rows, days in (
        ("Revenue last month?", ((300,),), "December 2026"),
        ("Revenue last year?", ((320,),), "is 2026"),
        (
            "Revenue in the last 8 weeks by week?",
            (("2026-45", 20), ("2026-49", 300)),
            "7 Nov 2026 to 1 Jan 2027",
        ),
    ):
        ran = runs[question]
        assert (ran.result.rows, ran.schedule.caveat) == (rows, None) and days in ran.post.covers
    assert runs["Revenue last month?"].post.text == "Compared with November 2026"
    assert runs["Reported revenue?"].result.rows == ((4320,),)
    assert runs["What do reviewed books cost?"].result.warnings
    files = [path for path in shop.schedules.store.root.glob("r*/**/*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) & ~0o640 for path in files} == {0}


async def test_a_stored_schedule_that_cannot_be_followed_waits_for_a_choice(shop, stored):
    shop.id = stored["Takings last month?"]
    schedule = (await shop.run()).schedule
    assert (schedule.paused_for, [post.kind for post in schedule.outbox]) == ("dates", ["paused"])
    with pytest.raises(CannotFollow):
        await shop.schedules.resume(shop.id, ME)
    await shop.schedules.resume(shop.id, ME, fixed=True)
    assert (await shop.run()).result.rows == ((20,),)


@pytest.mark.parametrize(("view", "runs_before"), [("reported_sale", 0), ("large_sale", 1)])
async def test_a_stored_schedule_stops_at_a_redefined_view(shop, stored, view, runs_before):
    shop.id = stored["Reported revenue?"]
    for _ in range(runs_before):
        assert (await shop.run()).outcome == "reported"
    shop.change(f"DROP VIEW {view}; CREATE VIEW {view} AS SELECT id, amount FROM sale")
    assert (await shop.run(days=31)).outcome == "stopped"
    with pytest.raises(InputError, match="does not cover these views"):
        await shop.schedules.resume(shop.id, ME)


async def drafted(shop, question, label):
    shop.restart(review={"route": "quick"})
    other = {"label": "Since the 15th", "edits": [{"old": "2026-11-01", "new": "2026-11-15"}]}
    assumption = {"term": "month", "kind": "date", "readings": [{"label": label}, other]}
    shop.service.services.model.queue({"sql": NOVEMBER, "assumptions": [assumption]})
    shop.session = await accept(shop.service, await begin(shop.service, question))


@pytest.mark.parametrize("period", ["last month", "for the previous month"])
async def test_a_models_label_does_not_freeze_the_period(shop, period):
    await drafted(shop, f"Revenue {period}", "November 2026")
    await shop.add(MONTHLY)
    assert (await run_at(shop, "2027-02-01T08:00Z")).result.rows == ((4000,),)
    repeat = await accept(shop.service, await begin(shop.service, f"Revenue {period}"))
    assert repeat.state.repeating and repeat.result.rows == ((4000,),)


async def test_dates_that_only_the_model_chose_need_a_choice(shop):
    await drafted(shop, "Revenue in the latest closed month", "November 2026")
    with pytest.raises(CannotFollow):
        await shop.add(MONTHLY)


async def test_a_post_names_a_fixed_period_only_if_the_query_has_both_its_ends(shop):
    await shop.approve("Revenue in 2026", REVENUE + "sold_on >= '2026-01-01'")
    await shop.add(MONTHLY)
    assert not (await run_at(shop, "2027-02-01T08:00Z")).post.covers
