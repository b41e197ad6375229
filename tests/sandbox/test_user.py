"""What people may do, what their controls send, and how long triggers and response URLs last."""

import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.sandbox.errors import NotAllowed
from tests.sandbox.app import (
    actions,
    bolt_app,
    button,
    by_socket,
    checkboxes,
    modal,
    section,
    text_input,
)
from tests.sandbox.gallery import CONTROLS, FORM


@pytest.fixture(autouse=True)
async def next_ack(slack):
    """Runs an app that acks everything; a submission with what is put in this dict."""
    app, response = bolt_app(slack), {}

    @app.middleware
    async def acknowledge(body, ack):
        return await ack(**(response if body.get("type") == "view_submission" else {}))

    async with by_socket(slack, app):
        yield response


@pytest.fixture
def show(slack, client, channel):
    async def show(*blocks, replacing=None):
        content = {"channel": channel.id, "text": "x", "blocks": list(blocks)}
        if replacing:
            await client.chat_update(ts=replacing.ts, **content)
            return slack.latest(replacing)
        await client.chat_postMessage(**content)
        return slack.messages[-1]

    return show


@pytest.fixture
def trigger(ada, channel):
    async def trigger():
        return (await ada.command(channel, "/lunch")).payload["trigger_id"]

    return trigger


def interactions(slack):
    return [d.payload for d in slack.deliveries if d.kind == "interactive"]


async def test_people_cannot_do_what_slack_does_not_offer(slack, client, ada, bob, channel, show):
    card = await show(*CONTROLS)
    outsider, guest = (
        slack.add_person("Olga", kind="outsider"),
        slack.add_person("Gus", kind="guest"),
    )
    slack.invite(channel, outsider)
    await client.chat_postEphemeral(channel=channel.id, user=ada.id, text="x", blocks=CONTROLS)
    attempts = {
        "threads": ada.command(channel, "/lunch", thread=card),
        "/dinner is not": ada.command(channel, "/dinner"),
        "/lunch is not": outsider.command(channel, "/lunch"),
        "this workspace": outsider.visit("home"),
        "not in that channel": guest.say(channel, "hello"),
        "Gus cannot see": guest.click(card, "order"),
        "Bob Noyce cannot see": bob.click(slack.messages[-1], "order"),
        "0 controls": ada.click(card, "approve"),
        "No checkbox": ada.tick(card, "steak"),
        "offers": ada.choose(card, "static_select", "midnight"),
        "no user": ada.choose(card, "users_select", "U0NOBODY"),
        "no modal": ada.submit(),
        "their own": ada.edit(card, "mine now"),
        "empty": ada.dm("  "),
    }
    for complaint, attempt in attempts.items():
        with pytest.raises(NotAllowed, match=complaint):
            await attempt
    assert interactions(slack) == []


async def test_an_outsider_can_click_a_stale_button_days_later(slack, channel, show):
    outsider = slack.add_person("Olga", kind="outsider")
    slack.invite(channel, outsider)
    old = await show(actions(button("approve", value="gate-1")))
    await show(section("Answered"), replacing=old)
    slack.clock.advance(3 * 86_400)
    await outsider.click(old, "approve", times=2)
    first, second = interactions(slack)
    assert first["actions"][0]["value"] == second["actions"][0]["value"] == "gate-1"
    assert first["trigger_id"] != second["trigger_id"]
    assert first["user"]["team_id"] != first["team"]["id"]


async def test_equal_buttons_are_told_apart(ada, show):
    card = await show(*(actions(button("open", value=v), block_id=f"row-{v}") for v in "ab"))
    with pytest.raises(NotAllowed, match="2 controls"):
        await ada.click(card, "open")
    assert (await ada.click(card, "open", value="b")).payload["actions"][0]["block_id"] == "row-b"
    assert (await ada.click(card, "open", block="row-a")).payload["actions"][0]["value"] == "a"


async def test_ticks_last_as_long_as_the_block_id(ada, bob, show):
    card = await show(actions(checkboxes("soup", "cake"), block_id="v1"))
    await ada.tick(card, "cake")
    redrawn = checkboxes("soup", "cake", ticked=["soup"])
    card = await show(actions(redrawn, block_id="v1"), replacing=card)
    assert (ada.ticked(card), bob.ticked(card)) == (["cake"], [])
    card = await show(actions(redrawn, block_id="v2"), replacing=card)
    assert (ada.ticked(card), bob.ticked(card)) == (["soup"], ["soup"])


