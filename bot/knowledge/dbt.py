"""Descriptions and metrics from a dbt project or its manifest. No Jinja is ever run."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.config.dbtfiles import (
    LARGEST_MANIFEST,
    PROJECT_FILE,
    YAML_SUFFIXES,
    entries,
    folders,
    read_file,
    read_yaml,
)
from bot.config.textfiles import read_text
from bot.errors import ConfigError

_DOC_BLOCK = re.compile(r"{%-?\s*docs\s+(\w+)\s*-?%}(.*?){%-?\s*enddocs\s*-?%}", re.DOTALL)
_DOC_CALL = re.compile(r"""{{-?\s*doc\([^)]*?['"](\w+)['"]\s*\)\s*-?}}""")
_JINJA = re.compile(r"{{.*?}}|{%.*?%}|{#.*?#}", re.DOTALL)


@dataclass(frozen=True)
class Described:
    schema: str
    """Empty where only dbt itself could tell."""
    table: str
    description: str
    columns: dict[str, str]


@dataclass
class DbtNotes:
    tables: list[Described] = field(default_factory=list)
    glossary: dict[str, str] = field(default_factory=dict)


def read_dbt(path: Path) -> DbtNotes:
    if path.name == PROJECT_FILE:
        path = path.parent
    if path.is_file():
        return _from_manifest(path)
    if (path / PROJECT_FILE).is_file():
        return _from_project(path)
    if (path / "manifest.json").is_file():
        return _from_manifest(path / "manifest.json")
    raise ConfigError(
        f"The workspace's dbt_project is {path}, which is neither a folder with a "
        "dbt_project.yml nor a manifest.json. Correct the path or remove the setting."
    )


def _from_manifest(path: Path) -> DbtNotes:
    try:
        manifest = json.loads(read_text(path, "dbt manifest", LARGEST_MANIFEST))
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path}, line {error.lineno}: not valid JSON. Run `dbt parse` to write it again."
        ) from None
    if not isinstance(manifest, dict) or "nodes" not in manifest:
        raise ConfigError(f"{path} is not a dbt manifest. Name target/manifest.json instead.")
    notes = DbtNotes()
    for node in entries(manifest, "nodes", "sources"):
        if node.get("resource_type") in ("model", "seed", "snapshot", "source"):
            notes.tables.append(_described(node, _text(node, "schema"), {}))
    _add_metrics(notes, manifest, {})
    return notes


def _from_project(folder: Path) -> DbtNotes:
    project = read_yaml(folder / PROJECT_FILE)
    kinds = ("model", "seed", "snapshot", "docs", "macro")
    roots = [folder / name for kind in kinds for name in folders(project, kind)]
    files = sorted({path for root in roots for path in root.rglob("[!.]*") if path.is_file()})
    docs = {
        name: text
        for path in files
        if path.suffix.lower() == ".md"
        for name, text in _DOC_BLOCK.findall(read_file(path))
    }
    notes = DbtNotes()
    for content in (read_yaml(path) for path in files if path.suffix.lower() in YAML_SUFFIXES):
        for node in entries(content, "models", "seeds", "snapshots"):
            notes.tables.append(_described(node, "", docs))
        for source in entries(content, "sources"):
            schema = _text(source, "schema") or _text(source, "name")
            notes.tables += [_described(node, schema, docs) for node in entries(source, "tables")]
        _add_metrics(notes, content, docs)
    return notes


def _text(node: object, key: str) -> str:
    value = node.get(key) if isinstance(node, dict) else None
    return value.strip() if isinstance(value, str) else ""


def _description(node: dict[str, Any], docs: dict[str, str]) -> str:
    text = _DOC_CALL.sub(lambda call: docs.get(call[1], ""), _text(node, "description"))
    return _JINJA.sub("", text).strip()


def _described(node: dict[str, Any], schema: str, docs: dict[str, str]) -> Described:
    name = _text(node, "alias") or _text(node.get("config"), "alias") or _text(node, "identifier")
    columns = {_text(c, "name"): _description(c, docs) for c in entries(node, "columns")}
    return Described(schema, name or _text(node, "name"), _description(node, docs), columns)


def _add_metrics(notes: DbtNotes, content: dict[str, Any], docs: dict[str, str]) -> None:
    for metric in entries(content, "metrics"):
        if meaning := _description(metric, docs):
            notes.glossary[_text(metric, "label") or _text(metric, "name")] = meaning
