"""`tht settings`: what `/thoth settings` offers, in the terminal."""

from contextlib import suppress
from typing import Annotated

from typer import Option

from bot.cli.context import open_deployment
from bot.cli.options import Config, Json
from bot.cli.output import aligned, emit
from bot.errors import ConfigError


def settings(
    workspace: Annotated[str | None, Option(help="The default workspace's name.")] = None,
    provider: Annotated[str | None, Option(help="A profile's name, or `embedded`.")] = None,
    model: Annotated[str | None, Option(help="The model's name, or `none`.")] = None,
    thinking: Annotated[str | None, Option(help="`off`, `low`, `medium` or `high`.")] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Show or change the global settings.

    An empty value restores the default. A running bot sees the change at its next start.
    """
    given = {"workspace": workspace, "provider": provider, "model": model, "thinking": thinking}
    changes = {key: value.strip() or None for key, value in given.items() if value is not None}
    deployment = open_deployment(config)
    if "workspace" in changes:
        from bot.config.default_workspace import check_default

        # This command is also how a setting that cannot be read gets mended.
        with suppress(ConfigError):
            before = deployment.settings().workspace
            check_default(deployment.workspaces(), before, changes["workspace"])
    current = deployment.change_settings(**changes) if changes else deployment.settings()
    shown = {key: getattr(current, key) for key in given}
    rows = [(key, value or "(default)") for key, value in shown.items()]
    emit(as_json, shown, aligned(("SETTING", "VALUE"), rows))
