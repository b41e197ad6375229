"""Posting, editing and deleting messages, through the Web API and through response URLs."""

import json
import re
from dataclasses import replace
from typing import Any

from bot.sandbox import events
from bot.sandbox.blocks import MESSAGE_TEXT, check_blocks, with_ids
from bot.sandbox.errors import ApiError, violation
from bot.sandbox.installation import BOT_USER_ID
from bot.sandbox.markup import length, mentioned, mentioned_in_blocks, nodes
from bot.sandbox.methods.arguments import Arguments
from bot.sandbox.payloads import message_json
from bot.sandbox.records import Channel, Json, Message
from bot.sandbox.workspace import ResponseUrl, SlackWorkspace

METADATA_BYTES = 8_000
RESPONSE_USES = 5
RESPONSE_SECONDS = 30 * 60


def post_message(team: SlackWorkspace, arguments: Arguments) -> Json:
    target = arguments.required("channel")
    if target in team.users and target != BOT_USER_ID:
        target = team.direct_channel(target).id
    channel = team.bot_channel(target, writing=True)
    if channel.type == "im" and not team.app.messages_tab:
        raise violation("messages_tab_disabled")
    message, _ = events.post(team, compose(team, channel, arguments))
    return {"channel": channel.id, "ts": message.ts, "message": message_json(team, message)}


def post_ephemeral(team: SlackWorkspace, arguments: Arguments) -> Json:
    channel = team.bot_channel(arguments.required("channel"), writing=True)
    if (user := arguments.required("user")) not in channel.members:
        raise ApiError("user_not_in_channel")
    message, _ = events.post(team, compose(team, channel, arguments, only_for=user))
    return {"message_ts": message.ts}


def update(team: SlackWorkspace, arguments: Arguments) -> Json:
    old = _own_message(team, arguments, "cant_update_message")
    if old.blocks and "blocks" not in arguments.values:
        team.call_log.violation(
            "chat.update: without `blocks`, Slack may keep or drop the old ones"
        )
    message = _rewrite(team, old, arguments)
    body = message_json(team, message)
    return {"channel": message.channel, "ts": message.ts, "text": message.text, "message": body}


def delete(team: SlackWorkspace, arguments: Arguments) -> Json:
    message = _own_message(team, arguments, "cant_delete_message")
    events.delete(team, message)
    return {"channel": message.channel, "ts": message.ts}


def get_permalink(team: SlackWorkspace, arguments: Arguments) -> Json:
    channel = team.bot_channel(arguments.required("channel"), member=False)
    message = team.find(channel.id, arguments.required("message_ts"))
    return {"channel": channel.id, "permalink": team.permalink(message)}


def add_reaction(team: SlackWorkspace, arguments: Arguments) -> Json:
    message, reaction = _reaction(team, arguments)
    if reaction in message.reactions:
        raise ApiError("already_reacted")
    team.store(replace(message, reactions=(*message.reactions, reaction)))
    return {}


def remove_reaction(team: SlackWorkspace, arguments: Arguments) -> Json:
    message, reaction = _reaction(team, arguments)
    if reaction not in message.reactions:
        raise ApiError("no_reaction")
    team.store(replace(message, reactions=tuple(r for r in message.reactions if r != reaction)))
    return {}


def use_response_url(team: SlackWorkspace, token: str, arguments: Arguments) -> Json:
    if not (target := team.response_urls.get(token)):
        raise violation("invalid_token")
    if team.clock.now() - target.issued > RESPONSE_SECONDS:
        raise violation("expired_url")
    if target.uses >= RESPONSE_USES:
        raise violation("used_url")
    target.uses += 1
    respond(team, target, arguments)
    return {}


def respond(team: SlackWorkspace, target: ResponseUrl, arguments: Arguments) -> None:
    """Answer a command or a click. After a click the default is to replace the clicked message."""
    deleting = arguments.flag("delete_original")
    if target.source and (deleting or arguments.flag("replace_original", True)):
        if not (source := team.messages.get(target.source.key)):
            raise ApiError("message_not_found")
        if deleting:
            events.delete(team, source)
        else:
            _rewrite(team, source, arguments)
    elif not deleting:
        only_for = None if arguments.optional("response_type") == "in_channel" else target.user
        events.post(team, compose(team, team.channels[target.channel], arguments, only_for))


