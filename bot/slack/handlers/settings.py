"""`/thoth settings`: the deployment's default workspace and its model."""

from collections.abc import Sequence
from typing import get_args

from bot.config.providers import Thinking
from bot.phrases import Phrase, phrase
from bot.slack.handlers.sessions import done
from bot.slack.render.blocks import Json, aside, entry, option, text_box
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.workflow.permissions import PermissionDenied

routes = Router()

_DEFAULT = "-"
_MOST_OPTIONS = 99
_SELECTS = ("workspace", "provider", "thinking")


async def _check_admin(request: SlackRequest) -> None:
    """The model serves every workspace, so one workspace's admin cannot change it for the rest."""
    governed = [e for e in request.context.registry.engines.values() if e.sessions.rules.admins]
    allowed = [e.sessions.rules.is_admin(await request.actor(e)) for e in governed]
    if not (allowed and all(allowed)):
        raise PermissionDenied(
            phrase("Only an admin can change the settings. The workspace files name the admins.")
        )


@routes.command("settings", phrase("Admins: choose the workspace and the model."))
async def settings_form(request: SlackRequest) -> None:
    await _check_admin(request)
    registry, say = request.context.registry, request.say
    now = registry.settings

    def select(name: str, label: Phrase, values: Sequence[str]) -> Json:
        options = {_DEFAULT: option(say(phrase("Default")), _DEFAULT)}
        options |= {value: option(value, value) for value in values[:_MOST_OPTIONS]}
        chosen = options.get(getattr(now, name), options[_DEFAULT])
        element = {
            "type": "static_select",
            "options": [*options.values()],
            "initial_option": chosen,
        }
        return entry(name, say(label), element)

    model = text_box(now.model or "", multiline=False, most=200)
    blocks = [
        select("workspace", phrase("Workspace for direct messages"), list(registry.engines)),
        select("provider", phrase("Provider"), now.provider_names),
        entry("model", say(phrase("Model")), model, optional=True),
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
        if chosen := request.entered(name, "selected_option"):
            fields[name] = None if chosen["value"] == _DEFAULT else chosen["value"]
    if "model" in request.state:
        fields["model"] = (request.entered("model") or "").strip() or None
    await request.context.registry.change_settings(**fields)
    await done(request, phrase("Saved. The settings hold from the next question on."))
