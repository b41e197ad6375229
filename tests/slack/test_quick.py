"""The quick card in a thread, and the buttons of every approval card."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.drafts import WHICH_ORDERS, WHICH_REVENUE, draft
from tests.support.orders import Shop
from tests.support.reviews import THREE_STEPS
from tests.support.slack import with_sql

QUICK, QUESTION = {"route": "quick"}, Shop.QUESTION
NET, GROSS = (reading["label"] for reading in WHICH_REVENUE["readings"])
LEFT_OUT, COUNTED = (reading["label"] for reading in WHICH_ORDERS["readings"])
MULTIPLIED = "SELECT SUM(b.price) AS total FROM book b JOIN review r ON r.book_id = b.id"


@pytest.fixture
def start(team):
    async def start(**keys):
        Shop(team.home)
        team.now = datetime(2026, 2, 10, tzinfo=UTC)
        url = f"sqlite:///{team.home / 'shop.sqlite'}"
        await team.start(draft(WHICH_REVENUE, WHICH_ORDERS), url=url, review=QUICK, **keys)
        return await team.ask(text=QUESTION)

    return start


def buttons(card):
    return {c.action_id: c.element.get("style") for c in card.controls if c.type == "button"}


async def test_a_switch_redraws_the_card_and_one_tap_finishes(team, ada, start):
    question, card = await start()
    assert f"{NET}\nOr: {GROSS} → €37" in card.content
    await ada.choose(card, "switch", "choice:switch1-r2")
    redrawn = await ada.sees(f"Was: {NET} (€30)\nNow: {GROSS} (€37)", action="choice:approve")
    assert redrawn.ts == card.ts
    await ada.click(card, "choice:approve")
    await ada.sees("already answered", ephemeral=True)
    assert team.recorded("sql_approved") == []

    await ada.click(redrawn, "choice:approve")
    result = await ada.sees(thread=question, action="build_datamart")
    await team.idle()
    _, status, settled, last = [m for m in ada.messages(thread=question) if not m.only_for]
    assert status.content.startswith("Finished.") and last.ts == result.ts
    assert settled.content == f"✅ Approved, with: {GROSS}; {LEFT_OUT}"
    assert "37" in result.content and "Approved by Ada" in result.content

    await ada.click(result, "build_datamart", times=2)
    built = await ada.sees("Is this datamart ready to keep?")
    assert "asked for a datamart of" in ada.messages(thread=built)[0].content
    await ada.sees("A datamart is built from this answer", thread=question)
    assert len(team.sessions()) == 2


async def test_the_card_stays_the_reviewer_s_while_the_asker_switches(team, ada, bob, start):
    question, card = await start(slack={"reviewers": [team.bob.id]})
    assert card.notifies == {bob.id}
    await ada.choose(card, "switch", "choice:switch2-r2")
    redrawn = await bob.sees("What changed", action="choice:approve")
    assert redrawn.ts == card.ts and "This needs Bob" in redrawn.content
    await bob.click(redrawn, "choice:approve")
    assert "120" in (await ada.sees("Approved by Bob", thread=question)).content


async def test_the_card_is_redrawn_after_a_restart_too(team, ada, start):
    question, card = await start()
    await team.stop()
    await team.start()
    await ada.choose(card, "switch", "choice:switch1-r2")
    await ada.sees("What changed", action="choice:approve")
    await team.idle()
    assert [message.ts for message in team.live_gates(question)] == [card.ts]


@pytest.mark.parametrize("route", ["full", "express", "quick"])
async def test_approval_cards_have_five_buttons_and_nobody_reads_a_phase_id(team, ada, route):
    await team.start(review={"route": route})
    question, card = await team.ask(text=with_sql(THREE_STEPS))
    picker = await team.click(card, "back")
    read = [picker.content]
    card = await team.click(picker, "choice:cancel")
    while True:
        assert len(buttons(card)) == 5 and {"freetext", "back", "exit"} < buttons(card).keys()
        read += [message.content for message in ada.messages(thread=question)]
        if route == "quick" or "choice:skip" in card.actions:
            break
        card = await team.click(card, "choice:approve")
    assert re.findall(r"\bF[1-8]\b", " ".join(read)) == []


async def test_while_a_warning_stands_its_fix_is_the_primary_button(team):
    await team.start(review=QUICK)
    _, card = await team.ask(text=with_sql(MULTIPLIED))
    assert len(buttons(card)) == 6
    assert [action for action, style in buttons(card).items() if style] == ["choice:fix1"]
    assert buttons(await team.click(card, "choice:fix1"))["choice:approve"] == "primary"


async def test_a_warning_is_worded_once_in_its_thread(team, ada):
    await team.start(review={"route": "express"})
    question, card = await team.ask(text=with_sql(MULTIPLIED))
    card = await team.click(card, "choice:approve")
    [warning] = team.session.warnings
    assert "warning on the result above" in card.content and len(team.said(warning)) == 1
    await ada.click(card, "choice:skip")
    await ada.sees("Finished, with a warning", thread=question)
    await team.idle()
    assert len(team.said(warning)) == 1


async def test_a_heavy_query_runs_only_after_its_one_tap(team, ada, start):
    question, card = await start(database={"cost_warning_rows": 1})
    assert "The figure comes with the approval" in card.content and "€" not in card.content
    assert card.content.count(team.session.state.facts("draft").held) == 1
    await ada.choose(card, "switch", "choice:switch1-r2")
    await ada.click(await ada.sees("What changed", action="choice:approve"), "choice:approve")
    assert "€37" in (await ada.sees("Approved by Ada", thread=question)).content
