"""The Web API, called through the unmodified SDK."""

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError

from bot.sandbox.server import Sandbox
from tests.sandbox.app import manifest, section, web_client
from tests.sandbox.gallery import rich, rich_text

PNG = b"\x89PNG\r\n\x1a\n rest"


async def error_of(call):
    with pytest.raises(SlackApiError) as refusal:
        await call
    return refusal.value.response["error"]


async def test_tokens_are_checked(slack, client):
    assert (await client.auth_test())["user_id"] == slack.bot_user_id
    assert await error_of(web_client(slack, "xoxb-other").auth_test()) == "invalid_auth"
    assert (
        await error_of(web_client(slack, slack.app_token).auth_test()) == "not_allowed_token_type"
    )
    assert await error_of(client.api_call("chat.sing")) == "unknown_method"
    assert len(slack.violations) == 3


async def test_scopes_come_from_the_manifest():
    async with Sandbox(manifest(["commands", "channels:history"], [])) as slack:
        client = web_client(slack)
        public, private = slack.add_channel("a"), slack.add_channel("b", private=True)
        assert (await client.conversations_history(channel=public.id))["messages"] == []
        assert await error_of(client.conversations_history(channel=private.id)) == "missing_scope"
        assert (
            await error_of(client.chat_postMessage(channel=public.id, text="x")) == "missing_scope"
        )
        assert slack.used_scopes == {"channels:history"}
        assert "chat:write" in slack.violations[-1]


def test_a_manifest_needs_the_scopes_of_its_events():
    with pytest.raises(ValueError, match="im:history"):
        Sandbox(manifest(["commands"], ["message.im"]))


async def test_a_block_fault_carries_a_pointer(slack, client, channel):
    with pytest.raises(SlackApiError) as refusal:
        await client.chat_postMessage(channel=channel.id, text="x", blocks=[section("")])
    assert "/blocks/0/text/text" in refusal.value.response["response_metadata"]["messages"][0]
    assert slack.messages == []
    assert slack.violations[0].startswith("chat.postMessage: invalid_blocks")


async def test_errors_of_circumstance_are_not_violations(slack, client, ada, channel):
    def post(place, **more):
        return error_of(client.chat_postMessage(channel=place.id, text="x", **more))

    assert await post(slack.add_channel("a", with_app=False)) == "not_in_channel"
    assert await post(slack.add_channel("b", with_app=False, private=True)) == "channel_not_found"
    assert await post(channel, thread_ts="1.000001") == "cannot_reply_to_message"
    guest = slack.add_person("Gus", kind="guest")
    whisper = client.chat_postEphemeral(channel=channel.id, user=guest.id, text="x")
    assert await error_of(whisper) == "user_not_in_channel"
    posted = await client.chat_postMessage(channel=channel.id, text="x")
    await slack.delete_message(slack.messages[0])
    update = client.chat_update(channel=channel.id, ts=posted["ts"], text="y")
    assert await error_of(update) == "message_not_found"
    slack.archive(channel)
    assert await post(channel) == "is_archived"
    slack.revoke_token()
    assert await post(channel) == "token_revoked"
    assert slack.violations == []


async def test_only_the_apps_own_messages_can_be_edited(client, ada, channel):
    theirs = await ada.say(channel, "hello")
    update = client.chat_update(channel=channel.id, ts=theirs.ts, text="x")
    assert await error_of(update) == "cant_update_message"


async def test_long_text_is_a_violation_when_posted_and_an_error_when_updated(
    slack, client, channel
):
    posted = await client.chat_postMessage(channel=channel.id, text="x" * 4000)
    assert slack.violations == []
    await client.chat_postMessage(channel=channel.id, text="x" * 4001)
    assert "4001" in slack.violations[0]
    update = client.chat_update(channel=channel.id, ts=posted["ts"], text="x" * 4001)
    assert await error_of(update) == "msg_too_long"


