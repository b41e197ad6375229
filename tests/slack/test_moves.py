"""A private session reaches a channel only when its asker has confirmed that."""

import pytest

from tests.support.reviews import CLEAR, ONE_STEP
from tests.support.slack import EXPRESS, RESTATED

SECRET = "leave out the Rossi layoffs"


def in_public(team):
    return [m for m in team.slack.messages if m.channel == team.channel.id and not m.only_for]


async def corrected_in(team, place, **keys):
    await team.start(CLEAR, RESTATED, ONE_STEP, review=EXPRESS, **keys)
    question, card = await team.ask(channel=place)
    await team.ada.click(card, "freetext")
    await team.ada.submit({"text": SECRET})
    await team.click(await team.next_card(card), "choice:approve")
    await team.idle()
    return question


async def offered(team):
    await team.ada.command(team.channel, f"/thoth resume {team.session.id}")
    offer = await team.ada.sees("goes on in private", channel=team.channel, ephemeral=True)
    await team.idle()
    return offer


@pytest.fixture
def secret(slack, ada, bob):
    return slack.add_channel("secret", private=True, members=[ada, bob])


@pytest.mark.parametrize("where", ["direct", "private channel"])
async def test_it_moves_only_after_its_asker_has_seen_what_will_show(team, ada, cy, secret, where):
    question = await corrected_in(team, ada.direct if where == "direct" else secret)
    offer = await offered(team)
    assert len(team.live_gates(question)) == 1
    await ada.click(offer, "publish")
    preview = await ada.modal(SECRET)
    assert "SUM(b.price)" in preview.content
    assert in_public(team) == []
    await ada.submit({})
    await cy.sees(channel=team.channel, action="back")
    await team.idle()
    assert team.live_gates(question) == []


async def test_a_reviewer_is_not_offered_the_move(team, bob, secret):
    await corrected_in(team, secret, slack={"reviewers": [bob.id]})
    await bob.command(team.channel, f"/thoth resume {team.session.id}")
    assert (await bob.sees("goes on in private", channel=team.channel)).actions == []
    await team.idle()
    assert in_public(team) == []


async def test_a_lost_private_thread_goes_on_in_a_direct_message(team, slack, ada, secret):
    await corrected_in(team, secret)
    slack.archive(secret)
    await ada.command(ada.direct, f"/thoth resume {team.session.id}")
    await ada.sees("can no longer post", channel=ada.direct)
    await team.idle()
    await offered(team)
    await ada.sees(channel=ada.direct, action="back")
    assert in_public(team) == []


async def test_a_channel_made_private_since_counts_as_private(team, slack, ada):
    once_public = slack.add_channel("once")
    await corrected_in(team, once_public, timeouts={"directory": 0})
    once_public.type = "group"
    slack.archive(once_public)
    await ada.command(ada.direct, f"/thoth resume {team.session.id}")
    await ada.sees("can no longer post", channel=ada.direct)
    await team.idle()
    await offered(team)
    assert in_public(team) == []


async def test_a_session_that_changed_after_the_preview_stays(team, ada):
    question = await corrected_in(team, ada.direct)
    await ada.click(await offered(team), "publish")
    await ada.modal(SECRET)
    await ada.command(ada.direct, f"/thoth resume {team.session.id}")
    await team.idle()
    await ada.submit({})
    await ada.modal("has changed since")
    assert (in_public(team), len(team.live_gates(question))) == ([], 1)


async def test_it_cannot_be_moved_to_a_channel_with_guests(team, slack, ada):
    await corrected_in(team, ada.direct)
    slack.invite(team.channel, slack.add_person("Gus", kind="guest"))
    await ada.click(await offered(team), "publish")
    await ada.sees("has guests", ephemeral=True)
    assert (in_public(team), ada.modals) == ([], [])


async def test_other_commands_in_a_channel_publish_nothing(team, ada):
    await corrected_in(team, ada.direct)
    id = team.session.id
    for line in (f"export {id}", "list all", f"show {id}", f"rename {id} Mine", "memories"):
        await ada.command(team.channel, f"/thoth {line}")
    await ada.sees(channel=ada.direct, file=".html")
    await team.idle()
    assert in_public(team) == []
