import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from bot.review.retract import retract
from bot.schedules.service import ScheduleService
from bot.slack.channels import may_post_in
from tests.support.reviews import ME, bookshop
from tests.support.schedules import BY_NUMBER, DECEMBER_15, NOVEMBER, SALES
from tests.support.slack import EXPRESS, Thinking, with_sql
from tests.support.terminal import tht

SENT = "Scheduled by"


async def answered(team, channel=None, **keys):
    """The message with a result, on Friday 26 March 2027."""
    team.now = datetime(2027, 3, 26, 12, tzinfo=UTC)
    await team.start(review=EXPRESS, timezone="Europe/Rome", **keys)
    question, card = await team.ask(text=with_sql(), channel=channel)
    await team.click(card, "choice:approve")
    return await team.ada.sees(thread=question, action="schedule")


async def scheduled(team, channel=None, **filled):
    result = await answered(team, channel)
    await team.ada.click(result, "schedule")
    await team.ada.modal("runs this approved query")
    await team.ada.submit(filled)
    return result, await team.ada.sees("Scheduled.", ephemeral=True)


def change(team, script):
    with closing(sqlite3.connect(team.home / "books.sqlite")) as db:
        db.executescript(script)


async def schedules(team):
    return (await ScheduleService(team.service, may_post_in).all())[0]


async def posts(team):
    """The results that schedules sent, once nothing is owed."""
    zone = team.service.workspace.zone

    def owed(schedule):
        due = schedule.next_run(zone)
        return schedule.outbox or (due and due <= team.clock())

    async with asyncio.timeout(20):
        while any(map(owed, await schedules(team))):
            await asyncio.sleep(0.05)
    return [message for message in team.said(SENT) if not message.only_for]


async def listed(person, channel):
    await person.command(channel, "/thoth schedules")
    return await person.sees(ephemeral=True, where=lambda m: not m.thread_ts)


async def test_every_monday_at_nine_posts_table_chart_and_change(team, ada):
    _, confirmation = await scheduled(team)
    assert "every Monday at 09:00 (Europe/Rome). Next run: 2027-03-29 09:00" in confirmation.content
    change(team, "INSERT INTO genre VALUES (3, '<!here>'); INSERT INTO book VALUES (4, 'x', 1, 3)")
    change(team, "UPDATE book SET price = 24 WHERE id = 2")
    team.now = datetime(2027, 3, 29, 7, tzinfo=UTC)
    [post] = await posts(team)
    assert (post.channel, post.thread_ts, post.notifies) == (team.channel.id, None, frozenset())
    for words in ("Crime | 36", "from 30 to 36 (+6, +20%)", "New: <!here>", "Approved by Ada"):
        assert words in post.content
    chart, csv = (await ada.sees(file=".png")).files
    assert chart.content.startswith(b"\x89PNG") and b"Crime,36" in csv.content


async def test_a_restart_across_the_due_time_gives_one_late_post(team):
    await scheduled(team, days="day")
    await team.stop()
    team.later = timedelta(days=9)
    await team.start()
    [post] = await posts(team)
    assert "This is late" in post.content and "No change since" in post.content
    await team.restart()
    assert await posts(team) == [post]


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("chat.postMessage", "drop_before"),
        ("chat.postMessage", "drop_after"),
        ("files.completeUploadExternal", "drop_after"),
    ],
)
async def test_a_stop_between_running_and_posting_neither_loses_nor_doubles(
    team, slack, method, fault
):
    await scheduled(team)
    await team.idle()
    before = len(slack.calls(method))
    slack.fail(method, fault, times=1000)
    slack.fail("conversations.history", "server_error", times=1000)
    team.later = timedelta(days=3)
    await slack.until(lambda: len(slack.calls(method)) > before, "an attempt")
    await team.stop()
    slack.heal()
    await team.start()
    assert len(await posts(team)) == 1
    assert len([m for m in slack.messages if m.files and not m.thread_ts]) == 1


async def test_the_terminal_adds_and_removes_under_a_running_bot(team):
    await answered(team)
    config = ("-c", team.home / "workspaces" / "test.yaml", "--json")
    adding = ("schedule", "add", "--session", team.session.id, "--when", "0 9 * * 7", *config)
    id = (await asyncio.to_thread(tht, *adding)).json["id"]
    team.now = datetime.now(UTC) + timedelta(days=8)
    assert len(await posts(team)) == 1
    assert (await asyncio.to_thread(tht, "schedule", "remove", id, *config)).code == 0
    team.later = timedelta(days=8)
    await asyncio.sleep(3 * team.bot.timeouts.poll)
    assert len(await posts(team)) == 1