async def test_replies_are_paged_and_keep_their_metadata(slack, client, ada, channel):
    root = await ada.say(channel, "hello")
    for key in range(4):
        metadata = {"event_type": "posted", "event_payload": {"key": key}}
        reply = await client.chat_postMessage(
            channel=channel.id, thread_ts=root.ts, text="x", metadata=metadata
        )
    await client.chat_update(channel=channel.id, ts=reply["ts"], text="y")
    await client.chat_postEphemeral(channel=channel.id, thread_ts=root.ts, user=ada.id, text="x")
    where = {"channel": channel.id, "ts": root.ts}
    first = await client.conversations_replies(**where, limit=2, include_all_metadata=True)
    pages = [page["messages"] async for page in first]
    assert [len(page) for page in pages] == [2, 2, 1]
    assert pages[-1][0]["metadata"]["event_payload"] == {"key": 3}
    assert "metadata" not in (await client.conversations_replies(**where))["messages"][1]
    assert await error_of(client.conversations_replies(**where, cursor="?")) == "invalid_cursor"
    link = await client.chat_getPermalink(channel=channel.id, message_ts=reply["ts"])
    assert f"/p{reply['ts'].replace('.', '')}?thread_ts={root.ts}" in link["permalink"]


async def test_metadata_with_a_dotted_type_is_dropped(slack, client, channel):
    metadata = {"event_type": "a.b", "event_payload": {}}
    await client.chat_postMessage(channel=channel.id, text="x", metadata=metadata)
    assert slack.messages[0].metadata is None
    assert len(slack.violations) == 1


