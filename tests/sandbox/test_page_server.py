"""What the page's server hands out, and to whom."""

import aiohttp
import pytest

from bot.sandbox.server import Sandbox
from tests.sandbox.app import manifest


@pytest.fixture
async def http(slack):
    async with aiohttp.ClientSession(slack.url) as session:
        yield session


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.com"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
async def test_other_origins_are_refused(slack, http, ada, channel, headers):
    act = {"do": "send", "person": ada.id, "channel": channel.id, "text": "hello"}
    assert (await http.post("/page/act", json=act, headers=headers)).status == 403
    assert (await http.get("/page/state", headers=headers)).status == 403
    assert slack.messages == []
    assert (await http.post("/page/act", json=act, headers={"Origin": slack.url})).status == 200


async def test_a_link_from_elsewhere_opens_the_page(http):
    response = await http.get(
        "/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    )
    assert response.content_type == "text/html"
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"data": '{"do": "send"}'}, 415),
        ({"json": [1]}, 400),
        ({"json": {"do": "send", "person": "U0NOBODY"}}, 409),
        ({"json": {"do": "send", "person": "U0ADA", "channel": "C0", "text": "x"}}, 409),
        ({"json": {"do": "click", "person": "U0ADA", "surface": "gone"}}, 409),
    ],
)
async def test_a_bad_action_gets_a_message(http, ada, body, status):
    response = await http.post("/page/act", **body)
    assert response.status == status
    assert (await response.json())["error"]


async def test_a_person_is_sent_only_what_they_can_see(slack, http, client, ada, bob, channel):
    await ada.say(slack.add_channel("secret", private=True, members=[ada]), "private")
    await ada.dm("direct")
    await client.chat_postEphemeral(channel=channel.id, user=ada.id, text="ephemeral")
    await ada.say(channel, "public")
    screen = await (await http.get("/page/state", params={"as": bob.id})).json()
    assert [message["text"] for message in screen["messages"]] == ["public"]
    assert {place["id"] for place in screen["channels"]} == {channel.id, bob.direct.id}


async def test_an_uploaded_page_is_downloaded_not_shown(http, client):
    upload = await client.files_upload_v2(filename='é"\n.png', content="<script></script>")
    response = await http.get(f"/files/{upload['file']['id']}")
    assert response.content_type == "application/octet-stream"
    assert (
        response.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9%22%0A.png"
    )


async def test_only_the_pages_own_files_are_served(http):
    assert (await http.get("/static/main.js")).content_type == "text/javascript"
    assert (await http.get("/static/..%2Fpage.py")).status == 404


async def test_a_taken_port_is_an_os_error(slack):
    with pytest.raises(OSError, match="address already in use"):
        await Sandbox(manifest(), port=int(slack.url.rpartition(":")[2])).start()
