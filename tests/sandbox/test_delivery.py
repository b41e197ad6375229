"""What reaches the app, and the faults on the way there."""

import asyncio

import pytest

from bot.sandbox.server import Sandbox
from tests.sandbox.app import SCOPES, bolt_app, by_http, by_socket, manifest

either_transport = pytest.mark.parametrize("connect", [by_socket, by_http])


def listener(slack):
    """An app that acks everything, and the requests it has seen."""
    app, requests = bolt_app(slack), []

    @app.middleware
    async def record(request, ack):
        requests.append(request)
        return await ack()

    return app, requests


def kinds(requests):
    events = [request.body["event"] for request in requests]
    return [event.get("subtype", event["type"]) for event in events]


@either_transport
async def test_a_mention_arrives_twice_and_a_reply_changes_its_parent(slack, ada, channel, connect):
    app, requests = listener(slack)
    async with connect(slack, app):
        root = await ada.mention(channel, "hello")
        await ada.delete(await ada.edit(await ada.reply(root, "one"), "two"))
    assert kinds(requests) == [
        "app_mention",
        "message",
        "message",
        "message_changed",
        "message_changed",
        "message_deleted",
    ]
    mention, copy, reply, parent, edit, _ = (request.body["event"] for request in requests)
    assert mention["ts"] == copy["ts"] == reply["thread_ts"] == parent["message"]["ts"]
    assert ("channel_type" in mention, copy["channel_type"]) == (False, "channel")
    assert (edit["previous_message"]["text"], edit["message"]["text"]) == ("one", "two")
    assert len({request.body["event_id"] for request in requests}) == 6


async def test_only_subscribed_events_from_the_apps_channels_are_sent():
    async with Sandbox(manifest(SCOPES, ["app_mention", "message.im"])) as slack:
        ada = slack.add_person("Ada")
        app, requests = listener(slack)
        async with by_socket(slack, app):
            await ada.mention(slack.add_channel("with"), "hello")
            await ada.mention(slack.add_channel("without", with_app=False), "hello")
            await ada.mention(ada.direct, "hello")
            await ada.visit("home")
    assert kinds(requests) == ["app_mention", "message"]
    assert requests[1].body["event"]["channel_type"] == "im"


async def test_the_app_is_sent_its_own_posts_and_other_bots(slack, client, channel):
    other = slack.add_person("Deploy", kind="bot")
    slack.invite(channel, other)
    app, requests = listener(slack)
    async with by_socket(slack, app):
        await client.chat_postMessage(channel=channel.id, text="mine")
        await other.say(channel, "theirs")
        await slack.settled()
    assert [d.payload["event"]["text"] for d in slack.deliveries if d.acked] == ["mine", "theirs"]
    assert [request.body["event"]["bot_id"] for request in requests] == ["B0DEPLOY"]


@either_transport
@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("duplicate", [("one", 0), ("one", 1), ("two", 0), ("two", 1)]),
        ("reorder", [("two", 0), ("one", 0)]),
        ("retry_only", [("one", 1), ("two", 1)]),
    ],
)
async def test_inbound_faults(slack, ada, connect, fault, expected):
    app, requests = listener(slack)
    async with connect(slack, app), slack.inbound_fault(fault):
        await ada.dm("one")
        await ada.dm("two")
    seen = [
        (r.body["event"]["text"], int(r.headers.get("x-slack-retry-num", ["0"])[0]))
        for r in requests
    ]
    assert seen == expected
    assert len({request.body["event_id"] for request in requests}) == 2


@pytest.mark.parametrize("fault", ["bad_signature", "stale_signature"])
@pytest.mark.parametrize("verifying", [True, False])
async def test_accepting_a_forged_request_is_a_violation(slack, ada, fault, verifying):
    app, requests = listener(slack)
    if not verifying:
        app = bolt_app(slack, request_verification_enabled=False)
        app.event("message")(nothing)
    async with by_http(slack, app), slack.inbound_fault(fault):
        await ada.dm("hello")
    assert requests == []
    assert slack.violations == ([] if verifying else [f"message: accepted with a {fault}"])


async def nothing():
    pass


async def test_an_event_sent_while_the_app_is_down_is_retried(slack, ada):
    await ada.dm("hello")
    slack.clock.advance(60)
    await slack.until(lambda: len(slack.deliveries) == 3)
    app, requests = listener(slack)
    async with by_socket(slack, app):
        slack.clock.advance(240)
        await slack.until(lambda: slack.deliveries[-1].acked)
    assert [(d.attempt, d.acked) for d in slack.deliveries] == [(n, n == 3) for n in range(4)]
    assert kinds(requests) == ["message"]
    assert slack.violations == []


@either_transport
async def test_a_late_or_missing_ack_is_a_violation(slack, ada, channel, connect):
    app, release = bolt_app(slack), asyncio.Event()

    @app.command("/lunch")
    async def dawdle(ack):
        await release.wait()
        await ack()

    async with connect(slack, app):
        slack.team.deliveries.ack_seconds = 0.1
        assert not (await ada.command(channel, "/lunch")).acked
        release.set()
        await ada.dm("no listener for this")
    assert slack.violations[0] == "/lunch: no ack within 0.1 s"
    assert slack.violations[1].startswith("message: ")


@pytest.mark.parametrize("reason", ["warning", "refresh_requested", "link_disabled"])
async def test_the_sdk_reconnects_when_told_to(slack, ada, reason):
    app, requests = listener(slack)
    async with by_socket(slack, app):
        await slack.disconnect(reason)
        await slack.connected()
        await ada.dm("hello")
    assert kinds(requests) == ["message"]
    assert len(slack.calls("apps.connections.open")) == 2


async def test_the_sdk_replaces_a_silent_socket_and_loses_no_event(slack, ada):
    app, requests = listener(slack)
    async with by_socket(slack, app, ping_interval=0.25):
        slack.silence_sockets()
        await ada.dm("hello")
        assert requests == []
        await slack.connected()
        slack.clock.advance(60)
        await slack.until(lambda: requests)
    assert slack.violations == []


async def test_two_sockets_share_the_traffic(slack, ada):
    (first, to_first), (second, to_second) = listener(slack), listener(slack)
    async with by_socket(slack, first), by_socket(slack, second):
        await slack.connected(2)
        await ada.dm("one")
        await ada.dm("two")
    assert (len(to_first), len(to_second)) == (1, 1)
