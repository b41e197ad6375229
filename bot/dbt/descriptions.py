"""Descriptions, personal-data tags and metrics from a dbt project or manifest. No Jinja is run."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.dbt.files import (
    LARGEST_MANIFEST,
    PROJECT_FILE,
    YAML_SUFFIXES,
    entries,
    folders,
    read_file,
    read_yaml,
)
from bot.errors import ConfigError
from bot.files.text import read_text
from bot.sql.catalogue import Catalogue, Table

WHOLE_TABLE = "*"

_DOC_BLOCK = re.compile(r"{%-?\s*docs\s+(\w+)\s*-?%}(.*?){%-?\s*enddocs\s*-?%}", re.DOTALL)
_DOC_CALL = re.compile(r"""{{-?\s*doc\([^)]*?['"](\w+)['"]\s*\)\s*-?}}""")
_JINJA = re.compile(r"{{.*?}}|{%.*?%}|{#.*?#}", re.DOTALL)
_PERSONAL = re.compile(r"(?:contains[_-]|is[_-]|has[_-])?pii(?:[_:=-].*)?", re.IGNORECASE)
_DENIALS = ("false", "no", "off", "0", "none", "null", "~", "")
_CONFIG_CALL = re.compile(r"{{-?\s*config\s*\((.*?)\)\s*-?}}", re.DOTALL)
_CONFIG_TAGS = re.compile(r"""\btags\s*=\s*([\[(].*?[\])]|['"].*?['"])""", re.DOTALL)
_CONFIG_META = re.compile(r"""['"]?([\w-]+)['"]?\s*[:=]\s*['"]?(\w+)""")
_CONFIG_ALIAS = re.compile(r"""\balias\s*=\s*['"]([^'"]+)""")
_SNAPSHOT = re.compile(r"{%-?\s*snapshot\s+(\w+)")
_NODE_SUFFIXES = (".sql", ".py", ".csv")


@dataclass(frozen=True)
class Described:
    schema: str
    """Empty where only dbt itself could tell."""
    table: str
    description: str
    columns: dict[str, str]
    personal: frozenset[str] = frozenset()
    """The columns that are tagged so, case-folded; `WHOLE_TABLE` if the whole table is."""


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


def described_tables(entry: Described, catalogue: Catalogue) -> list[Table]:
    """The schema that dbt built into is often a developer's rather than the one read here."""
    exact = catalogue.find(entry.table, entry.schema) if entry.schema else None
    return [exact] if exact else catalogue.named(entry.table)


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
            tagged = _is_tagged({"meta": node.get("source_meta")})
            notes.tables.append(_described(node, _text(node, "schema"), {}, tagged))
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
    built = {entry[0]: entry for entry in _built(folder, project, files)}
    for _, alias, tagged in built.values():
        if tagged:
            notes.tables.append(Described("", alias, "", {}, frozenset([WHOLE_TABLE])))
    for path in (path for path in files if path.suffix.lower() in YAML_SUFFIXES):
        content = read_yaml(path)
        for node in entries(content, "models", "seeds", "snapshots"):
            _, alias, tagged = built.get(_text(node, "name"), ("", "", False))
            notes.tables.append(_described({"identifier": alias, **node}, "", docs, tagged))
            for version in entries(node, "versions"):
                name = f"{_text(node, 'name')}_v{_text(version, 'v')}"
                columns = [*entries(node, "columns"), *entries(version, "columns")]
                own = {"name": name, **version, "columns": columns}
                notes.tables.append(_described(own, "", docs, tagged or _is_tagged(node)))
        for source in entries(content, "sources"):
            schema = _text(source, "schema") or _text(source, "name")
            way = [*_folders_to(path, roots), _text(source, "name")]
            for node in entries(source, "tables"):
                by_folder = _is_tagged_along(project, "sources", [*way, _text(node, "name")])
                notes.tables.append(_described(node, schema, docs, by_folder or _is_tagged(source)))
        _add_metrics(notes, content, docs)
    return notes


def _built(
    folder: Path, project: dict[str, Any], files: list[Path]
) -> Iterator[tuple[str, str, bool]]:
    """Each model, seed and snapshot, with its table and whether its file or folder tags it."""
    for kind in ("model", "seed", "snapshot"):
        roots = [folder / name for name in folders(project, kind)]
        for path in files:
            if path.suffix.lower() not in _NODE_SUFFIXES or not any(
                map(path.is_relative_to, roots)
            ):
                continue
            text = read_file(path) if path.suffix.lower() == ".sql" else ""
            config = " ".join(_CONFIG_CALL.findall(text))
            tags = re.findall(r"[\w:=-]+", " ".join(_CONFIG_TAGS.findall(config)))
            tagged = _is_tagged({"tags": tags, "meta": dict(_CONFIG_META.findall(config))})
            for name in _SNAPSHOT.findall(text) or [path.stem]:
                by_folder = _is_tagged_along(project, f"{kind}s", [*_folders_to(path, roots), name])
                yield name, next(iter(_CONFIG_ALIAS.findall(config)), name), tagged or by_folder


def _folders_to(path: Path, roots: list[Path]) -> tuple[str, ...]:
    return next(path.parent.relative_to(root).parts for root in roots if path.is_relative_to(root))


def _is_tagged_along(project: dict[str, Any], section: str, way: list[str]) -> bool:
    """By `dbt_project.yml`, whose settings for a folder hold for all that is in it."""
    top = project.get(section)
    for level, names in ((top, way), (top, [_text(project, "name"), *way])):
        for name in [*names, ""]:
            if not isinstance(level, dict):
                break
            if _is_tagged({key.removeprefix("+"): value for key, value in level.items()}):
                return True
            level = level.get(name)
    return False


def _is_tagged(node: object) -> bool:
    if not isinstance(node, dict):
        return False
    tags, meta = node.get("tags"), node.get("meta")
    names = [str(tag) for tag in (tags if isinstance(tags, list) else [tags])]
    if isinstance(meta, dict):
        names += [str(key) for key, value in meta.items() if str(value).lower() not in _DENIALS]
    return any(map(_PERSONAL.fullmatch, names)) or _is_tagged(node.get("config"))


def _text(node: object, key: str) -> str:
    value = node.get(key) if isinstance(node, dict) else None
    return value.strip() if isinstance(value, str) else ""


def _description(node: dict[str, Any], docs: dict[str, str]) -> str:
    text = _DOC_CALL.sub(lambda call: docs.get(call[1], ""), _text(node, "description"))
    return _JINJA.sub("", text).strip()


def _described(node: dict[str, Any], schema: str, docs: dict[str, str], tagged: bool) -> Described:
    name = _text(node, "alias") or _text(node.get("config"), "alias") or _text(node, "identifier")
    columns = {_text(c, "name"): _description(c, docs) for c in entries(node, "columns")}
    personal = [_text(c, "name").strip('"`') for c in entries(node, "columns") if _is_tagged(c)]
    personal += [WHOLE_TABLE] if tagged or _is_tagged(node) else []
    return Described(
        schema,
        name or _text(node, "name"),
        _description(node, docs),
        columns,
        frozenset(map(str.casefold, personal)),
    )


def _add_metrics(notes: DbtNotes, content: dict[str, Any], docs: dict[str, str]) -> None:
    for metric in entries(content, "metrics"):
        if meaning := _description(metric, docs):
            notes.glossary[_text(metric, "label") or _text(metric, "name")] = meaning