def compose(
    team: SlackWorkspace, channel: Channel, arguments: Arguments, only_for: str | None = None
) -> Message:
    text, blocks = _content(team, arguments)
    if length(text) > MESSAGE_TEXT:
        team.call_log.violation(f"A text of {length(text)} characters would be split by Slack")
    linking = arguments.flag("link_names") or arguments.optional("parse") == "full"
    mentions = mentioned(text, bare_names=linking) | mentioned_in_blocks(blocks)
    return Message(
        channel=channel.id,
        ts=team.clock.next_ts(),
        user=BOT_USER_ID,
        text=text,
        blocks=blocks,
        thread_ts=thread_of(team, channel, arguments),
        only_for=only_for,
        metadata=_metadata(team, arguments),
        broadcast=arguments.flag("reply_broadcast"),
        notifies=frozenset() if only_for else team.notified(channel, BOT_USER_ID, mentions),
    )


def thread_of(team: SlackWorkspace, channel: Channel, arguments: Arguments) -> str | None:
    if not (ts := arguments.optional("thread_ts")):
        return None
    return team.find(channel.id, ts, "cannot_reply_to_message").root_ts


def check_pictures(team: SlackWorkspace, blocks: list[Json], error: str) -> None:
    for node in nodes(blocks):
        if reference := node.get("slack_file"):
            file = team.files.get(reference.get("id") or reference["url"].rpartition("/")[2])
            if not file or not file.image_type:
                raise violation(error, "invalid slack file: no such image")
            if file.ready_at is None or file.ready_at > team.clock.now():
                raise ApiError(error, "invalid slack file: not processed yet")


def _content(team: SlackWorkspace, arguments: Arguments) -> tuple[str, list[Json]]:
    text = arguments.optional("text")
    blocks: Any = arguments.structure("blocks", "invalid_blocks_format")
    blocks = [] if blocks is None else blocks
    check_blocks(blocks)
    check_pictures(team, blocks, "invalid_blocks")
    if arguments.structure("attachments"):
        raise violation("invalid_attachments", "the sandbox does not draw legacy attachments")
    if not text.strip():
        if not blocks:
            raise violation("no_text")
        team.call_log.violation("A message with blocks has no `text` for notifications")
    return text, with_ids(blocks)


def _metadata(team: SlackWorkspace, arguments: Arguments) -> Json | None:
    if not (metadata := arguments.structure("metadata", "invalid_metadata_format")):
        return None
    if not isinstance(metadata, dict) or not isinstance(metadata.get("event_payload"), dict):
        raise violation("invalid_metadata_schema")
    if len(json.dumps(metadata)) > METADATA_BYTES:
        raise violation("metadata_too_large")
    if not re.fullmatch(r"\w+", str(kind := metadata.get("event_type", ""))):
        team.call_log.violation(f"Slack drops metadata whose event_type is {kind!r}")
        return None
    return metadata


def _rewrite(team: SlackWorkspace, old: Message, arguments: Arguments) -> Message:
    text, blocks = _content(team, arguments)
    if length(text) > MESSAGE_TEXT:
        raise violation("msg_too_long", f"text has {length(text)} characters")
    metadata = _metadata(team, arguments) if "metadata" in arguments.values else old.metadata
    return events.change(team, replace(old, text=text, blocks=blocks, metadata=metadata))[0]


def _own_message(team: SlackWorkspace, arguments: Arguments, error: str) -> Message:
    channel = team.bot_channel(arguments.required("channel"), writing=True)
    message = team.find(channel.id, arguments.required("ts"))
    if message.user != BOT_USER_ID:
        raise violation(error)
    return message


def _reaction(team: SlackWorkspace, arguments: Arguments) -> tuple[Message, tuple[str, str]]:
    channel = team.bot_channel(arguments.required("channel"), writing=True)
    if not re.fullmatch(r"[a-z0-9_+-]+", name := arguments.required("name")):
        raise violation("invalid_name")
    return team.find(channel.id, arguments.required("timestamp")), (name, BOT_USER_ID)
