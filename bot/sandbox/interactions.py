"""Commands, clicks and submissions: the payloads, and what their acks do."""

import contextlib
from collections.abc import Iterator

from bot.sandbox.call_log import Delivery
from bot.sandbox.controls import Control, Value
from bot.sandbox.errors import ApiError, NotAllowed
from bot.sandbox.installation import APP_ID
from bot.sandbox.markup import encode_typed, escape
from bot.sandbox.methods.arguments import Arguments
from bot.sandbox.methods.chat import respond
from bot.sandbox.methods.views import answer_submission
from bot.sandbox.payloads import message_json, view_json
from bot.sandbox.records import TEAM_DOMAIN, TEAM_ID, Channel, Json, Message, SlackView, User
from bot.sandbox.workspace import ResponseUrl, SlackWorkspace


async def run_command(team: SlackWorkspace, user: User, channel: Channel, line: str) -> Delivery:
    command, text = [*line.strip().split(maxsplit=1), "", ""][:2]
    definition = team.app.commands.get(command.lower())
    if not definition or user.kind in ("outsider", "bot"):
        raise NotAllowed(f"{command} is not a valid command.")
    names = team.typed_names() | {
        f"@{u.handle}": f"<@{u.id}|{u.handle}>" for u in team.users.values()
    }
    payload = {
        "token": team.app.verification_token,
        "api_app_id": APP_ID,
        "team_id": TEAM_ID,
        "team_domain": TEAM_DOMAIN,
        "channel_id": channel.id,
        "channel_name": _channel_name(channel),
        "user_id": user.id,
        "user_name": user.handle,
        "command": command.lower(),
        "text": encode_typed(text, names) if definition.get("should_escape") else escape(text),
        "is_enterprise_install": "false",
        "response_url": team.new_response_url(user.id, channel.id),
        "trigger_id": team.new_trigger(user.id),
    }
    delivery = await team.deliveries.request("slash_commands", payload)
    if delivery.response.get("text") or delivery.response.get("blocks"):
        with _recording_violations(team, delivery):
            target = ResponseUrl(user.id, channel.id, None, team.clock.now())
            respond(team, target, Arguments(delivery.response))
    return delivery


async def use_control(
    team: SlackWorkspace,
    user: User,
    surface: Message | SlackView,
    control: Control,
    value: Value = None,
    omit_state: bool = False,
) -> Delivery:
    action: Json = {"block_id": control.block_id, "action_id": control.action_id}
    if control.type == "button":
        action |= {
            k: v for k, v in control.element.items() if k in ("type", "text", "value", "url")
        }
    else:
        action |= control.state(value)
    action["action_ts"] = team.clock.next_ts()
    payload = {**_sender(team, user, "block_actions"), "actions": [action]}
    if isinstance(surface, SlackView):
        holder = payload["view"] = view_json(team, surface)
        payload["container"] = {"type": "view", "view_id": surface.id}
    else:
        holder = payload
        payload |= _message_context(team, user, surface)
    if omit_state:
        holder["state"] = {"values": {}}
    return await team.deliveries.request("interactive", payload)


async def submit_view(
    team: SlackWorkspace, user: User, view: SlackView, omit_state: bool
) -> Delivery:
    body = view_json(team, view)
    if omit_state:
        body["state"] = {"values": {}}
    payload = {**_sender(team, user, "view_submission"), "view": body, "response_urls": []}
    delivery = await team.deliveries.request("interactive", payload)
    if delivery.acked:
        with _recording_violations(team, delivery):
            answer_submission(team, view, delivery.response)
    return delivery


async def report_closed(team: SlackWorkspace, user: User, view: SlackView, cleared: bool) -> None:
    payload = {**_sender(team, user, "view_closed"), "view": view_json(team, view)}
    del payload["trigger_id"]
    await team.deliveries.request("interactive", payload | {"is_cleared": cleared})


@contextlib.contextmanager
def _recording_violations(team: SlackWorkspace, delivery: Delivery) -> Iterator[None]:
    """Record an error in an ack as a violation, since an ack gets no reply."""
    try:
        yield
    except ApiError as refusal:
        team.call_log.violation(f"The ack of {delivery.name}: {refusal}")


def _sender(team: SlackWorkspace, user: User, kind: str) -> Json:
    if not team.app.interactive:
        raise NotAllowed("The manifest does not switch interactivity on.")
    if user.kind == "bot":
        raise NotAllowed("Bots cannot use controls.")
    return {
        "type": kind,
        "user": {"id": user.id, "username": user.handle, "team_id": user.team_id},
        "team": {"id": TEAM_ID, "domain": TEAM_DOMAIN},
        "api_app_id": APP_ID,
        "token": team.app.verification_token,
        "trigger_id": team.new_trigger(user.id),
        "is_enterprise_install": False,
    }


def _message_context(team: SlackWorkspace, user: User, message: Message) -> Json:
    container = {
        "type": "message",
        "message_ts": message.ts,
        "channel_id": message.channel,
        "is_ephemeral": bool(message.only_for),
    }
    return {
        "container": container | ({"thread_ts": message.thread_ts} if message.thread_ts else {}),
        "channel": {"id": message.channel, "name": _channel_name(team.channels[message.channel])},
        "response_url": team.new_response_url(user.id, message.channel, message),
        "state": team.entries.state(message.key, message.controls, user.id),
        **({} if message.only_for else {"message": message_json(team, message)}),
    }


def _channel_name(channel: Channel) -> str:
    return "privategroup" if channel.type == "group" else channel.name
