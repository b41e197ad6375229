"""Workspaces for tests, written as files and loaded the way a user's are."""

import json
from pathlib import Path

import yaml

from bot.config.workspace import Workspace
from bot.config.workspace_file import load_workspace


def write_workspace(home, url, **overrides) -> Path:
    """Write `<home>/workspaces/<name>.yaml`. `database={…}` adds to the URL."""
    data = {"name": "test", **overrides}
    data["database"] = {"url": str(url), **overrides.get("database", {})}
    path = Path(home) / "workspaces" / f"{data['name']}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    plain = json.loads(json.dumps(data, default=str))
    path.write_text(yaml.safe_dump(plain, allow_unicode=True, sort_keys=False), encoding="utf-8")
    return path


def make_workspace(tmp_path, url, **overrides) -> Workspace:
    """Overrides are the file's keys: `review={"route": "express"}`, `language="it"`."""
    return load_workspace(write_workspace(tmp_path, url, **overrides), {})
