"""Loads a workspace file: variables expanded, paths absolute, defaults filled in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.config.database_url import absolute, database_url
from bot.config.env import expand
from bot.config.workspace import FORMAT_VERSION, Paths, Workspace
from bot.config.yaml_file import Data, Loc, error_at, read_model

WORKSPACES = "workspaces"
# Variables may hold secrets, so they are not expanded in text that reaches prompts and Slack.
_PROSE = {
    ("description",),
    ("tables",),
    ("glossary",),
    ("questions",),
    ("instructions",),
    ("rules",),
    ("answers",),
}
_PATHS = {
    *(("dbt_project",), ("database", "ca_file"), ("datamart", "project")),
    *(("paths", name) for name in Paths.model_fields),
}
_URLS = {("database", "url"), ("datamart", "scratch_url")}


def deployment_of(path: Path) -> Path:
    """The deployment folder that a workspace file belongs to."""
    folder = absolute(path, Path.cwd()).parent
    return folder.parent if folder.name == WORKSPACES else folder


def load_workspace(path: Path, environ: Mapping[str, str]) -> Workspace:
    folder = absolute(path, Path.cwd()).parent

    def completed(value: Any, loc: Loc) -> Any:
        if loc in _PROSE:
            return value
        if isinstance(value, dict):
            return {key: completed(part, (*loc, key)) for key, part in value.items()}
        if isinstance(value, list):
            return [completed(part, (*loc, index)) for index, part in enumerate(value)]
        if not isinstance(value, str):
            return value
        try:
            if loc in _URLS:
                return database_url(value, environ, folder)
            text = expand(value, environ)
            if loc in _PATHS and not text.strip():
                raise ValueError("this path is empty")
            return absolute(text, folder) if loc in _PATHS else text
        except ValueError as error:
            raise error_at(path, loc, str(error)) from None

    def prepare(written: Data) -> Data:
        data: Data = completed(written, ())
        name, paths = str(data.get("name")).strip(), data.get("paths") or {}
        if isinstance(paths, dict):
            home = deployment_of(path)
            data["paths"] = {kind: home / kind / name for kind in Paths.model_fields} | paths
        return data

    return read_model(path, Workspace, prepare=prepare, newest=FORMAT_VERSION)
