"""Whole conversations with an unmodified Bolt app, over each transport."""

import pytest

from bot.sandbox.errors import NeverHappened
from tests.sandbox.app import by_http, by_socket
from tests.sandbox.waiter import waiter


@pytest.fixture(autouse=True, params=[by_socket, by_http])
async def running(request, slack):
    async with request.param(slack, waiter(slack)):
        yield
    assert slack.violations == []


async def test_a_checklist_keeps_each_persons_ticks(slack, ada, bob, channel):
    question = await ada.mention(channel, "lunch?")
    card = await ada.sees(action="order", thread=question)
    await ada.tick(card, "cake")
    await bob.untick(card, "soup")
    assert (ada.ticked(card), bob.ticked(card)) == (["soup", "cake"], [])
    await ada.click(card, "order")
    answered = await bob.sees("ordered soup, cake", after=card)
    assert (answered.ts, answered.actions) == (card.ts, [])


async def test_a_modal_shows_errors_then_closes(ada, channel):
    await ada.mention(channel, "lunch?")
    await ada.click(await ada.sees(action="note"), "Note")
    await ada.modal("Order")
    await ada.submit({"note": "pineapple"})
    assert ada.modals[-1].errors == {"note": "Not on a pizza."}
    await ada.submit({"text": "olives"})
    assert ada.modals == []
    assert (await ada.sees("Kitchen told: olives", channel=ada.direct)).notifies == {ada.id}


async def test_a_modal_opens_from_home_and_stacks(ada):
    await ada.click(await ada.open_home(), "note")
    await ada.click(await ada.modal(), "more")
    await ada.modal("Allergens")
    await ada.cancel()
    assert [view.title for view in ada.modals] == ["Order"]


async def test_a_command_is_answered_to_its_sender_alone(ada, bob, channel):
    await ada.command(channel, "/lunch fish & chips for @bob")
    answer = await ada.sees(ephemeral=True)
    assert answer.text == "Noted: fish &amp; chips for <@U0BOB|bob>"
    assert bob.messages() == []


async def test_typed_text_arrives_escaped(ada):
    await ada.dm("a < b & <!channel> `@ada` https://example.com/?a=1&b=2.")
    assert (await ada.sees()).text == (
        "You said: a &lt; b &amp; &lt;!channel&gt; `@ada` <https://example.com/?a=1&amp;b=2>."
    )


async def test_a_wait_that_times_out_shows_the_screen(ada, channel):
    await ada.mention(channel, "lunch?")
    await ada.sees(action="order")
    with pytest.raises(NeverHappened, match=r"(?s)text='dinner'.*What would you like.*'order'"):
        await ada.sees("dinner", timeout=0.01)