async def test_a_failure_tells_the_owner_who_can_resume(team, ada, bob):
    await scheduled(team)
    change(team, "ALTER TABLE book RENAME price TO cost")
    team.later = timedelta(days=3)
    notice = await ada.sees("is paused", channel=ada.direct)
    assert "price" in notice.content and await posts(team) == []
    seen = await listed(bob, team.channel)
    assert "Paused" in seen.content and not seen.actions
    change(team, "ALTER TABLE book RENAME cost TO price")
    await ada.click(notice, "schedule_resume")
    await ada.sees("Resumed.")
    assert len(await posts(team)) == 1


async def test_a_result_that_slack_refuses_is_made_up_for_on_resuming(team, slack, ada):
    await scheduled(team)
    await team.idle()
    slack.fail("chat.postMessage", "not_in_channel")
    team.later = timedelta(days=3)
    notice = await ada.sees("Thoth is not in the channel", channel=ada.direct)
    await ada.click(notice, "schedule_resume")
    await ada.sees("Resumed.")
    assert len(await posts(team)) == 1


async def test_an_owner_who_lost_access_gets_no_more_rows(team, ada, bob):
    await scheduled(team, where="me")
    await team.restart(slack={"askers": [bob.id]})
    team.later = timedelta(days=3)
    notice = await ada.sees("is paused. An admin finds the reason", channel=ada.direct)
    assert "books" not in notice.content
    assert await posts(team) == []


async def test_readers_hear_of_a_retraction(team, ada):
    await scheduled(team)
    team.later = timedelta(days=3)
    await posts(team)
    retract(team.service.repository, team.session.id, ME)
    await ada.sees("Do not rely on the results that it sent", channel=team.channel)
    team.later = timedelta(days=30)
    assert len(await posts(team)) == 1


async def test_the_form_names_the_field_that_is_wrong_and_checks_who_fills_it(team, ada, bob):
    result = await answered(team)
    await bob.click(result, "schedule")
    await bob.sees("Only the person who asked", ephemeral=True)
    await ada.click(result, "schedule")
    await ada.modal("runs this approved query")
    await ada.submit({"time": "25:00"})
    assert list(ada.modals[-1].errors) == ["time"]
    await ada.submit({"time": "5pm", "condition": ">0"})
    assert list(ada.modals[-1].errors) == ["number"]
    await ada.submit({"number": "100"})
    await ada.sees("17:00 (Europe/Rome). Only if some row has total > 100")
    await ada.click(await listed(ada, team.channel), "schedule_remove")
    await ada.sees("is removed")
    assert await schedules(team) == []


async def test_a_private_schedule_and_its_export_stay_in_their_conversation(team, slack, ada, bob):
    secret = slack.add_channel("secret", private=True, members=[ada])
    result, _ = await scheduled(team, secret)
    form = slack.calls("views.open")[-1].arguments["view"]
    assert "direct message" not in str(form)
    assert "Nothing is scheduled" in (await listed(bob, team.channel)).content
    assert "books" in (await listed(ada, team.channel)).content
    await bob.command(team.channel, f"/thoth export {team.session.id}")
    await bob.sees("There is no session")
    await ada.command(team.channel, f"/thoth export {team.session.id}")
    await ada.sees(thread=result, file=".html")
    assert {m.channel for m in slack.messages if m.files} == {secret.id}


async def test_the_export_button_shares_a_page_with_names(team, ada, bob):
    result = await answered(team)
    await bob.click(result, "export")
    [page] = (await ada.sees(thread=result, file=".html")).files
    assert "Ada Byron (U0ADA)" in page.content.decode()


async def test_an_export_that_slack_loses_is_not_reported_as_shared(team, slack, ada):
    await answered(team)
    await team.idle()
    slack.fail("files.completeUploadExternal", "file_not_found")
    await ada.command(team.channel, f"/thoth export {team.session.id}")
    await ada.sees("file_not_found", ephemeral=True)
    assert team.said("The page is in the thread") == []


async def test_nothing_is_posted_in_a_channel_that_another_workspace_has_taken(team, ada):
    await scheduled(team)
    team.workspace("zoo", slack={"channels": [team.channel.id]})
    await team.restart()
    team.later = timedelta(days=3)
    await ada.sees("not connected to that session's data", channel=ada.direct)
    assert await posts(team) == []


