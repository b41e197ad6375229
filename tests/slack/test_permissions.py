import re
from datetime import UTC, datetime, timedelta

import pytest

from bot.slack.handlers.session_list import PAGE
from bot.slack.reminders import is_due, remind
from bot.store.manifest import Thread
from tests.support.reviews import ME, QUESTION, bookshop
from tests.support.slack import EXPRESS, Thinking, with_sql
from tests.support.workspaces import make_workspace


async def refused(person, card, reason, action="choice:approve"):
    before = max(person.messages(), key=lambda message: message.version)
    await person.click(card, action)
    await person.sees(reason, ephemeral=True, after=before)


async def test_with_nobody_named_only_the_asker_answers(team, bob):
    await team.start()
    _, card = await team.review()
    for action in ("choice:approve", "choice:reject", "back", "exit", "freetext", "edit_sql"):
        await refused(bob, card, "Only the person who asked", action)
    assert (bob.modals, team.session.state.answers) == ([], {})


@pytest.mark.parametrize(
    ("kind", "reason"), [("outsider", "Only people of this organisation"), ("guest", "Guests can")]
)
async def test_strangers_can_neither_ask_nor_click(team, slack, kind, reason):
    stranger = slack.add_person("Sam Stranger", kind=kind)
    slack.invite(team.channel, stranger)
    await team.start(review={"four_eyes": True}, slack={"cleared_channels": [team.channel.id]})
    _, card = await team.review()
    await refused(stranger, card, reason)
    await refused(stranger, card, reason, "details")
    await stranger.mention(team.channel, QUESTION)
    await stranger.sees(reason, where=lambda message: not message.thread_ts)
    assert team.session.state.answers == {}


async def test_a_named_guest_asks_and_lists_only_their_own_channels(team, slack, ada):
    guest = slack.add_person("Gus Guest", kind="guest")
    shared = slack.add_channel("shared", members=[ada, guest])
    await team.start(slack={"askers": [ada.id, guest.id]})
    await team.review()
    await team.review(guest, shared)
    elsewhere, own = team.sessions()
    await guest.command(shared, "/thoth list all")
    assert elsewhere.id not in (await guest.sees(own.id, ephemeral=True)).content
    await team.bob.mention(team.channel, QUESTION)
    await team.bob.sees("not among those who may ask", ephemeral=True)


async def test_a_reviewer_group_is_notified_once_and_only_it_approves(team, slack, ada, bob, cy):
    group = slack.add_group("reviewers", [bob])
    await team.start(slack={"reviewers": [group.id]})
    question, card = await team.review()
    assert QUESTION in card.content and QUESTION in card.text
    await refused(ada, card, "Only a reviewer can approve")
    await refused(cy, card, "Only the person who asked")
    await team.click(await team.click(card, "choice:approve", bob), "choice:approve", bob)
    assert [set(m.notifies) for m in ada.messages(thread=question)[1:] if m.notifies] == [{bob.id}]


@pytest.mark.parametrize("method", ["users.info", "usergroups.users.list"])
async def test_a_failed_look_up_refuses(team, slack, bob, method):
    group = slack.add_group("reviewers", [bob])
    await team.start(slack={"reviewers": [group.id]}, timeouts={"directory": 0})
    _, card = await team.review()
    slack.fail(method, "server_error", times=99)
    await refused(bob, card, "did not let Thoth check who you are")
    assert team.session.state.answers == {}


async def test_four_eyes_and_who_may_delete_afterwards(team, ada, bob, cy):
    await team.start(review={**EXPRESS, "four_eyes": True}, slack={"admins": [cy.id]})
    question, card = await team.review()
    assert "Someone other than the asker must approve this." in card.content
    await refused(ada, card, "other than the asker must approve the SQL")
    await team.click(card, "choice:approve", bob)
    await ada.command(team.channel, f"/thoth delete {team.session.id}")
    await ada.sees("only an admin can delete it", ephemeral=True)
    await cy.command(team.channel, f"/thoth delete {team.session.id}")
    assert len(team.sessions()) == 1
    await cy.submit()
    assert team.sessions() == []
    await team.slack.until(lambda: team.live_gates(question) == [])


