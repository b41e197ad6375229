"""`/thoth settings`: the deployment's default workspace and its model."""

from collections.abc import Sequence
from typing import get_args

from bot.config.default_workspace import check_default
from bot.config.providers import Thinking
from bot.errors import InputError
from bot.phrases import Phrase, Value, phrase
from bot.review.workspaces import ServiceRegistry
from bot.slack.handlers.sessions import done
from bot.slack.render.blocks import Json, aside, input_block, text_box
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.workflow.permissions import PermissionDenied

routes = Router()

_DEFAULT = "-"
_MOST_OPTIONS = 99
_SELECTS = ("workspace", "provider", "thinking")


async def _check_admin(request: SlackRequest) -> None:
    """Requires an admin of every workspace that has any, since they share the model."""
    governed = [s for s in request.context.registry if s.rules.admins]
    allowed = [s.rules.is_admin(await request.actor(s)) for s in governed]
    if not (allowed and all(allowed)):
        raise PermissionDenied(
            phrase("Only an admin can change the settings. The workspace files name the admins."),
            # Where several workspaces have admins, no one list of people is right.
            governed[0].rules.admins if len(governed) == 1 else (),
        )


@routes.command("settings", phrase("Admins: choose the workspace and the model."))
async def settings_form(request: SlackRequest) -> None:
    await _check_admin(request)
    registry, say = request.context.registry, request.say
    now = registry.settings

    def select(name: str, label: Phrase, values: Sequence[str]) -> Json:
        choices: dict[str, Value] = {_DEFAULT: phrase("Default")}
        choices |= {value: value for value in values[:_MOST_OPTIONS]}
        return request.select_input(name, label, choices, getattr(now, name))

    model = text_box(now.model or "", multiline=False, most=200)
    blocks = [
        select("workspace", phrase("Workspace for direct messages"), list(registry.by_name)),
        select("provider", phrase("Provider"), now.provider_names),
        input_block("model", say(phrase("Model")), model, optional=True),
        select("thinking", phrase("Thinking"), get_args(Thinking)),
    ]
    if registry.deployment.environ.get("THT_MODEL"):
        blocks.append(aside(say(phrase("THT_MODEL is set, and overrides the model named here."))))
    await request.open_form("settings", phrase("Settings"), blocks, phrase("Save"))


@routes.on("submission", "settings", durable=True)
async def save(request: SlackRequest) -> None:
    await _check_admin(request)
    fields: dict[str, object] = {}
    for name in _SELECTS:
        if chosen := request.selected(name):
            fields[name] = None if chosen == _DEFAULT else chosen
    if "model" in request.state:
        fields["model"] = (request.entered("model") or "").strip() or None
    registry = request.context.registry
    if "workspace" in fields:
        _check_workspace(registry, fields["workspace"])
    await registry.change_settings(**fields)
    saved = phrase("Saved. The settings hold from the next question on.")
    if registry.default() is None:
        saved = phrase("{saved} Direct messages still have no workspace.", saved=saved)
    await done(request, saved)


def _check_workspace(registry: ServiceRegistry, chosen: object) -> None:
    if chosen is not None and chosen not in registry.by_name:
        raise InputError(phrase("Thoth no longer serves that workspace. Open the settings again."))
    workspaces = [service.workspace for service in registry]
    check_default(workspaces, registry.settings.workspace, str(chosen) if chosen else None)