async def test_each_control_sends_its_own_shape(slack, ada, bob, show):
    card = await show(*CONTROLS)
    await ada.tick(card, "cake")
    await ada.choose(card, "overflow", "print")
    await ada.choose(card, "users_select", bob.id)
    await ada.click(card, "order")
    await ada.click(card, "order", omit_state=True)
    tick, menu, user, click, bare = interactions(slack)
    assert [o["value"] for o in tick["actions"][0]["selected_options"]] == ["soup", "cake"]
    assert menu["actions"][0]["selected_option"]["value"] == "print"
    assert user["actions"][0]["selected_user"] == bob.id
    state = {k: v for block in click["state"]["values"].values() for k, v in block.items()}
    assert state["radio_buttons"] == {"type": "radio_buttons", "selected_option": None}
    assert state["users_select"]["selected_user"] == bob.id
    assert bare["state"] == {"values": {}}


async def test_a_trigger_works_once_and_for_three_seconds(slack, client, trigger):
    used = await trigger()
    await client.views_open(trigger_id=used, view=modal())
    late = await trigger()
    slack.clock.advance(3.1)
    for id, error in [(used, "exchanged"), (late, "expired"), ("1.2", "invalid")]:
        with pytest.raises(SlackApiError, match=f"{error}_trigger_id"):
            await client.views_open(trigger_id=id, view=modal())
    assert len(slack.violations) == 3


async def test_a_stack_holds_three_views(client, ada, trigger, next_ack):
    await client.views_open(trigger_id=await trigger(), view=modal(title="One"))
    await client.views_push(trigger_id=await trigger(), view=modal(title="Two"))
    next_ack.update(response_action="push", view=modal(title="Three"))
    await ada.submit()
    with pytest.raises(SlackApiError, match="push_limit_reached"):
        await client.views_push(trigger_id=await trigger(), view=modal())
    next_ack.update(response_action="update", view=modal(title="Four"))
    await ada.submit()
    await client.views_update(view_id=ada.modals[0].id, view=modal(title="Zero"))
    assert [view.title for view in ada.modals] == ["Zero", "Two", "Four"]
    next_ack.update(response_action="clear", view=None)
    await ada.submit()
    assert ada.modals == []


async def test_a_form_is_checked_before_it_is_sent(slack, client, ada, trigger):
    await client.views_open(trigger_id=await trigger(), view=modal(*FORM, private_metadata="g1"))
    with pytest.raises(NotAllowed, match="between 1 and 3000"):
        await ada.submit({"note": "x" * 3001})
    assert set(ada.modals[-1].errors) == {"note", "multi_static_select"}
    assert interactions(slack) == []
    sent = (await ada.submit({"note": "a < b", "multi_static_select": ["one"]})).payload["view"]
    assert sent["private_metadata"] == "g1"
    assert sent["state"]["values"]["note"]["text"]["value"] == "a < b"


async def test_errors_must_name_an_input_block(slack, client, ada, trigger, next_ack):
    await client.views_open(trigger_id=await trigger(), view=modal(text_input()))
    next_ack.update(response_action="errors", errors={"text": "That is the action id."})
    await ada.submit({"note": "x"})
    assert "must name input blocks" in slack.violations[0]


@pytest.mark.parametrize("notify", [True, False])
async def test_cancel_is_reported_only_on_request(slack, client, ada, trigger, notify):
    await client.views_open(trigger_id=await trigger(), view=modal(notify_on_close=notify))
    await ada.cancel()
    assert [payload["type"] for payload in interactions(slack)] == ["view_closed"] * notify


async def test_a_response_url_works_five_times_in_half_an_hour(slack, ada):
    elsewhere = slack.add_channel("elsewhere", with_app=False)
    busy, late = [
        AsyncWebhookClient((await ada.command(elsewhere, "/lunch")).payload["response_url"])
        for _ in range(2)
    ]
    assert [(await busy.send(text="x")).body for _ in range(6)] == ["ok"] * 5 + ["used_url"]
    slack.clock.advance(30 * 60 + 1)
    assert (await late.send(text="x")).body == "expired_url"
    assert [message.only_for for message in slack.messages] == [ada.id] * 5


async def test_a_clicks_response_url_replaces_the_message_unless_told_not_to(slack, ada, show):
    card = await show(actions(button("go")))
    hook = AsyncWebhookClient((await ada.click(card, "go")).payload["response_url"])
    await hook.send(text="aside", replace_original=False)
    await hook.send(text="replaced")
    assert [(m.text, m.only_for) for m in slack.messages] == [("replaced", None), ("aside", ada.id)]
    await hook.send(delete_original=True)
    assert [message.text for message in slack.messages] == ["aside"]
