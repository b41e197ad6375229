"""Failures of the app's calls, as the SDK meets them."""

import asyncio

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient


@pytest.fixture
def post(client, channel):
    return lambda text="x": client.chat_postMessage(channel=channel.id, text=text)


@pytest.mark.parametrize(
    ("fault", "raised", "stored"),
    [
        ("ratelimited", SlackApiError, 0),
        ("server_error", SlackApiError, 0),
        ("not_json", SlackApiError, 0),
        ("restricted_action", SlackApiError, 0),
        ("drop_before", aiohttp.ClientError, 0),
        ("drop_after", aiohttp.ClientError, 1),
    ],
)
async def test_a_fault_strikes_once(slack, post, fault, raised, stored):
    slack.fail("chat.postMessage", fault)
    with pytest.raises(raised):
        await post()
    assert len(slack.messages) == stored
    await post()
    assert [call.error for call in slack.calls("chat.postMessage")] == [fault, None]
    assert slack.violations == []


async def test_the_default_client_posts_twice_after_a_dropped_connection(slack, channel):
    slack.fail("chat.postMessage", "drop_after")
    resending = AsyncWebClient(slack.bot_token, base_url=slack.api_url)
    await resending.chat_postMessage(channel=channel.id, text="x")
    assert len(slack.messages) == 2


async def test_a_fault_can_pick_its_call_and_be_healed(slack, post):
    slack.fail("*", "ratelimited", times=9, seconds=7, when=lambda call: call["text"] == "gate")
    await post("status")
    with pytest.raises(SlackApiError) as refusal:
        await post("gate")
    assert refusal.value.response.status_code == 429
    assert refusal.value.response.headers["Retry-After"] == "7"
    slack.heal()
    await post("gate")


async def test_a_slow_reply_comes_after_the_post_is_stored(slack, ada, post):
    slack.fail("chat.postMessage", "slow", seconds=60)
    posting = asyncio.create_task(post())
    await ada.sees("x")
    assert not posting.done()
    slack.clock.advance(60)
    assert (await posting)["ok"]


@pytest.mark.parametrize(
    "step", ["files.getUploadURLExternal", "upload", "files.completeUploadExternal"]
)
async def test_each_step_of_an_upload_can_fail(slack, client, channel, step):
    slack.fail(step, "server_error")
    with pytest.raises(SlackClientError):
        await client.files_upload_v2(channel=channel.id, filename="a.csv", content="a")
    assert slack.calls()[-1].method == step
    assert slack.messages == []


async def test_posting_is_limited_by_channel(slack, client, post):
    slack.limit_rates()
    outcomes = await asyncio.gather(*(post() for _ in range(12)), return_exceptions=True)
    refused = [outcome for outcome in outcomes if isinstance(outcome, SlackApiError)]
    assert 0 < len(refused) <= 7
    await client.chat_postMessage(channel=slack.add_channel("other").id, text="x")
    slack.clock.advance(int(refused[-1].response.headers["Retry-After"]))
    await post()


async def test_other_methods_are_limited_by_tier(slack, client):
    slack.limit_rates()
    for _ in range(20):
        await client.usergroups_list()
    with pytest.raises(SlackApiError, match="ratelimited"):
        await asyncio.gather(client.usergroups_list(), client.usergroups_list())


def test_a_fault_must_name_a_real_method(slack):
    with pytest.raises(ValueError, match="no method"):
        slack.fail("chat.post", "slow")
