import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from bot.errors import InputError
from bot.review.retract import keep, retract
from bot.schedules.due import DueSchedules
from bot.store.manifest import Thread
from bot.warehouse.failures import QueryTimeout
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.reviews import ME, QUESTION, accept
from tests.support.schedules import SALES, Shop
from tests.support.servers import create_database, server


@pytest.fixture
async def shop(tmp_path):
    shop = Shop(tmp_path)
    await shop.approve()
    yield shop
    await shop.service.close()


async def test_a_run_is_the_approved_text_at_its_time_with_the_change(shop):
    await shop.add()
    shop.change("UPDATE book SET price = 24 WHERE id = 2")
    shop.now = datetime(2027, 3, 29, 6, 59, 59, tzinfo=UTC)
    assert (await shop.run()).outcome == "not_due"
    ran = await shop.run(seconds=1)
    assert ran.result.rows == (("Crime", 36), ("Poetry", 7))
    assert ran.post.text == "Changes since 2027-03-26 13:00"
    assert (ran.post.changes, ran.post.notes) == (("Crime · Total: from 30 to 36 (+6, +20%)",), ())
    assert (await shop.run()).outcome == "not_due"
    assert shop.statements() == [shop.session.sql] * 2


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2027-03-27T12:00Z", ["28 01:00", "29 00:30"]),
        ("2027-10-30T12:00Z", ["31 00:30", "01 01:30"]),
    ],
)
async def test_the_night_of_a_clock_change_has_one_run(shop, start, expected):
    shop.now = datetime.fromisoformat(start)
    await shop.add("every day at 2:30", channel=None)
    due_schedules, ran = DueSchedules(shop.schedules), []
    for _ in range(2 * 48):
        shop.now += timedelta(minutes=30)
        if due_schedules.pending():
            ran.append(f"{(await shop.run()).schedule.last_run:%d %H:%M}")
    assert ran == expected


async def test_runs_missed_while_down_become_one_late_run(shop):
    await shop.add("every day at 9")
    shop.restart()
    shop.now += timedelta(days=20)
    outcomes = [ran.outcome for ran in await asyncio.gather(shop.run(), shop.run(), shop.run())]
    assert sorted(outcomes) == ["not_due", "not_due", "reported"]
    shop.restart()
    schedule = (await shop.run(days=-3)).schedule
    [post] = schedule.outbox
    assert "was due on 2027-03-27 09:00" in post.notes[0]
    assert schedule.next_run(shop.service.workspace.zone) == datetime(2027, 4, 16, 7, tzinfo=UTC)


async def test_results_that_nobody_posts_do_not_pile_up(shop):
    await shop.add()
    for _ in range(3):
        shop.change("UPDATE book SET price = price + 1 WHERE id = 3")
        schedule = (await shop.run(days=7)).schedule
    [post] = schedule.outbox
    assert post.changes == ("Poetry · Total: from 7 to 10 (+3, +42.9%)",)
    assert len(list((shop.schedules.store.root / shop.id / "versions").iterdir())) == 3


async def test_a_run_cut_short_is_still_owed(shop, monkeypatch):
    await shop.add()

    async def dying(*_, **__):
        raise asyncio.CancelledError

    monkeypatch.setattr(shop.service.services.warehouse, "export", dying)
    with pytest.raises(asyncio.CancelledError):
        await shop.run(days=3)
    shop.restart()
    assert (await shop.run()).outcome == "reported"


@pytest.mark.parametrize("condition", ["total > 35", "changed"])
async def test_a_condition_keeps_it_quiet(shop, condition):
    await shop.add(condition=condition)
    quiet = await shop.run(days=7)
    assert (quiet.outcome, quiet.schedule.outbox) == ("condition_not_met", ())
    shop.change("UPDATE book SET price = 24 WHERE id = 2")
    assert (await shop.run()).outcome == "not_due"
    assert (await shop.run(days=7)).outcome == "reported"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"database": {"hidden_columns": ["book.price"]}}, "no longer fits"),
        ({"database": {"tables": ["book"]}}, "no longer fits"),
        ({"slack": {"channels": ["C0OTHER"]}}, "does not serve"),
    ],
)
async def test_todays_policy_applies(shop, keys, cause):
    await shop.add()
    shop.restart(**keys)
    schedule = (await shop.run(days=7)).schedule
    assert (schedule.status, [post.kind for post in schedule.outbox]) == ("paused", ["paused"])
    assert cause in schedule.reason
    with pytest.raises(InputError):
        await shop.schedules.resume(shop.id, ME)
    assert len(shop.statements()) == 1