async def revenue_form(team, sql):
    bookshop(team.home)
    change(team, SALES)
    team.now = DECEMBER_15
    await team.start(review=EXPRESS)
    question, card = await team.ask(text=f"Revenue last month? ```{sql}```")
    await team.click(card, "choice:approve")
    await team.ada.click(await team.ada.sees(thread=question, action="schedule"), "schedule")


async def test_a_post_names_the_period_that_it_followed(team, ada):
    await revenue_form(team, NOVEMBER)
    await ada.modal("Each run works out “last month” again")
    await ada.submit({"days": "month on day 1"})
    await ada.sees("Scheduled.", ephemeral=True)
    team.now = datetime(2027, 1, 1, 9, tzinfo=UTC)
    [post] = await posts(team)
    assert "“last month” is December 2026" in post.content and "was 300" in post.content


async def test_the_form_offers_a_redraft_where_the_period_cannot_be_followed(team, ada):
    await revenue_form(team, BY_NUMBER)
    await ada.modal("cannot be moved with the calendar")
    team.model.queue(Thinking())
    await ada.submit({"dates": "redraft"})
    await ada.sees("work out the dates from the current date")
    assert await schedules(team) == []


async def test_the_owner_of_a_stored_schedule_chooses_its_dates(team, ada):
    await revenue_form(team, BY_NUMBER)
    await ada.modal("cannot be moved with the calendar")
    await ada.submit({"dates": "fixed"})
    await ada.sees("will not move", ephemeral=True)
    store = ScheduleService(team.service, may_post_in).store
    with store.locked():
        store.write(store.read(store.ids()[0]).changed(dates=None))
    team.now = datetime(2027, 1, 4, 9, tzinfo=UTC)
    notice = await ada.sees("cannot be moved", channel=ada.direct)
    assert await posts(team) == []
    team.model.queue(Thinking())
    await ada.click(notice, "schedule_redraft")
    await ada.sees("work out the dates from the current date", channel=team.channel)
    await ada.click(notice, "schedule_fix")
    await ada.sees("Resumed.")
    [post] = await posts(team)
    assert "November 2026" in post.content and "will not move" in post.content


async def test_pause_and_resume(team, ada):
    _, confirmation = await scheduled(team)
    await ada.click(confirmation, "schedule_pause")
    paused = await ada.sees("Its owner paused it", ephemeral=True)
    team.later = timedelta(days=3)
    assert await posts(team) == []
    await ada.click(paused, "schedule_resume")
    await ada.sees("Resumed.")
    assert len(await posts(team)) == 1


@pytest.mark.parametrize("kind", ["guest", "outsider"])
async def test_nothing_is_posted_once_an_outsider_has_joined(team, slack, ada, kind):
    await scheduled(team)
    await team.idle()
    slack.invite(team.channel, slack.add_person("Gus", kind=kind))
    team.later = timedelta(days=3)
    notice = await ada.sees("shows no data here", channel=ada.direct)
    await ada.click(notice, "schedule_resume")
    await ada.sees("shows no data here", ephemeral=True)
    assert await posts(team) == []
    assert not [m for m in slack.messages if m.files and not m.thread_ts]


async def test_a_waiting_result_is_not_posted_once_its_column_is_hidden(team, ada):
    await scheduled(team)
    await team.stop()
    config = ("-c", team.home / "workspaces" / "test.yaml")
    ran = await asyncio.to_thread(tht, "schedule", "run", (await schedules(team))[0].id, *config)
    assert "Crime" in ran.out
    await team.start(database={"hidden_columns": ["genre.name"]})
    await ada.sees("is paused", channel=ada.direct)
    assert await posts(team) == []


async def test_a_post_carries_the_warning_of_its_query(team, ada):
    team.now = DECEMBER_15
    await team.start(review=EXPRESS)
    sql = "SELECT SUM(b.price) AS total FROM book b JOIN review r ON r.book_id = b.id"
    question, card = await team.ask(text=f"What do reviewed books cost? ```{sql}```")
    await team.click(card, "choice:approve")
    await ada.click(await ada.sees(thread=question, action="schedule"), "schedule")
    await ada.modal("runs this approved query")
    await ada.submit({})
    await ada.sees("Scheduled.", ephemeral=True)
    team.later = timedelta(days=7)
    [post] = await posts(team)
    assert team.session.warnings[0] in post.content and "with a warning" in post.content