async def test_private_sessions_are_hidden_from_those_outside(team, slack, ada, bob, cy):
    secret = slack.add_channel("secret", private=True, members=[ada, bob])
    await team.start(slack={"reviewers": [bob.id, cy.id], "admins": [cy.id]})
    async with slack.inbound_fault("reorder"):
        await ada.mention(secret, with_sql())
    await ada.mention(secret, with_sql())
    await ada.sees(thread=await ada.dm(with_sql()), action="back")
    await team.idle()
    *in_channel, direct = (session.id for session in team.sessions())

    async def visible(person):
        await person.command(team.channel, "/thoth list all")
        listed = (await person.sees("All sessions", ephemeral=True)).content
        home = (await person.open_home()).content
        return [[id for id in (*in_channel, direct) if id in text] for text in (listed, home)]

    assert await visible(ada) == [[*in_channel, direct]] * 2
    assert await visible(bob) == [in_channel] * 2
    assert await visible(cy) == [[], []]
    for command in ("show", "resume", "archive", "delete", "rename", "group"):
        for id in (in_channel[0], direct):
            ack = (await cy.command(team.channel, f"/thoth {command} {id} x")).response
            assert f"There is no session “{id}”" in ack["text"]


async def test_workspaces_do_not_see_each_other(team, slack, ada):
    other, unserved = slack.add_channel("other"), slack.add_channel("unserved")
    team.workspace("second", slack={"channels": [other.id]})
    await team.start(slack={"channels": [team.channel.id]})
    await team.review()
    id = team.session.id
    await ada.command(other, "/thoth list all")
    await ada.sees("There are none.", channel=other)
    await ada.command(other, f"/thoth show {id}")
    await ada.sees("There is no session", channel=other)
    await ada.mention(unserved, QUESTION)
    await ada.sees("No data is connected", channel=unserved, ephemeral=True)


async def test_a_direct_message_moves_to_where_reviewers_are(team, ada, bob):
    await team.start(slack={"reviewers": [bob.id]})
    direct = await ada.dm(with_sql())
    await ada.sees("cannot see this conversation", thread=direct)
    await ada.command(team.channel, f"/thoth resume {team.session.id}")
    await ada.click(await ada.sees(action="publish"), "publish")
    await ada.submit({})
    card = await bob.sees(channel=team.channel, action="choice:approve")
    assert card.notifies == {bob.id}
    await team.click(card, "choice:approve", bob)
    await team.idle()
    assert team.live_gates(direct) == []


async def test_a_gate_is_handed_over_and_the_asker_questioned(team, slack, ada, bob, cy):
    await team.start(slack={"reviewers": [bob.id, cy.id]})
    question, card = await team.review()
    await bob.choose(card, "menu", "ask_asker")
    await bob.submit({"text": "With tax, <!channel>?"})
    assert (await ada.sees("With tax, <!channel>?", thread=question)).notifies == {ada.id}
    await bob.choose(card, "menu", "hand_over")
    await bob.submit({"person": ada.id})
    assert "cannot approve this" in bob.modals[-1].errors["person"]
    await bob.submit({"person": cy.id})
    handed = await team.next_card(card)
    assert handed.notifies == {cy.id}
    assert "Nothing needs you" in (await bob.open_home()).content
    await team.idle()
    assert team.live_gates(question) == [handed]


