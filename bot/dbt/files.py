"""A dbt project's files as plain data. None of their Jinja is run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from bot.errors import ConfigError
from bot.files.text import read_text
from bot.phrases import phrase

PROJECT_FILE = "dbt_project.yml"
YAML_SUFFIXES = (".yml", ".yaml")
LARGEST_MANIFEST = 500_000_000
_LARGEST_FILE = 20_000_000


def read_file(path: Path) -> str:
    return read_text(path, "dbt file", _LARGEST_FILE)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        # The base loader keeps every scalar as text: a column may be called `no` or `on`.
        content = yaml.load(read_file(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ConfigError(
            phrase(
                "The team's dbt project has a file that is not valid YAML: {path}. "
                "“dbt parse” gives details.",
                path=f"{path}:{mark.line + 1}" if mark else str(path),
            )
        ) from None
    return content if isinstance(content, dict) else {}


def folders(settings: dict[str, Any], kind: str) -> list[str]:
    """Where a project keeps its files of a kind such as `model` or `docs`."""
    named = settings.get(f"{kind}-paths") or [f"{kind.removesuffix('s')}s"]
    return [str(name).replace("\\", "/") for name in (named if type(named) is list else [named])]


def entries(content: dict[str, Any], *keys: str) -> Iterator[dict[str, Any]]:
    """Projects hold lists where manifests hold mappings."""
    for key in keys:
        found = content.get(key)
        listed = found.values() if isinstance(found, dict) else found or ()
        yield from (entry for entry in listed if isinstance(entry, dict))