def verbatim(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


@pytest.mark.parametrize(
    ("text", "block", "notified"),
    [
        ("<@U0ADA>", None, {"U0ADA"}),
        ("<!channel>", section("quiet"), {"U0ADA", "U0BOB"}),
        ("@channel", None, set()),
        ("x", section("@here"), {"U0ADA", "U0BOB"}),
        ("x", section("write to ada@bob.com"), set()),
        ("x", verbatim("@here &lt;!channel&gt;"), set()),
        ("x", verbatim("<!subteam^S0COOKS>"), {"U0BOB"}),
        ("x", rich_text(rich("section", {"type": "user", "user_id": "U0BOB"})), {"U0BOB"}),
        ("x", rich_text(rich("preformatted", {"type": "text", "text": "<!channel>"})), set()),
    ],
)
async def test_who_a_post_notifies(slack, client, bob, channel, text, block, notified):
    slack.add_group("cooks", [bob])
    await client.chat_postMessage(channel=channel.id, text=text, blocks=block and [block])
    assert slack.messages[0].notifies == notified


async def test_edits_and_mentions_out_of_sight_notify_nobody(slack, client, ada, bob):
    private = slack.add_channel("secret", private=True, members=[ada])
    posted = await client.chat_postMessage(channel=private.id, text=f"<@{bob.id}>")
    await client.chat_update(channel=private.id, ts=posted["ts"], text=f"<@{ada.id}>")
    assert slack.messages[0].notifies == set()


async def test_the_directory(slack, client, ada, channel):
    names = {"guest": "Gus", "outsider": "Olga", "bot": "Deploy"}
    people = {kind: slack.add_person(name, kind=kind) for kind, name in names.items()}
    info = {kind: (await client.users_info(user=p.id))["user"] for kind, p in people.items()}
    assert info["guest"]["is_restricted"]
    assert info["bot"]["is_bot"]
    assert info["outsider"]["team_id"] != slack.team_id
    assert await error_of(client.users_info(user="U0NOBODY")) == "user_not_found"

    group = slack.add_group("cooks", [ada])
    assert (await client.usergroups_users_list(usergroup=group.id))["users"] == [ada.id]
    assert await error_of(client.usergroups_users_list(usergroup="S0")) == "no_such_subteam"

    private = slack.add_channel("secret", private=True, members=[ada, people["outsider"]])
    about = (await client.conversations_info(channel=private.id))["channel"]
    assert (about["is_private"], about["is_ext_shared"]) == (True, True)
    members = (await client.conversations_members(channel=private.id))["members"]
    assert members == [ada.id, slack.bot_user_id, people["outsider"].id]
    assert (await client.conversations_open(users=[ada.id]))["channel"]["id"] == ada.direct.id


async def test_reactions(slack, client, ada, channel):
    where = {"channel": channel.id, "timestamp": (await ada.say(channel, "hello")).ts}
    await client.reactions_add(**where, name="eyes")
    assert await error_of(client.reactions_add(**where, name="eyes")) == "already_reacted"
    assert await error_of(client.reactions_add(**where, name=":eyes:")) == "invalid_name"
    await client.reactions_remove(**where, name="eyes")
    assert slack.messages[0].reactions == ()


async def test_an_upload_lands_in_the_thread(slack, client, ada, channel):
    root = await ada.say(channel, "hello")
    await client.files_upload_v2(
        channel=channel.id, thread_ts=root.ts, filename="a.csv", content="é\n", initial_comment="Hi"
    )
    shared = await ada.sees("Hi", file=".csv", thread=root)
    assert shared.files[0].content == "é\n".encode()
    assert slack.violations == []


async def test_an_upload_of_the_wrong_length_is_refused(slack, client):
    assert (
        await error_of(client.files_getUploadURLExternal(filename="a", length=0))
        == "missing_argument"
    )
    slot = await client.files_getUploadURLExternal(filename="a.csv", length=1)
    async with aiohttp.request("POST", slot["upload_url"], data="é".encode()) as response:
        assert (response.status, response.content_type) == (400, "text/plain")
    completing = client.files_completeUploadExternal(files=[{"id": slot["file_id"]}])
    assert await error_of(completing) == "file_not_found"
    assert "2 bytes sent, 1 announced" in slack.violations[-1]


async def test_a_file_is_unusable_until_it_is_ready(slack, client, ada, channel):
    slack.delay_files(30)
    upload = await client.files_upload_v2(channel=channel.id, filename="a.png", content=PNG)
    picture = {"type": "image", "alt_text": "A", "slack_file": {"id": upload["file"]["id"]}}
    post = {"channel": channel.id, "text": "x", "blocks": [picture]}
    assert await error_of(client.chat_postMessage(**post)) == "invalid_blocks"
    assert slack.messages == []
    slack.clock.advance(30)
    await ada.sees(file="a.png")
    await client.chat_postMessage(**post)


async def test_home_is_guarded_by_its_hash(client, ada):
    view = {"type": "home", "blocks": [section("x")]}
    first = (await client.views_publish(user_id=ada.id, view=view))["view"]["hash"]
    await client.views_publish(user_id=ada.id, view=view, hash=first)
    stale = client.views_publish(user_id=ada.id, view=view, hash=first)
    assert await error_of(stale) == "hash_conflict"


async def test_history_outlives_a_restart(tmp_path):
    def furnish(slack):
        people = slack.add_person("Ada"), slack.add_channel("lunch")
        slack.keep_history(tmp_path)
        return people

    async with Sandbox(manifest()) as slack:
        ada, channel = furnish(slack)
        root = await ada.say(channel, "caffè?")
        where = {"channel": channel.id, "thread_ts": root.ts}
        await web_client(slack).files_upload_v2(**where, filename="../a.png", content=PNG)
    async with Sandbox(manifest()) as slack:
        ada, channel = furnish(slack)
        await web_client(slack).chat_postMessage(**where, text="Back again")
        thread = ada.messages(thread=root)
        assert [message.text for message in thread] == ["caffè?", "", "Back again"]
        assert thread[1].files[0].content == PNG
    (tmp_path / "messages.json").write_text("[{")
    async with Sandbox(manifest()) as slack:
        furnish(slack)
        assert slack.messages == []
        assert (tmp_path / "messages.damaged").read_text() == "[{"
