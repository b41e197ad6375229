"""Who the app is, and looking up people, groups and conversations."""

from bot.sandbox.errors import ApiError, violation
from bot.sandbox.installation import BOT_USER_ID
from bot.sandbox.methods.arguments import Arguments, need_channel_scope
from bot.sandbox.payloads import channel_json, message_json, user_json
from bot.sandbox.records import TEAM_ID, Json, Message
from bot.sandbox.workspace import SlackWorkspace

MOST_IN_GROUP_MESSAGE = 8


def auth_test(team: SlackWorkspace, arguments: Arguments) -> Json:
    return {
        "url": team.url + "/",
        "team": "Sandbox",
        "team_id": TEAM_ID,
        "user": team.bot.handle,
        "user_id": BOT_USER_ID,
        "bot_id": team.bot.bot_id,
        "is_enterprise_install": False,
    }


def open_connection(team: SlackWorkspace, arguments: Arguments) -> Json:
    ticket = team.deliveries.sockets.ticket()
    return {"url": f"ws{team.url.removeprefix('http')}/link?ticket={ticket}"}


def user_info(team: SlackWorkspace, arguments: Arguments) -> Json:
    if not (user := team.users.get(arguments.required("user"))):
        raise ApiError("user_not_found")
    return {"user": user_json(user)}


def list_users(team: SlackWorkspace, arguments: Arguments) -> Json:
    """List the users, except those of other organisations."""
    users, more = arguments.page([u for u in team.users.values() if u.team_id == TEAM_ID], 1000)
    return {"members": [user_json(user) for user in users], **more}


def list_groups(team: SlackWorkspace, arguments: Arguments) -> Json:
    return {
        "usergroups": [
            {"id": group.id, "team_id": TEAM_ID, "handle": group.handle, "name": group.handle}
            | ({"users": group.members} if arguments.flag("include_users") else {})
            for group in team.groups.values()
        ]
    }


def group_members(team: SlackWorkspace, arguments: Arguments) -> Json:
    if not (group := team.groups.get(arguments.required("usergroup"))):
        raise ApiError("no_such_subteam")
    return {"users": group.members}


def channel_info(team: SlackWorkspace, arguments: Arguments) -> Json:
    channel = team.bot_channel(arguments.required("channel"), member=False)
    need_channel_scope(team, channel.type, "read")
    return {"channel": channel_json(team, channel)}


def channel_members(team: SlackWorkspace, arguments: Arguments) -> Json:
    channel = team.bot_channel(arguments.required("channel"), member=False)
    need_channel_scope(team, channel.type, "read")
    members, more = arguments.page(sorted(channel.members), 100)
    return {"members": members, **more}


def open_conversation(team: SlackWorkspace, arguments: Arguments) -> Json:
    ids = set(arguments.required("users").split(","))
    need_channel_scope(team, "mpim" if len(ids) > 1 else "im", "write")
    if len(ids) > MOST_IN_GROUP_MESSAGE:
        raise violation("too_many_users")
    for id in ids:
        if not (user := team.users.get(id)):
            raise ApiError("user_not_found")
        if user.kind == "bot":
            raise ApiError("cannot_dm_bot")
        if user.deactivated:
            raise ApiError("user_disabled")
    channel = team.group_message(ids) if len(ids) > 1 else team.direct_channel(*ids)
    return {"channel": channel_json(team, channel)}


def replies(team: SlackWorkspace, arguments: Arguments) -> Json:
    channel = _readable_channel(team, arguments)
    root = team.find(channel, arguments.required("ts"), "thread_not_found")
    return _messages(team, arguments, [root, *team.replies(root)], 1000)


def history(team: SlackWorkspace, arguments: Arguments) -> Json:
    channel = _readable_channel(team, arguments)
    found = [
        m
        for m in reversed(team.messages.values())
        if m.channel == channel and not m.only_for and (m.broadcast or not m.thread_ts)
    ]
    return _messages(team, arguments, found, 100)


def _readable_channel(team: SlackWorkspace, arguments: Arguments) -> str:
    channel = team.bot_channel(arguments.required("channel"))
    need_channel_scope(team, channel.type, "history")
    return channel.id


def _messages(team: SlackWorkspace, arguments: Arguments, found: list[Message], size: int) -> Json:
    try:
        oldest = float(arguments.values.get("oldest") or 0)
        latest = float(arguments.values.get("latest") or "inf")
    except (TypeError, ValueError):
        raise violation("invalid_ts_oldest", "oldest and latest must be timestamps") from None
    edges = (oldest, latest) if arguments.flag("inclusive") else ()
    found = [m for m in found if oldest < float(m.ts) < latest or float(m.ts) in edges]
    page, more = arguments.page(found, size)
    metadata = arguments.flag("include_all_metadata")
    return {"messages": [message_json(team, m, metadata=metadata) for m in page], **more}
