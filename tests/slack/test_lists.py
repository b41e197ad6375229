"""Home, the lists, and what is done from them."""

import re
from datetime import timedelta

import pytest

from bot.store.index import Filter
from bot.workflow.permissions import Actor
from tests.support.reviews import ONE_STEP, QUESTION, THREE_STEPS
from tests.support.slack import with_sql

JARGON = re.compile(r"\bF[1-8]\b|[a-z]_[a-z]|SELECT|SUM\(")


def ids(surface):
    return re.findall(r"s[0-9a-f]{10}", surface.content)


async def pick(person, surface, id, action):
    [block] = [c.block_id for c in surface.controls if id in c.block_id]
    await person.choose(surface, "menu", action, block=block)


async def filled(team, groups):
    """Opens a session of Ada's for each group, the first the most recent."""
    made, actor = [], Actor(team.ada.id)
    for number, group in enumerate(reversed(groups)):
        team.later += timedelta(minutes=2)
        id = (await team.service.start(f"Shelf {number}?", actor)).id
        await team.service.set_group(id, group, actor)
        made.append(id)
    return made[::-1]


async def test_home_keeps_its_page_and_whole_groups(team, ada):
    await team.start()
    groups = ["Città", *[""] * 17, "citta", "Old", "", "Old"]
    made = await filled(team, groups)
    first = await ada.open_home()
    assert ids(first) == [*made[1:14], made[0], made[18]]
    await ada.click(first, "home:older")
    second = await ada.home(after=first)
    assert ids(second) == [*made[14:18], made[20], made[19], made[21]]
    await pick(ada, second, made[14], "archive")
    home = await ada.home(after=second)
    await pick(ada, home, made[15], "label")
    await ada.submit({"text": "Renamed"})
    assert ids(await ada.home("Renamed")) == ids(home) == ids(second)[1:]
    home = await ada.open_home()
    assert ids(home) == ids(second)[1:]
    await ada.click(home, "home:archived")
    home = await ada.home("📦 Archived")
    await pick(ada, home, made[14], "delete")
    await ada.submit()
    assert "Archived\nThere are none." in (await ada.home(after=home)).content


async def test_a_group_that_no_page_holds_says_so(team, ada):
    await team.start()
    await filled(team, ["Big"] * 32)
    home = await ada.open_home()
    assert "📁 Big (1 to 30 of 32)" in home.content
    await ada.click(home, "home:older")
    assert len(ids(await ada.home("📁 Big (31 to 32 of 32)"))) == 2


async def test_search_finds_groups_phrases_and_accents(team, ada):
    await team.start()
    questions = ["Vendite per città", "L’anno dei  net sales", "Sales, net of Citta"]
    actor, found = Actor(ada.id), []
    for question in questions:
        found.append((await team.service.start(question, actor)).id)
        await team.service.set_name(found[-1], "x", actor)
    await team.service.set_group(found[1], "Contabilità 2025", actor)
    for words, expected in {
        "citta": [0, 2],
        "CITTÀ": [0, 2],
        "net sales": [1, 2],
        "“net sales”": [1],
        '"sales net"': [],
        "contabilita": [1],
        "l'anno «contabilita 2025»": [1],
        "gruppo contabilita 2025": [1],
    }.items():
        seen = len(team.slack.messages)
        await ada.command(team.channel, f"/thoth list {words}")
        listed = await ada.sees(where=lambda m, seen=seen: m in team.slack.messages[seen:])
        assert set(ids(listed)) == {found[n] for n in expected}, words


async def test_an_earlier_index_is_removed(team):
    await team.start()
    folder = team.service.workspace.paths.indexes
    await team.stop()
    for file in folder.glob("sessions*.sqlite3"):
        file.rename(folder / "sessions-2.sqlite3")
    await team.start()
    await team.service.listing.find(Filter())
    assert not (folder / "sessions-2.sqlite3").exists()


async def test_a_list_loses_its_stale_buttons(team, slack, ada):
    await team.start()
    made = await filled(team, ["a/b|c"] * 7)
    await ada.command(team.channel, "/thoth list group a/b|c")
    first = await ada.sees(action="list:older")
    await ada.click(first, "list:older")
    second = await ada.sees(action="list:newer")

    async def redrawn(listed):
        return await ada.sees(after=listed, where=lambda message: message.ts == listed.ts)

    await pick(ada, second, made[6], "delete")
    await ada.submit()
    listed = await redrawn(second)
    assert ids(listed) == made[:6]
    await pick(ada, listed, made[0], "archive")
    listed = await redrawn(listed)
    await team.service.delete(made[1], Actor(ada.id))
    await pick(ada, listed, made[1], "documents")
    assert ids(await redrawn(listed)) == made[2:6]


def asks_first(message):
    return {c.action_id for c in message.controls if "confirm" in c.element}


async def test_memories_ask_first_and_certifying_is_undone(team, slack, ada):
    await team.start(slack={"admins": [ada.id]})
    await ada.command(ada.direct, "/thoth remember Cost means the list price")
    added = await ada.sees("Remembered.")
    assert asks_first(added) == {"memory_share", "memory_retire"}
    await ada.click(added, "memory_share")
    assert "memory_share" not in (await ada.sees(action="memory_certify")).actions
    store = team.service.repository.memory.store
    [id] = [memory.id for memory in store.read().memories]
    for undo in (f"certify {id} --undo", f"certify —undo {id}", f"certifica {id} annulla"):
        await ada.command(team.channel, f"/thoth certify {id}")
        assert store.get(id).certified
        await ada.command(team.channel, f"/thoth {undo}")
        assert not store.get(id).certified
    await ada.command(team.channel, "/thoth memories")
    await ada.click(await ada.sees("Memories 1 to 1"), "memory_certify")
    await ada.click(
        await ada.sees("Memories 1 to 1", action="memory_uncertify"), "memory_uncertify"
    )
    listed = await ada.sees("Memories 1 to 1", action="memory_certify")
    await ada.command(team.channel, f"/thoth retire {id}")
    await ada.modal("cannot be undone")
    assert not (store.get(id).certified or store.get(id).retired)
    await ada.click(listed, "memory_retire")
    assert (await ada.sees("No memories.")).ts == listed.ts
    assert [m for m in slack.messages if not m.only_for] == []