async def test_only_a_schema_change_under_the_query_pauses_it(shop):
    await shop.add()
    shop.change("ALTER TABLE book ADD COLUMN isbn TEXT; DROP TABLE review")
    shop.restart()
    assert (await shop.run(days=7)).outcome == "reported"
    shop.change("ALTER TABLE book RENAME price TO old; ALTER TABLE book ADD price REAL DEFAULT 1")
    shop.restart()
    assert "changed under this query: book.price" in (await shop.run(days=7)).schedule.reason
    assert (await shop.run(days=30)).outcome == "stopped"
    await shop.schedules.resume(shop.id, ME)
    assert [(await shop.run()).outcome for _ in range(2)] == ["reported", "not_due"]


async def test_an_outage_is_retried_ever_more_slowly_and_told_once_it_lasts(shop):
    await shop.add()
    await shop.service.close()
    file = (shop.home / "books.sqlite").rename(shop.home / "away")
    shop.now = due = datetime(2027, 3, 29, 7, tzinfo=UTC)
    due_schedules, tried = DueSchedules(shop.schedules), {}
    for minute in range(92):
        shop.now = due + timedelta(minutes=minute)
        if due_schedules.pending() and (ran := await shop.run()).outcome == "retrying":
            tried[minute] = [post.kind for post in ran.schedule.outbox]
            for post in ran.schedule.outbox:
                await shop.schedules.mark_delivered(shop.id, post.key)
    assert tried == {0: [], 1: [], 3: [], 7: [], 15: [], 31: ["delayed"], 61: [], 91: []}
    file.rename(shop.home / "books.sqlite")
    shop.restart()
    schedule = (await shop.run(minutes=30)).schedule
    assert [post.kind for post in schedule.outbox] == ["recovered", "result"]
    assert (schedule.status, schedule.outage) == ("active", None)


async def test_a_query_that_keeps_timing_out_is_paused(shop, monkeypatch):
    await shop.add()

    async def slow(*_, **__):
        raise QueryTimeout("too slow")

    monkeypatch.setattr(shop.service.services.warehouse, "export", slow)
    outcomes = [(await shop.run(days=7)).outcome for _ in range(3)]
    assert outcomes == ["retrying", "retrying", "stopped"]


async def test_only_its_owner_or_an_admin_pauses_it(shop):
    await shop.add()
    with pytest.raises(PermissionDenied):
        await shop.schedules.pause_by(shop.id, Actor("U0BOB"))
    await shop.run(days=7)
    assert (await shop.schedules.pause_by(shop.id, ME)).outbox == ()
    assert (await shop.run(days=7)).outcome == "stopped"
    await shop.schedules.resume(shop.id, ME)
    assert (await shop.run()).outcome == "reported"


async def test_a_column_hidden_later_leaves_no_stored_rows(shop):
    await shop.add()
    await shop.run(days=7)
    shop.restart(database={"hidden_columns": ["genre.name"]})
    await shop.run(days=7)
    assert not list(shop.schedules.store.root.glob("*/versions/*"))


async def test_a_redefined_view_needs_a_new_approval(shop):
    shop.change(SALES)
    await shop.approve("Reported revenue?", "SELECT SUM(amount) AS revenue FROM reported_sale")
    await shop.add()
    shop.change("DROP VIEW large_sale; CREATE VIEW large_sale AS SELECT id, amount FROM sale")
    assert "reported_sale" in (await shop.run(days=7)).schedule.reason
    with pytest.raises(InputError, match="does not cover these views"):
        await shop.schedules.resume(shop.id, ME)
    with pytest.raises(InputError, match="does not cover these views"):
        await shop.add("every day at 9")


@pytest.mark.servers
async def test_a_redefined_function_needs_a_new_approval(tmp_path):
    rate = "CREATE OR REPLACE FUNCTION rate() RETURNS int LANGUAGE sql IMMUTABLE RETURN {}"
    gross = "CREATE FUNCTION gross(n int) RETURNS int LANGUAGE sql IMMUTABLE RETURN n * rate()"
    statements = ["CREATE TABLE sale AS SELECT 10 AS amount", rate.format(2), gross]
    shop = Shop(tmp_path)
    shop.restart(database={"url": create_database("postgres", "redefined", statements)})
    await shop.approve("Gross revenue?", "SELECT SUM(gross(amount)) AS revenue FROM sale")
    await shop.add()
    assert (await shop.run(days=7)).result.rows == ((20,),)
    server("postgres").admin(rate.format(3), database="redefined")
    ran = await shop.run(days=7)
    assert ran.outcome == "stopped" and "gross()" in ran.schedule.reason
    with pytest.raises(InputError, match="does not cover"):
        await shop.schedules.resume(shop.id, ME)
    await shop.service.close()


