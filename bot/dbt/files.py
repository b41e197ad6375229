"""A dbt project's files as plain data. None of their Jinja is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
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
_NODE_SUFFIXES = {"model": (".sql", ".py"), "seed": (".csv",), "snapshot": (".sql",)}
_SNAPSHOT = re.compile(r"{%-?\s*snapshot\s+(\w+)")
_CONFIG = re.compile(r"dbt\.config\((.*?)\)\s*$|\bconfig\s*\((.*?)\)\s*-?[}%]}", re.S | re.M)


@dataclass(frozen=True)
class DbtNode:
    """A model, seed or snapshot, as its own file declares it."""

    kind: str
    name: str
    folders: tuple[str, ...]
    """Those between the project's folder for its kind and its file."""
    config: str
    """The arguments of its `config` calls."""


class _TextLoader(yaml.SafeLoader):
    """Merges `<<:` keys, and keeps every scalar as text: a column may be called `no` or `on`."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        "<": [("tag:yaml.org,2002:merge", re.compile("^<<$"))]
    }


def nodes(folder: Path, settings: dict[str, Any]) -> Iterator[DbtNode]:
    for kind, suffixes in _NODE_SUFFIXES.items():
        for root, path in paths(folder, settings, kind):
            if path.suffix.lower() in suffixes and path.is_file():
                text = "" if kind == "seed" else read_file(path)
                config = " ".join(map("".join, _CONFIG.findall(text)))
                for name in _SNAPSHOT.findall(text) if kind == "snapshot" else [path.stem]:
                    yield DbtNode(kind, name, path.parent.relative_to(root).parts, config)


def paths(folder: Path, settings: dict[str, Any], *kinds: str) -> Iterator[tuple[Path, Path]]:
    """Every file and folder under the project's folders for these kinds, after its root."""
    for root in dict.fromkeys(folder / name for kind in kinds for name in folders(settings, kind)):
        yield from ((root, path) for path in sorted(root.rglob("[!.]*")))


def read_file(path: Path) -> str:
    return read_text(path, "dbt file", _LARGEST_FILE)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(read_file(path), _TextLoader)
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
    """The entries under these keys, which are lists in a project and mappings in a manifest."""
    for key in keys:
        found = content.get(key)
        listed = found.values() if isinstance(found, dict) else found or ()
        yield from (entry for entry in listed if isinstance(entry, dict))


def text_at(node: object, key: str) -> str:
    """The text under a key of a mapping; empty if there is none."""
    value = node.get(key) if isinstance(node, dict) else None
    return value.strip() if isinstance(value, str) else ""


def built_name(node: dict[str, Any]) -> str:
    """The name that a model, seed, snapshot or source table has in the warehouse."""
    alias = text_at(node, "alias") or text_at(node.get("config"), "alias")
    return alias or text_at(node, "identifier") or text_at(node, "name")