async def test_a_schedule_asks_before_it_is_removed(team, ada):
    await team.start(review={"route": "express"})
    await team.click((await team.review())[1], "choice:approve")
    await ada.click(await ada.sees(action="schedule"), "schedule")
    await ada.submit()
    confirmation = await ada.sees("Scheduled.", ephemeral=True)
    await ada.command(team.channel, "/thoth schedules")
    await ada.click(await ada.sees("Schedules: 1"), "schedule_pause")
    listed = await ada.sees("Schedules: 1", action="schedule_resume")
    assert asks_first(listed) == asks_first(confirmation) == {"schedule_remove"}
    await ada.click(listed, "schedule_remove")
    assert (await ada.sees("Nothing is scheduled")).ts == listed.ts
    await ada.click(confirmation, "schedule_pause")
    assert (await ada.sees("no longer exists")).ts == confirmation.ts


@pytest.mark.parametrize("way", ["request", "command"])
async def test_an_admin_deletes_a_reviewed_private_session_unread(team, slack, ada, bob, cy, way):
    secret, other = (
        slack.add_channel("secret", private=True, members=[ada, bob]),
        slack.add_person("Di"),
    )
    await team.start(slack={"reviewers": [bob.id], "admins": [cy.id]})
    question, card = await team.review(channel=secret)
    await team.click(card, "choice:approve", bob)
    id, name = team.session.id, team.session.manifest.name
    await other.command(team.channel, f"/thoth delete {id}")
    await other.sees("There is no session")
    if way == "request":
        await ada.command(secret, f"/thoth delete {id}")
        refusal = await ada.sees("Cy Young can do that without reading it.", ephemeral=True)
        await ada.click(refusal, "request_deletion")
        await cy.click(await cy.sees("Ada Byron asks you to delete", channel=cy.direct), "delete")
    else:
        await cy.command(team.channel, f"/thoth delete {id}")
    form = await cy.modal("its content is not shown")
    await cy.submit()
    await cy.sees(f"Session {id} is deleted.")
    if way == "request":
        await ada.sees("Cy Young has deleted your session", channel=ada.direct)
    await team.idle()
    assert (team.sessions(), team.live_gates(question)) == ([], [])
    shown = str([form.blocks, form.fields, *((m.text, m.blocks) for m in cy.messages())])
    assert not [text for text in (QUESTION, name, secret.id, "book") if text in shown]
    assert not [message for message in cy.messages() if message.actions]


async def test_a_moved_thread_links_to_where_it_went(team, slack, ada, bob):
    await team.start(slack={"reviewers": [bob.id]})
    old = await ada.dm(with_sql())
    await ada.sees(thread=old, action="back")
    await ada.command(team.channel, f"/thoth resume {team.session.id}")
    await ada.click(await ada.sees(action="publish"), "publish")
    await ada.submit()
    root = await bob.sees("asked:", channel=team.channel)
    await team.idle()
    status, *_, card = ada.messages(thread=old)[1:]
    assert all(slack.permalink(root) in str(message.blocks) for message in (status, card))


async def test_the_link_out_of_a_channel_with_guests_tells_them_nothing(team, slack, ada):
    await team.start()
    guest = slack.add_person("Gus", kind="guest")
    slack.invite(team.channel, guest)
    old = await ada.mention(team.channel, with_sql(ONE_STEP))
    root = await ada.sees("asked:", channel=ada.direct)
    await team.idle()
    [notice] = guest.messages(thread=old)[1:]
    assert slack.permalink(root) in str(notice.blocks)
    assert notice.content == (
        "🔒 This channel has guests, so Thoth shows no data here. "
        f"The review goes on in a direct message with <@{ada.id}>. Open the thread"
    )


async def test_settings_refuse_what_would_break_direct_messages(team, slack, ada):
    team.workspace("second", slack={"channels": [slack.add_channel("other").id]})
    await team.start(slack={"admins": [ada.id]})
    for chosen, said in (("-", "still have no workspace"), ("second", "Saved.")):
        await ada.command(team.channel, "/thoth settings")
        await ada.submit({"workspace": chosen})
        await ada.sees(said)
    await ada.command(team.channel, "/thoth settings")
    await ada.submit({"workspace": "-", "thinking": "low"})
    assert "direct messages would stop working" in ada.modals[-1].errors["workspace"]
    saved = team.registry.deployment.settings()
    assert (saved.workspace, saved.thinking) == ("second", None)


@pytest.mark.parametrize("language", ["en", "it"])
async def test_help_home_lists_and_refusals_have_no_jargon(team, slack, ada, bob, cy, language):
    await team.start(slack={"reviewers": [bob.id]}, language=language)
    _, card = await team.ask(text=with_sql(THREE_STEPS))
    while team.session.gate.kind != "cte_result":
        card = await team.click(card, "choice:approve", bob)
    for person in (ada, cy):
        await person.click(card, "choice:approve")
    for line in ("help", "data", "list all", "memories", "schedules", "settings", "pause"):
        await ada.command(team.channel, f"/thoth {line}")
    await team.idle()
    shown = [m for m in slack.messages if m.only_for] + [await p.open_home() for p in (ada, bob)]
    assert len(shown) == 11
    assert [found for surface in shown for found in JARGON.findall(surface.content)] == []
