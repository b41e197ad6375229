"""A card says whom it needs, or why nobody can approve it; reviewers and askers can talk."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.slack.reminders import remind
from bot.workflow.records import Entry
from tests.support.reviews import ONE_STEP, QUESTION
from tests.support.slack import with_sql

ROUTES = ["quick", "express", "full"]


def review(route="quick", **keys):
    return {"route": route, "second_draft": False, **keys}


@pytest.mark.parametrize("route", ROUTES)
async def test_the_only_reviewer_asks_under_four_eyes(team, slack, ada, cy, route):
    group = slack.add_group("reviewers", [ada])
    people = {"reviewers": [group.id], "admins": [cy.id]}
    await team.start(slack=people, review=review(route, four_eyes=True))
    _, card = await team.review()
    while not team.service.rules.excluded(team.session.state, team.session.gate):
        assert "Nobody" not in card.content
        card = await team.click(card, "choice:approve")
    assert "Nobody can approve this: every reviewer either asked" in card.content
    assert "Ask Cy Young to name another reviewer" in card.content


async def test_the_card_goes_to_a_reviewer_who_is_named_later(team, ada, bob):
    await team.start(slack={"reviewers": [ada.id]}, review=review(four_eyes=True))
    question, card = await team.review()
    assert "Ask whoever runs Thoth to name another" in card.content
    await team.idle()
    await team.restart(slack={"reviewers": [ada.id, bob.id]}, review=review(four_eyes=True))
    again = await team.next_card(card)
    await team.idle()
    assert (again.notifies, team.live_gates(question)) == ({bob.id}, [again])


@pytest.mark.parametrize("route", ROUTES)
async def test_no_reviewer_is_in_the_private_channel(team, slack, ada, bob, cy, route):
    secret = slack.add_channel("secret", private=True, members=[ada])
    await team.start(slack={"reviewers": [bob.id, cy.id]}, review=review(route))
    question, card = await team.review(channel=secret)
    assert "Nobody in this private channel can approve this." in card.content
    assert "It needs Bob Noyce or Cy Young. Invite them" in card.content
    assert f"/thoth resume {team.session.id}" in card.content
    slack.invite(secret, bob)
    again = await team.next_card(card)
    await team.idle()
    assert (again.notifies, team.live_gates(question)) == ({bob.id}, [again])
    slack.remove(secret, bob)
    assert "Nobody in this private channel" in (await team.next_card(again)).content


async def test_other_reasons_why_nobody_can_approve(team, slack, ada, bob, cy):
    alone = slack.add_channel("alone", private=True, members=[ada])
    small = slack.add_channel("small", members=[ada])
    gone = slack.add_person("Gil Gone")
    gone.user.deactivated = True
    apart = {"reviewers": [bob.id], "phase_reviewers": {"F7": [cy.id]}}
    for channel, keys, said in (
        (alone, {"review": review(four_eyes=True)}, "It needs a second person. Invite them"),
        (small, {"slack": {"reviewers": [bob.id]}}, "It needs Bob Noyce. Invite them, so that"),
        (None, {"slack": {"reviewers": [gone.id]}}, "none of its reviewers has an active account"),
        (None, {"slack": apart, "review": review()}, "Choose “Review step by step”"),
        (
            ada.direct,
            {"slack": {"reviewers": [bob.id, cy.id]}, "language": "it"},
            "Qui nessuno può approvare. Serve Bob Noyce o Cy Young",
        ),
    ):
        await team.restart(**keys)
        assert said in (await team.review(channel=channel))[1].content


async def test_cards_and_refusals_name_people(team, slack, ada, bob, cy):
    group = slack.add_group("reviewers", [cy])
    await team.start(slack={"reviewers": [bob.id, group.id]})
    _, card = await team.review()
    assert f"This needs <@{bob.id}> or {group.id}." in card.content
    await ada.click(card, "choice:approve")
    await ada.sees("can approve this. This needs Bob Noyce or Cy Young.", ephemeral=True)
    later = await team.click(card, "choice:approve", bob)
    assert "This needs Bob Noyce or Cy Young." in later.content and not later.notifies


async def questioned(team, route="quick", **keys):
    await team.start(slack={"reviewers": [team.bob.id, team.cy.id]}, review=review(route), **keys)
    question, card = await team.review()
    await team.bob.choose(card, "menu", "ask_asker")
    await team.bob.submit({"text": "With tax?"})
    await team.ada.sees("With tax?", thread=question)
    return question, card


@pytest.mark.parametrize("route", ROUTES)
async def test_the_askers_reply_is_an_answer(team, slack, ada, bob, cy, route):
    question, card = await questioned(team, route)
    assert "❓ Bob Noyce asks you: With tax?" in (await ada.open_home()).content
    assert "Waiting for Ada Byron to answer" in (await bob.open_home()).content
    await ada.reply(question, "@cy do you know?")
    await cy.reply(question, "No idea")
    async with slack.inbound_fault("duplicate"):
        await ada.reply(question, "@bob Without <tax>")
    assert (await bob.sees("Ada Byron has answered:\nWithout <tax>")).notifies == {bob.id}
    await team.idle()
    assert [r.detail for r in team.recorded("asker_answered")] == ["Without <tax>"]
    assert (team.session.state.corrections, team.live_gates(question)) == ([], [card])
    assert not [m for m in ada.messages() if m.only_for]
    assert "Nothing needs you" in (await ada.open_home()).content
    assert "Ada Byron answered: Without <tax>" in (await bob.open_home()).content
    await bob.command(team.channel, f"/thoth export {team.session.id}")
    page = (await bob.sees(file=".html")).files[0].content.decode()
    assert "With tax?" in page and "Without &lt;tax&gt;" in page


async def test_the_asker_answers_from_home_and_adds_to_it(team, ada, bob):
    question, _ = await questioned(team, language="it")
    await bob.click(await bob.sees(action="answer_question"), "answer_question")
    await bob.sees("Serve l’intervento di Ada Byron.", ephemeral=True)
    home = await ada.open_home()
    assert "Bob Noyce ti chiede: With tax?" in home.content
    await ada.click(home, "answer_question")
    await ada.modal("With tax?")
    await ada.submit({"text": "Controllo"})
    await ada.home("Per ora non c’è nulla per te.")
    await ada.reply(question, "Senza IVA")
    await ada.click(await ada.sees(action="reply_answer"), "reply_answer")
    assert (await bob.sees("Ada Byron ha risposto:\nSenza IVA")).notifies == {bob.id}


async def test_a_reminder_goes_to_whoever_holds_things_up(team, slack, ada, bob, cy):
    async def reminded(text):
        await team.idle()
        team.later += timedelta(days=1)
        await remind(team.bot.context)
        return (await ada.sees(text)).notifies

    team.now = datetime(2025, 3, 3, 10, tzinfo=UTC)
    question, _ = await questioned(team)
    assert await reminded("this question is still waiting for you:\nWith tax?") == {ada.id}
    await ada.reply(question, "No")
    assert await reminded(f"this is still waiting for you:\n{QUESTION}") == {bob.id, cy.id}
    await ada.mention(slack.add_channel("secret", private=True, members=[ada]), with_sql())
    assert await reminded("cannot go on:\nNobody in this private channel") == {ada.id}


@pytest.mark.parametrize("route", ROUTES)
async def test_a_correction_keeps_a_hand_over(team, ada, bob, cy, route):
    redraft = ONE_STEP.replace("SUM(", "MAX(")
    await team.start(redraft, slack={"reviewers": [bob.id, cy.id]}, review=review(route))
    _, card = await team.review()
    if route == "full":
        card = await team.click(card, "choice:approve", bob)
    await bob.choose(card, "menu", "hand_over")
    await bob.submit({"person": cy.id})
    card = await team.next_card(card)
    await ada.click(card, "freetext")
    await ada.submit({"text": "The highest price instead"})
    card = await team.next_card(card)
    assert (card.notifies, "MAX(" in team.session.sql) == ({cy.id}, True)
    assert "Nothing needs you" in (await bob.open_home()).content
    assert "Asked by Ada Byron" in (await cy.open_home()).content
    await cy.click(card, "choice:approve")
    await team.idle()
    if route == "full" and team.session.phase == "F5":
        await team.click(await team.next_card(card), "choice:approve", cy)
    assert team.session.state.handed_to is None


async def test_a_hand_over_of_an_earlier_version_ends_with_any_answer(team, ada, bob, cy):
    await team.start(slack={"reviewers": [bob.id, cy.id]})
    await team.review()
    repository, states = team.service.repository, []
    for entry in (
        Entry(type="gate_handed_over", subject=cy.id, actor=bob.id, phase="F4"),
        Entry(type="sql_edited", actor=bob.id, phase="F4"),
    ):
        with repository.holding(team.session.id) as held:
            states.append(repository.commit(held, [entry]).state.handed_to)
    assert states == [cy.id, None]
