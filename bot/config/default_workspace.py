"""Checks a change of the default workspace, for Slack and the terminal alike."""

from collections.abc import Sequence

from bot.config.workspace import Workspace
from bot.errors import InputError
from bot.phrases import phrase


def check_default(workspaces: Sequence[Workspace], current: str | None, chosen: str | None) -> None:
    """Refuses a default workspace that would leave without data a conversation that has some."""
    if len(workspaces) > 1 and chosen is None and _is_among(current, workspaces):
        raise InputError(
            phrase(
                "There are several workspaces, so direct messages would stop working without "
                "one. Choose one of them."
            )
        )
    anywhere = [workspace for workspace in workspaces if not workspace.slack.channels]
    leaves_them = _is_among(current, anywhere) and not _is_among(chosen, anywhere)
    if len(anywhere) > 1 and leaves_them:
        raise InputError(
            phrase(
                "Channels that no workspace lists would stop working. Choose one of: {names}.",
                names=", ".join(workspace.name for workspace in anywhere),
            )
        )


def _is_among(name: str | None, workspaces: Sequence[Workspace]) -> bool:
    return any(workspace.name.casefold() == (name or "").casefold() for workspace in workspaces)
