"""Modals and App Home."""

from dataclasses import replace
from typing import Any

from bot.sandbox.blocks import check_view, with_ids
from bot.sandbox.errors import ApiError, violation
from bot.sandbox.methods.arguments import Arguments
from bot.sandbox.methods.chat import check_pictures
from bot.sandbox.payloads import view_json
from bot.sandbox.records import Json, SlackView, new_id
from bot.sandbox.workspace import SlackWorkspace

TRIGGER_SECONDS = 3
STACK = 3


def open_view(team: SlackWorkspace, arguments: Arguments) -> Json:
    definition = _checked(team, arguments.structure("view"), "modal")
    user = _use_trigger(team, arguments)
    team.modals[user] = []
    return {"view": view_json(team, _push(team, user, definition))}


def push_view(team: SlackWorkspace, arguments: Arguments) -> Json:
    definition = _checked(team, arguments.structure("view"), "modal")
    user = _use_trigger(team, arguments)
    if not team.modals.get(user):
        raise ApiError("not_found", "no modal is open")
    return {"view": view_json(team, _push(team, user, definition))}


def update_view(team: SlackWorkspace, arguments: Arguments) -> Json:
    external = arguments.optional("external_id")
    id = "" if external else arguments.required("view_id")
    for view in [*team.homes.values(), *(v for stack in team.modals.values() for v in stack)]:
        if view.id == id or view.fields.get("external_id") == external:
            definition = _checked(team, arguments.structure("view"), view.fields["type"])
            _check_hash(view, arguments)
            return {"view": view_json(team, _redraw(team, view, definition))}
    raise ApiError("not_found")


def publish_view(team: SlackWorkspace, arguments: Arguments) -> Json:
    if not team.app.home_tab:
        raise violation("not_enabled")
    if (user := arguments.required("user_id")) not in team.users:
        raise ApiError("user_not_found")
    definition = _checked(team, arguments.structure("view"), "home")
    if home := team.homes.get(user):
        _check_hash(home, arguments)
    return {"view": view_json(team, _redraw(team, home or _blank(user), definition))}


def answer_submission(team: SlackWorkspace, view: SlackView, response: Json) -> None:
    """Do what the ack of a `view_submission` asks."""
    stack = team.modals[view.user]
    index = next((i for i, open in enumerate(stack) if open.id == view.id), None)
    action = response.get("response_action")
    if index is None:
        return
    if action == "errors":
        errors = response.get("errors")
        inputs = {block["block_id"] for block in view.blocks if block["type"] == "input"}
        if not isinstance(errors, dict) or not errors or not errors.keys() <= inputs:
            raise violation("invalid_errors", f"{errors} must name input blocks: {sorted(inputs)}")
        stack[index] = replace(stack[index], errors=errors, version=team.call_log.touch())
    elif action == "update":
        _redraw(team, stack[index], _checked(team, response.get("view"), "modal"))
    elif action == "push":
        _push(team, view.user, _checked(team, response.get("view"), "modal"))
    elif action == "clear" or not response:
        del stack[0 if action else index :]
        team.call_log.touch()
    else:
        raise violation("invalid_response_action", f"cannot act on {response}")


def _checked(team: SlackWorkspace, definition: Any, kind: str) -> Json:
    check_view(definition, kind)
    check_pictures(team, definition["blocks"], "invalid_arguments")
    return dict(definition)


def _check_hash(view: SlackView, arguments: Arguments) -> None:
    if arguments.optional("hash") not in ("", view.hash):
        raise ApiError("hash_conflict")


def _use_trigger(team: SlackWorkspace, arguments: Arguments) -> str:
    if not (trigger := team.triggers.get(arguments.required("trigger_id"))):
        raise violation("invalid_trigger_id")
    if trigger.used:
        raise violation("exchanged_trigger_id")
    if team.clock.now() - trigger.issued > TRIGGER_SECONDS:
        raise violation("expired_trigger_id")
    trigger.used = True
    return trigger.user


def _blank(user: str) -> SlackView:
    id = new_id("V")
    return SlackView(id=id, user=user, hash="", fields={}, root_id=id)


def _push(team: SlackWorkspace, user: str, definition: Json) -> SlackView:
    stack = team.modals[user]
    if len(stack) >= STACK:
        raise violation("push_limit_reached")
    view = _blank(user)
    stack.append(replace(view, root_id=stack[0].id, previous_id=stack[-1].id) if stack else view)
    return _redraw(team, stack[-1], definition)


def _redraw(team: SlackWorkspace, old: SlackView, definition: Json) -> SlackView:
    view = replace(
        old,
        blocks=with_ids(definition["blocks"]),
        fields={key: value for key, value in definition.items() if key != "blocks"},
        hash=team.clock.next_ts(),
        errors={},
        version=team.call_log.touch(),
    )
    team.entries.draw(view.key, view.controls, old.controls)
    if definition["type"] == "home":
        team.homes[view.user] = view
    else:
        stack = team.modals[view.user]
        stack[:] = [view if open.id == view.id else open for open in stack]
    return view