async def test_a_reviewer_is_reminded_once_in_working_hours_across_restarts(team, slack, bob):
    team.now = datetime(2025, 3, 7, 16, tzinfo=UTC)  # A Friday, two hours before closing.
    await team.start(slack={"reviewers": [bob.id]})
    await team.review()
    team.later = timedelta(days=2, hours=18)
    await remind(team.bot.context)
    await team.idle()
    assert team.said("still waiting") == []
    team.later += timedelta(hours=1)
    await team.restart()
    assert (await bob.sees("still waiting")).notifies == {bob.id}
    await team.idle()
    await team.restart()
    await remind(team.bot.context)
    await team.idle()
    assert len(team.said("still waiting")) == 1


@pytest.mark.parametrize(
    ("since", "now", "due"),
    [
        ("2025-03-03 08:00", "2025-03-03 11:59", False),
        ("2025-03-03 08:00", "2025-03-03 12:00", True),
        ("2025-03-03 08:00", "2025-03-03 17:00", False),
        ("2025-03-03 08:00", "2025-03-08 12:00", False),
        ("2025-03-03 22:00", "2025-03-04 11:00", False),
        ("2020-01-01 08:00", "2025-03-04 08:00", True),
    ],
)
def test_working_hours_are_the_workspaces(tmp_path, since, now, due):
    workspace = make_workspace(tmp_path, bookshop(tmp_path), timezone="Europe/Rome")
    times = (datetime.fromisoformat(f"{text}Z") for text in (since, now))
    assert is_due(workspace, *times) == due


async def test_an_id_opens_nothing_for_someone_who_may_not_ask(team, slack, ada, bob):
    elsewhere = slack.add_channel("elsewhere")
    await team.start(slack={"askers": [ada.id]})
    await team.review()
    from_terminal = await team.service.start(QUESTION, ME)
    for session in team.sessions():
        await bob.command(elsewhere, f"/thoth show {session.id}")
    assert (len(team.said("not among those who may ask")), bob.modals) == (2, [])
    await ada.command(elsewhere, f"/thoth show {from_terminal.id}")
    await ada.modal(QUESTION)


async def test_an_old_thread_takes_no_follow_up_once_its_channel_is_given_away(team, ada):
    await team.start(review=EXPRESS)
    question, card = await team.review()
    await team.click(card, "choice:approve")
    team.workspace("second", slack={"channels": [team.channel.id]})
    await team.restart()
    await ada.mention(team.channel, "Now by title", thread=question)
    await ada.sees("not connected to that session's data", ephemeral=True)
    assert len(team.sessions()) == 1


async def test_a_gate_handed_to_the_only_reviewer_notifies_them_again(team, ada, bob):
    await team.start(slack={"reviewers": [bob.id]})
    _, card = await team.review()
    await ada.choose(card, "menu", "hand_over")
    await ada.submit({"person": bob.id})
    assert (await team.next_card(card)).notifies == {bob.id}


async def test_a_channel_made_private_takes_its_sessions_along(team, slack, ada, bob):
    board = slack.add_channel("board", members=[ada])
    await team.start(review=EXPRESS, timeouts={"directory": 0})
    await team.review()
    team.later = timedelta(minutes=1)
    question, card = await team.review(channel=board)
    await team.click(card, "choice:approve")
    for _ in range(PAGE):
        await team.service.start(QUESTION, ME, thread=Thread(channel=board.id, ts="9"))
    public, hidden, *_ = team.sessions()
    board.type = "group"
    await bob.command(team.channel, "/thoth list all")
    listed = await bob.sees("All sessions", ephemeral=True)
    assert re.findall(r"s[0-9a-f]{10}", listed.content) == [public.id]
    await bob.command(team.channel, f"/thoth show {hidden.id}")
    await bob.sees("There is no session", ephemeral=True)
    await ada.command(team.channel, f"/thoth show {hidden.id}")
    await ada.modal(QUESTION)
    team.model.queue(Thinking())
    await ada.mention(board, "Now by title", thread=question)
    await ada.sees("Follow-up: Now by title", thread=question)
    assert [s.manifest.thread.private for s in team.sessions() if s.manifest.follows] == [True]
