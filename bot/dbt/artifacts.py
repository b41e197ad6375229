"""Finds the manifests that dbt wrote for a project, and tells whether its files have changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.dbt import files
from bot.dbt.files import PROJECT_FILE, entries, read_yaml, text_at
from bot.errors import ConfigError, InputError
from bot.files.text import read_text

MANIFEST = "manifest.json"
SEMANTIC_MANIFEST = "semantic_manifest.json"


def target_folder(path: Path) -> Path:
    """Where the manifests are, for anything that `dbt_project` may name."""
    folder = path.parent if path.is_file() else path
    if (folder / PROJECT_FILE).is_file() and (path == folder or path.name == PROJECT_FILE):
        named = text_at(read_yaml(folder / PROJECT_FILE), "target-path")
        return folder / (named if named and "{" not in named else "target")
    return folder


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(read_text(path, "dbt manifest", files.LARGEST_MANIFEST))
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path}, line {error.lineno}: not valid JSON. Run `dbt parse` to write it again."
        ) from None
    return manifest if isinstance(manifest, dict) else {}


def manifest_if_any(path: Path) -> dict[str, Any]:
    """Like `read_manifest`, but empty if it is missing, or half written as while dbt runs."""
    with suppress(InputError):
        return read_manifest(path)
    return {}


def is_current(folder: Path) -> bool:
    """Whether none of a project's files was saved after its manifest."""
    sources = [folder / PROJECT_FILE, *_files(folder, "model", "snapshot", "docs")]
    sources += [path for path in _files(folder, "seed") if _is_yaml(path)]
    written = _saved_at(target_folder(folder) / MANIFEST)
    return all(_saved_at(source) <= written for source in sources)


def changed_metric_file(folder: Path, manifest: dict[str, Any]) -> Path | None:
    """A file with metrics that was saved or removed after the semantic manifest was written."""
    if not (written := _saved_at(target_folder(folder) / SEMANTIC_MANIFEST)):
        return None
    project = text_at(manifest.get("metadata"), "project_name")
    defining = {
        folder / text_at(node, "original_file_path").replace("\\", "/")
        for node in entries(manifest, "metrics", "semantic_models")
        if node.get("package_name") == project
    }
    for path in filter(_is_yaml, _files(folder, "model")):
        if _saved_at(path) > written:
            content = read_yaml(path)
            if path in defining or content.get("metrics") or content.get("semantic_models"):
                return path
    return min((path for path in defining if not path.is_file()), default=None)


def stamp(path: Path) -> frozenset[tuple[Path, int]]:
    """A value that changes whenever dbt runs, or a YAML file of the project's models does."""
    target, folder = target_folder(path), path.parent if path.name == PROJECT_FILE else path
    watched = [path, target / MANIFEST, target / SEMANTIC_MANIFEST]
    if (folder / PROJECT_FILE).is_file():
        watched += filter(_is_yaml, _files(folder, "model"))
    return frozenset((one, _saved_at(one)) for one in watched if one.is_file())


def _files(folder: Path, *kinds: str) -> list[Path]:
    found = files.paths(folder, read_yaml(folder / PROJECT_FILE), *kinds)
    return [path for _, path in found if path.is_file()]


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in files.YAML_SUFFIXES


def _saved_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
