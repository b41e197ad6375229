"""Reads `workflow.yaml`, and checks a workspace's review settings against it."""

from functools import cache
from pathlib import Path

from bot.config.package_data import shipped_file
from bot.config.workspace import Workspace
from bot.config.yaml_file import error_at, read_model
from bot.config.yaml_values import suggestion
from bot.errors import ConfigError
from bot.workflow.definition import Workflow
from bot.workflow.permissions import Rules


@cache
def load_workflow(path: Path | None = None) -> Workflow:
    path = path or shipped_file("workflow.yaml")
    workflow = read_model(path, Workflow)
    for place, fault in workflow.faults():
        raise error_at(path, place, fault)
    return workflow


def rules_of(workspace: Workspace, workflow: Workflow) -> Rules:
    """Raises `ConfigError` if the workspace names a route or a phase that does not exist."""
    route, slack = workspace.review.route, workspace.slack
    if route not in workflow.routes:
        raise ConfigError(
            f"Workspace {workspace.name}: `review.route`: there is no route `{route}`. "
            + suggestion(route, workflow.routes)
        )
    for unknown in slack.phase_reviewers.keys() - {phase.id for phase in workflow.phases}:
        raise ConfigError(
            f"Workspace {workspace.name}: `slack.phase_reviewers`: there is no phase {unknown}."
        )
    reviewers = {
        phase.id: slack.phase_reviewers.get(phase.id)
        or (slack.reviewers if phase.approver == "reviewer" else ())
        for phase in workflow.phases
    }
    return Rules(
        slack.askers,
        {phase: people for phase, people in reviewers.items() if people},
        slack.admins,
        workspace.review.four_eyes,
    )