async def test_it_pauses_while_its_approval_does_not_count(shop):
    await shop.add()
    await shop.service.back(shop.session.id, "F7", ME)
    assert "no longer counts" in (await shop.schedules.current(shop.id)).reason
    again = await accept(
        shop.service, await shop.service.advance(shop.session.id), until="datamart"
    )
    assert (await shop.schedules.resume(shop.id, ME)).status == "active"
    await shop.service.edit_sql(again.id, "SELECT title FROM book", ME)
    await accept(shop.service, await shop.service.advance(again.id), until="datamart")
    assert (await shop.run(days=7)).outcome == "stopped"
    with pytest.raises(InputError, match="no longer counts"):
        await shop.schedules.resume(shop.id, ME)


async def test_a_statement_changed_on_disk_never_runs(shop):
    await shop.add()
    file = shop.session.state.proposals["draft"].document.file
    shop.session.files.path(file).write_text("SELECT title FROM book")
    assert "damaged" in (await shop.run(days=7)).schedule.reason
    assert len(shop.statements()) == 1


@pytest.mark.parametrize("deleted", [False, True], ids=["retracted", "deleted"])
async def test_it_is_withdrawn_with_its_session_and_keeps_no_rows(shop, deleted):
    await shop.add()
    await shop.run(days=7)
    if deleted:
        await shop.service.delete(shop.session.id, ME)
    else:
        retract(shop.service.repository, shop.session.id, ME)
    schedule = (await shop.run(days=7)).schedule
    assert schedule.status == "withdrawn"
    assert [post.kind for post in schedule.outbox] == ["withdrawn" if deleted else "retracted"]
    kept = "".join(p.read_text() for p in shop.schedules.store.root.rglob("*") if p.is_file())
    assert "Crime" not in kept and (QUESTION in kept) != deleted
    with pytest.raises(InputError, match="withdrawn for good"):
        await shop.schedules.resume(shop.id, ME)


async def test_a_private_answer_goes_nowhere_else(shop):
    await shop.approve(thread=Thread(channel="C0SECRET", ts="1.0", private=True))
    with pytest.raises(PermissionDenied, match="private"):
        await shop.add()


async def test_one_unreadable_file_leaves_the_others_running(shop):
    paths = [
        shop.schedules.store.root / (await shop.add(f"day at {hour}")).id / "schedule.json"
        for hour in range(4)
    ]
    paths[0].write_text(paths[0].read_text()[:50])
    paths[1].write_text(paths[1].read_text().replace('"version": 1', '"version": 2'))
    paths[2].write_bytes(paths[2].read_text().replace("\n", "\r\n").encode("utf-16"))
    shop.now += timedelta(days=1)
    assert await shop.schedules.pending() == sorted(path.parent.name for path in paths[2:])
    faults = " ".join((await shop.schedules.all())[1])
    assert "not a valid schedule" in faults and "needs a newer Thoth" in faults
    await shop.schedules.remove(paths[0].parent.name, ME)
    assert not paths[0].parent.exists()


async def test_a_session_that_cannot_be_opened_stops_only_its_own_schedule(shop):
    blocked, folder = await shop.add(), shop.session.directory
    await shop.approve("What do they cost?")
    other = await shop.add()
    (folder / "session_manifest.yaml").unlink()
    (folder / "session_manifest.yaml").mkdir()
    found, [fault] = await shop.schedules.all()
    assert (found, fault.partition(":")[0]) == ([other], blocked.id)
    shop.now += timedelta(days=7)
    assert await shop.schedules.pending() == [other.id]


async def test_a_follow_up_of_a_retracted_answer_is_paused_until_it_is_kept(shop):
    first, repository = shop.session, shop.service.repository
    await shop.approve("And the titles?", "SELECT title FROM book", follows=first.id)
    await shop.add()
    await shop.run(days=7)
    retract(repository, first.id, ME)
    schedule = (await shop.run(days=7)).schedule
    assert (schedule.status, [post.kind for post in schedule.outbox]) == ("paused", ["paused"])
    with pytest.raises(InputError, match="retracted"):
        await shop.schedules.resume(shop.id, ME)
    keep(repository, shop.session.id, ME)
    assert await shop.schedules.pending() == [shop.id]
    assert (await shop.run()).outcome == "reported"


async def test_keeping_a_flagged_answer_does_not_undo_a_persons_pause(shop):
    first, repository = shop.session, shop.service.repository
    await shop.approve("And the titles?", "SELECT title FROM book", follows=first.id)
    await shop.add()
    await shop.schedules.pause_by(shop.id, ME)
    retract(repository, first.id, ME)
    assert (await shop.run(days=7)).outcome == "stopped"
    keep(repository, shop.session.id, ME)
    assert (await shop.run()).outcome == "stopped"
